package cli

import (
	"cmp"
	"context"
	"errors"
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
	"crows.example/crows/internal/server"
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
		d.check(ctx, "model", func(context.Context) (string, error) {
			return "", errors.New("none is connected; connect one on the page of `crows serve`, or set CROWS_BASE_URL and CROWS_MODEL")
		})
	}
	if cfg.URL != "" && len(cfg.Providers) == 0 {
		return // this is only a client, and needs no store
	}

	var site *server.Site
	if d.check(ctx, "store", func(ctx context.Context) (_ string, err error) {
		if site, _, err = d.ownSite(ctx, toEdit); err != nil {
			return "", err
		}
		return describeStore(ctx, cfg, site.Flock.View())
	}) {
		d.checkProviders(ctx, site.Flock.View())
		d.checkTools(ctx, site.Flock.View())
		d.checkUnattended(ctx, site.Flock.View())
		d.checkNotices(ctx, site.Flock.View())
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

func describeStore(ctx context.Context, cfg *config.Config, view *house.View) (string, error) {
	where := "SQLite at " + cfg.StorePath()
	if cfg.DatabaseURL != "" {
		where = "PostgreSQL"
	}
	nests, err := view.Catalog.Nests(ctx)
	if err != nil {
		return "", err
	}
	open, err := view.Threads.Backlog(ctx)
	return fmt.Sprintf("%s, with %s and %s", where, count(len(nests), "nest"), count(open, "open turn")), err
}

func (d *doctor) checkProviders(ctx context.Context, view *house.View) {
	all, _ := view.Catalog.Crows(ctx) // the store has just answered
	for i, provider := range d.config.Brains() {
		uses := func(crow crows.Crow) bool {
			return crow.Model != "" && (words.Same(crow.Provider, provider.Name) || crow.Provider == "" && i == 0)
		}
		if own := slices.IndexFunc(all, uses); provider.Model == "" && own >= 0 {
			provider.Model = all[own].Model
		}
		d.check(ctx, "provider "+provider.Name, func(ctx context.Context) (string, error) {
			start := time.Now()
			err := view.Trials.Probe(ctx, provider)
			return fmt.Sprintf("%s answered in %s", provider.Model, time.Since(start).Round(time.Millisecond)), err
		})
	}
	for _, crow := range all {
		known := func(p config.Provider) bool { return words.Same(p.Name, crow.Provider) }
		if crow.Provider != "" && len(d.config.Providers) > 0 && !slices.ContainsFunc(d.config.Providers, known) {
			d.check(ctx, "crow "+crow.Name, func(context.Context) (string, error) {
				return "", fmt.Errorf("its provider %q is not configured; add it to crows.yaml, or run: crows crow set %s --provider ''", crow.Provider, quoted(crow.Name))
			})
		}
	}
}
