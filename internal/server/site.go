// Package server puts the parts of Crows together: on a port for `crows serve`, and without one for
// a command that finds no server.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/frame/router"
	"crows.example/crows/internal/door/hooks"
	"crows.example/crows/internal/door/httpapi"
	"crows.example/crows/internal/door/mcpserver"
	"crows.example/crows/internal/door/openaiapi"
	"crows.example/crows/internal/door/web"
	"crows.example/crows/internal/files/extract/pdftext"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/server/observe"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

// lastWords is how long spans and HTTP replies get to leave once the flock has closed.
const lastWords = 2 * time.Second

// Options is what a site needs besides the settings.
type Options struct {
	Token   string // the owner's
	Version string
	DryRun  bool
	Idle    bool // read and edit, but take no turns
	Getenv  func(string) string
	Log     *slog.Logger

	listening string // the address, for a server
}

// Site is a flock with every door onto it.
type Site struct {
	Flock   *crows.Flock
	Handler http.Handler

	store    *crows.Store
	tools    *toolbox
	observer *observe.Observer
	log      *slog.Logger
	idle     bool

	follower  *follow.Follower
	following chan struct{} // closed once there is one
}

// Open opens the store and, unless the site is idle, takes up its open turns. It fails with
// crows.CodeBusy while another process runs a SQLite home's turns.
func Open(ctx context.Context, cfg *config.Config, o Options) (_ *Site, err error) {
	s := &Site{tools: newToolbox(cfg.MCPServers, o.Version, o.Log), log: o.Log, idle: o.Idle, following: make(chan struct{})}
	defer func() {
		if err != nil {
			s.release()
		}
	}()
	if s.observer, err = observe.New(observe.Options{Version: o.Version, Getenv: o.Getenv, Logger: o.Log}); err != nil {
		return nil, err
	}
	if s.store, err = openStore(ctx, cfg); err != nil {
		return nil, err
	}
	live := &settings{connector: config.NewConnector(cfg), tools: s.tools, log: o.Log}
	options := []crows.Option{
		crows.WithProviders(cfg.Brains()...),
		crows.WithPrices(cfg.Prices),
		crows.WithEmbedding(cfg.Embedding),
		crows.WithLogger(o.Log),
		crows.WithNotifier(live.notifier(cfg, o)),
		crows.WithPlugs(plug.Set{Tools: s.tools, PDF: pdftext.Read, Observer: s.observer, Idle: o.Idle, Brief: o.listening == "", BeforeTurn: live.reload, ReadFolders: s.readFolders}),
	}
	for name, tools := range cfg.Tools {
		options = append(options, crows.WithTools(name, tools...))
	}
	if o.DryRun {
		options = append(options, crows.WithDryRun())
	}
	if s.Flock, err = crows.New(s.store, nil, cfg.Guardrails, options...); err != nil {
		return nil, err
	}
	live.flock.Store(s.Flock)
	s.startFollower(live, s.Flock.View())
	s.Handler = live.before(router.New(router.Options{
		Owner:     s.Flock.View(),
		Token:     o.Token,
		PublicURL: cfg.PublicURL,
		API: httpapi.New(httpapi.Options{
			Flock:     s.Flock,
			PublicURL: cfg.PublicURL,
			Version:   o.Version,
			DryRun:    o.DryRun,
			Connector: live.connector,
			Follower:  s.follower,
			Logger:    o.Log,
		}),
		OpenAI:  router.Door{Handler: openaiapi.New(s.Flock.View()), Refuse: openaiapi.WriteError},
		MCP:     mcpserver.Handler(o.Version),
		Metrics: s.observer.Metrics(s.Flock.View().Threads.Backlog),
		Hooks:   hooks.New(s.Flock.View()),
		Page:    web.New(),
	}))
	return s, nil
}

func openStore(ctx context.Context, cfg *config.Config) (*crows.Store, error) {
	if cfg.DatabaseURL != "" {
		return postgres.Open(ctx, cfg.DatabaseURL)
	}
	if err := cfg.MakeHome(addressFile, addressLock); err != nil {
		return nil, err
	}
	return sqlite.Open(ctx, cfg.StorePath())
}

// Close stops once its notices have had a try. Turns that were in flight stay open, for the next start.
func (s *Site) Close() {
	if !s.idle {
		s.sendOff()
	}
	s.drain(0)
	s.release()
}

// drain closes the flock, giving calls in flight some time to end.
func (s *Site) drain(grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if err := s.Flock.Close(ctx); err != nil {
		s.log.Warn("closing the flock", "error", err)
	}
}

// release lets go of whatever Open got as far as.
func (s *Site) release() {
	s.tools.Close()
	if s.observer != nil {
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		s.observer.Close(ctx)
	}
	if s.store != nil {
		if err := s.store.Close(); err != nil {
			s.log.Warn("closing the store", "error", err)
		}
	}
}
