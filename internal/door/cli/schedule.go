package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
)

func (a *app) scheduleCommand() *cobra.Command {
	all := ofNest(a, (*client.Client).Schedules)
	list := listCommand(a, "List a nest's schedules", all, []any{"SCHEDULE", "CRON", "NEXT", "LAST RUN", "POST"}, func(s unattended.Schedule) []any {
		return []any{a.out.Name(s.Name), s.Cron, nextTimes(s)[0], screen.Excerpt(describeRun(s), 60), describePost(s.Post, 40)}
	})
	pause := func(use, short string, paused bool) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: takes(1, 1),
			RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
				s, err := c.PauseSchedule(ctx, nest, args[0], paused)
				return a.print(s, err, func() { a.showSchedule(s) })
			}),
		}
	}
	show := &cobra.Command{Use: "show NAME", Short: "Show a schedule, its next times and how its last run went", Args: takes(1, 1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			s, err := c.Schedule(ctx, nest, args[0])
			return a.print(s, err, func() { a.showSchedule(s) })
		}),
	}
	a.withJSON("print the schedule as JSON", show)
	remove := a.deleteKeptCommand("Delete a schedule; its messages stay", (*client.Client).DeleteSchedule)
	names := namesOf(all, func(s unattended.Schedule) string { return s.Name })
	return a.groupInNest("schedule", "Post at set times", names, a.scheduleSetCommand(), list, show, a.scheduleRunCommand(),
		pause("pause NAME", "Stop a schedule's ticks", true), pause("resume NAME", "Go on from a schedule's next tick", false), remove)
}

func (a *app) scheduleSetCommand() *cobra.Command {
	var (
		given unattended.Schedule
		post  savedPost
	)
	cmd := &cobra.Command{
		Use:   "set NAME [TEXT]",
		Short: "Create a schedule, or change what is given of one",
		Example: `  crows schedule set news --cron "0 9 * * 1-5" --timezone Europe/Berlin "@Munin what is new?"
  crows schedule set report --cron @weekly --workflow write "This week's report"`,
		Args: takes(1, -1),
	}
	cmd.RunE = a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
		s, err := c.Schedule(ctx, nest, args[0])
		if err != nil && crows.CodeOf(err) != crows.CodeNotFound {
			return err
		}
		s.Name, s.Cron, s.Timezone = args[0], cmp.Or(given.Cron, s.Cron), cmp.Or(given.Timezone, s.Timezone)
		if s.Cron == "" {
			return misuse(`a new schedule needs --cron, such as "0 9 * * 1-5" for weekdays at 9:00`)
		}
		if cmd.Flags().Changed("paused") {
			s.Paused = given.Paused
		}
		if cmd.Flags().Changed("changes") {
			s.Changes = given.Changes
		}
		if s.Post, err = post.change(ctx, a, s.Post, args[1:]); err != nil {
			return err
		}
		if s, err = c.PutSchedule(ctx, nest, s); err == nil {
			defer a.warnUnserved("schedules tick")
		}
		return a.print(s, err, func() { a.showSchedule(s) })
	})
	cmd.Flags().StringVar(&given.Cron, "cron", "", "`when`: five fields (minute hour day month weekday), @daily, or \"@every 10m\"")
	cmd.Flags().StringVar(&given.Timezone, "timezone", "", "the IANA `zone` of its times (default UTC)")
	cmd.Flags().BoolVar(&given.Changes, "changes", false, "name the documents that have changed since its last post, and post nothing if none has")
	cmd.Flags().BoolVar(&given.Paused, "paused", false, "save it, but let it wait for resume")
	post.addFlags(cmd)
	return a.withJSON("print the schedule as JSON", cmd)
}

func (a *app) scheduleRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Post for a schedule now, and wait for the answers",
		Long:  "Post for a schedule now, and wait for the answers. Its ticks stay as they are.\n\n" + exitCodesHelp,
		Args:  takes(1, 1),
		RunE: a.inNest(toAsk, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			posting, stop := outliving(ctx)
			defer stop()
			thread, err := c.RunSchedule(posting, nest, args[0])
			if err == nil {
				_, err = a.follow(ctx, c, crows.Thread{Message: thread.Message}, "")
			}
			return err
		}),
	}
	a.modelFlags(cmd)
	return a.waitFlags(cmd)
}

func (a *app) showSchedule(s unattended.Schedule) {
	a.out.Field("schedule", a.out.Name(s.Name))
	a.out.Field("cron", screen.Sprintf("%s (%s)", s.Cron, s.Timezone))
	a.out.Field("post", describePost(s.Post, 200))
	if s.Changes {
		a.out.Field("changes", "it posts only the documents that have changed")
	}
	a.out.Field("problem", screen.Line(s.Problem))
	label := "next"
	for _, next := range nextTimes(s) {
		a.out.Field(label, screen.Line(next))
		label = ""
	}
	a.out.Field("last run", screen.Line(describeRun(s)))
}

// inZone writes a time as the schedule's own clocks show it.
func inZone(s unattended.Schedule, t time.Time) string {
	if zone, err := time.LoadLocation(s.Timezone); err == nil {
		t = t.In(zone)
	}
	if strings.HasPrefix(s.Cron, "@every") {
		return t.Format("Mon " + display.TimeLayout + ":05 MST")
	}
	return t.Format("Mon " + display.TimeLayout + " MST")
}

func nextTimes(s unattended.Schedule) []string {
	switch {
	case s.PausedBecause != "":
		return []string{"paused, since " + s.PausedBecause}
	case len(s.Next) == 0:
		return []string{"paused"}
	}
	return words.Each(s.Next, func(t time.Time) string { return inZone(s, t) })
}

func describeRun(s unattended.Schedule) string {
	if s.Last == nil {
		return "none yet"
	}
	text := inZone(s, s.Last.At) + ", " + s.Last.Outcome
	if reason := cmp.Or(s.Last.Error, string(s.Last.Stall)); reason != "" {
		text += ": " + reason
	}
	if s.Last.Skipped > 0 {
		text += ", " + count(s.Last.Skipped, "tick") + " skipped"
	}
	return text
}
