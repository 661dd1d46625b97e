//go:build unix

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/modeltest"
)

var never = modeltest.Reply{Gate: make(chan struct{})}

func TestAnAskOutlastsAKilledServer(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t)
	model.Script("m", modeltest.Reply{Text: "first"}, never, modeltest.Reply{Text: "second"})
	in := newInstall(t, model.URL)
	server, _ := in.serve()
	ask := in.start("ask", "@Hugin @Munin go")
	model.Await(2)
	server.signal(syscall.SIGKILL).end()
	in.serve() // on another port
	if got, want := ask.exits(0).said, "Hugin:\nfirst\n\nMunin:\nsecond\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCtrlCCancelsAndLeavesNothingOpen(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t)
	model.Script("m", never)
	in := newInstall(t, model.URL)
	ask := in.start("ask", "@Hugin go")
	model.Await(1)
	ask.signal(syscall.SIGINT).exits(1)
	if log := in.start("log").exits(0).said; !strings.Contains(log, "stalled: cancelled") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestSIGTERMEndsAServerWithAStreamOpen(t *testing.T) {
	t.Parallel()
	server, c := newInstall(t, modeltest.New(t).URL).serve()
	_, err := c.Post(t.Context(), "general", crows.Post{Body: "hello", Kind: crows.Say})
	must(t, err)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	_ = c.Follow(ctx, "general", 0, func(crows.Event) error {
		server.signal(syscall.SIGTERM).exits(0)
		hangUp()
		return nil
	})
	if server.ProcessState == nil {
		t.Error("the stream gave no event")
	}
}

func TestNoKeyIsPrintedOrStored(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t)
	model.Script("m", modeltest.Reply{Status: 500, Text: "we choked on " + apiKey}, modeltest.Reply{Status: 401, Text: "Incorrect API key provided: " + apiKey})
	in := newInstall(t, model.URL)
	server, _ := in.serve()
	processes := []*process{
		in.start("ask", "--json", "@Hugin go").exits(1),
		in.start("doctor").exits(1),
		in.start("trace").exits(0),
		in.start("move", "postgres://crows:"+apiKey+"@127.0.0.1:1/crows").exits(1),
		server.signal(syscall.SIGKILL).exits(-1), // which leaves the most files behind
	}
	if sent := model.Calls()[0].Header.Get("Authorization"); !strings.Contains(sent, apiKey) {
		t.Fatalf("the model was sent %q, so this test shows nothing", sent)
	}

	places := map[string]string{}
	for _, p := range processes {
		places["the output of "+p.Args[1]] = p.said + p.stderr.String()
	}
	files, err := os.ReadDir(in.home)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(in.home, file.Name()))
		must(t, err)
		places[file.Name()] = string(data)
	}
	for place, text := range places {
		if strings.Contains(text, apiKey) || strings.Contains(text, token) {
			t.Errorf("%s holds a secret", place)
		}
	}
}
