package crows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/prompt"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// Approval is a tool call that waits for the owner's word.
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
}

// awaitApproval parks a turn until it is poked. It holds no slot, and its clock stands still.
func (w *worker) awaitApproval(ctx context.Context) error {
	w.store.Broadcast(store.News{Subject: store.Progress, Room: w.turn.Room, Status: w.turn.StoredStatus()})
	defer w.clock.pause()()
	ctx, cancel := w.untilClosing(ctx)
	defer cancel()
	select {
	case <-w.poked:
		return w.load(ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Approvals gives the tool calls that are waiting.
func (f *Flock) Approvals(ctx context.Context) ([]Approval, error) {
	if err := f.ownerOnly("see approvals"); err != nil {
		return nil, err
	}
	return read(ctx, f, func(tx store.Tx) ([]Approval, error) {
		turns, err := tx.Unclosed(0)
		if err != nil {
			return nil, err
		}
		approvals := []Approval{}
		for _, turn := range slices.DeleteFunc(turns, func(t record.Turn) bool { return !t.Parked }) {
			room, err := tx.RoomByID(turn.Room)
			if errors.Is(err, store.ErrNotFound) {
				continue
			}
			if err != nil {
				return nil, err
			}
			for i, use := range turn.Work.LastUses() {
				if use.State != record.Asking {
					continue
				}
				a := Approval{ID: turn.ApprovalID(i), Nest: room.Account(), Thread: record.MessageID(room.ID, turn.Root), Crow: turn.Crow, Aside: room.Hidden != nil}
				a.Server, a.Tool, _ = strings.Cut(use.Tool, "/")
				decoder := json.NewDecoder(strings.NewReader(use.Arguments))
				decoder.UseNumber() // the owner approves the very digits that the tool will get
				if err := decoder.Decode(&a.Arguments); err != nil {
					return nil, err
				}
				approvals = append(approvals, a)
			}
		}
		return approvals, nil
	})
}

// Approve lets a waiting tool call run, or tells the model that it may not.
func (f *Flock) Approve(ctx context.Context, id string, allow bool) error {
	if err := f.ownerOnly("approve a tool call"); err != nil {
		return err
	}
	gone := refuse(CodeNotFound, "no approval %q is waiting; it may have been decided or cancelled, so list the approvals again", words.Brief(id))
	var key record.TurnKey
	var step, i int
	if _, err := fmt.Sscanf(id, record.ApprovalFormat, &key.Room, &key.Root, &key.N, &step, &i); err != nil {
		return gone
	}
	err := f.store.Write(ctx, func(tx store.Tx) error {
		e, err := f.lockThread(tx, key.Room, key.Root)
		if err != nil {
			return err
		}
		if key.N < 0 || key.N >= len(e.Turns) {
			return gone
		}
		turn := e.Turns[key.N]
		uses := turn.Work.LastUses()
		if !turn.Parked || turn.ApprovalID(i) != id || i < 0 || i >= len(uses) || uses[i].State != record.Asking {
			return gone
		}
		uses[i].State, uses[i].Decided, uses[i].Denied = record.Allowed, true, !allow
		if !allow {
			uses[i].State, uses[i].Result, uses[i].Failed = record.Done, prompt.DeniedResult, true
		}
		turn.Parked = turn.Work.AwaitsApproval()
		e.poke()
		return tx.SaveTurn(turn)
	})
	if errors.Is(err, store.ErrNotFound) {
		return gone
	}
	return explain(err)
}
