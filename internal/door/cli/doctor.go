package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/words"
)

// checkTimeout leaves a local model time to load.
const checkTimeout = 2 * time.Minute

func (a *app) doctorCommand() *cobra.Command {
	d := &doctor{app: a}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the store, the providers, the tools and what runs unattended",
		Long: `Check the settings, the server, the store, each provider (with one tiny model call), each tool
server, followed folder, schedule, hook and address for notices, and say how to mend what fails.
The exit code is 1 if anything does.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			d.examine(cmd.Context())
			if d.failed {
				return cmp.Or(cmd.Context().Err(), error(errReported))
			}
			return nil
		},
	}
	a.providerFlags(cmd)
	cmd.Flags().BoolVar(&d.notify, "notify", false, "send a test to each address for notices")
	return cmd
}

type doctor struct {
	*app

	notify bool // --notify
	failed bool

	// These are known once the store has answered.
	view  *house.View
	crows []crows.Crow
	nests []crows.Nest
}

// check runs one check and prints what it found. It reports whether the check passed.
func (d *doctor) check(ctx context.Context, what string, run func(context.Context) (string, error)) bool {
	if ctx.Err() != nil {
		d.failed = true
		return false
	}
	if d.out.Rich() {
		d.out.Status(d.out.Faint("…     " + what))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("no answer within %s; check that it is running, and can be reached from here", checkTimeout))
	defer cancel()
	found, err := run(ctx)
	if err != nil {
		d.failed = true
		d.out.Printf("%s  %s: %s\n", d.out.Bad("FAIL"), d.out.Bold(what), why(ctx, err))
		return false
	}
	d.out.Printf("%s    %s: %s\n", d.out.Good("ok"), d.out.Bold(what), screen.Line(found))
	return true
}

// fail reports a problem that is known already.
func (d *doctor) fail(ctx context.Context, what, format string, args ...any) {
	d.check(ctx, what, func(context.Context) (string, error) { return "", fmt.Errorf(format, args...) })
}

func (d *doctor) examine(ctx context.Context) {
	if !d.check(ctx, "settings", d.checkSettings) {
		return
	}
	cfg, serverHasModel := d.config, false
	d.check(ctx, "server", func(ctx context.Context) (string, error) {
		c, me, err := d.runningServer(ctx)
		if c == nil {
			return "none is running, so commands do the work themselves", err
		}
		serverHasModel = me.HasModel || me.DryRun
		return fmt.Sprintf("version %s at %s, signed in as %s", me.Version, c.URL(), me.Name), nil
	})
	switch {
	case len(cfg.Providers) > 0:
	case serverHasModel:
		d.check(ctx, "model", func(context.Context) (string, error) {
			return "the server has its own; to try it, run doctor with the server's settings", nil
		})
	default:
		d.fail(ctx, "model", "none is connected; connect one on the page of `crows serve`, or set CROWS_BASE_URL and CROWS_MODEL")
	}
	if cfg.URL != "" && len(cfg.Providers) == 0 {
		return // this is only a client, and needs no store
	}
	if d.check(ctx, "store", d.checkStore) {
		d.checkProviders(ctx)
		d.checkTools(ctx)
		d.checkUnattended(ctx)
		d.checkNotices(ctx)
	}
}

func (d *doctor) checkSettings(context.Context) (string, error) {
	cfg, err := d.settings()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(cfg.File()); err == nil {
		return "read from " + cfg.File() + " and the environment", nil
	}
	return "read from the environment; there is no " + cfg.File(), nil
}

func (d *doctor) checkStore(ctx context.Context) (string, error) {
	site, _, err := d.ownSite(ctx, toEdit)
	if err != nil {
		return "", err
	}
	d.view = site.Flock.View()
	if d.nests, err = d.view.Catalog.Nests(ctx); err != nil {
		return "", err
	}
	if d.crows, err = d.view.Catalog.Crows(ctx); err != nil {
		return "", err
	}
	where := "SQLite at " + d.config.StorePath()
	if d.config.DatabaseURL != "" {
		where = "PostgreSQL"
	}
	open, err := d.view.Threads.Backlog(ctx)
	return fmt.Sprintf("%s, with %s and %s", where, count(len(d.nests), "nest"), count(open, "open turn")), err
}

func (d *doctor) checkProviders(ctx context.Context) {
	for i, provider := range d.config.Brains() {
		uses := func(crow crows.Crow) bool {
			return crow.Model != "" && (words.Same(crow.Provider, provider.Name) || crow.Provider == "" && i == 0)
		}
		if own := slices.IndexFunc(d.crows, uses); provider.Model == "" && own >= 0 {
			provider.Model = d.crows[own].Model
		}
		d.check(ctx, "provider "+provider.Name, func(ctx context.Context) (string, error) {
			start := time.Now()
			err := d.view.Trials.Probe(ctx, provider)
			return fmt.Sprintf("%s answered in %s", provider.Model, time.Since(start).Round(time.Millisecond)), err
		})
	}
	for _, crow := range d.crows {
		known := func(p config.Provider) bool { return words.Same(p.Name, crow.Provider) }
		if crow.Provider != "" && len(d.config.Providers) > 0 && !slices.ContainsFunc(d.config.Providers, known) {
			d.fail(ctx, "crow "+crow.Name, "its provider %q is not configured; add it to crows.yaml, or run: crows crow set %s --provider ''", crow.Provider, quoted(crow.Name))
		}
	}
}
