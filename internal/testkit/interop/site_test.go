package interop

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/crowsbin"
	"crows.example/crows/internal/testkit/modeltest"
)

const (
	token    = "interop-token-0123456789abcdef0123456789"
	apiKey   = "sk-interop-0123456789"
	patience = 2 * time.Minute
)

var (
	peers = os.Getenv("CROWS_TEST_PEERS") // the folder with node_modules

	loopback = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
)

type object = map[string]any

func needPeers(t *testing.T) {
	t.Helper()
	if os.Getenv("CROWS_TEST_INTEROP") == "" || peers == "" {
		t.Skip("scripts/interop installs the other programs and runs this")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// home is a CROWS_HOME whose crows ask a scripted model.
type home struct {
	t     *testing.T
	model *modeltest.Server
	cache string
	env   []string
}

func newHome(t *testing.T, settings object) *home {
	needPeers(t)
	folder, cache, model := t.TempDir(), t.TempDir(), modeltest.New(t)
	yaml, err := json.Marshal(settings)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "crows.yaml"), yaml, 0o600))
	return &home{t, model, cache, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + cache, "PYTHONDONTWRITEBYTECODE=1",
		"CROWS_HOME=" + folder, "CROWS_ADDR=127.0.0.1:0", "CROWS_TOKEN=" + token,
		"CROWS_BASE_URL=" + model.URL, "CROWS_API_KEY=" + apiKey, "CROWS_MODEL=m",
	}}
}

// serve starts the server. Hugin answers under a model of its own, with these tools.
func (h *home) serve(tools ...string) (address string, c *client.Client) {
	address = listen(h.t, h.env, crowsbin.Path(h.t), "serve")
	c = client.New(address, token)
	h.t.Cleanup(c.Close)
	err := c.Do(h.t.Context(), http.MethodPut, "/crows/Hugin", crows.Crow{Name: "Hugin", Prompt: "You look.", Strengths: []string{}, Model: modeltest.Model("Hugin"), Tools: tools}, nil)
	check(h.t, err)
	return address, c
}

// run gives what a program prints, and fails the test if it does.
func (h *home) run(program string, args ...string) string {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(h.t.Context(), patience)
	defer cancel()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = h.env, &complaints, time.Second
	out, err := cmd.Output()
	if err != nil {
		h.t.Fatalf("%v: %s%s", err, out, &complaints)
	}
	return string(out)
}

// script runs a client from testdata. Node finds packages only near a script, so it gets a copy.
func (h *home) script(name string, args ...string) string {
	h.t.Helper()
	path := filepath.Join("testdata", name)
	if filepath.Ext(name) == ".py" {
		return h.run("python3", append([]string{path}, args...)...)
	}
	source, err := os.ReadFile(path)
	check(h.t, err)
	path = filepath.Join(peers, name)
	check(h.t, os.WriteFile(path, source, 0o600))
	return h.run("node", append([]string{path}, args...)...)
}

// listen runs a server until the test ends, and gives the address that it prints.
func listen(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.WaitDelay = env, 15*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	output, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = cmd.Stdout
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it was interrupted
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address := loopback.FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address
		}
		t.Log(lines.Text())
	}
	t.Fatalf("%s printed no address", program)
	return ""
}
