package crows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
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
}

const approvalFormat = "n%dm%dt%ds%du%d"

// approvalID names tool call i of a turn's newest step.
func approvalID(turn record.Turn, i int) string {
	return fmt.Sprintf(approvalFormat, turn.Room, turn.Root, turn.N, len(turn.Work.Steps)-1, i)
}

func awaitsApproval(work record.Work) bool {
	return slices.ContainsFunc(lastUses(work), func(u record.ToolUse) bool { return u.State == record.Asking })
}

// awaitApproval parks a turn until it is poked. It holds no slot, and its clock stands still.
func (f *Flock) awaitApproval(ctx context.Context, j *job, i int) error {
	n := progress(j.turn, TurnApproval)
	n.Status.Detail, n.Status.Approval = lastUses(j.turn.Work)[i].Tool, approvalID(j.turn, i)
	f.store.Broadcast(n)
	defer j.clock.pause()()
	ctx, cancel := f.patience(ctx, nil)
	defer cancel()
	select {
	case <-j.poked:
		return f.load(ctx, j)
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
			for i, use := range lastUses(turn.Work) {
				if use.State != record.Asking {
					continue
				}
				a := Approval{ID: approvalID(turn, i), Nest: accountOf(room), Thread: record.MessageID(room.ID, turn.Root), Crow: turn.Crow}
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
	gone := refuse(CodeNotFound, "no approval %q is waiting; it may have been decided or cancelled, so list the approvals again", clip(id, maxNameLength))
	var key record.TurnKey
	var step, i int
	if _, err := fmt.Sscanf(id, approvalFormat, &key.Room, &key.Root, &key.N, &step, &i); err != nil {
		return gone
	}
	err := f.store.Write(ctx, func(tx store.Tx) error {
		e, err := f.editThread(tx, key.Room, key.Root)
		if err != nil {
			return err
		}
		if key.N < 0 || key.N >= len(e.turns) {
			return gone
		}
		turn := e.turns[key.N]
		uses := lastUses(turn.Work)
		if !turn.Parked || approvalID(turn, i) != id || i < 0 || i >= len(uses) || uses[i].State != record.Asking {
			return gone
		}
		if uses[i].State = record.Allowed; !allow {
			uses[i].State, uses[i].Result, uses[i].Failed = record.Done, deniedResult, true
		}
		turn.Parked = awaitsApproval(turn.Work)
		e.poke()
		return tx.SaveTurn(turn)
	})
	if errors.Is(err, store.ErrNotFound) {
		return gone
	}
	return explain(err)
}
