package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// thread is a person's message with every turn and message that it caused. Once its edit has
// committed it is shared, and nobody changes it.
type thread struct {
	room    *record.Room
	entries []record.Entry // in seq order, so the person's is first
	turns   []record.Turn  // by N
}

func readThread(tx store.Tx, room, root int64) (*thread, error) {
	t, err := tx.Thread(room, root)
	return &thread{t.Room, t.Entries, t.Turns}, err
}

func publicThread(tx store.Tx, room *record.Room, root int64) (Thread, error) {
	t, err := readThread(tx, room.ID, root)
	if err != nil {
		return Thread{}, err
	}
	return t.public(), nil
}

func byCrow(entry *record.Entry) bool { return entry.Root != entry.Seq }

func (t *thread) root() *record.Entry { return &t.entries[0] }

// entry gives one of the thread's own messages.
func (t *thread) entry(seq int64) *record.Entry {
	return &t.entries[slices.IndexFunc(t.entries, func(e record.Entry) bool { return e.Seq == seq })]
}

func (t *thread) settled() bool {
	return !slices.ContainsFunc(t.turns, func(turn record.Turn) bool { return turn.State != record.Closed })
}

func (t *thread) public() Thread {
	return Thread{Message: publicMessage(t.root()), Replies: messagesOf(t.entries[1:]), Settled: t.settled(), Retryable: len(t.retries()) > 0}
}

// publicMessage gives a message that a caller can change without touching a thread that workers read.
func publicMessage(entry *record.Entry) Message {
	m := entry.Message
	m.Asked, m.Choices, m.Attachments = slices.Clone(m.Asked), slices.Clone(m.Choices), slices.Clone(m.Attachments)
	m.Ranking, m.Tally = slices.Clone(m.Ranking), slices.Clone(m.Tally)
	for i, votes := range m.Tally {
		m.Tally[i].Crows = slices.Clone(votes.Crows)
	}
	return m
}

func messagesOf(entries []record.Entry) []Message {
	messages := make([]Message, len(entries))
	for i := range entries {
		messages[i] = publicMessage(&entries[i])
	}
	return messages
}

// Thread gives the thread that a message belongs to, as it stands.
func (f *Flock) Thread(ctx context.Context, nest, id string) (Thread, error) {
	return atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Thread, error) {
		return publicThread(tx, room, entry.Root)
	})
}

// Cancel stops a thread: its calls are hung up, and every crow that still owes an answer stalls
// with cancelled.
func (f *Flock) Cancel(ctx context.Context, nest, id string) (Thread, error) {
	return f.steer(ctx, nest, id, "cancel it", func(e *edit) error { return e.cancel(f.who) })
}

// Retry gives a new turn to each of a thread's stalls that has not been retried yet. It never asks
// again for an answer that was given.
func (f *Flock) Retry(ctx context.Context, nest, id string) (Thread, error) {
	return f.steer(ctx, nest, id, "retry it", func(e *edit) error {
		retries := e.retries()
		if len(retries) == 0 {
			return nil
		}
		if err := f.admit(e.tx, len(retries)); err != nil {
			return err
		}
		// A call that was hung up is recorded after its turn has closed. The thread still pays for it.
		calls, err := e.tx.Calls(e.room.ID, e.root().Seq)
		if err != nil {
			return err
		}
		retries[0].Calls = max(len(calls)-e.callsCommitted(), 0)
		return e.advance(retries)
	})
}

// steer makes a person's change to a thread of their own.
func (f *Flock) steer(ctx context.Context, nest, id, deed string, change func(*edit) error) (Thread, error) {
	e, err := atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (*edit, error) {
		e, err := f.editThread(tx, room.ID, entry.Root)
		if err != nil {
			return nil, err
		}
		if err := f.authorOnly(e.root(), deed); err != nil {
			return nil, err
		}
		return e, change(e)
	})
	if err != nil {
		return Thread{}, err
	}
	f.observe(e)
	return e.public(), nil
}
