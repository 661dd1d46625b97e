package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

func readThread(tx store.Tx, room, root int64) (Thread, error) {
	t, err := tx.Thread(room, root)
	if err != nil {
		return Thread{}, err
	}
	return publicThread(t), nil
}

func publicThread(t record.Thread) Thread {
	return Thread{Message: t.Root().Message, Replies: messagesOf(t.Entries[1:]), Settled: t.Settled(), Retryable: len(turns.Retries(t)) > 0}
}

func messagesOf(entries []record.Entry) []Message {
	messages := make([]Message, len(entries))
	for i := range entries {
		messages[i] = entries[i].Message
	}
	return messages
}

// Thread gives the thread that a message belongs to, as it stands.
func (f *Flock) Thread(ctx context.Context, nest, id string) (Thread, error) {
	return atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Thread, error) {
		return readThread(tx, room.ID, entry.Root)
	})
}

// Cancel stops a thread: its calls are hung up, and every crow that still owes an answer stalls
// with cancelled.
func (f *Flock) Cancel(ctx context.Context, nest, id string) (Thread, error) {
	return f.steer(ctx, nest, id, "cancel it", func(e *threadTx) error { return e.cancel(f.who) })
}

// Retry gives a new turn to each of a thread's stalls that has not been retried yet. It never asks
// again for an answer that was given.
func (f *Flock) Retry(ctx context.Context, nest, id string) (Thread, error) {
	return f.steer(ctx, nest, id, "retry it", func(e *threadTx) error {
		retries := turns.Retries(e.Thread)
		if len(retries) == 0 {
			return nil
		}
		if err := f.admit(e.tx, len(retries)); err != nil {
			return err
		}
		if i := slices.IndexFunc(retries, func(t record.Turn) bool { return t.Purpose == record.ToClose }); i >= 0 { // MaxSteps may have been raised for a step that had too many items
			retries = append(retries, workflow.Of(e.Thread, e.Entry(retries[i].Request)).Opens(e.limits.MaxSteps)...)
		}
		return e.reopen(retries)
	})
}

// reopen adds turns that a person asks for. A call that was hung up is recorded after its turn has
// closed, and the thread still pays for it.
func (e *threadTx) reopen(owed []record.Turn) error {
	calls, err := e.tx.Calls(e.Room.ID, e.Root().Seq)
	if err != nil {
		return err
	}
	owed[0].Calls = max(len(calls)-turns.CallsCommitted(e.Thread), 0)
	return e.advance(owed)
}

// steer makes a person's change to a thread of their own.
func (f *Flock) steer(ctx context.Context, nest, id, deed string, change func(*threadTx) error) (Thread, error) {
	e, err := atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (*threadTx, error) {
		e, err := f.lockThread(tx, room.ID, entry.Root)
		if err != nil {
			return nil, err
		}
		if err := f.authorOnly(e.Root(), deed); err != nil {
			return nil, err
		}
		return e, change(e)
	})
	if err != nil {
		return Thread{}, err
	}
	f.observe(e)
	return publicThread(e.Thread), nil
}
