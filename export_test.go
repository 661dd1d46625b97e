package crows

import (
	"context"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/worker"
)

// Reserve holds one of the flock's slots.
func (f *Flock) Reserve(ctx context.Context) (release func(), err error) {
	release, _, err = f.reserve(ctx, call.Order{})
	return release, err
}

// RespondQuill runs Quill's turn for a person's message once more, beside its worker.
func (f *Flock) RespondQuill(ctx context.Context, m Message) error {
	nest, err := f.Nest(f.life.Alive, m.Nest)
	if err != nil {
		return err
	}
	w := worker.New(f.engine.Shared, record.Turn{TurnKey: record.TurnKey{Room: nest.ID, Root: m.Seq}})
	if err := w.Load(f.life.Alive); err != nil {
		return err
	}
	return responder{w}.respondQuill(ctx)
}

const LensLine = lensLine

var CallTokens = prompt.CallTokens
