package crows

import (
	"context"
	"slices"
	"strconv"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Erase removes a message's text and attachments from the log, search, traces and later prompts,
// with all that Crows copied or made from it. What others wrote about it stays, and so does its
// seq. Erasing a request that is still being answered cancels its thread.
func (f *Flock) Erase(ctx context.Context, nest, id string) (Message, error) {
	var e *threadTx
	message, err := atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (_ Message, err error) {
		if err := f.authorOnly(entry, "erase it"); err != nil || entry.Erased {
			return entry.Message, err
		}
		if e, err = f.lockThread(tx, room.ID, entry.Root); err != nil {
			return Message{}, err
		}
		err = e.erase(entry.Seq, f.who)
		return e.Entry(entry.Seq).Message, err
	})
	if err == nil {
		f.observe(e)
	}
	return message, err
}

// erase erases one of the thread's messages, and what was made from it.
func (e *threadTx) erase(seq int64, who string) error {
	doomed := turns.MadeFrom(e.Thread, seq)
	owed := func(turn record.Turn) bool {
		return turn.State != record.Closed && slices.Contains(doomed, turn.Request)
	}
	if slices.ContainsFunc(e.Turns, owed) || seq == e.Root().Seq {
		if err := e.abandon(who); err != nil {
			return err
		}
	}
	doomed = turns.MadeFrom(e.Thread, seq) // a cancel may have added a closing
	requests := map[string]Message{}       // as they were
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
	if err := untitle(e.tx, e.Room, e.Entry(seq)); err != nil {
		return err
	}
	return e.forgetCalls()
}

// dropCopies takes out of a reply what Crows put there from its request, which is now erased.
func (e *threadTx) dropCopies(reply *record.Entry, request Message) error {
	quotes := reply.Stall == StallBadPlan || reply.Stall == StallTooLong && reply.Item > 0 // the plan, or a file's name
	if reply.Step != "" && request.Steps != nil {
		reply.Step = strconv.Itoa(1 + slices.IndexFunc(request.Steps, func(s Step) bool { return s.ID == reply.Step }))
	}
	switch {
	case quotes:
		reply.Blank()
		return e.rewrite(reply)
	case reply.Stall != "" && reply.ToolResults != "": // its tool calls were made from the request, and came to nothing
		reply.Partial, reply.ToolResults = "", ""
		return e.rewrite(reply)
	case reply.Partial != "" || reply.Step != "" && reply.Attachments != nil: // a file is named by its step, inputs and all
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
func (e *threadTx) forgetItems() error {
	for _, turn := range e.Turns {
		if layout := turn.Work.Layout; turn.State != record.Closed && layout != nil && layout.Item != "" {
			layout.Item = workflow.Of(e.Thread, e.Entry(turn.Request)).Item(turn)
			if err := e.tx.SaveTurn(turn); err != nil {
				return err
			}
		}
	}
	return nil
}

// eraseAll stops the thread, and erases every message of it.
func (e *threadTx) eraseAll(who string) error {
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
func (e *threadTx) reviseVerdicts() error {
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
func (e *threadTx) forgetCalls() error {
	calls, err := e.tx.Calls(e.Room.ID, e.Root().Seq)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if !e.forget(&call) {
			continue
		}
		if err := e.tx.SaveCall(call); err != nil {
			return err
		}
	}
	return nil
}

// forget blanks what a call's record has of erased messages, and reports whether there was any.
// The closing may hold a request's choices or a step's task, and what did not end in an answer
// may be a relay or a plan.
func (e *threadTx) forget(call *store.Call) bool {
	turn, layout := e.Turns[call.N], &call.Facts.Layout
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
func (e *threadTx) rewrite(entry *record.Entry) error {
	e.tx.Announce(store.News{Subject: store.Changed, Room: e.Room.ID, Seq: entry.Seq})
	return e.tx.Erase(e.Room, *entry)
}

// saveEntry stores a change to a message that leaves its text alone.
func (e *threadTx) saveEntry(entry *record.Entry) error {
	e.tx.Announce(store.News{Subject: store.Changed, Room: e.Room.ID, Seq: entry.Seq})
	return e.tx.SaveEntry(e.Room, *entry)
}

// stepOf gives the step that a turn's message names, which after an erasure is only its number.
func (e *threadTx) stepOf(turn record.Turn) string {
	if turn.State != record.Closed {
		return ""
	}
	return e.Entry(turn.Answer).Step
}
