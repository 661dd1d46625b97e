package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/testkit/modeltest"
)

// bothWays runs a test without a server, and with one.
func bothWays(t *testing.T, test func(t *testing.T, d desk, begin func())) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) { test(t, newDesk(t), func() {}) })
	t.Run("served", func(t *testing.T) {
		d := newDesk(t)
		test(t, d, func() { d.serve() })
	})
}

var never = modeltest.Reply{Gate: make(chan struct{})}

func TestCtrlCCancelsTheThread(t *testing.T) {
	bothWays(t, func(t *testing.T, d desk, begin func()) {
		begin()
		d.model.Script("m", modeltest.Reply{Text: "the first"}, never)
		ask := d.start("ask", "@Hugin @Munin @Soot go")
		ask.says(ask.stdout, "the first").says(ask.stderr, "Munin is thinking").interrupt()
		wantText(t, ask.exits(1).stderr.String(), true, "Munin stalled (cancelled)", "Soot stalled (cancelled)")
		wantText(t, d.run("log"), true, "[4] Soot")
		if got := ask.stdout.String(); got != "Hugin:\nthe first\n" {
			t.Errorf("the answer that came before Ctrl-C was printed as %q", got)
		}
	})
}

func TestATimeoutCancelsTheThread(t *testing.T) {
	d := newDesk(t)
	d.serve()
	d.model.Script("m", never)
	ask := d.start("ask", "--timeout", "1s", "--json", "@Hugin go").exits(1)
	wantText(t, ask.stdout.String(), true, `"stall": "cancelled"`, `"settled": true`)
	wantText(t, ask.stderr.String(), true, "--timeout of 1s")
}

func TestASecondAskWaitsAndOtherCommandsDoNot(t *testing.T) {
	d, gate := newDesk(t), make(chan struct{})
	d.model.Script("m", modeltest.Reply{Text: "one", Gate: gate}, modeltest.Reply{Text: "two"})
	first := d.start("ask", "@Hugin go")
	d.model.Await(1)
	second := d.start("ask", "@Munin go")
	second.says(second.stderr, "Waiting for another")

	wantText(t, d.start("ask", "--timeout", "1ms", "hi").exits(1).stderr.String(), true, "--timeout")
	wantText(t, d.start("nest", "retry", "general", "1", "--timeout", "1ms").exits(1).stderr.String(), true, "--timeout")
	d.refuses("another crows process", "serve")
	d.run("crow", "set", "Munin", "--prompt", "You love kumquats.")
	wantText(t, d.run("log"), false, "Munin")

	close(gate)
	wantText(t, first.exits(0).stdout.String()+second.exits(0).stdout.String(), true, "one\ntwo\n")
	if calls := d.model.Calls(); len(calls) != 2 {
		t.Errorf("%d model calls, want 2", len(calls))
	} else {
		wantText(t, calls[1].Text, true, "kumquats")
	}
}

func TestAnAskEndsWhenAnotherCommandCancelsIt(t *testing.T) {
	bothWays(t, func(t *testing.T, d desk, begin func()) {
		begin()
		d.model.Script("m", never)
		ask := d.start("ask", "--timeout", "20s", "@Hugin go")
		ask.says(ask.stderr, "Hugin is thinking")
		d.run("nest", "cancel", "general", "1")
		wantText(t, ask.exits(1).stderr.String(), true, "Hugin stalled (cancelled)", "To try again")
	})
}

func TestLogFollowsOtherProcesses(t *testing.T) {
	bothWays(t, func(t *testing.T, d desk, begin func()) {
		begin()
		d.run("ask", "@Hugin one")
		log := d.start("log", "--follow", "--limit", "1")
		log.says(log.stdout, "answer number 1")
		d.run("ask", "@Hugin two")
		log.says(log.stdout, "answer number 2").interrupt()
		wantText(t, log.exits(0).stdout.String(), false, "@Hugin one")
	})
}

// withTool gives Hugin a tool that needs approval, has it call that once, and counts the runs.
func (d desk) withTool() *atomic.Int32 {
	runs := new(atomic.Int32)
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "write_note", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		runs.Add(1)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "written"}}}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	d.t.Cleanup(site.Close)
	d.write("crows.yaml", fmt.Sprintf("mcpServers: {notes: {url: %q}}", site.URL))
	d.run("crow", "set", "Hugin", "--tools", "notes")
	d.model.Script("m", modeltest.Reply{Tool: "write_note", Arguments: `{"id": 12345678901234567891}`}, modeltest.Reply{Text: "That is that."})
	return runs
}

func wantRuns(t *testing.T, runs *atomic.Int32, want int32) {
	t.Helper()
	if got := runs.Load(); got != want {
		t.Errorf("the tool ran %d times, want %d", got, want)
	}
}

func TestWithNoTerminalAToolIsDenied(t *testing.T) {
	bothWays(t, func(t *testing.T, d desk, begin func()) {
		runs := d.withTool()
		begin()
		ask := d.start("ask", "@Hugin write it down").exits(0)
		wantText(t, ask.stderr.String(), true, "notes/write_note", "12345678901234567891", "auto_approve", "Denied")
		wantText(t, ask.stdout.String(), true, "That is that.")
		wantRuns(t, runs, 0)
	})
}

func TestTheOwnerApprovesAPersonsCallAfterARestart(t *testing.T) {
	d := newDesk(t)
	runs := d.withTool()
	server, _ := d.serve()
	ask := d.with("CROWS_TOKEN", d.addPerson("ada", "general")).start("ask", "@Hugin write it down")
	ask.says(ask.stderr, "waiting for the owner's approval")
	server.stop()
	ask.says(ask.stderr, "Trying again")

	var id string
	if _, err := fmt.Sscan(d.run("approve"), &id); err != nil {
		t.Fatal(err)
	}
	wantRuns(t, runs, 0)
	wantText(t, d.run("approve", id), true, "That is that.")
	wantRuns(t, runs, 1)

	d.serve() // on another port
	if got := ask.exits(0).stdout.String(); got != "That is that.\n" {
		t.Errorf("the ask that outlasted the restart printed %q", got)
	}
}

func TestApprovingACallOfAnEval(t *testing.T) {
	d := newDesk(t)
	runs := d.withTool()
	d.write("quiz.csv", "question,answer\nTwo and two?,4\n")
	args := []string{"eval", d.inHome("quiz.csv"), "--out", d.inHome("quiz.html"), "--arms", "lenses", "--crows", "Hugin"}
	wantText(t, d.run(append(args, "--plan")...), true, "start `crows serve` first")

	d.serve()
	eval := d.start(args...)
	var id string
	for id == "" { // a hidden nest has no events to wait on
		id, _, _ = strings.Cut(d.run("approve"), " ")
	}
	d.run("approve", id)
	eval.exits(0)
	wantRuns(t, runs, 1)
}
