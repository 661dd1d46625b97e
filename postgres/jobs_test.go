package postgres

import (
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

func TestASilentServersJobGoesToAnotherUnderANewVersion(t *testing.T) {
	f := newStore(t, hasty)
	g, first := f.Another(), f.Start()
	f.QueueJobs(storetest.Job("a"))
	held := storetest.Await(t, first.Jobs)
	second := g.Start()
	freeze(f)
	taken := storetest.Await(t, second.Jobs)
	f.Write(func(tx store.Tx) error { return tx.EndJob(held) })
	f.Equal(f.Jobs(), []store.Job{taken})
}

func TestAHooksKeyAndRateHoldAcrossServers(t *testing.T) {
	f := newStore(t, patient)
	var flocks []*crows.Flock
	for _, server := range []*storetest.Fixture{f, f.Another()} {
		flock, err := crows.New(store.Wrap(server.Store), nil, crows.DefaultGuardrails())
		f.Must(err)
		t.Cleanup(func() { f.Must(flock.Close(t.Context())) })
		flocks = append(flocks, flock)
	}
	hook, err := flocks[0].View().Unattended.PutHook(t.Context(), "general", unattended.Hook{Name: "in", Post: crows.Post{Body: "arrived", Kind: crows.Say}})
	f.Must(err)
	var ids [140]string // each key is sent to both
	var calls errgroup.Group
	calls.SetLimit(8)
	for i := range ids {
		calls.Go(func() error {
			thread, err := flocks[i%2].View().Unattended.CallHook(t.Context(), hook.ID, strconv.Itoa(i/2), func(unattended.Hook) ([]crows.Upload, error) { return nil, nil })
			ids[i] = thread.Message.ID
			if crows.CodeOf(err) == crows.CodeTooFast {
				return nil
			}
			return err
		})
	}
	f.Must(calls.Wait())
	for i := 0; i < len(ids); i += 2 {
		f.Equal(ids[i], ids[i+1])
	}
	nest, err := flocks[1].Nest(t.Context(), "general")
	f.Must(err)
	f.Equal(nest.LastSeq, int64(60))
}
