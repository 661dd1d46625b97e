package bench

import (
	"errors"
	"flag"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

var erasingSize = flag.Int("erasing", 20_000, "the `messages` in the nest of BenchmarkErasing; 1600000 make about 1 GB in SQLite")

func TestMain(m *testing.M) { pgtest.Main(m) }

// BenchmarkErasing times someone's reads and posts in a small nest: as usual, while four people erase
// messages of a large one, and while that is deleted. Its own time is that of the deed.
func BenchmarkErasing(b *testing.B) {
	for name, open := range map[string]func(*testing.B) (*crows.Store, error){
		"sqlite": func(b *testing.B) (*crows.Store, error) {
			return sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "crows.db"))
		},
		"postgres": func(b *testing.B) (*crows.Store, error) { return postgres.Open(b.Context(), pgtest.New(b).URL(b)) },
	} {
		b.Run(name, func(b *testing.B) {
			n := &nest{size: *erasingSize, text: newProse()}
			if testing.Short() {
				n.size = 1000
			}
			var err error
			n.store, err = open(b)
			check(b, err)
			n.flock, err = crows.New(n.store, n, crows.DefaultGuardrails())
			check(b, err)
			defer n.close(b)
			_, err = n.flock.CreateNest(b.Context(), crows.Nest{Name: "small"})
			check(b, err)
			n.write(b)

			n.beside(b, "usual", func() error { time.Sleep(time.Duration(n.size) * 20 * time.Microsecond); return nil })
			n.beside(b, "erase", func() error { return n.eraseSome(b) })
			n.beside(b, "delete", func() error { return n.delete(b) })
		})
	}
}

// eraseSome has four callers erase 25 messages each, from all over the nest.
func (n *nest) eraseSome(b *testing.B) error {
	var erasers errgroup.Group
	erasers.SetLimit(4)
	for i := range 100 {
		erasers.Go(func() error {
			_, err := n.flock.Erase(b.Context(), nestName, record.MessageID(1, int64(1+i*n.size/100)))
			return err
		})
	}
	return erasers.Wait()
}

// delete deletes the nest, and waits until the store has purged it.
func (n *nest) delete(b *testing.B) error {
	err := n.flock.DeleteNest(b.Context(), nestName)
	for left := []int64{1}; err == nil && len(left) > 0; time.Sleep(20 * time.Millisecond) {
		err = store.Unwrap(n.store).Read(b.Context(), func(tx store.Tx) (err error) {
			left, err = sqlstore.DeletedRooms(tx.(sqlstore.Querier))
			return err
		})
	}
	return err
}

// beside does a deed once, and reports how long reads and posts took meanwhile.
func (n *nest) beside(b *testing.B, name string, deed func() error) {
	var (
		once    sync.Once // a nest can be deleted only once, however often the benchmark is run
		metrics = map[string]time.Duration{}
	)
	b.Run(name, func(b *testing.B) {
		once.Do(func() {
			var reads, posts []time.Duration
			began, ended := time.Now(), make(chan struct{})
			var others errgroup.Group
			others.Go(func() error {
				return repeat(ended, &reads, func() error {
					_, _, err := n.flock.Messages(b.Context(), "small", crows.Page{Limit: 20})
					return err
				})
			})
			others.Go(func() error {
				return repeat(ended, &posts, func() error {
					_, err := n.flock.Post(b.Context(), "small", crows.Post{Kind: crows.Say, Body: n.text.sentence()})
					return err
				})
			})
			err := deed()
			metrics["ns/op"] = time.Since(began)
			close(ended)
			check(b, errors.Join(err, others.Wait()))
			for what, took := range map[string][]time.Duration{"read": reads, "post": posts} {
				slices.Sort(took)
				for rank, percent := range map[string]int{"p50": 50, "p99": 99, "max": 100} {
					metrics[what+"-"+rank+"-µs"] = took[(len(took)-1)*percent/100] / time.Microsecond
				}
			}
		})
		for unit, value := range metrics {
			b.ReportMetric(float64(value), unit)
		}
	})
}

// repeat times work every few milliseconds, at least once, until ended is closed.
func repeat(ended <-chan struct{}, took *[]time.Duration, work func() error) error {
	for {
		began := time.Now()
		if err := work(); err != nil {
			return err
		}
		*took = append(*took, time.Since(began))
		select {
		case <-ended:
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}
