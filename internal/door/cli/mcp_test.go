package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/testkit/modeltest"
)

func TestMCPWithoutAServerHoldsTheHomeOnlyWhileCrowsAnswer(t *testing.T) {
	home, model, gate := t.TempDir(), modeltest.New(t), make(chan struct{})
	model.Script(modeltest.Anyone, modeltest.Reply{Text: "Walnuts.", Gate: gate})
	env := map[string]string{"CROWS_HOME": home, "CROWS_BASE_URL": model.URL, "CROWS_MODEL": "m"}

	stdin, toCommand := io.Pipe()
	fromCommand, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exited <- cli.Run(t.Context(), cli.Process{
			Args: []string{"mcp"}, Getenv: func(name string) string { return env[name] }, Stdin: stdin, Stdout: stdout, Stderr: t.Output(),
		})
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: fromCommand, Writer: toCommand}, nil)
	if err != nil {
		t.Fatal(err)
	}
	call := func(tool, argument, value string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]any{argument: value}})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text
	}

	answers := make(chan string)
	for _, text := range []string{"@Hugin one", "@Munin two"} {
		go func() { answers <- call("ask", "text", text) }()
	}
	model.Await(2) // neither waits for the other
	if got := call("search", "query", "two"); !strings.Contains(got, "@Munin two") {
		t.Errorf("a search meanwhile: got %q", got)
	}
	close(gate)
	if got := <-answers + <-answers; strings.Count(got, "Walnuts.") != 2 {
		t.Errorf("got %q", got)
	}

	if _, stderr := inHome(t, home, 0, "ask", "--dry-run", "@Soot three"); strings.Contains(stderr, "Waiting for another") {
		t.Errorf("the home was still held: %s", stderr)
	}
	session.Close()
	if code := <-exited; code != 0 {
		t.Errorf("exited %d", code)
	}
}
