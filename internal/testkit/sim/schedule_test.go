package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var members = []string{"Hugin", "Munin", "Soot"}

const stepsPerSchedule = 48

func setting(name string, fallback int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return fallback
}

// simulate runs schedules one after another, each in a nest of its own.
func simulate(t *testing.T, schedules int, w world) {
	w.seen = map[string]int{}
	first := setting("CROWS_TEST_SEED", 1)
	for seed := first; seed < first+setting("CROWS_TEST_SCHEDULES", schedules) && !t.Failed(); seed++ {
		s := &schedule{world: w, t: t, seed: seed, rng: rand.New(rand.NewPCG(uint64(seed), 0)), nest: fmt.Sprint("n", seed)}
		s.run()
	}
	if t.Log(w.seen); setting("CROWS_TEST_SCHEDULES", schedules) >= 200 && len(w.seen) < 3 {
		t.Errorf("joins, folds and branches were not all reached: %v", w.seen)
	}
}

func TestOnSQLite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handle := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db")))
		defer handle.Close()
		simulate(t, 200, world{
			servers: 1,
			open:    func() (store.Store, func()) { return store.Unwrap(handle), func() {} },
			breathe: func(*puppet) { synctest.Wait() },
			pass:    func(d time.Duration) { <-time.After(d) },
		})
	})
}

// On PostgreSQL the clock is real, and two servers share the work.
func TestOnPostgreSQL(t *testing.T) {
	url := pgtest.URL(t)
	simulate(t, 10, world{
		servers: 2,
		open: func() (store.Store, func()) {
			handle := must(postgres.Open(t.Context(), url))
			return store.Unwrap(handle), func() { handle.Close() }
		},
		breathe: func(p *puppet) {
			select {
			case <-p.called:
			case <-time.After(10 * time.Millisecond): // nothing depends on it: it only varies the interleaving
			}
		},
		pass: func(time.Duration) {},
	})
}

// world is what differs between the stores.
type world struct {
	servers int
	open    func() (s store.Store, closeStore func())
	breathe func(*puppet) // lets the workers get on
	pass    func(time.Duration)
	seen    map[string]int // how often each of the rarer things was checked
}

type server struct {
	*crows.Flock

	store      *flakyStore
	closeStore func()
}

type schedule struct {
	world
	afterthoughts

	t       *testing.T
	seed    int
	rng     *rand.Rand
	nest    string
	limits  crows.Guardrails
	brain   *puppet
	tools   *workshop
	running []server

	day       string // on which the schedule began
	allowance int    // the calls that the daily limit leaves it; 0: no limit

	acknowledged []crows.Message
	cancelled    map[string]bool // by thread, whether or not the cancel was acknowledged
	erased       map[string]bool // likewise, by message
}

func (s *schedule) run() {
	ctx := s.t.Context()
	s.limits, s.brain, s.tools = crows.DefaultGuardrails(), &puppet{called: make(chan struct{}, 1)}, newWorkshop()
	s.cancelled, s.erased = map[string]bool{}, map[string]bool{}
	s.deleted, s.again, s.pinned = map[string]bool{}, map[string]bool{}, map[string]bool{}
	s.limits.MaxCrowsInFlight, s.limits.MaxAttempts, s.limits.MaxCallsPerThread = 1+s.rng.IntN(4), 1+s.rng.IntN(3), 4+s.rng.IntN(20)
	s.limits.MaxSteps, s.limits.MaxCallsPerWorkflow = 5+s.rng.IntN(4), s.limits.MaxCallsPerThread
	if s.rng.IntN(3) == 0 {
		s.limitTheDay(ctx)
	}
	for range s.servers {
		s.running = append(s.running, s.start())
	}
	defer func() {
		for _, server := range s.running {
			server.crash()
		}
	}()
	for _, name := range members {
		_ = s.running[0].DeleteCrow(ctx, name+renamed) // if an earlier schedule has left it
		must(s.running[0].PutCrow(ctx, crowNamed(name)))
	}
	must(s.running[0].CreateNest(ctx, crows.Nest{Name: s.nest, Members: members, Handoffs: s.rng.IntN(2) == 0}))
	for range stepsPerSchedule {
		s.step(ctx)
		if s.rng.IntN(4) > 0 {
			s.breathe(s.brain)
		}
	}
	for _, server := range s.running {
		server.store.failures.Store(0)
	}
	s.brain.letGo()
	if len(s.deleted) > 0 {
		s.pass(time.Hour) // for the job that finishes a topic's erasing
	}
	s.check(ctx)
	check(s.running[0].DeleteNest(ctx, s.nest))
}

// limitTheDay leaves the schedule a few calls beyond what earlier ones have used.
func (s *schedule) limitTheDay(ctx context.Context) {
	inner, closeStore := s.open()
	defer closeStore()
	s.day, s.allowance = today(), 3+s.rng.IntN(20)
	check(inner.Read(ctx, func(tx store.Tx) error {
		s.limits.DailyTokens = s.allowance * tokensPerCall
		for _, spend := range must(tx.Spends(s.day)) {
			s.limits.DailyTokens += int(spend.InputTokens + spend.OutputTokens + spend.ReservedTokens)
		}
		return nil
	}))
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }

func crowNamed(name string) crows.Crow {
	return crows.Crow{Name: name, Prompt: "You are " + name + ".", Tools: []string{"shop"}}
}

func (s *schedule) start() server {
	inner, closeStore := s.open()
	flaky := &flakyStore{Store: inner}
	return server{must(crows.New(store.Wrap(flaky), s.brain, s.limits, s.tools.option())), flaky, closeStore}
}

func (s server) crash() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	check(s.Close(ctx))
	s.closeStore()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
