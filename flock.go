package crows

import (
	"context"
	"log/slog"
	"sync/atomic"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/route"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/hub"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/internal/turn/worker"
)

// Store is where a flock keeps its nests. The sqlite and postgres packages open one; close it
// after the flock.
type Store = store.Handle

// Flock runs the crows of one store, and is the only door to their brains. New gives the owner's
// view of it, and SignIn a person's. It is safe for concurrent use.
type Flock struct {
	*core

	view *house.View
}

// core is what all views of a flock share.
type core struct {
	life     call.Life
	store    store.Store
	settings atomic.Pointer[call.Settings]
	budget   call.Budget
	plugs    plug.Set
	log      *slog.Logger
	engine   *engine
}

// New starts a flock, and takes up the turns that the store has open. A new store gets Quill, six
// crows and the nest "general". With a nil brain and no providers, turns stall with no_model.
func New(s *Store, brain Brain, limits Guardrails, opts ...Option) (*Flock, error) {
	o := options{Settings: Settings{Guardrails: limits, Tools: map[string][]RunnableTool{}}, log: slog.New(slog.DiscardHandler)}
	if brain != nil {
		o.Providers = []Provider{{Brain: brain}}
	}
	for _, opt := range opts {
		opt(&o)
	}
	if o.plugs.Observer == nil {
		o.plugs.Observer = plug.Unobserved
	}
	settings, err := o.checked(o.dryRun)
	if err != nil {
		return nil, err
	}
	f := &Flock{core: &core{store: store.Unwrap(s), plugs: o.plugs, log: o.log}}
	f.settings.Store(settings)
	alive, kill := context.WithCancel(context.Background())
	open, drain := context.WithCancel(alive)
	f.life, f.budget = call.Life{Open: open, Alive: alive}, call.Budget{Store: f.store, Settings: f.settings.Load}
	h := f.build(o.notifier)
	f.view = h.View(&access.Viewer{Store: f.store, Limits: f.limits, Who: Owner})
	f.engine = newEngine(h, o.plugs, o.notifier, drain, kill)
	if err = f.store.Write(alive, seed); err == nil && !o.plugs.Idle {
		err = f.engine.start()
	}
	if err != nil {
		kill()
		f.engine.wait()
		return nil, store.Explain(err)
	}
	return f, nil
}

// build hands each part of the house what it needs.
func (f *Flock) build(notifier unattended.Notifier) *house.House {
	watchers := hub.New()
	threads := &thread.Keeper{Limits: f.limits, Written: watchers.Written, Listener: unattended.Listener{Notifier: notifier}}
	conspire := func(c record.Cast, post Post, mentioned []string) (Message, error) {
		return f.Guardrails().conspire(c, post, mentioned)
	}
	poster := &posts.Poster{Router: route.Router{Limits: f.limits, Conspire: conspire}, Threads: threads, PDF: f.plugs.PDF}
	documents := &library.Library{
		Store: f.store, Tables: tables.NewKeeper(f.store), PDF: f.plugs.PDF, Log: f.log, Open: f.life.Open, Vectors: f.embed,
		Model: func() string { return f.settings.Load().Embedder().Model },
	}
	workers := &worker.Shared{
		Life: f.life, Store: f.store, Log: f.log, Settings: f.settings.Load, Budget: f.budget, Threads: threads, Library: documents,
		Tools: f.plugs.Tools, Ask: f.ask, Persona: Prompt, ReadFiles: poster.ReadFiles,
	}
	poster.Speaker = workers.Speaker
	return &house.House{Hub: watchers, Poster: poster, Workers: workers}
}

// Close starts no more model calls, and gives those in flight until ctx ends to finish. Turns that
// are left stay open for the next flock on the store. Subscriptions and waits end.
func (f *Flock) Close(ctx context.Context) error {
	if err := f.view.People.OwnerOnly("close the flock"); err != nil {
		return err
	}
	f.engine.close(ctx)
	return nil
}

// SignIn gives the flock as the holder of a token sees it. They reach only the nests that list
// them, where they may read, post and pin, and cancel, retry or erase what is their own.
func (f *Flock) SignIn(ctx context.Context, token string) (*Flock, error) {
	view, err := f.view.SignIn(ctx, token)
	if err != nil {
		return nil, err
	}
	return &Flock{core: f.core, view: view}, nil
}

// View is for the doors of the crows binary. What it gives may change in any release.
func (f *Flock) View() *house.View { return f.view }
