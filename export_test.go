package crows

import (
	"context"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Reserve holds one of the flock's slots.
func (f *Flock) Reserve(ctx context.Context) (release func(), err error) {
	release, _, err = f.reserve(ctx, callOrder{})
	return release, err
}

// RespondQuill runs Quill's turn for a person's message once more, beside its worker.
func (f *Flock) RespondQuill(ctx context.Context, m Message) error {
	room, err := read(f.alive, f, func(tx store.Tx) (*record.Room, error) { return tx.Room(m.Nest) })
	if err != nil {
		return err
	}
	w := newEngine(f).newWorker(record.Turn{TurnKey: record.TurnKey{Room: room.ID, Root: m.Seq}}, nil)
	if err := w.load(f.alive); err != nil {
		return err
	}
	return w.respondQuill(ctx)
}

const LensLine = lensLine

var CallTokens = callTokens
