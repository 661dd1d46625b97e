package postgres

import (
	"context"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

// The server that takes the cancel starts after the text was streamed, so it has heard none of it.
func TestACancelOnAnotherServerKeepsWhatWasWritten(t *testing.T) {
	f, ctx, written := newStore(t, patient), t.Context(), make(chan struct{})
	brain := crows.BrainFunc(func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		call.StreamReasoning(strings.Repeat("hm ", 5000))
		call.Stream("the opening words")
		close(written)
		<-ctx.Done()
		return crows.Reply{}, ctx.Err()
	})
	serve := func(f *storetest.Fixture) *crows.Flock {
		flock, err := crows.New(store.Wrap(f.Store), brain, crows.DefaultGuardrails())
		f.Must(err)
		t.Cleanup(func() { f.Must(flock.Close(ctx)) })
		return flock
	}
	thread, err := serve(f).Post(ctx, "general", crows.Post{Body: "@Hugin go"})
	f.Must(err)
	storetest.Await(t, written)

	other := serve(f.Another())
	events, err := other.Subscribe(ctx, "general", crows.FromNow)
	f.Must(err)
	defer events.Close()
	_, err = other.Cancel(ctx, "general", thread.Message.ID)
	f.Must(err)
	for partial := ""; partial != "the opening words"; {
		event, err := events.Next(ctx)
		f.Must(err)
		for _, m := range []*crows.Message{event.Message, event.Changed} {
			if m != nil {
				partial = m.Partial
			}
		}
	}
}
