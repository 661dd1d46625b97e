package crows

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/store"
)

// Store is where a flock keeps its nests. The sqlite and postgres packages open one; close it
// after the flock.
type Store = store.Handle

// Flock runs the crows of one store, and is the only door to their brains. New gives the owner's
// view of it, and SignIn a person's. It is safe for concurrent use.
type Flock struct {
	*roost

	who string
}

// roost is what all views of a flock share.
type roost struct {
	store     store.Store
	limits    Guardrails
	providers atomic.Pointer[[]Provider]
	prices    map[string]Price
	dryRun    bool
	plugs     plug.Set
	log       *slog.Logger

	hub     *hub
	workers workers

	// Closing has two steps: when open ends, nothing new starts; when alive ends, nothing goes on.
	open, alive context.Context
	drain, kill context.CancelFunc
	closed      sync.Once
}

// Option changes how New builds a flock.
type Option func(*options)

type options struct {
	providers []Provider
	prices    map[string]Price
	dryRun    bool
	plugs     plug.Set
	log       *slog.Logger
}

// WithProviders adds named brains. Where New is given no brain, the first is the default.
func WithProviders(providers ...Provider) Option {
	return func(o *options) { o.providers = append(o.providers, providers...) }
}

// WithPrices sets what models cost, by model name.
func WithPrices(prices map[string]Price) Option {
	return func(o *options) { o.prices = maps.Clone(prices) }
}

// WithDryRun calls no model: crows answer with the prompt that they would have sent.
func WithDryRun() Option { return func(o *options) { o.dryRun = true } }

// WithLogger sets where trouble is reported. The default is nowhere.
func WithLogger(log *slog.Logger) Option { return func(o *options) { o.log = log } }

// WithPlugs is for the crows binary, which adds tool servers, a PDF reader and metrics.
func WithPlugs(plugs plug.Set) Option { return func(o *options) { o.plugs = plugs } }

// New starts a flock, and takes up the turns that the store has open. A new store gets Quill, six
// crows and the nest "general". With a nil brain and no providers, turns stall with no_model.
func New(s *Store, brain Brain, limits Guardrails, opts ...Option) (*Flock, error) {
	if err := limits.Validate(); err != nil {
		return nil, err
	}
	o := options{log: slog.New(slog.DiscardHandler)}
	if brain != nil {
		o.providers = []Provider{{Brain: brain}}
	}
	for _, opt := range opts {
		opt(&o)
	}
	if o.plugs.Observer == nil {
		o.plugs.Observer = unobserved{}
	}
	f := &Flock{who: Owner, roost: &roost{
		store: store.Unwrap(s), limits: limits, prices: o.prices, dryRun: o.dryRun, plugs: o.plugs, log: o.log, hub: newHub(),
	}}
	if err := f.SetProviders(o.providers...); err != nil {
		return nil, err
	}
	f.alive, f.kill = context.WithCancel(context.Background())
	f.open, f.drain = context.WithCancel(f.alive)
	if err := f.start(); err != nil {
		f.kill()
		f.workers.wait()
		return nil, explain(err)
	}
	return f, nil
}

func (f *Flock) start() error {
	if err := f.store.Write(f.alive, seed); err != nil || f.plugs.Idle {
		return err
	}
	if err := f.sweepAsides(abandonedAfter); err != nil {
		return err
	}
	return f.store.Start(f.alive, store.Host{
		Alone: func() error { return f.sweepAsides(0) },
		Take:  f.triggerResponse,
		Hear: func(n store.News) {
			f.hub.hear(n)
			if n.Subject == store.Poked || n.Subject == store.Missed {
				f.pokeWorkers(n)
			}
		},
	})
}

// Close starts no more model calls, and gives those in flight until ctx ends to finish. Turns that
// are left stay open for the next flock on the store. Subscriptions and waits end.
func (f *Flock) Close(ctx context.Context) error {
	if err := f.ownerOnly("close the flock"); err != nil {
		return err
	}
	f.closed.Do(func() {
		f.drain()
		defer context.AfterFunc(ctx, f.kill)()
		f.workers.wait()
		f.kill()
		if !f.plugs.Idle {
			f.store.Stop()
		}
	})
	return nil
}

// Guardrails gives the flock's limits.
func (f *Flock) Guardrails() Guardrails { return f.limits }

// Backlog counts the turns that are owed, in all nests.
func (f *Flock) Backlog(ctx context.Context) (int, error) {
	if err := f.ownerOnly("see the backlog"); err != nil {
		return 0, err
	}
	return read(ctx, f, func(tx store.Tx) (int, error) { return tx.Backlog(f.limits.MaxBacklog) })
}

// read and write run fn in a transaction, and give what it gave.
func read[T any](ctx context.Context, f *Flock, fn func(store.Tx) (T, error)) (T, error) {
	return transact(ctx, f.store.Read, fn)
}

func write[T any](ctx context.Context, f *Flock, fn func(store.Tx) (T, error)) (T, error) {
	return transact(ctx, f.store.Write, fn)
}

func transact[T any](ctx context.Context, run func(context.Context, func(store.Tx) error) error, fn func(store.Tx) (T, error)) (T, error) {
	var result, none T
	err := run(ctx, func(tx store.Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return none, explain(err)
	}
	return result, nil
}

// editCatalog runs an owner's change to crows, nests or people, one at a time.
func (f *Flock) editCatalog(ctx context.Context, deed string, fn func(store.Tx) error) error {
	if err := f.ownerOnly(deed); err != nil {
		return err
	}
	return explain(f.store.Write(ctx, func(tx store.Tx) error {
		if err := tx.LockCatalog(); err != nil {
			return err
		}
		return fn(tx)
	}))
}

type unobserved struct{}

func (unobserved) Queued(int)                {}
func (unobserved) Flying(int)                {}
func (unobserved) CallEnded(plug.Call)       {}
func (unobserved) TurnEnded(plug.Turn)       {}
func (unobserved) ThreadSettled(plug.Thread) {}
