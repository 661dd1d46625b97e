package thread

import (
	"errors"
	"slices"
	"strconv"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// eraseVersions erases a message and, if a person has edited it, its earlier and later versions,
// each of which began a thread of its own. An answer that was asked for again is another text, and stays.
func (k *Keeper) eraseVersions(tx store.Tx, room int64, entry *record.Entry, who string) error {
	if entry.Root != entry.Seq {
		e, err := k.Lock(tx, room, entry.Root)
		if err != nil || entry.Erased {
			return err
		}
		return e.erase(entry.Seq, who)
	}
	for seq := entry.FirstVersion(); seq != 0; {
		e, err := k.Lock(tx, room, seq)
		if err == nil && !e.Root().Erased {
			err = e.erase(seq, who)
		}
		if err != nil {
			return err
		}
		seq = e.Root().NextVersion()
	}
	return nil
}

// erase erases one of the thread's messages, and what was made from it.
func (e *Tx) erase(seq int64, who string) error {
	doomed := turns.MadeFrom(e.Thread, seq)
	owed := func(turn record.Turn) bool {
		return turn.State != record.Closed && slices.Contains(doomed, turn.Request)
	}
	if slices.ContainsFunc(e.Turns, owed) || seq == e.Root().Seq {
		if err := e.abandon(who); err != nil {
			return err
		}
	}
	if err := e.dropJoined(e.Entry(seq)); err != nil {
		return err
	}
	doomed = turns.MadeFrom(e.Thread, seq)  // a cancel may have added a closing
	requests := map[string]record.Message{} // as they were
	for _, seq := range doomed {
		entry := e.Entry(seq)
		requests[entry.ID] = entry.Message
		entry.Blank()
		if err := e.rewrite(entry); err != nil {
			return err
		}
	}
	for i := range e.Entries {
		entry := &e.Entries[i]
		if request, ok := requests[entry.RefersTo]; ok {
			if err := e.dropCopies(entry, request); err != nil {
				return err
			}
		}
	}
	if err := e.forgetItems(); err != nil {
		return err
	}
	if err := e.reviseVerdicts(); err != nil {
		return err
	}
	if err := untitle(e.Store, e.Room, e.Entry(seq)); err != nil {
		return err
	}
	return e.forgetCalls()
}

// dropCopies takes out of a reply what Crows put there from its request, which is now erased.
func (e *Tx) dropCopies(reply *record.Entry, request record.Message) error {
	quotes := reply.Stall == record.StallBadPlan || reply.Stall == record.StallTooLong && reply.Item > 0 // the plan, or a file's name
	if reply.Step != "" && request.Steps != nil {
		reply.Step = strconv.Itoa(1 + slices.IndexFunc(request.Steps, func(s record.Step) bool { return s.ID == reply.Step }))
	}
	named := reply.ItemName != "" // a part of the request, as its turn and its citations may too
	for _, source := range reply.Sources {
		if source.Passage.IsPart() {
			named, reply.Citations = true, slices.DeleteFunc(reply.Citations, func(c record.Citation) bool { return c.N == source.N })
		}
	}
	reply.ItemName = ""
	switch {
	case quotes:
		reply.Blank()
		return e.rewrite(reply)
	case reply.Stall != "": // what its turn had written and called was made from the request, and came to nothing
		reply.Partial, reply.ToolResults, reply.Attachments, reply.FileTokens = "", "", nil, 0
		return e.rewrite(reply)
	case reply.Partial != "" || named || reply.Step != "" && reply.Attachments != nil: // a file is named by its step, inputs and all
		reply.Partial, reply.Attachments, reply.FileTokens = "", nil, 0
		return e.rewrite(reply)
	case reply.Step != "" || reply.Vote != "" && request.Choices != nil: // a vote is a copy of a choice
		reply.Vote = ""
		return e.saveEntry(reply)
	default:
		return nil
	}
}

// forgetItems takes an erased list's items out of the turns that are at work on them.
func (e *Tx) forgetItems() error {
	for _, turn := range e.Turns {
		if layout := turn.Work.Layout; turn.State != record.Closed && layout != nil && layout.Item != "" {
			layout.Item = workflow.Of(e.Thread, e.Entry(turn.Request)).Item(turn)
			if err := e.Store.SaveTurn(turn); err != nil {
				return err
			}
		}
	}
	return nil
}

// EraseAll stops the thread, and erases every message of it.
func (e *Tx) EraseAll(who string) error {
	if err := e.erase(e.Root().Seq, who); err != nil {
		return err
	}
	for i := range e.Entries {
		if entry := &e.Entries[i]; !entry.Erased {
			entry.Blank()
			if err := e.rewrite(entry); err != nil {
				return err
			}
		}
	}
	return e.forgetCalls()
}

// reviseVerdicts takes what is erased out of the thread's verdicts.
func (e *Tx) reviseVerdicts() error {
	for _, turn := range e.Turns {
		if turn.Purpose != record.ToDecide || !e.Answered(turn) || e.Entry(turn.Answer).Erased {
			continue
		}
		verdict, request := e.Entry(turn.Answer), *e.Entry(turn.Request)
		request.Asked = turns.Voters(e.Thread, &request)
		body, tally := ballot.WithoutErased(verdict.Message, request.Message, e.Entries)
		if body == verdict.Body {
			continue
		}
		verdict.Body, verdict.Tally = body, tally
		cite.Prune(verdict)
		if err := e.rewrite(verdict); err != nil {
			return err
		}
	}
	return nil
}

// forgetCalls takes what is erased out of the records of the thread's calls.
func (e *Tx) forgetCalls() error {
	calls, err := e.Store.Calls(e.Room.ID, e.Root().Seq)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if !e.Forget(&call) {
			continue
		}
		if err := e.Store.SaveCall(call); err != nil {
			return err
		}
	}
	return nil
}

// Forget blanks the parts of a call's record that hold text of erased messages, and reports whether there were
// any. If the request is erased, that includes the prompt's closing, which may hold its choices or a step's task,
// and any reply that was no answer, such as a relay or a plan.
func (e *Tx) Forget(call *store.Call) bool {
	turn, layout := *e.Turn(call.N), &call.Facts.Layout
	output := call.Output
	requestErased := e.Entry(turn.Request).Erased
	if turn.State == record.Closed && e.Entry(turn.Answer).Erased ||
		requestErased && !e.Answered(turn) {
		call.Output = store.CallOutput{}
	}
	switch {
	case requestErased:
		layout.Closing, layout.Item, layout.Step = "", "", e.stepOf(turn)
	case layout.Item != "":
		item := layout.Item
		layout.Item = workflow.Of(e.Thread, e.Entry(turn.Request)).Item(turn)
		return layout.Item != item || call.Output != output
	}
	return requestErased || call.Output != output
}

// rewrite stores an entry whose old text must leave the store.
func (e *Tx) rewrite(entry *record.Entry) error {
	e.Store.Announce(store.News{Subject: store.Changed, Room: e.Room.ID, Seq: entry.Seq})
	return e.Store.Erase(e.Room, *entry)
}

// saveEntry stores a change to a message that leaves its text alone.
func (e *Tx) saveEntry(entry *record.Entry) error {
	e.Store.Announce(store.News{Subject: store.Changed, Room: e.Room.ID, Seq: entry.Seq})
	return e.Store.SaveEntry(e.Room, *entry)
}

// stepOf gives the step that a turn's message names, which after an erasure is only its number.
func (e *Tx) stepOf(turn record.Turn) string {
	if turn.State != record.Closed {
		return ""
	}
	return e.Entry(turn.Answer).Step
}

// untitle takes a title that was made of an erased message.
func untitle(tx store.Tx, room *record.Room, erased *record.Entry) error {
	stored, err := tx.Topic(room.ID, erased.Topic)
	if errors.Is(err, store.ErrNotFound) || err == nil && stored.TitledBy != erased.Seq {
		return nil
	}
	if err != nil {
		return err
	}
	stored.Title, stored.TitledBy = "", 0
	return tx.PutTopic(room.ID, stored)
}
