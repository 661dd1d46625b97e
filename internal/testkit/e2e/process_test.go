//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/crowsbin"
)

const (
	asCrows = "CROWS_TEST_AS_CROWS"
	token   = "owner-token-0123456789abcdef0123456789"
	apiKey  = "sk-secret-0123456789abcdef"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCrows) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// install is a binary with its home and its variables.
type install struct {
	t      *testing.T
	binary string
	home   string
	env    []string
}

func newInstall(t *testing.T, modelURL string, env ...string) *install {
	self, err := os.Executable()
	must(t, err)
	home := t.TempDir()
	return &install{t, self, home, append([]string{
		asCrows + "=1", "CROWS_HOME=" + home, "CROWS_ADDR=127.0.0.1:0", "CROWS_TOKEN=" + token,
		"CROWS_BASE_URL=" + modelURL, "CROWS_API_KEY=" + apiKey, "CROWS_MODEL=m", "GORACE=atexit_sleep_ms=0",
	}, env...)}
}

// built switches to the binary that users get.
func (in *install) built() *install {
	in.binary = crowsbin.Path(in.t)
	return in
}

// process is a running command.
type process struct {
	*exec.Cmd

	t      *testing.T
	stdout *bufio.Reader
	stderr bytes.Buffer // to be read once it has ended
	said   string       // on stdout, so far
}

func (in *install) start(args ...string) *process {
	in.t.Helper()
	p := &process{Cmd: exec.CommandContext(in.t.Context(), in.binary, args...), t: in.t}
	p.Env, p.Stderr = in.env, &p.stderr
	pipe, err := p.StdoutPipe()
	must(in.t, err)
	p.stdout = bufio.NewReader(pipe)
	must(in.t, p.Start())
	in.t.Cleanup(func() { _ = p.Wait() }) // the test's context has killed it
	return p
}

// end waits for the process to end, and gives its exit code: -1 if a signal killed it.
func (p *process) end() int {
	p.t.Helper()
	rest, _ := p.stdout.ReadString(0)
	p.said += rest
	if err := p.Wait(); err != nil {
		if _, ended := errors.AsType[*exec.ExitError](err); !ended {
			p.t.Fatal(err)
		}
	}
	return p.ProcessState.ExitCode()
}

func (p *process) exits(code int) *process {
	p.t.Helper()
	if got := p.end(); got != code {
		p.t.Fatalf("%v: exit code %d, want %d\nstdout: %s\nstderr: %s", p.Args[1:], got, code, p.said, &p.stderr)
	}
	return p
}

func (p *process) signal(signal os.Signal) *process {
	p.t.Helper()
	must(p.t, p.Process.Signal(signal))
	return p
}

// serve starts a server, and gives it once it listens.
func (in *install) serve() (*process, *client.Client) {
	in.t.Helper()
	p := in.start("serve")
	p.said, _ = p.stdout.ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(p.said), "listening on ")
	if !ok {
		in.t.Fatalf("serve ended with code %d: %s", p.end(), &p.stderr)
	}
	c := client.New(url, token)
	in.t.Cleanup(c.Close)
	return p, c
}

// wholeLog gives the messages of the nest general, and checks that their seqs have no gap.
func wholeLog(ctx context.Context, t *testing.T, c *client.Client) (log []crows.Message) {
	t.Helper()
	_, err := c.Walk(ctx, "general", 0, func(m crows.Message) error {
		if log = append(log, m); m.Seq != int64(len(log)) {
			t.Errorf("message %d has seq %d", len(log), m.Seq)
		}
		return nil
	})
	must(t, err)
	return log
}
