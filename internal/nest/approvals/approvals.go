// Package approvals lists and decides what waits for a person's word: tool calls, and workflows' drafts.
package approvals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// View is the approvals that one person may decide.
type View struct {
	*access.Viewer

	Threads *thread.Keeper
}

// Decision is a person's word on an approval.
type Decision struct {
	Allow bool `json:"allow"`
	// Note sends a draft that is not allowed back to its crow. Without one, its step is unapproved.
	Note string `json:"note,omitempty"`
	// Final leaves a draft that is not allowed unapproved, also with a note, which then says why.
	Final bool `json:"final,omitempty"`
}

// Decide lets a waiting tool call run or tells the model that it may not; or it confirms a draft,
// sends it back or leaves it unapproved.
func (v View) Decide(ctx context.Context, id string, d Decision) error {
	if err := posts.CheckSize(v.Limits(), record.Post{Body: d.Note}); err != nil {
		return err
	}
	gone := refusal.New(refusal.NotFound, "no approval %q is waiting; it may have been decided or cancelled, so list the approvals again", words.Brief(id))
	unknown := gone
	if err := v.OwnerOnly("decide on a tool call, or on another's workflow"); err != nil {
		unknown = err // a person learns nothing of what is not theirs
	}
	var key record.TurnKey
	var step, i int
	if _, err := fmt.Sscanf(id, record.ApprovalFormat, &key.Room, &key.Root, &key.N, &step, &i); err != nil {
		return unknown
	}
	return store.Explain(v.Store.Write(ctx, func(tx store.Tx) error {
		e, err := v.Threads.Lock(tx, key.Room, key.Root)
		if errors.Is(err, store.ErrNotFound) || err == nil && (key.N < 0 || key.N >= len(e.Turns) || !v.decides(e.Thread, e.Turns[key.N])) {
			return unknown
		}
		if err != nil {
			return err
		}
		turn := e.Turns[key.N]
		switch uses := turn.Work.LastUses(); {
		case !turn.Parked || turn.ApprovalID(i) != id:
			return gone
		case turn.Purpose == record.ToConfirm && i == 0:
			return confirm(e, turn, confirmation(v.Who, d))
		case i < 0 || i >= len(uses) || uses[i].State != record.Asking:
			return gone
		default:
			return decideUse(e, turn, &uses[i], d.Allow)
		}
	}))
}

func decideUse(e *thread.Tx, turn record.Turn, use *record.ToolUse, allow bool) error {
	use.State, use.Decided = record.Allowed, true
	if !allow {
		use.State, use.Result, use.Failed, use.Denied = record.Done, prompt.DeniedResult, true, true
	}
	turn.Parked = turn.Work.AwaitsApproval()
	e.Poke()
	return e.Store.SaveTurn(turn)
}

// confirm ends a turn in a person's word.
func confirm(e *thread.Tx, turn record.Turn, word record.Entry) error {
	if err := e.NoteWriter(word.Author); err != nil {
		return err
	}
	return e.Answer(turn.N, word)
}

// confirmation is the message in which a person's word on a draft ends its turn.
func confirmation(who string, d Decision) record.Entry {
	m := record.Message{Kind: record.Say, Author: who, Body: strings.TrimSpace(d.Note), Confirmation: record.Revise}
	switch {
	case d.Allow:
		m.Confirmation, m.Body = record.Approve, cmp.Or(m.Body, "Confirmed.")
	case words.Blank(m.Body):
		m.Confirmation, m.Body = record.Reject, "Not confirmed."
	case d.Final:
		m.Confirmation = record.Reject
	}
	return record.Entry{Message: m}
}
