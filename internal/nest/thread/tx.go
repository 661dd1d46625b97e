// Package thread makes every change to a thread: ending a turn and opening the next, cancelling,
// retrying and erasing. Each is one commit with the nest locked.
package thread

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Keeper opens threads for change.
type Keeper struct {
	Limits func() record.Limits
	// Written gives what a turn has shown of its answer so far.
	Written  func(record.TurnKey) string
	Listener Listener
}

// Listener does what follows from a change to a thread, inside the same commit.
type Listener interface {
	Settled(*Tx) error
	AwaitsApproval(e *Tx, turn int) error
}

// Tx is a thread inside a commit, with its room locked. Every change to a thread goes through
// one, so that no two of them can miss each other.
type Tx struct {
	record.Thread

	Store  store.Tx
	Limits record.Limits

	keeper    *Keeper
	endedTurn bool
	answers   bool // the commit is a worker's, which erases nothing: Thread is as the commit leaves it
}

// Begin gives a thread that has no message yet, in a room that is locked.
func (k *Keeper) Begin(tx store.Tx, room *record.Room) *Tx {
	return &Tx{Thread: record.Thread{Room: room}, Store: tx, Limits: k.Limits(), keeper: k}
}

// Lock reads the thread that began at seq root, and locks its room.
func (k *Keeper) Lock(tx store.Tx, room, root int64) (*Tx, error) {
	t, err := tx.Thread(room, root)
	return &Tx{Thread: t, Store: tx, Limits: k.Limits(), keeper: k}, err
}

// LockFor is Lock for a commit that changes one turn and what follows from it. It may read only that turn's item.
func (k *Keeper) LockFor(tx store.Tx, turn record.Turn) (*Tx, error) {
	t, err := tx.ThreadFor(turn)
	return &Tx{Thread: t, Store: tx, Limits: k.Limits(), keeper: k, answers: true}, err
}

// Beside gives another thread of the same room and commit, which has no message yet.
func (e *Tx) Beside() *Tx { return e.keeper.Begin(e.Store, e.Room) }

// Log appends a message.
func (e *Tx) Log(entry record.Entry, files []record.File) error {
	entry.Seq, entry.Nest, entry.CreatedAt = e.Room.LastSeq+1, e.Room.Name, record.Now()
	entry.ID = record.MessageID(e.Room.ID, entry.Seq)
	for _, file := range files {
		entry.Attachments = append(entry.Attachments, file.Attachment)
		entry.FileTokens += prompt.FileTokens(file)
	}
	if err := e.Store.Append(e.Room, entry, files); err != nil {
		return err
	}
	e.Entries = append(e.Entries, entry)
	e.Store.Announce(store.News{Subject: store.Logged, Room: e.Room.ID, Seq: entry.Seq, Message: &entry.Message})
	return nil
}

// Answer ends turn n in a message, and opens the turns that follow from it.
func (e *Tx) Answer(n int, entry record.Entry, files ...record.File) error {
	if turn := *e.Turn(n); entry.Confirmation == record.Approve && workflow.Of(e.Thread, e.Entry(turn.Request)).Draft(turn).Erased {
		return refusal.New(refusal.Conflict, "the draft has been erased, so it cannot be confirmed; send it back with a note to have another, or leave it unapproved")
	}
	if err := e.End(n, entry, files...); err != nil {
		return err
	}
	return e.Advance(turns.Opens(e.Thread, &e.Entries[len(e.Entries)-1], e.Turn(n), e.Limits.MaxCallsPerWorkflow))
}

// End closes turn n and stores its one message. Closing comes first: the store refuses it to all
// but one writer, so an answer is never stored twice.
func (e *Tx) End(n int, entry record.Entry, files ...record.File) error {
	turn, root := e.Turn(n), e.Root()
	old := turns.Standing(e.Thread, e.Entry(turn.Request))
	turn.State, turn.Answer, turn.Funded, turn.Parked = record.Closed, e.Room.LastSeq+1, false, false
	entry.Model, entry.Reasoned = turn.Work.Model, turn.Work.Reasoned
	turn.Work.Layout, turn.Work.PlanFault, turn.Work.Model, turn.Work.Reasoned = nil, "", "", false
	saved := slices.DeleteFunc(slices.Clone(turn.Work.Files), func(saved record.File) bool {
		return slices.ContainsFunc(files, func(given record.File) bool { return given.Name == saved.Name })
	})
	files, turn.Work.Files = slices.Concat(files, saved), nil // a step's own file comes first
	entry.Tools, entry.ToolResults = toolOutcomes(turn.Work), prompt.ToolRecord(turn.Work.Steps)
	noteUnknown(&entry.Message)
	if err := e.Store.SaveTurn(*turn); err != nil {
		return err
	}
	if old != nil && entry.Stall == "" && entry.Kind != record.Claim {
		if err := e.Replace(e.Entry(old.Answer), &entry); err != nil {
			return err
		}
	}
	named := e.Room.Renames.Turn(*turn)
	entry.Step, entry.Item, entry.ItemName, entry.Topic = turn.Step, turn.Item, turn.Work.Item.Part.Label(), root.Topic
	entry.Author, entry.Round, entry.RefersTo = cmp.Or(entry.Author, named.Crow), turn.Round, e.Entry(turn.Request).ID
	entry.Root, entry.Thread, entry.Fresh, entry.Follows = root.Seq, root.ID, root.Fresh, root.Follows
	entry.Body, entry.History = words.Storable(entry.Body), entry.History && !root.Fresh && entry.Stall == ""
	if err := e.inheritPin(&entry, e.Entry(turn.Request)); err != nil {
		return err
	}
	if err := e.Log(entry, files); err != nil {
		return err
	}
	e.endedTurn = true
	done := store.ProgressOf(named, record.TurnDone)
	done.EndedTurn = &record.EndedTurn{
		Key: turn.TurnKey, Nest: e.Room.Account(), Crow: turn.Crow, Start: turn.OpenedAt, End: record.Now(),
		Outcome: cmp.Or(string(entry.Stall), string(entry.Kind)),
	}
	e.Store.Announce(done)
	return nil
}

// Advance adds turns, and sets going every turn that no longer has to wait for another. It closes
// a workflow that has nothing left to wait for.
func (e *Tx) Advance(owed []record.Turn) error {
	stored := len(e.Turns)
	for _, turn := range owed {
		e.hold(turn)
	}
	for n := range e.Turns {
		turn := &e.Turns[n]
		var err error
		starts := turn.State == record.Held && turns.Ready(e.Thread, *turn)
		if starts {
			turn.State, err = record.Open, e.fund(turn)
		}
		switch {
		case err != nil:
		case n >= stored:
			err = e.Store.AddTurn(*turn)
		case starts:
			err = e.Store.SaveTurn(*turn)
		default:
			continue
		}
		if err == nil && starts {
			err = e.Store.Dispatch(*turn)
		}
		if err != nil {
			return err
		}
		if n >= stored && turn.Parked {
			if err := e.keeper.Listener.AwaitsApproval(e, turn.N); err != nil {
				return err
			}
		}
		if !starts {
			e.Store.Announce(store.News{Subject: store.Progress, Room: e.Room.ID, Status: e.Room.Renames.Turn(*turn).StoredStatus()})
		}
	}
	if n, due := turns.Closing(e.Thread); due {
		if err := e.closeRun(n); err != nil {
			return err
		}
	}
	if !e.endedTurn || !e.Settled() {
		return nil
	}
	root := e.Root()
	news := store.News{Subject: store.Settled, Room: e.Room.ID, Root: root.Seq, SettledThread: &record.SettledThread{
		Room: e.Room.ID, Root: root.Seq, Nest: e.Room.Account(), Mode: string(root.Mode), Start: root.CreatedAt, End: record.Now(),
	}}
	if e.answers && e.Rest == nil {
		news.Thread = &e.Thread
	}
	e.Store.Announce(news)
	return e.keeper.Listener.Settled(e)
}

// hold adds a turn to the thread, not yet to the store.
func (e *Tx) hold(turn record.Turn) record.Turn {
	turn.TurnKey = record.TurnKey{Room: e.Room.ID, Root: e.Root().Seq, N: len(e.Turns)}
	if e.Rest != nil {
		turn.N += e.Rest.Turns
	}
	turn.State, turn.OpenedAt, turn.Person = record.Held, record.Now(), e.Root().Author
	turn.Parked = turn.Purpose == record.ToConfirm
	e.Turns = append(e.Turns, turn)
	return turn
}

// closeRun ends turn n in its workflow's closing message.
func (e *Tx) closeRun(n int) error {
	run := workflow.Of(e.Thread, e.Entry(e.Turns[n].Request))
	message, made, err := e.joined(run)
	if err != nil {
		return err
	}
	closing := record.Spoken(message)
	if closing.Stall == "" && run.OwesReport() {
		files, err := e.Store.Readings(e.Room, e.Root().Seq)
		if err != nil {
			return err
		}
		made = append(made, run.Reviewed(&closing.Message, files))
	}
	if old := run.Replaced(); old != nil {
		if err := e.Replace(old, &closing); err != nil {
			return err
		}
	}
	return e.End(n, closing, made...)
}

// SaveTurn stores a step of a turn that goes on.
func (e *Tx) SaveTurn(turn *record.Turn) error {
	if turn.Work.AwaitsApproval() && !turn.Parked {
		if err := e.keeper.Listener.AwaitsApproval(e, turn.N); err != nil {
			return err
		}
	}
	turn.Parked = turn.Work.AwaitsApproval()
	if err := e.fund(turn); err != nil {
		return err
	}
	return e.Store.SaveTurn(*turn)
}

// fund promises a turn its next model call, if the thread has one left.
func (e *Tx) fund(turn *record.Turn) (err error) {
	var unread int
	if e.Rest != nil && !turn.Funded {
		unread, err = e.Store.RestCalls(*turn)
	}
	limit, _ := e.Limits.CallCap(e.Thread)
	turn.Funded = turn.Funded || e.CallsCommitted()+unread < limit
	return err
}

// Decide ends a verdict's turn. A verdict that stood is replaced.
func (e *Tx) Decide(turn *record.Turn, verdict record.Entry) error {
	if old := turns.StandingVerdict(e.Thread, turn.Request); old != nil {
		if err := e.Replace(old, &verdict); err != nil {
			return err
		}
	}
	return e.Answer(turn.N, verdict)
}

// reopen adds turns that a person asks for. A call that was hung up is recorded after its turn has
// closed, and the thread still pays for it.
func (e *Tx) reopen(owed []record.Turn) error {
	calls, err := e.Store.Calls(e.Room.ID, e.Root().Seq)
	if err != nil {
		return err
	}
	owed[0].Calls = max(len(calls)-e.CallsCommitted(), 0)
	return e.Advance(owed)
}
