//go:build unix

package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/testkit/modeltest"
)

// twoSteps writes a workflow's file, whose first step has these fields too.
func twoSteps(t *testing.T, fields string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "job.yaml")
	text := "- {id: draft, crow: Hugin, task: Write., file: a.md" + fields + "}\n- {id: print, crow: Munin, task: Print., after: draft}\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func press(t *testing.T, keys io.StringWriter, text string) {
	t.Helper()
	if _, err := keys.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func TestATerminalSendsADraftBackAndConfirmsIt(t *testing.T) {
	d := newDesk(t)
	d.model.Script("m", modeltest.Reply{Text: "first-try"}, modeltest.Reply{Text: "second-try"}, modeltest.Reply{Text: "printed"})
	c, keys := d.onTerminal("run", twoSteps(t, ", confirm: true"))
	c.says(c.stdout, "first-try").says(c.stdout, "Confirm it?")
	press(t, keys, "\nmention the rye\n")
	c.stdout.awaitAfter("second-try", "Confirm it?") // a key that is pressed sooner decides nothing
	press(t, keys, "y\n")
	c.exits(0).says(c.stdout, "printed")
	wantText(t, d.model.Calls()[1].Text, true, "mention the rye")
}

func TestApproveDecidesOnADraft(t *testing.T) {
	d := newDesk(t)
	d.model.Script("m", modeltest.Reply{Text: "first-try"}, modeltest.Reply{Text: "second-try"})
	d.serve()
	run, _ := d.onTerminal("run", twoSteps(t, ", confirm: true"))
	run.says(run.stdout, "Confirm it?")
	id, rest, _ := strings.Cut(d.run("approve"), " ")
	wantText(t, rest, true, "[draft] Hugin", "first-try")
	d.run("approve", id, "--note", "shorter")
	run.stdout.awaitAfter("second-try", "Confirm it?")

	approve, keys := d.onTerminal("approve")
	approve.says(approve.stdout, "Confirm it?")
	press(t, keys, "n\n")
	approve.exits(0)
	run.exits(3).says(run.stdout, "draft ended unapproved")
}

func TestATerminalShowsWhatWaitsForWhat(t *testing.T) {
	d := newDesk(t)
	d.model.Script("m", modeltest.Reply{Text: "never", Gate: make(chan struct{})})
	c, _ := d.onTerminal("run", twoSteps(t, ""))
	c.says(c.stdout, "is writing").says(c.stdout, "[print] Munin comes after draft").interrupt()
	c.exits(1).says(c.stdout, "To go on")
	for frame := range strings.SplitSeq(c.stdout.String(), "\x1b[J") {
		if strings.Count(frame, "comes after") > 1 || strings.Contains(frame, "Quill") {
			t.Errorf("a frame shows %q", frame)
		}
	}
}

func TestAReviewIsAGateInEachFormat(t *testing.T) {
	d, out := newDesk(t), t.TempDir()
	d.model.Script("m", modeltest.Reply{Text: `{"findings": [{"path": "a.go", "line": 7, "severity": "serious", "problem": "It is wrong.", "fix": ""}], "reason": "It is.", "upheld": true}`})
	review := func(flags ...string) *command {
		stdout, stderr := newOutput(), newOutput()
		diff := strings.NewReader("--- a/a.go\n+++ b/a.go\n@@ -6,0 +7 @@\n+one more line\n")
		return d.startOn(cli.Process{Args: append([]string{"run", "review", "--fresh"}, flags...), Stdin: diff, Stdout: stdout, Stderr: stderr}, stdout, stderr)
	}
	text := review("--out", out).exits(3).stdout.String()
	if data, err := os.ReadFile(filepath.Join(out, "review.md")); string(data) != text || !strings.Contains(text, "7 + one more line") {
		t.Errorf("it printed %q, and the file has %q (%v)", text, data, err)
	}
	wantText(t, review("--format", "github").exits(3).stdout.String(), true, "::error file=a.go,line=7,")
	wantText(t, review("--format", "sarif").exits(3).stdout.String(), true, `"startLine": 7`)
	wantText(t, review("--format", "xml").exits(2).stderr.String(), true, "github or sarif")
	wantText(t, d.start("run", "write", "--format", "sarif").exits(2).stderr.String(), true, "gives none")
}

func TestDataIsPrintedAloneAndFlawsFailAlsoAsJSON(t *testing.T) {
	d, file := newDesk(t), filepath.Join(t.TempDir(), "sort.yaml")
	if err := os.WriteFile(file, []byte("steps: [{id: a, task: Sort it., fields: {kind: [bug]}}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.model.Script("m", modeltest.Reply{Text: `Well: {"kind": "Bug"}`}, modeltest.Reply{Text: "No."})
	if got := d.start("run", file).exits(0).stdout.String(); got != "{\n  \"kind\": \"bug\"\n}\n" {
		t.Errorf("it printed %q", got)
	}
	c := d.start("run", file, "--json").exits(3)
	wantText(t, c.stdout.String(), true, `"flaws"`)
	wantText(t, c.stderr.String(), true, "Flaw in", "no JSON object")
}

func TestAnInterruptedRunKeepsItsFilesAndGoesOn(t *testing.T) {
	d, out := newDesk(t), t.TempDir()
	d.run("crow", "set", "Munin", "--model", "slow")
	d.model.Script("m", modeltest.Reply{Text: "the draft"}, modeltest.Reply{Text: "printed at last"})
	d.model.Script("slow", modeltest.Reply{Text: "never", Gate: make(chan struct{})})
	c := d.start("run", twoSteps(t, ""), "--out", out)
	c.says(c.stderr, "[print] Munin is writing").interrupt()
	c.exits(1).says(c.stderr, "crows run --resume 1")
	if data, err := os.ReadFile(filepath.Join(out, "a.md")); string(data) != "the draft" {
		t.Errorf("the file has %q, %v", data, err)
	}
	d.run("crow", "set", "Munin", "--model", "m")
	wantText(t, d.run("run", "--resume"), true, "printed at last")
}
