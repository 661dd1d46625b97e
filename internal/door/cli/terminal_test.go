//go:build unix

package cli_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/testkit/modeltest"
)

// onTerminal starts a command on a terminal. All that the terminal is sent is the command's stdout.
func (d desk) onTerminal(args ...string) (c *command, keys io.StringWriter) {
	d.t.Helper()
	outside, inside, err := pty.Open()
	if err != nil {
		d.t.Skipf("no terminal to be had: %v", err)
	}
	d.t.Cleanup(func() { outside.Close() })
	shown := newOutput()
	go func() {
		_, _ = io.Copy(shown, outside) // it ends in an error once the inside has closed
		shown.Close()
	}()
	return d.startOn(cli.Process{Args: args, Stdin: inside, Stdout: inside, Stderr: inside}, shown, shown), outside
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*38;5;(\d+)m(\w+)`)

func TestATerminalShowsWhoThinksAndRendersAnswers(t *testing.T) {
	d, gate := newDesk(t).with("CROWS_MAX_CROWS_IN_FLIGHT", "1"), make(chan struct{})
	d.model.Script("m", modeltest.Reply{Text: "a **bold** plan\x1b]0;title\a, the end", Gate: gate})
	c, _ := d.onTerminal("conspire", "--invited", "2", "Well?")
	c.says(c.stdout, "is thinking").says(c.stdout, "is queued")
	close(gate)
	c.exits(0).stdout.await("\x00") // until the terminal has closed

	shown := c.stdout.String()
	wantText(t, shown, true, "\x1b[1mbold", "␛]0;title␇")
	wantText(t, shown, false, "\x1b]0", "\a")
	colours := map[string]string{}
	for _, match := range colour.FindAllStringSubmatch(shown, -1) {
		colours[match[2]] = match[1]
	}
	if colours["Hugin"] == "" || colours["Munin"] == "" {
		t.Errorf("colours by name: %v", colours)
	}
}

func TestNoColor(t *testing.T) {
	d := newDesk(t).with("NO_COLOR", "yes")
	d.model.Script("m", modeltest.Reply{Text: "`code`\n```go\nfunc main() {}\n```\nfinis"})
	c, _ := d.onTerminal("ask", "@Hugin go")
	if found := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8][;m]`).FindString(c.says(c.stdout, "finis").stdout.String()); found != "" {
		t.Errorf("a colour was sent: %q", found)
	}
}

func TestATerminalIsAskedForApproval(t *testing.T) {
	for typed, want := range map[string]int32{"y\n": 1, "\n": 0, "\x04": 0} {
		t.Run(strings.TrimSpace(typed), func(t *testing.T) {
			d := newDesk(t)
			runs := d.withTool()
			c, keys := d.onTerminal("ask", "@Hugin write it down")
			c.says(c.stdout, "12345678901234567891").says(c.stdout, "[y/N]")
			wantRuns(t, runs, 0)
			if _, err := keys.WriteString(typed); err != nil {
				t.Fatal(err)
			}
			c.exits(0)
			wantRuns(t, runs, want)
		})
	}
}

func TestAnApprovalGivenElsewhereEndsTheQuestion(t *testing.T) {
	d := newDesk(t)
	runs := d.withTool()
	d.serve()
	ask, _ := d.onTerminal("ask", "@Hugin write it down")
	ask.says(ask.stdout, "[y/N]")

	approve, keys := d.onTerminal("approve")
	approve.says(approve.stdout, "[y/N]")
	if _, err := keys.WriteString("yes\n"); err != nil {
		t.Fatal(err)
	}
	approve.exits(0)
	ask.exits(0).says(ask.stdout, "that.")
	wantRuns(t, runs, 1)
}

func TestATerminalIsAskedBeforeADeletion(t *testing.T) {
	d := newDesk(t)
	c, keys := d.onTerminal("nest", "delete", "general")
	c.says(c.stdout, "for good? [y/N]")
	if _, err := keys.WriteString("n\n"); err != nil {
		t.Fatal(err)
	}
	c.exits(1)
	wantText(t, d.run("nest", "list"), true, "general")
}

func TestEndingTheInputDecidesNoWaitingCall(t *testing.T) {
	d := newDesk(t)
	d.withTool()
	d.serve()
	ask, _ := d.onTerminal("ask", "@Hugin write it down")
	ask.says(ask.stdout, "[y/N]")

	approve, keys := d.onTerminal("approve")
	approve.says(approve.stdout, "[y/N]")
	if _, err := keys.WriteString("\x04"); err != nil {
		t.Fatal(err)
	}
	approve.exits(1)
	wantText(t, d.run("approve"), true, "notes/write_note")
}
