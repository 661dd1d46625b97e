package crows

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
	"crows.example/crows/internal/turn/plug"
)

// threadTx is a thread inside a commit, with its room locked. Every change to a thread goes through
// one, so that no two of them can miss each other.
type threadTx struct {
	record.Thread

	tx       store.Tx
	limits   Guardrails
	hub      *hub.Hub
	notifier Notifier
	ended    []record.Turn
}

func (c *core) lockThread(tx store.Tx, room, root int64) (*threadTx, error) {
	t, err := tx.Thread(room, root)
	return &threadTx{Thread: t, tx: tx, limits: c.limits(), notifier: c.notifier, hub: c.hub}, err
}

// log appends a message.
func (e *threadTx) log(entry record.Entry, files []record.File) error {
	entry.Seq, entry.Nest, entry.CreatedAt = e.Room.LastSeq+1, e.Room.Name, now()
	entry.ID = record.MessageID(e.Room.ID, entry.Seq)
	for _, file := range files {
		entry.Attachments = append(entry.Attachments, file.Attachment)
		entry.FileTokens += prompt.FileTokens(file)
	}
	if err := e.tx.Append(e.Room, entry, files); err != nil {
		return err
	}
	e.Entries = append(e.Entries, entry)
	e.tx.Announce(store.News{Subject: store.Logged, Room: e.Room.ID, Seq: entry.Seq, Message: &entry.Message})
	return nil
}

// answer ends turn n in a message, and opens the turns that follow from it.
func (e *threadTx) answer(n int, entry record.Entry, files ...record.File) error {
	if err := e.end(n, entry, files...); err != nil {
		return err
	}
	return e.advance(turns.Opens(e.Thread, &e.Entries[len(e.Entries)-1], &e.Turns[n], e.limits.MaxSteps))
}

// end closes turn n and stores its one message. Closing comes first: the store refuses it to all
// but one writer, so an answer is never stored twice.
func (e *threadTx) end(n int, entry record.Entry, files ...record.File) error {
	turn, root := &e.Turns[n], e.Root()
	old := turns.Standing(e.Thread, e.Entry(turn.Request))
	turn.State, turn.Answer, turn.Funded, turn.Parked = record.Closed, e.Room.LastSeq+1, false, false
	entry.Model, entry.Reasoned = turn.Work.Model, turn.Work.Reasoned
	turn.Work.Layout, turn.Work.Unsound, turn.Work.Model, turn.Work.Reasoned = nil, "", "", false
	if entry.Stall == "" {
		saved := slices.DeleteFunc(slices.Clone(turn.Work.Files), func(f record.File) bool { return len(files) > 0 && f.Name == files[0].Name })
		files = slices.Concat(files, saved) // a step's own file comes first
	}
	turn.Work.Files = nil
	entry.Tools, entry.ToolResults = toolOutcomes(turn.Work), prompt.ToolRecord(turn.Work.Steps)
	if err := e.tx.SaveTurn(*turn); err != nil {
		return err
	}
	if old != nil && entry.Stall == "" && entry.Kind != Claim {
		if err := e.replace(e.Entry(old.Answer), &entry); err != nil {
			return err
		}
	}
	named := e.Room.Renames.Turn(*turn)
	entry.Step, entry.Item, entry.Topic = turn.Step, turn.Item, root.Topic
	entry.Author, entry.Round, entry.RefersTo = cmp.Or(entry.Author, named.Crow), turn.Round, e.Entry(turn.Request).ID
	entry.Root, entry.Thread, entry.Fresh, entry.Follows = root.Seq, root.ID, root.Fresh, root.Follows
	entry.Body, entry.History = words.Storable(entry.Body), entry.History && !root.Fresh && entry.Stall == ""
	if err := e.log(entry, files); err != nil {
		return err
	}
	e.ended = append(e.ended, *turn)
	e.tx.Announce(store.ProgressOf(named, TurnDone))
	return nil
}

// advance adds turns, and sets going every turn that no longer has to wait for another. It closes
// a workflow that has nothing left to wait for.
func (e *threadTx) advance(owed []record.Turn) error {
	stored := len(e.Turns)
	for _, turn := range owed {
		turn.TurnKey = record.TurnKey{Room: e.Room.ID, Root: e.Root().Seq, N: len(e.Turns)}
		turn.State, turn.OpenedAt, turn.Person = record.Held, now(), e.Root().Author
		turn.Parked = turn.Purpose == record.ToConfirm
		e.Turns = append(e.Turns, turn)
	}
	for n := range e.Turns {
		turn := &e.Turns[n]
		starts := turn.State == record.Held && turns.Ready(e.Thread, *turn)
		if starts {
			turn.State = record.Open
			e.fund(turn)
		}
		var err error
		switch {
		case n >= stored:
			err = e.tx.AddTurn(*turn)
		case starts:
			err = e.tx.SaveTurn(*turn)
		default:
			continue
		}
		if err == nil && starts {
			dispatched := *turn
			dispatched.Thread = &e.Thread
			err = e.tx.Dispatch(dispatched)
		}
		if err != nil {
			return err
		}
		if n >= stored && turn.Parked {
			if err := e.notify(queuedNotice{Type: OnApproval, Turn: n}); err != nil {
				return err
			}
		}
		if !starts {
			e.tx.Announce(store.News{Subject: store.Progress, Room: e.Room.ID, Status: e.Room.Renames.Turn(*turn).StoredStatus()})
		}
	}
	if n, due := turns.Closing(e.Thread); due {
		if err := e.end(n, spoken(workflow.Of(e.Thread, e.Entry(e.Turns[n].Request)).Closing(e.limits.MaxSteps))); err != nil {
			return err
		}
	}
	if len(e.ended) > 0 && e.Settled() {
		return e.settle()
	}
	return nil
}

// retire takes a message out of later prompts, as the next one to be logged takes its place.
func (e *threadTx) retire(entry *record.Entry) error {
	entry.Until = e.Room.LastSeq + 1
	if entry.Pinned {
		entry.Pinned = false
		return e.saveEntry(entry)
	}
	return e.tx.SaveEntry(e.Room, *entry)
}

// replace retires a message for its new version, which is logged next and takes over its pin.
func (e *threadTx) replace(old, next *record.Entry) error {
	next.Replaces, next.First = old.ID, cmp.Or(old.First, old.Seq)
	if old.Pinned {
		pins, err := e.tx.Pins(e.Room)
		if err != nil {
			return err
		}
		next.Pinned = sizeOf(pins)-old.Size()+next.Size() <= maxPageBytes
	}
	return e.retire(old)
}

// saveTurn stores a step of a turn that goes on.
func (e *threadTx) saveTurn(turn *record.Turn) error {
	if turn.Work.AwaitsApproval() && !turn.Parked {
		if err := e.notify(queuedNotice{Type: OnApproval, Turn: turn.N}); err != nil {
			return err
		}
	}
	turn.Parked = turn.Work.AwaitsApproval()
	e.fund(turn)
	return e.tx.SaveTurn(*turn)
}

// fund promises a turn its next model call, if the thread has one left.
func (e *threadTx) fund(turn *record.Turn) {
	limit, _ := e.limits.callCap(e.Thread)
	turn.Funded = turn.Funded || turns.CallsCommitted(e.Thread) < limit
}

// cancel stalls every turn that is owed, each with what it had written, and opens none.
func (e *threadTx) cancel(who string) error { return e.stop(who, e.hub.Written) }

// abandon is cancel for a request that is being erased, of which an unfinished answer keeps nothing.
func (e *threadTx) abandon(who string) error {
	return e.stop(who, func(record.TurnKey) string { return "" })
}

func (e *threadTx) stop(who string, written func(record.TurnKey) string) error {
	if e.Settled() {
		return nil
	}
	cancelled := &stall{StallCancelled, "Stopped by " + who + " before I had answered. Retry to ask me again."}
	for n, turn := range e.Turns {
		if turn.State == record.Closed || turn.Purpose == record.ToClose { // advance ends that one
			continue
		}
		entry := cancelled.entry()
		entry.Partial = written(turn.TurnKey)
		if err := e.end(n, entry); err != nil {
			return err
		}
	}
	e.poke()
	return e.advance(nil)
}

// poke has the thread's workers, wherever they run, look at their turns again.
func (e *threadTx) poke() {
	e.tx.Announce(store.News{Subject: store.Poked, Room: e.Room.ID, Root: e.Root().Seq})
}

// observe reports the turns and threads that commits have ended.
func (c *core) observe(changes ...*threadTx) {
	for _, e := range changes {
		if e == nil || len(e.ended) == 0 {
			continue
		}
		nest, end := e.Room.Account(), now()
		for _, turn := range e.ended {
			message := e.Entry(turn.Answer)
			c.plugs.Observer.TurnEnded(plug.Turn{
				Key: turn.TurnKey, Nest: nest, Crow: turn.Crow, Start: turn.OpenedAt, End: end,
				Outcome: cmp.Or(string(message.Stall), string(message.Kind)),
			})
		}
		if root := e.Root(); e.Settled() {
			c.plugs.Observer.ThreadSettled(plug.Thread{Room: e.Room.ID, Root: root.Seq, Nest: nest, Mode: string(root.Mode), Start: root.CreatedAt, End: end})
		}
	}
}
