package cli_test

import (
	"context"
	"io"
	"maps"
	"regexp"
	"strings"
	"sync"
	"testing"

	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk is a user's shell: a home, some variables and a scripted model.
type desk struct {
	t     *testing.T
	env   map[string]string
	model *modeltest.Server
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	model := modeltest.New(t)
	return desk{t, map[string]string{
		"CROWS_HOME": t.TempDir(), "CROWS_ADDR": "127.0.0.1:0", "CROWS_BASE_URL": model.URL, "CROWS_MODEL": "m", "TERM": "xterm-256color",
	}, model}
}

// with gives the same desk with one more variable.
func (d desk) with(name, value string) desk {
	d.env = maps.Clone(d.env)
	d.env[name] = value
	return d
}

// command is a command that runs in the background.
type command struct {
	t              *testing.T
	stdout, stderr *output
	interrupt      func()
	done           chan struct{}
	code           int
}

func (d desk) start(args ...string) *command {
	stdout, stderr := newOutput(), newOutput()
	return d.startOn(cli.Process{Args: args, Stdin: strings.NewReader(""), Stdout: stdout, Stderr: stderr}, stdout, stderr)
}

func (d desk) startOn(p cli.Process, stdout, stderr *output) *command {
	ctx, cancel := context.WithCancel(context.Background())
	c := &command{t: d.t, stdout: stdout, stderr: stderr, interrupt: cancel, done: make(chan struct{})}
	if p.Getenv == nil {
		p.Getenv = func(name string) string { return d.env[name] }
	}
	go func() {
		defer close(c.done)
		c.code = cli.Run(ctx, p)
		// Whoever still awaits a text should fail and not hang.
		for _, w := range []io.Writer{p.Stdout, p.Stderr} {
			w.(io.Closer).Close()
		}
	}()
	d.t.Cleanup(c.stop)
	return c
}

// run runs a command that must succeed, and gives its standard output.
func (d desk) run(args ...string) string {
	d.t.Helper()
	return d.start(args...).exits(0).stdout.String()
}

// serve starts a server, and gives it with its URL.
func (d desk) serve() (*command, string) {
	d.t.Helper()
	server := d.start("serve")
	server.says(server.stdout, "Sign in")
	return server, regexp.MustCompile(`http://\S+`).FindString(server.stdout.String())
}

func (c *command) stop() {
	c.interrupt()
	<-c.done
}

func (c *command) exits(code int) *command {
	c.t.Helper()
	if <-c.done; c.code != code {
		c.t.Fatalf("exit code %d, want %d\nstdout: %s\nstderr: %s", c.code, code, c.stdout, c.stderr)
	}
	return c
}

// says waits until a stream holds a text.
func (c *command) says(stream *output, text string) *command {
	c.t.Helper()
	if !stream.await(text) {
		c.t.Fatalf("it ended without saying %q\nstdout: %q\nstderr: %q", text, c.stdout, c.stderr)
	}
	return c
}

// output is a stream that can be waited on.
type output struct {
	grown  *sync.Cond
	text   strings.Builder
	closed bool
}

func newOutput() *output { return &output{grown: sync.NewCond(new(sync.Mutex))} }

func (o *output) change(f func()) {
	o.grown.L.Lock()
	defer o.grown.L.Unlock()
	f()
	o.grown.Broadcast()
}

func (o *output) Write(p []byte) (int, error) {
	o.change(func() { o.text.Write(p) })
	return len(p), nil
}

func (o *output) Close() error {
	o.change(func() { o.closed = true })
	return nil
}

func (o *output) String() (text string) {
	o.change(func() { text = o.text.String() })
	return text
}

func (o *output) await(text string) bool {
	o.grown.L.Lock()
	defer o.grown.L.Unlock()
	for !strings.Contains(o.text.String(), text) && !o.closed {
		o.grown.Wait()
	}
	return strings.Contains(o.text.String(), text)
}

// awaitAfter waits until one text has followed another, or the output has ended.
func (o *output) awaitAfter(first, then string) {
	o.grown.L.Lock()
	defer o.grown.L.Unlock()
	for !o.closed {
		if _, rest, _ := strings.Cut(o.text.String(), first); strings.Contains(rest, then) {
			return
		}
		o.grown.Wait()
	}
}

func wantText(t *testing.T, got string, has bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(got, text) != has {
			t.Errorf("holds %q: %t, want %t, in:\n%s", text, !has, has, got)
		}
	}
}
