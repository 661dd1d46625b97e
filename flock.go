package crows

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
	"crows.example/crows/internal/turn/plug"
)

// Store is where a flock keeps its nests. The sqlite and postgres packages open one; close it
// after the flock.
type Store = store.Handle

// Flock runs the crows of one store, and is the only door to their brains. New gives the owner's
// view of it, and SignIn a person's. It is safe for concurrent use.
type Flock struct {
	*core

	who    string
	holder credentials // nil in the view that New gives
}

// core is what the engine and all views of a flock share.
type core struct {
	store    store.Store
	settings atomic.Pointer[Settings]
	dryRun   bool
	plugs    plug.Set
	log      *slog.Logger
	hub      *hub.Hub
	notifier Notifier // may be nil

	embedding embeddingState

	// Closing has two steps: when open ends, nothing new starts; when alive ends, nothing goes on.
	open, alive context.Context
	close       func(grace context.Context)
}

// Option changes how New builds a flock.
type Option func(*options)

type options struct {
	providers []Provider
	prices    map[string]Price
	tools     map[string][]RunnableTool
	embedding Embedding
	dryRun    bool
	plugs     plug.Set
	log       *slog.Logger
	notifier  Notifier
}

// WithProviders adds named brains. Where New is given no brain, the first is the default.
func WithProviders(providers ...Provider) Option {
	return func(o *options) { o.providers = append(o.providers, providers...) }
}

// WithPrices sets what models cost, by model name.
func WithPrices(prices map[string]Price) Option {
	return func(o *options) { o.prices = prices }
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
	o := options{tools: map[string][]RunnableTool{}, log: slog.New(slog.DiscardHandler)}
	if brain != nil {
		o.providers = []Provider{{Brain: brain}}
	}
	for _, opt := range opts {
		opt(&o)
	}
	if o.plugs.Observer == nil {
		o.plugs.Observer = unobserved{}
	}
	f := &Flock{who: Owner, core: &core{store: store.Unwrap(s), dryRun: o.dryRun, plugs: o.plugs, log: o.log, hub: hub.New(), notifier: o.notifier}}
	f.embedding.complain.Interval = time.Minute
	if err := f.Configure(Settings{Guardrails: limits, Providers: o.providers, Prices: o.prices, Tools: o.tools, Embedding: o.embedding}); err != nil {
		return nil, err
	}
	return start(f)
}

// start seeds the store and sets an engine going, which only the flock's close can reach.
func start(f *Flock) (*Flock, error) {
	alive, kill := context.WithCancel(context.Background())
	open, drain := context.WithCancel(alive)
	f.alive, f.open = alive, open
	en := newEngine(f)
	var once sync.Once
	f.close = func(grace context.Context) {
		once.Do(func() {
			drain()
			defer context.AfterFunc(grace, kill)()
			en.wait()
			kill()
			if !f.plugs.Idle {
				f.store.Stop()
			}
		})
	}
	err := f.store.Write(alive, seed)
	if err == nil && !f.plugs.Idle {
		err = en.start()
	}
	if err != nil {
		kill()
		en.wait()
		return nil, explain(err)
	}
	return f, nil
}

// Close starts no more model calls, and gives those in flight until ctx ends to finish. Turns that
// are left stay open for the next flock on the store. Subscriptions and waits end.
func (f *Flock) Close(ctx context.Context) error {
	if err := f.ownerOnly("close the flock"); err != nil {
		return err
	}
	f.close(ctx)
	return nil
}

type unobserved struct{}

func (unobserved) Queued(int)                {}
func (unobserved) Flying(int)                {}
func (unobserved) CallEnded(plug.Call)       {}
func (unobserved) TurnEnded(plug.Turn)       {}
func (unobserved) ThreadSettled(plug.Thread) {}
