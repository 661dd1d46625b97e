package crows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Approval waits for a person's word: a tool call for the owner's, or a workflow's draft, which has
// a Step, for theirs or that of whoever posted.
type Approval struct {
	ID        string         `json:"id"`
	Nest      string         `json:"nest"`
	Thread    string         `json:"thread"`
	Crow      string         `json:"crow"`
	Server    string         `json:"server"`
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
	// Aside is set where the thread is in a hidden nest, and so cannot be opened.
	Aside bool `json:"aside,omitempty"`

	Step  string `json:"step,omitempty"`
	Item  int    `json:"item,omitempty"`
	Draft string `json:"draft,omitempty"` // the ID of its message
	Text  string `json:"text,omitempty"`  // and its body
}

// Decision is a person's word on an approval.
type Decision struct {
	Allow bool `json:"allow"`
	// Note sends a draft that is not allowed back to its crow. Without one, its step is unapproved.
	Note string `json:"note,omitempty"`
}

// Approvals gives what waits for the caller.
func (f *Flock) Approvals(ctx context.Context) ([]Approval, error) {
	return read(ctx, f, func(tx store.Tx) ([]Approval, error) {
		owed, err := tx.Unclosed(0)
		if err != nil {
			return nil, err
		}
		approvals := []Approval{}
		for _, turn := range slices.DeleteFunc(owed, func(t record.Turn) bool { return !t.Parked }) {
			t, err := tx.Thread(turn.Room, turn.Root)
			if errors.Is(err, store.ErrNotFound) || err == nil && !f.decides(t, turn) {
				continue
			}
			if err != nil {
				return nil, err
			}
			more, err := approvalsOf(t, t.Turns[turn.N])
			if err != nil {
				return nil, err
			}
			approvals = append(approvals, more...)
		}
		return approvals, nil
	})
}

// decides reports whether the caller may decide what a turn waits for.
func (f *Flock) decides(t record.Thread, turn record.Turn) bool {
	return f.who == Owner || turn.Purpose == record.ToConfirm && t.Root().Author == f.who && (f.sees(t.Room) || t.Room.Hidden != nil)
}

func approvalsOf(t record.Thread, turn record.Turn) (approvals []Approval, err error) {
	a := Approval{ID: turn.ApprovalID(0), Nest: t.Room.Account(), Thread: t.Root().ID, Crow: t.Room.Renames.Turn(turn).Crow, Aside: t.Room.Hidden != nil}
	switch {
	case !turn.Parked: // no longer
		return nil, nil
	case turn.Purpose == record.ToConfirm:
		draft := workflow.Of(t, t.Entry(turn.Request)).Draft(turn)
		a.Crow, a.Step, a.Item, a.Draft, a.Text, a.Arguments = draft.Author, turn.Step, turn.Item, draft.ID, draft.Body, map[string]any{}
		return []Approval{a}, nil
	}
	for i, use := range turn.Work.LastUses() {
		if use.State != record.Asking {
			continue
		}
		a.ID, a.Arguments = turn.ApprovalID(i), nil
		a.Server, a.Tool, _ = strings.Cut(use.Tool, "/")
		decoder := json.NewDecoder(strings.NewReader(use.Arguments))
		decoder.UseNumber() // the owner approves the very digits that the tool will get
		if err := decoder.Decode(&a.Arguments); err != nil {
			return nil, err
		}
		approvals = append(approvals, a)
	}
	return approvals, nil
}

// Approve is Decide without a note.
func (f *Flock) Approve(ctx context.Context, id string, allow bool) error {
	return f.Decide(ctx, id, Decision{Allow: allow})
}

// Decide lets a waiting tool call run or tells the model that it may not; or it confirms a draft,
// sends it back or leaves it unapproved.
func (f *Flock) Decide(ctx context.Context, id string, d Decision) error {
	if err := f.checkSize(Post{Body: d.Note}); err != nil {
		return err
	}
	gone := refuse(CodeNotFound, "no approval %q is waiting; it may have been decided or cancelled, so list the approvals again", words.Brief(id))
	unknown := gone
	if err := f.ownerOnly("decide on a tool call, or on another's workflow"); err != nil {
		unknown = err // a person learns nothing of what is not theirs
	}
	var key record.TurnKey
	var step, i int
	if _, err := fmt.Sscanf(id, record.ApprovalFormat, &key.Room, &key.Root, &key.N, &step, &i); err != nil {
		return unknown
	}
	e, err := write(ctx, f, func(tx store.Tx) (*threadTx, error) {
		e, err := f.lockThread(tx, key.Room, key.Root)
		if errors.Is(err, store.ErrNotFound) || err == nil && (key.N < 0 || key.N >= len(e.Turns) || !f.decides(e.Thread, e.Turns[key.N])) {
			return nil, unknown
		}
		if err != nil {
			return nil, err
		}
		turn := e.Turns[key.N]
		switch uses := turn.Work.LastUses(); {
		case !turn.Parked || turn.ApprovalID(i) != id:
			return nil, gone
		case turn.Purpose == record.ToConfirm && i == 0:
			return e, e.confirm(turn, confirmation(f.who, d))
		case i < 0 || i >= len(uses) || uses[i].State != record.Asking:
			return nil, gone
		default:
			return e, e.decideUse(turn, &uses[i], d.Allow)
		}
	})
	f.observe(e)
	return err
}

func (e *threadTx) decideUse(turn record.Turn, use *record.ToolUse, allow bool) error {
	use.State, use.Decided = record.Allowed, true
	if !allow {
		use.State, use.Result, use.Failed, use.Denied = record.Done, prompt.DeniedResult, true, true
	}
	turn.Parked = turn.Work.AwaitsApproval()
	e.poke()
	return e.tx.SaveTurn(turn)
}

// confirm ends a turn in a person's word, who has then written in its topic.
func (e *threadTx) confirm(turn record.Turn, word record.Entry) error {
	if topic := e.Root().Topic; topic != "" {
		track, err := findTopic(e.tx, e.Room, topic, CodeNotFound)
		if err != nil {
			return err
		}
		track.Writers = words.AppendNew(track.Writers, word.Author)
		if err := e.tx.PutTopic(e.Room.ID, track); err != nil {
			return err
		}
	}
	return e.answer(turn.N, word)
}

// confirmation is the message in which a person's word on a draft ends its turn.
func confirmation(who string, d Decision) record.Entry {
	m := Message{Kind: Say, Author: who, Body: strings.TrimSpace(d.Note), Confirmation: Revise}
	switch {
	case d.Allow:
		m.Confirmation, m.Body = Approve, cmp.Or(m.Body, "Confirmed.")
	case words.Blank(m.Body):
		m.Confirmation, m.Body = Reject, "Not confirmed."
	}
	return record.Entry{Message: m}
}
