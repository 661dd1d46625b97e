package interop

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/testkit/modeltest"
)

// use has Hugin call one tool, answers any approval with allow, and gives the step from the trace.
func (h *home) use(c *client.Client, tool string, arguments object, allow bool) report.ToolStep {
	t, ctx := h.t, h.t.Context()
	t.Helper()
	encoded, err := json.Marshal(arguments)
	check(t, err)
	h.model.Script("Hugin", modeltest.Reply{Tool: tool, Arguments: string(encoded)}, modeltest.Reply{Text: "Done."})
	thread, err := c.Post(ctx, "general", crows.Post{Body: "@Hugin go", Fresh: true})
	check(t, err)

	answered := errors.New("answered")
	err = c.Follow(ctx, "general", thread.Message.Seq, func(event crows.Event) error {
		switch {
		case event.Message != nil:
			return answered
		case event.Turn != nil && event.Turn.State == crows.TurnApproval:
			_ = c.Decide(ctx, event.Turn.Approval, crows.Decision{Allow: allow}) // a state may be told twice
		}
		return nil
	})
	if !errors.Is(err, answered) {
		t.Fatal(err)
	}
	calls, err := c.Trace(ctx, "general", thread.Message.ID)
	check(t, err)
	if len(calls) != 2 || len(calls[0].Tools) != 1 {
		t.Fatalf("%s: got the trace %+v", tool, calls)
	}
	return calls[0].Tools[0]
}

func wantStep(t *testing.T, step report.ToolStep, failed bool, phrase string) {
	t.Helper()
	if step.Failed != failed || !strings.Contains(step.Result, phrase) {
		t.Errorf("got %+v; want failed %t, with %q", step, failed, phrase)
	}
}

func TestInteropFilesystemServer(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	at := func(name string) string { return filepath.Join(folder, name) }
	check(t, os.WriteFile(at("list.md"), []byte("crème brûlée"), 0o600))
	check(t, os.WriteFile(at("big.txt"), []byte(strings.Repeat("caw\n", 1<<20)), 0o600))
	h := newHome(t, object{"mcpServers": object{"files": object{
		"command": "mcp-server-filesystem", "args": []string{folder}, "auto_approve": []string{"read_text_file", "list_directory"},
	}}})
	_, c := h.serve("files")

	wantStep(t, h.use(c, "read_text_file", object{"path": at("list.md")}, false), false, "crème brûlée")
	wantStep(t, h.use(c, "read_text_file", object{"path": at("big.txt")}, false), true, "too large")
	wantStep(t, h.use(c, "read_text_file", object{"path": filepath.Join(elsewhere, "a.md")}, false), true, "outside allowed directories")
	wantStep(t, h.use(c, "write_file", object{"path": at("denied.md"), "content": "no"}, false), true, "")
	wantStep(t, h.use(c, "write_file", object{"path": at("allowed.md"), "content": "yes"}, true), false, "allowed.md")
	if listed := h.use(c, "list_directory", object{"path": folder}, false).Result; !strings.Contains(listed, "allowed.md") || strings.Contains(listed, "denied.md") {
		t.Errorf("the folder holds %s", listed)
	}
}

func TestInteropEverythingServer(t *testing.T) {
	h := newHome(t, object{"mcpServers": object{"all": object{
		"command": "mcp-server-everything", "env": object{"OWN": "its-own-value"}, "timeout": "3s",
	}}})
	_, c := h.serve("all")

	wantStep(t, h.use(c, "get-sum", object{"a": 2, "b": 40}, true), false, "42")
	wantStep(t, h.use(c, "get-sum", object{"a": "two"}, true), true, "")
	wantStep(t, h.use(c, "get-tiny-image", object{}, true), false, "image/png")
	wantStep(t, h.use(c, "get-structured-content", object{"location": "Chicago"}, true), false, "temperature")
	wantStep(t, h.use(c, "get-resource-links", object{"count": 1}, true), false, "[link: ")
	wantStep(t, h.use(c, "trigger-long-running-operation", object{"duration": 60, "steps": 1}, true), true, "no answer in 3s")
	env := h.use(c, "get-env", object{}, true)
	if wantStep(t, env, false, "its-own-value"); strings.Contains(env.Result, token) || strings.Contains(env.Result, apiKey) {
		t.Errorf("the server inherited a secret: %s", env.Result)
	}
}

func TestInteropPythonServerOverHTTP(t *testing.T) {
	needPeers(t)
	address := listen(t, []string{"PATH=" + os.Getenv("PATH")}, "python3", "testdata/wiki_server.py")
	h := newHome(t, object{"mcpServers": object{"wiki": object{"url": address + "/mcp"}}})
	_, c := h.serve("wiki/look_up")
	for range 2 {
		wantStep(t, h.use(c, "look_up", object{"topic": "rooks"}, true), false, "All about rooks.")
	}
}
