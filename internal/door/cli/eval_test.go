package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/door/cli/eval"
	"crows.example/crows/internal/testkit/modeltest"
)

// evalDesk is a home, a scripted model and a file of three questions.
type evalDesk struct {
	t          *testing.T
	model      *modeltest.Server
	env        map[string]string
	file, page string
}

func newEvalDesk(t *testing.T) *evalDesk {
	folder := t.TempDir()
	d := &evalDesk{t: t, model: modeltest.New(t), file: filepath.Join(folder, "quiz.csv"), page: filepath.Join(folder, "quiz.html")}
	d.env = map[string]string{"CROWS_HOME": filepath.Join(folder, "home"), "CROWS_BASE_URL": d.model.URL, "CROWS_MODEL": "small"}
	d.model.Script(modeltest.Anyone, modeltest.Reply{Text: "ANSWER: 4"})
	if err := os.WriteFile(d.file, []byte("Question;Answer\r\nTwo and two?;4\r\nHalf of eight?;4,0\r\nThree and two?;5\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

// expect runs an eval, checks its exit code and a part of stderr, and gives stdout.
func (d *evalDesk) expect(ctx context.Context, code int, said string, args ...string) string {
	d.t.Helper()
	var stdout, stderr strings.Builder
	got := cli.Run(ctx, cli.Process{
		Args:   append([]string{"eval", d.file, "--out", d.page}, args...),
		Getenv: func(name string) string { return d.env[name] },
		Stdin:  strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
	})
	if got != code || !strings.Contains(stderr.String(), said) {
		d.t.Fatalf("%v: exit %d, want %d and %q:\n%s", args, got, code, said, &stderr)
	}
	return stdout.String()
}

func TestEvalPlansRunsAndResumes(t *testing.T) {
	d, ctx := newEvalDesk(t), t.Context()
	if plan := d.expect(ctx, 0, "", "--plan"); !strings.Contains(plan, "63 to 72 model calls") || len(d.model.Calls()) != 0 {
		t.Fatalf("after %d calls, the plan is %s", len(d.model.Calls()), plan)
	}
	if table := d.expect(ctx, 0, "21 to 24 model calls", "--limit", "1"); !strings.Contains(table, "20.7 to 100.0") {
		t.Errorf("got\n%s", table)
	}
	var report eval.Report
	if err := json.Unmarshal([]byte(d.expect(ctx, 0, "Already done: 1.", "--json")), &report); err != nil {
		t.Fatal(err)
	}
	if first := report.Scores[0]; report.Scored != 3 || first.Accuracy.Value != 2.0/3 || first.InputTokens != 18*modeltest.InputTokens || len(d.model.Calls()) != 63 {
		t.Errorf("after %d calls, got %+v", len(d.model.Calls()), report)
	}
	if page, err := os.ReadFile(d.page); !strings.Contains(string(page), "66.7%") {
		t.Errorf("the page lacks the result: %v", err)
	}

	d.env["CROWS_MODEL"] = "large"
	d.expect(ctx, 1, "the model changed (it was small)")
	d.expect(ctx, 0, "This makes 6 model calls", "--restart", "--arms", "Lenses", "--crows", "soot,HUGIN")
}

func TestEvalReportsWhatWasFinishedAtAnInterruption(t *testing.T) {
	d := newEvalDesk(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	d.model.Answer(modeltest.Anyone, func(call modeltest.Call) modeltest.Reply {
		if strings.Contains(call.Text, "Three and two?") {
			interrupt()
			return modeltest.Reply{Gate: make(chan struct{})}
		}
		return modeltest.Reply{Text: "ANSWER: 4"}
	})
	if table := d.expect(ctx, 1, "interrupted", "--arms", "lenses", "--parallel", "1"); !strings.Contains(table, "2 of 3 questions scored") {
		t.Errorf("got\n%s", table)
	}
	d.model.Answer(modeltest.Anyone, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Gate: make(chan struct{})} })
	if table := d.expect(t.Context(), 0, "Run the same command", "--arms", "lenses", "--for", "10ms"); !strings.Contains(table, "2 of 3 questions scored") {
		t.Errorf("got\n%s", table)
	}
}

func TestEvalNamesWhatStopsIt(t *testing.T) {
	d, ctx := newEvalDesk(t), t.Context()
	d.expect(ctx, 2, `there is no arm "lens"`, "--arms", "lens")
	d.expect(ctx, 2, "must end in .html", "--out", d.file)
	d.expect(ctx, 1, `"Odin" is not a member of general`, "--crows", "Odin")
	d.expect(ctx, 1, "MaxRounds is 3", "--rounds", "4")
	d.expect(ctx, 1, "use --plan", "--dry-run")
	d.expect(ctx, 1, `line 2 wants "4"`, "--routing")
	d.env["CROWS_MAX_CONSPIRACY"] = "2"
	d.expect(ctx, 1, "raise max_conspiracy", "--crows", "Hugin,Munin,Soot")
	if calls := len(d.model.Calls()); calls != 0 {
		t.Errorf("refusals cost %d calls", calls)
	}

	d.model.Script(modeltest.Anyone, modeltest.Reply{Status: 401, Text: "Incorrect API key"})
	d.expect(ctx, 1, "Incorrect API key")
	d.env["CROWS_DAILY_TOKENS"] = "1"
	d.model.Script(modeltest.Anyone, modeltest.Reply{Text: "ANSWER: 4"})
	d.expect(ctx, 1, "(budget)")
}
