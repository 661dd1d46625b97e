package crows

import (
	"cmp"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// edit is a thread inside a commit, with its room locked. Every change to a thread goes through
// one, so that no two of them can miss each other.
type edit struct {
	*thread

	tx     store.Tx
	limits Guardrails
	ended  []record.Turn
	scene  *scene // read for the first turn that it dispatches
}

func (f *Flock) editThread(tx store.Tx, room, root int64) (*edit, error) {
	t, err := readThread(tx, room, root)
	return &edit{thread: t, tx: tx, limits: f.limits}, err
}

// log appends a message.
func (e *edit) log(entry record.Entry, files []record.File) error {
	entry.Seq, entry.Nest, entry.CreatedAt = e.room.LastSeq+1, e.room.Name, now()
	entry.ID = record.MessageID(e.room.ID, entry.Seq)
	for _, file := range files {
		entry.Attachments = append(entry.Attachments, file.Attachment)
		entry.FileTokens += fileTokens(file)
	}
	if err := e.tx.Append(e.room, entry, files); err != nil {
		return err
	}
	e.entries = append(e.entries, entry)
	e.tx.Announce(store.News{Subject: store.Logged, Room: e.room.ID, Seq: entry.Seq, Message: &entry.Message})
	return nil
}

// answer ends turn n in a message, and opens the turns that follow from it.
func (e *edit) answer(n int, entry record.Entry) error {
	if err := e.end(n, entry); err != nil {
		return err
	}
	return e.advance(e.opens(&e.entries[len(e.entries)-1], &e.turns[n]))
}

// end closes turn n and stores its one message. Closing comes first: the store refuses it to all
// but one writer, so an answer is never stored twice.
func (e *edit) end(n int, entry record.Entry) error {
	turn, root := &e.turns[n], e.root()
	turn.State, turn.Answer, turn.Funded, turn.Parked = record.Closed, e.room.LastSeq+1, false, false
	if err := e.tx.SaveTurn(*turn); err != nil {
		return err
	}
	entry.Author, entry.Round, entry.RefersTo = turn.Crow, turn.Round, e.entry(turn.Request).ID
	entry.Root, entry.Thread, entry.Fresh = root.Seq, root.ID, root.Fresh
	entry.Body, entry.History = storable(entry.Body), entry.History && !root.Fresh
	if err := e.log(entry, nil); err != nil {
		return err
	}
	e.ended = append(e.ended, *turn)
	e.tx.Announce(progress(*turn, TurnDone))
	return nil
}

// advance adds turns, and sets going every turn that no longer has to wait for another.
func (e *edit) advance(owed []record.Turn) error {
	stored := len(e.turns)
	for _, turn := range owed {
		turn.TurnKey = record.TurnKey{Room: e.room.ID, Root: e.root().Seq, N: len(e.turns)}
		turn.State, turn.OpenedAt = record.Held, now()
		e.turns = append(e.turns, turn)
	}
	for n := range e.turns {
		turn := &e.turns[n]
		starts := turn.State == record.Held && e.ready(*turn)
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
			err = e.dispatch(*turn)
		}
		if err != nil {
			return err
		}
		if !starts {
			e.tx.Announce(progress(*turn, TurnHeld))
		}
	}
	if len(e.ended) > 0 && e.settled() {
		e.tx.Announce(store.News{Subject: store.Settled, Room: e.room.ID, Root: e.root().Seq, Thread: e.thread})
	}
	return nil
}

// dispatch has a worker take a turn. A scene that can be handed over is far cheaper to read here
// than after the commit, which empties every reader's cache.
func (e *edit) dispatch(turn record.Turn) error {
	if e.scene != nil {
		turn.Scene = *e.scene
	}
	return e.tx.Dispatch(turn)
}

// fund promises a turn its next model call, if the thread has one left.
func (e *edit) fund(turn *record.Turn) {
	turn.Funded = turn.Funded || e.callsCommitted() < e.limits.MaxCallsPerThread
}

// cancel stalls every turn that is owed, and opens none.
func (e *edit) cancel(who string) error {
	if e.settled() {
		return nil
	}
	cancelled := &stall{StallCancelled, "Stopped by " + who + " before I had answered. Retry to ask me again."}
	for n, turn := range e.turns {
		if turn.State == record.Closed {
			continue
		}
		if err := e.end(n, cancelled.entry()); err != nil {
			return err
		}
	}
	e.poke()
	return e.advance(nil)
}

// poke has the thread's workers, wherever they run, look at their turns again.
func (e *edit) poke() {
	e.tx.Announce(store.News{Subject: store.Poked, Room: e.room.ID, Root: e.root().Seq})
}

// observe reports the turns and threads that committed edits have ended.
func (f *Flock) observe(edits ...*edit) {
	for _, e := range edits {
		if e == nil || len(e.ended) == 0 {
			continue
		}
		nest, end := accountOf(e.room), now()
		for _, turn := range e.ended {
			message := e.entry(turn.Answer)
			f.plugs.Observer.TurnEnded(plug.Turn{
				Key: turn.TurnKey, Nest: nest, Crow: turn.Crow, Start: turn.OpenedAt, End: end,
				Outcome: cmp.Or(string(message.Stall), string(message.Kind)),
			})
		}
		if root := e.root(); e.settled() {
			f.plugs.Observer.ThreadSettled(plug.Thread{Room: e.room.ID, Root: root.Seq, Nest: nest, Mode: string(root.Mode), Start: root.CreatedAt, End: end})
		}
	}
}

// accountOf gives the name that a room's usage is kept under.
func accountOf(room *record.Room) string {
	if room.Hidden != nil {
		return room.Hidden.Account
	}
	return room.Name
}
