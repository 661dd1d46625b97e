package crows

import (
	"log/slog"
	"maps"
	"slices"

	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/plug"
)

// Settings are what can change while a flock runs.
type Settings struct {
	Guardrails Guardrails
	Providers  []Provider                // the first serves the crows that name none
	Prices     map[string]Price          // by model name
	Tools      map[string][]RunnableTool // by the name that crows list them under
	Embedding  Embedding
}

// checked gives a copy of the settings that the caller can no longer change, or says what is wrong.
func (s Settings) checked(dryRun bool) (*call.Settings, error) {
	if err := s.Guardrails.Validate(); err != nil {
		return nil, err
	}
	kept := &call.Settings{
		Limits: record.Limits(s.Guardrails), Providers: slices.Clone(s.Providers), Prices: maps.Clone(s.Prices),
		Tools: maps.Clone(s.Tools), Embedding: s.Embedding, DryRun: dryRun,
	}
	for name, tools := range kept.Tools {
		kept.Tools[name] = slices.Clone(tools)
	}
	return kept, kept.Check()
}

// Configure replaces the flock's settings, for every call from now on. If they make no sense, it
// keeps the old ones.
func (f *Flock) Configure(s Settings) error {
	if err := f.view.People.OwnerOnly("change the settings"); err != nil {
		return err
	}
	settings, err := s.checked(f.settings.Load().DryRun)
	if err != nil {
		return err
	}
	f.settings.Store(settings)
	if err := f.engine.embedAll(); err != nil { // a job that has been failing may work with these
		f.log.Warn("embedding starts with each nest's next message, since the store failed", "error", err)
	}
	return nil
}

// Guardrails gives the flock's limits.
func (f *Flock) Guardrails() Guardrails { return Guardrails(f.limits()) }

func (c *core) limits() record.Limits { return c.settings.Load().Limits }

// Option changes how New builds a flock.
type Option func(*options)

type options struct {
	Settings

	dryRun   bool
	plugs    plug.Set
	log      *slog.Logger
	notifier unattended.Notifier
}

// WithProviders adds named brains. Where New is given no brain, the first is the default.
func WithProviders(providers ...Provider) Option {
	return func(o *options) { o.Providers = append(o.Providers, providers...) }
}

// WithPrices sets what models cost, by model name.
func WithPrices(prices map[string]Price) Option { return func(o *options) { o.Prices = prices } }

// WithTools gives a flock some tools, under a name that a crow's Tools can list as it would a
// server's. They take the place of built-in ones of that name.
func WithTools(name string, tools ...RunnableTool) Option {
	return func(o *options) { o.Tools[name] = append(o.Tools[name], tools...) }
}

// WithEmbedding has the flock search by meaning too.
func WithEmbedding(e Embedding) Option { return func(o *options) { o.Embedding = e } }

// WithDryRun calls no model: crows answer with the prompt that they would have sent.
func WithDryRun() Option { return func(o *options) { o.dryRun = true } }

// WithLogger sets where trouble is reported. The default is nowhere.
func WithLogger(log *slog.Logger) Option { return func(o *options) { o.log = log } }

// WithPlugs is for the crows binary, which adds tool servers, a PDF reader and metrics.
func WithPlugs(plugs plug.Set) Option { return func(o *options) { o.plugs = plugs } }

// WithNotifier is for the crows binary, which sends notices to outside addresses.
func WithNotifier(n unattended.Notifier) Option { return func(o *options) { o.notifier = n } }
