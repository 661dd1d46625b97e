package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/testkit/modeltest"
)

// TestScripts runs each script twice, in this process: once alone and once beside a running server.
// Paths in a script start with $WORK, where long.txt fits no prompt, or with $EXAMPLES.
// Besides testscript's own, the commands are:
//
//	crows ARG...             run crows, which must succeed
//	exits CODE ARG...        run crows, which must end with this code
//	pipe FILE                give the next run this file as its standard input
//	reply MODEL TEXT...      script the model's replies, with \n and \x1b read as in Go; "401" fails a call
//	[!] prompted TEXT        the newest model call was told this
//	calls N                  there have been this many model calls
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/script/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, script := range scripts {
		for _, way := range []string{"alone", "served"} {
			t.Run(way+" "+filepath.Base(script), func(t *testing.T) {
				s := &scriptRun{desk: newDesk(t)}
				if way == "served" {
					s.serve()
				}
				testscript.Run(t, testscript.Params{
					Files: []string{script},
					Setup: func(env *testscript.Env) error {
						for name, value := range s.env {
							env.Setenv(name, value)
						}
						examples, err := filepath.Abs("../../../examples")
						env.Setenv("EXAMPLES", examples)
						return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "long.txt"), bytes.Repeat([]byte("The dough rests.\n\n"), 9000), 0o600))
					},
					Condition: func(name string) (bool, error) { return name == way, nil },
					Cmds: map[string]func(*testscript.TestScript, bool, []string){
						"crows": func(ts *testscript.TestScript, _ bool, args []string) {
							s.exits(ts, false, append([]string{"0"}, args...))
						},
						"exits": s.exits, "pipe": s.pipe, "reply": s.reply, "prompted": s.prompted, "calls": s.calls,
					},
				})
			})
		}
	}
}

type scriptRun struct {
	desk

	stdin io.Reader // nil where nothing is piped
}

func (s *scriptRun) exits(ts *testscript.TestScript, _ bool, args []string) {
	stdout, stderr := newOutput(), newOutput()
	code := cli.Run(s.t.Context(), cli.Process{Args: args[1:], Getenv: ts.Getenv, Stdin: s.stdin, Stdout: stdout, Stderr: stderr})
	s.stdin = nil
	fmt.Fprint(ts.Stdout(), stdout)
	fmt.Fprint(ts.Stderr(), stderr)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func (s *scriptRun) pipe(ts *testscript.TestScript, _ bool, args []string) {
	data, err := os.ReadFile(ts.MkAbs(args[0]))
	ts.Check(err)
	s.stdin = bytes.NewReader(data)
}

func (s *scriptRun) reply(ts *testscript.TestScript, _ bool, args []string) {
	var steps []modeltest.Reply
	for _, arg := range args[1:] {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(arg, `"`, `\"`) + `"`)
		ts.Check(err)
		if steps = append(steps, modeltest.Reply{Text: text}); text == "401" {
			steps[len(steps)-1] = modeltest.Reply{Status: 401, Text: "that key is wrong"}
		}
	}
	s.model.Script(args[0], steps...)
}

func (s *scriptRun) prompted(ts *testscript.TestScript, not bool, args []string) {
	calls := s.model.Calls()
	if text := calls[len(calls)-1].Text; strings.Contains(text, args[0]) == not {
		ts.Fatalf("the newest prompt is:\n%s", text)
	}
}

func (s *scriptRun) calls(ts *testscript.TestScript, _ bool, args []string) {
	if got := len(s.model.Calls()); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d model calls, want %s", got, args[0])
	}
}
