package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/tools/grant"
)

const peerKey = "sk-peer-0123456789"

// fixture is a box whose servers are named after their manners.
type fixture struct {
	*Box

	t   *testing.T
	log string
}

func newFixture(t *testing.T, manners ...string) fixture {
	t.Helper()
	log, servers := filepath.Join(t.TempDir(), "calls"), map[string]Settings{}
	for _, manner := range manners {
		servers[manner] = Settings{
			Command:     os.Args[0],
			Env:         map[string]string{"PEER": manner, "PEER_LOG": log, "PEER_KEY": peerKey, "GORACE": "atexit_sleep_ms=0"},
			AutoApprove: []string{"echo"},
		}
	}
	return fixture{newBox(t, servers), t, log}
}

func newBox(t *testing.T, servers map[string]Settings) *Box {
	box := New(servers, "test", slog.New(slog.DiscardHandler))
	t.Cleanup(box.Close)
	return box
}

func (f fixture) must(id, arguments string) string {
	f.t.Helper()
	text, err := f.Run(f.t.Context(), id, json.RawMessage(arguments))
	if err != nil {
		f.t.Fatal(err)
	}
	return text
}

func (f fixture) count(tool string) int {
	calls, _ := os.ReadFile(f.log)
	return strings.Count(string(calls), tool+"\n")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func (b *Box) Offer(ctx context.Context, grants []string) ([]grant.Tool, error) {
	servers := map[string]grant.Server{}
	for name := range b.servers {
		servers[name] = grant.Server{Foreign: true, Tools: func(ctx context.Context) ([]record.RunnableTool, error) { return b.Tools(ctx, name, b.Run) }}
	}
	return grant.Offer(ctx, servers, grants)
}

func ids(tools []grant.Tool) (ids []string) {
	for _, tool := range tools {
		ids = append(ids, tool.ID)
	}
	return ids
}

func TestOfferGivesWhatWasGrantedAndStartsNoOtherServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well", "mute")
	tools, err := f.Offer(t.Context(), []string{"well/first", "well/echo", "well/echo"})
	var got []string
	for _, tool := range tools {
		got = append(got, fmt.Sprintf("%s %s %t %s", tool.ID, tool.Name, tool.AutoApprove, tool.Schema))
	}
	want := []string{`well/echo well__echo true {"properties":{},"type":"object"}`, `well/first well__first false {"properties":{},"type":"object"}`}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", tools, err)
	}
	if tools, err = f.Offer(t.Context(), []string{"well/echo", "well"}); err != nil || len(tools) != 12 {
		t.Errorf("the whole server: got %v, %v", ids(tools), err)
	}
	// As from a script's unset variable.
	if tools, err = f.Offer(t.Context(), []string{"well/"}); err == nil || len(tools) != 0 {
		t.Errorf("a tool with no name: got %v, %v", ids(tools), err)
	}
	if f.servers["mute"].current != nil {
		t.Error("a server that nobody needed was started")
	}
}

func TestOfferSaysWhatIsMissingAndGivesTheRest(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well", "unwell", "endless", "absent")
	f.servers["absent"].Command = "no-such-tool-server"
	tools, err := f.Offer(t.Context(), []string{"well/echo", "well/ehco", "wel", "unwell", "endless", "absent"})
	if !slices.Equal(ids(tools), []string{"well/echo"}) {
		t.Errorf("got %v", ids(tools))
	}
	wantError(t, err, `no tool "ehco"; it has deafen, die, echo`, `no tool server "wel"`, "more than 1000 tools",
		"exit status 3, after printing: cannot sign in with [hidden]", "no-such-tool-server is not on the PATH")
}

func TestOfferKeepsToWhatProvidersTake(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "vast", "well")
	tools, err := f.Offer(t.Context(), []string{"vast", "vast/t199", "well"})
	wantError(t, err, "212 tools", "server/tool")
	if got := ids(tools); len(got) != grant.MaxOffered || !slices.Contains(got, "vast/t199") || !slices.Contains(got, "well/refuse") {
		t.Errorf("got %d: %v", len(got), got)
	}
}

func TestAPanicBesideATurnIsAnError(t *testing.T) {
	_, err := within(t.Context(), time.Minute, func(context.Context) (int, error) { panic("no walnuts") })
	wantError(t, err, "no walnuts")
}

func TestASlowStartKeepsNobodyWaitingTwice(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "mute")
	f.patience = 20 * time.Millisecond
	_, err := f.Offer(t.Context(), []string{"mute"})
	wantError(t, err, "still starting")
	first := f.servers["mute"].current
	_, err = f.Run(t.Context(), "mute/echo", nil)
	wantError(t, err, "was not run", "still starting")
	if f.servers["mute"].current != first {
		t.Error("the start was not left to go on")
	}
}

func TestCallsShareOneProcess(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well")
	pids := make([]string, 8)
	var calls sync.WaitGroup
	for i := range pids {
		calls.Go(func() { pids[i], _ = f.Run(t.Context(), "well/pid", nil) })
	}
	calls.Wait()
	if pids[0] == "" || len(slices.Compact(pids)) != 1 {
		t.Errorf("got %v", pids)
	}
}

func TestAFailedCallIsOneErrorAndIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool, arguments, want string
		restarts              bool
	}{
		{"fail", `{}`, "no such note", false},
		{"refuse", `{}`, "refused the call: text is required", false},
		{"flood", `{"bytes": 3000000}`, "too large: 2929 KiB", false},
		{"flood", `{"bytes": 17000000}`, "more than 16 MiB", true},
		{"flood", `{"text": "values"}`, "250000 values", true},
		{"die", `{}`, "out of walnuts", true},
		{"hang", `{}`, "no answer in 200ms", true},
	} {
		t.Run(c.tool, func(t *testing.T) {
			f := newFixture(t, "well")
			before := f.must("well/pid", "")
			if c.tool == "hang" {
				f.servers["well"].Timeout = 200 * time.Millisecond
			}
			_, err := f.Run(t.Context(), "well/"+c.tool, json.RawMessage(c.arguments))
			wantError(t, err, c.want)
			f.servers["well"].Timeout = 0
			if restarted := f.must("well/pid", "") != before; restarted != c.restarts || f.count(c.tool) != 1 {
				t.Errorf("restarted: %t; sent %d times", restarted, f.count(c.tool))
			}
		})
	}
}

func TestCancellingEndsACallThatIsStuckWriting(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well")
	f.must("well/deafen", "")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := f.Run(ctx, "well/echo", fmt.Appendf(nil, `{"text": %q}`, strings.Repeat("x", 1<<20))); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if got := f.must("well/echo", `{"text": "caw"}`); got != "caw" {
		t.Errorf("afterwards: got %q", got)
	}
}

func TestAServerThatDiedWhileIdleCostsNoError(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well")
	before := f.must("well/pid", "")
	l := f.servers["well"].current
	if err := l.child.Load().cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	<-l.child.Load().exited
	if f.must("well/pid", "") == before {
		t.Error("the same process answered")
	}
}

func TestAChangedListIsReadAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well")
	f.must("well/grow", "")
	// The notification is handled beside the result, so the first offers may come before it.
	for range 1000 {
		if tools, _ := f.Offer(t.Context(), []string{"well/grown"}); len(tools) == 1 {
			return
		}
		f.must("well/pid", "")
	}
	t.Error("the new tool was never offered")
}

func TestAServerInheritsNoSecrets(t *testing.T) {
	for _, name := range []string{"CROWS_TOKEN", "CROWS_DATABASE_URL", "OPENAI_API_KEY", "PGPASSWORD", "ANY_OTHER"} {
		t.Setenv(name, "not-for-tools")
	}
	t.Setenv("LC_TIME", "C")
	env := newFixture(t, "well").must("well/env", "")
	if strings.Contains(env, "not-for-tools") || !strings.Contains(env, "LC_TIME=C") || !strings.Contains(env, "PEER_KEY="+peerKey) {
		t.Errorf("got %s", env)
	}
}

func TestAClosedBoxStartsNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "well")
	f.Close()
	if _, err := f.Run(t.Context(), "well/pid", nil); !errors.Is(err, errClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnusableServerIsNotStartedAndSaysWhy(t *testing.T) {
	f := newFixture(t, "plain")
	f.servers["plain"].Unusable = errors.New("the variable KEY is not set")
	if _, err := f.Run(t.Context(), "plain/echo", nil); err == nil || !strings.Contains(err.Error(), "KEY is not set") {
		t.Errorf("got %v", err)
	}
}

func TestAVariableInTheArgumentsIsInNoError(t *testing.T) {
	box := newBox(t, map[string]Settings{"gone": {Command: "no-such-" + peerKey, Secrets: []string{peerKey}}})
	if _, err := box.Run(t.Context(), "gone/echo", nil); err == nil || !strings.Contains(err.Error(), "no-such-[hidden]") {
		t.Errorf("got %v", err)
	}
}
