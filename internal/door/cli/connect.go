package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/server"
	"crows.example/crows/internal/turn/wait"
)

// need is what a command wants of the flock where no server is running.
type need int

const (
	// toEdit reads and edits beside any other process. It never waits, and calls no model.
	toEdit need = iota
	// toAsk runs turns, which on SQLite one process does at a time.
	toAsk
)

const lockPoll = 100 * time.Millisecond

// settings reads the flags, the variables and crows.yaml, once.
func (a *app) settings() (cfg *config.Config, err error) {
	if a.config == nil {
		a.config, err = config.Load(a.flags, a.Getenv)
	}
	return a.config, err
}

// modelFlags lets a command that may run turns choose their model.
func (a *app) modelFlags(cmd *cobra.Command) {
	a.providerFlags(cmd)
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "call no model: crows answer with the prompt that they would have sent")
}

func (a *app) providerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&a.flags.Provider, "provider", "", "the default provider's `preset` (CROWS_PROVIDER)")
	flags.StringVar(&a.flags.BaseURL, "base-url", "", "its `URL` (CROWS_BASE_URL)")
	flags.StringVar(&a.flags.Model, "model", "", "its model's `name` (CROWS_MODEL)")
}

// withClient makes a RunE of a function that needs a client.
func (a *app) withClient(n need, run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connect(cmd.Context(), n)
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

// connect gives a client of CROWS_URL, of the home's running server, or else of a site in this
// process. It lasts until the command ends.
func (a *app) connect(ctx context.Context, n need) (*client.Client, error) {
	for waited := false; ; waited = true {
		if c, me, err := a.runningServer(ctx); err != nil {
			return nil, err
		} else if c != nil {
			return c, a.checkFlagsHold(me)
		}
		_, c, err := a.ownSite(ctx, n)
		if crows.CodeOf(err) != crows.CodeBusy {
			return c, err
		}
		if !waited {
			a.log.Notef("Waiting for another crows command to finish. With `crows serve` running, commands work side by side.")
		}
		if err := wait.For(ctx, lockPoll); err != nil {
			return nil, err
		}
	}
}

// checkFlagsHold refuses the flags that a running server would ignore.
func (a *app) checkFlagsHold(server client.Me) error {
	switch {
	case a.dryRun && !server.DryRun:
		return errors.New("the running server would call its model, whatever --dry-run says here; restart it with --dry-run, or use another --home")
	case a.flags.Provider+a.flags.BaseURL+a.flags.Model != "":
		return errors.New("the running server's settings hold, so --provider, --base-url and --model would do nothing; give them to `crows serve`, or use `crows crow set`")
	default:
		return nil
	}
}

// runningServer gives a client of the server that commands should use, which has answered just
// now, or nil if there is none.
func (a *app) runningServer(ctx context.Context) (*client.Client, client.Me, error) {
	c, err := a.findServer()
	if c == nil {
		return nil, client.Me{}, err
	}
	a.later(c.Close)
	hello, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	me, err := c.Me(hello)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return nil, me, errors.New("the server does not answer; restart it, or check CROWS_URL")
	case err != nil && a.config.URL == "" && server.Client(a.config) == nil:
		a.config = nil // the home's server has stopped in the meantime, so this command needs all of the settings
		_, err = a.settings()
		return nil, me, cmp.Or(err, ctx.Err())
	case err != nil:
		return nil, me, err
	}
	c.OnOutage = a.noteOutage
	return c, me, nil
}

func (a *app) findServer() (*client.Client, error) {
	cfg, err := a.settings()
	if err != nil { // a running server sends the notices, and may have variables for them that this shell lacks
		flags := a.flags
		flags.WithoutNotices = true
		if cfg, _ = config.Load(flags, a.Getenv); cfg == nil || cfg.URL == "" && server.Client(cfg) == nil {
			return nil, err
		}
		a.config = cfg
	}
	if cfg.URL == "" {
		return server.Client(cfg), nil
	}
	token := cfg.Token
	if token == "" && isLoopback(cfg.URL) { // the home's own token never leaves this machine unasked
		if token, err = cfg.SavedToken(); err != nil {
			return nil, err
		}
	}
	if token == "" {
		return nil, errors.New("CROWS_URL is set but CROWS_TOKEN is not; set it to your token for that server")
	}
	return client.New(cfg.URL, token), nil
}

// ownSite opens the store in this process. Whoever can do that is its owner.
func (a *app) ownSite(ctx context.Context, n need) (*server.Site, *client.Client, error) {
	token := rand.Text()
	site, err := server.Open(ctx, a.config, server.Options{
		Token:   token,
		Version: version(),
		DryRun:  a.dryRun,
		Idle:    n == toEdit,
		Getenv:  a.Getenv,
		Log:     slog.New(slog.NewTextHandler(a.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return nil, nil, err
	}
	c, stop := client.InProcess(site.Handler, server.URL(a.config.Addr), token)
	a.local, c.OnOutage = true, a.noteOutage
	a.later(func() {
		stop()
		// Calls that are still in flight belong to threads that a crash left open. They stay open.
		site.Close()
	})
	return site, c, nil
}

func (a *app) noteOutage(cause string) {
	a.log.Notef("Trying again for a minute: %s", cause)
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
