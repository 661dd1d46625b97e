package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows/internal/door/cli/eval"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/words"
)

type evalFlags struct {
	out                     string
	arms, crows             []string
	limit, rounds, parallel int
	duration                time.Duration
	routing, plan, restart  bool
}

func (a *app) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FILE",
		Short: "Measure whether several crows beat one, on questions with known answers",
		Long: `Puts each question of FILE (JSON Lines, JSON or CSV, with "question", "answer" and optionally
"choices") to four arms that may each make the same number of calls:

  crow     the first crow, asked repeatedly, and a vote
  samples  its model with no persona, sampled repeatedly, and a vote
  lenses   the crows as a conspiracy, and a vote
  debate   the same crows over several rounds, and a vote

With --routing, FILE has "text" and "want" (a crow, Quill or stall), and Quill is measured instead.
No nest is written to. After an interruption, the same command goes on where it stopped.`,
		Example: `  crows eval questions.csv --plan
  crows eval gsm8k.jsonl --arms samples,lenses --for 30m
  crows eval --routing routing.jsonl --crows Hugin,Munin,Soot`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args[0]); err != nil {
				return err
			}
			return a.evaluate(cmd.Context(), f, args[0])
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.routing, "routing", false, "measure whom Quill hands each request to")
	a.nestFlag(cmd)
	flags.StringSliceVar(&f.crows, "crows", nil, "the `members` to ask (default: the nest's first, as many as a conspiracy takes)")
	flags.StringSliceVar(&f.arms, "arms", nil, "the `arms` to run (default crow,samples,lenses,debate)")
	flags.IntVar(&f.rounds, "rounds", 2, "the most rounds of the debate")
	flags.IntVar(&f.limit, "limit", 0, "use only the first `N` questions")
	flags.DurationVar(&f.duration, "for", 0, "stop after this `duration`, and report the questions that every arm finished")
	flags.IntVar(&f.parallel, "parallel", 4, "how many requests to keep open at once")
	flags.StringVarP(&f.out, "out", "o", "", "the HTML `file` to write; the journal goes beside it (default: FILE's name with .eval.html)")
	flags.BoolVar(&f.plan, "plan", false, "say how many calls it would make, and make none")
	flags.BoolVar(&f.restart, "restart", false, "drop the answers of earlier runs")
	a.withJSON("print the report as JSON", cmd)
	a.modelFlags(cmd)
	_ = flags.MarkHidden("dry-run") // it is refused, with a pointer to --plan
	return cmd
}

// check refuses senseless flags, and fills in the defaults that depend on the file.
func (f *evalFlags) check(cmd *cobra.Command, file string) error {
	changed := cmd.Flags().Changed
	switch {
	case f.routing && (changed("arms") || changed("rounds")):
		return misuse("--routing asks Quill alone, so it takes no --arms or --rounds")
	case changed("limit") && f.limit < 1, f.parallel < 1:
		return misuse("--limit and --parallel must be 1 or more")
	case changed("for") && f.duration <= 0:
		return misuse("--for must be a time such as 30m")
	case f.rounds < 2:
		return misuse("a debate has 2 or more --rounds; for none, leave it out of --arms")
	case changed("arms") && len(f.arms) == 0, changed("crows") && len(f.crows) == 0:
		return misuse("--arms and --crows each need at least one name")
	}
	for i, arm := range f.arms {
		if f.arms[i] = strings.ToLower(strings.TrimSpace(arm)); !slices.Contains(eval.Arms, eval.Arm(f.arms[i])) {
			return misuse("there is no arm %q; choose among crow, samples, lenses and debate", arm)
		}
	}
	if f.out == "" {
		f.out = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) + ".eval.html"
	}
	if extension := strings.ToLower(filepath.Ext(f.out)); extension != ".html" && extension != ".htm" {
		return misuse("--out names the report's page, so it must end in .html")
	}
	if info, err := os.Stat(f.out); err == nil && info.IsDir() {
		return misuse("--out %s is a folder; name a file in it", f.out)
	}
	return nil
}

func (f evalFlags) journal() string {
	return strings.TrimSuffix(f.out, filepath.Ext(f.out)) + ".journal"
}

func (a *app) evaluate(ctx context.Context, f evalFlags, file string) error {
	in, err := os.Open(file)
	if err != nil {
		return fmt.Errorf("cannot read the questions: %w", err)
	}
	defer in.Close()
	need := toAsk
	if f.plan {
		need = toEdit
	}
	c, err := a.connect(ctx, need)
	if err != nil {
		return err
	}
	plan, err := a.planEval(ctx, c, f, in)
	if err != nil {
		return err
	}
	journal, err := eval.OpenJournal(f.journal(), plan.Setup, f.restart)
	if err != nil {
		return err
	}
	if err := a.announceEval(f, plan, plan.Work(journal)); err != nil || f.plan {
		return err
	}
	stopped := a.runEval(ctx, c, f, plan, journal)

	report := plan.Report(journal)
	if err := a.showEval(f, report); err != nil {
		return errors.Join(stopped, err)
	}
	if report.Scored > 0 && report.Scored < report.Questions {
		a.log.Notef("Run the same command to go on from here.")
	}
	switch {
	case stopped != nil:
		return stopped
	case ctx.Err() != nil:
		return ctx.Err()
	case report.Scored == 0 && len(report.Stalls) > 0:
		return fmt.Errorf("nothing was scored, after a stall (%s) of %s", report.Stalls[0].Stall, report.Stalls[0].Cause)
	case report.Scored == 0:
		return fmt.Errorf("no question was finished by every arm in %s; run the same command to go on, or choose fewer --arms", f.duration)
	case len(report.Stalls) > 0:
		return errReported
	default:
		return nil
	}
}

// announceEval says what is about to be spent. With --plan, that is the command's answer.
func (a *app) announceEval(f evalFlags, plan eval.Plan, work eval.Work) error {
	to := a.log
	if f.plan && a.json {
		return a.out.PrintJSON(work, "  ")
	} else if f.plan {
		to = a.out
	}
	to.Printf("%s\n", plan.Describe(work))
	if work.Foreign > 0 {
		to.Printf("The journal also answers questions that are not in this run (%d), since the file or --limit changed. They are not counted.\n", work.Foreign)
	}
	approvals := "Calls that need approval wait for `crows approve`."
	if a.local { // this process holds the home, so `crows approve` would wait for it in turn
		approvals = "If a call needs approval, start `crows serve` first: without a server, nobody can give it."
	}
	for _, crow := range plan.Crows {
		if len(crow.Tools) > 0 && !f.routing {
			to.Printf("%s has tools, and may use them here. %s\n", crow.Name, approvals)
		}
	}
	return nil
}

func (a *app) runEval(ctx context.Context, c *client.Client, f evalFlags, plan eval.Plan, journal *eval.Journal) error {
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
	}
	began, total := time.Now(), len(plan.Questions)
	line := func(p eval.Progress) screen.Styled {
		return screen.Sprintf("%d of %d done in %s; stalled: %d; calls: %d", p.Done, total, time.Since(began).Round(time.Second), p.Stalled, p.Calls)
	}
	var last eval.Progress
	var printed time.Time
	err := plan.Run(ctx, c.Aside, journal, f.parallel, func(p eval.Progress) {
		if last = p; a.log.Rich() {
			a.log.Status(line(p))
		} else if time.Since(printed) > 10*time.Second { // a log needs no more
			printed = time.Now()
			a.log.Printf("%s\n", line(p))
		}
	})
	if last != (eval.Progress{}) {
		a.log.Printf("%s\n", line(last))
	}
	return err
}

// showEval prints the report before it writes the page, so that a full disk cannot hide it.
func (a *app) showEval(f evalFlags, report eval.Report) error {
	if a.json {
		if err := a.out.PrintJSON(report, "  "); err != nil {
			return err
		}
	}
	if report.Scored == 0 {
		return nil
	}
	if !a.json {
		a.printEval(report)
	}
	var page bytes.Buffer
	if err := report.WritePage(&page); err != nil {
		return err
	}
	if err := os.WriteFile(f.out, page.Bytes(), 0o666); err != nil {
		return fmt.Errorf("cannot write the page (%w); the answers are kept, so mend that and run the same command", err)
	}
	a.log.Printf("\nWrote %s\n", f.out)
	return nil
}

func (a *app) printEval(report eval.Report) {
	for _, line := range report.Summary() {
		a.out.Printf("%s\n", line)
	}
	for _, section := range report.Sections() {
		a.out.Printf("\n%s\n", a.out.Bold(section.Title))
		var rows [][]any
		for _, texts := range slices.Concat([][]string{section.Head}, section.Rows) {
			rows = append(rows, words.Each(texts, func(text string) any { return screen.Line(text) }))
		}
		a.out.Table(rows)
		for _, note := range section.Notes {
			a.out.Notef("%s", note)
		}
	}
}
