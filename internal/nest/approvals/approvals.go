// Package approvals lists and decides what waits for a person's word: tool calls, and workflows' drafts.
package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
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
	// Warning says why the call may do something a second time.
	Warning string `json:"warning,omitempty"`

	Step  string `json:"step,omitempty"`
	Item  int    `json:"item,omitempty"`
	Draft string `json:"draft,omitempty"` // the ID of its message
	Text  string `json:"text,omitempty"`  // and its body
}

// Approvals gives what waits for the caller. It reads each thread once, and none of another person's.
func (v View) Approvals(ctx context.Context) ([]Approval, error) {
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]Approval, error) {
		parked, err := v.parked(tx)
		if err != nil {
			return nil, err
		}
		approvals := []Approval{}
		for _, first := range slices.CompactFunc(parked, func(a, b record.Turn) bool { return a.Room == b.Room && a.Root == b.Root }) {
			t, err := tx.Thread(first.Room, first.Root)
			if errors.Is(err, store.ErrNotFound) {
				continue
			}
			if err != nil {
				return nil, err
			}
			more, err := Of(t, slices.DeleteFunc(slices.Clone(t.Turns), func(turn record.Turn) bool { return !v.decides(t, turn) })...)
			if err != nil {
				return nil, err
			}
			approvals = append(approvals, more...)
		}
		return approvals, nil
	})
}

// IDs names what waits for the caller, in the order of Approvals. It reads no message, so a page can
// ask for it often.
func (v View) IDs(ctx context.Context) (ids []string, err error) {
	parked, err := store.Transact(ctx, v.Store.Read, v.parked)
	for _, turn := range parked {
		if turn.Purpose == record.ToConfirm {
			ids = append(ids, turn.ApprovalID(0))
		}
		for i, use := range turn.Work.LastUses() {
			if use.State == record.Asking {
				ids = append(ids, turn.ApprovalID(i))
			}
		}
	}
	return ids, err
}

// parked gives the turns that, by their own records, may be waiting for the caller.
func (v View) parked(tx store.Tx) ([]record.Turn, error) {
	parked, err := tx.Parked()
	return slices.DeleteFunc(parked, func(turn record.Turn) bool {
		return v.Who != record.Owner && (turn.Purpose != record.ToConfirm || turn.Person != v.Who)
	}), err
}

// decides reports whether the caller may decide what a turn waits for.
func (v View) decides(t record.Thread, turn record.Turn) bool {
	return v.Who == record.Owner || turn.Purpose == record.ToConfirm && v.Is(t.Root().Author, t.Root().CreatedAt) && (v.Sees(t.Room) || t.Room.Hidden != nil)
}

// Of gives what some of a thread's turns wait for, if they still do.
func Of(t record.Thread, waiting ...record.Turn) (approvals []Approval, err error) {
	runs := map[int64]workflow.Run{} // by their request
	for _, turn := range waiting {
		if !turn.Parked {
			continue
		}
		a := Approval{ID: turn.ApprovalID(0), Nest: t.Room.Account(), Thread: t.Root().ID, Crow: t.Room.Renames.Turn(turn).Crow, Aside: t.Room.Hidden != nil}
		if turn.Purpose == record.ToConfirm {
			if _, known := runs[turn.Request]; !known {
				runs[turn.Request] = workflow.Of(t, t.Entry(turn.Request))
			}
			draft := runs[turn.Request].Draft(turn)
			a.Crow, a.Step, a.Item, a.Draft, a.Text, a.Arguments = draft.Author, turn.Step, turn.Item, draft.ID, draft.Body, map[string]any{}
			approvals = append(approvals, a)
		}
		for i, use := range turn.Work.LastUses() {
			if use.State != record.Asking {
				continue
			}
			a.ID, a.Arguments, a.Warning = turn.ApprovalID(i), nil, ""
			a.Server, a.Tool, _ = strings.Cut(use.Tool, "/")
			if slices.Contains(turns.ToolsInDoubt(t, turn), use.Tool) {
				a.Warning = "An earlier try called this tool and was cut off, so its outcome is unknown. Check whether it took effect before you allow this."
			}
			decoder := json.NewDecoder(strings.NewReader(use.Arguments))
			decoder.UseNumber() // the owner approves the very digits that the tool will get
			if err := decoder.Decode(&a.Arguments); err != nil {
				return nil, err
			}
			approvals = append(approvals, a)
		}
	}
	return approvals, nil
}
