package postgres

import (
	"testing"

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
