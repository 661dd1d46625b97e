//go:build unix

package openai_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
	"crows.example/crows/openai"
)

// TestRealServer runs against llama.cpp or Ollama, with a context of a few hundred tokens to keep
// it quick. Given CROWS_TEST_MODEL_COMMAND, it starts the server itself, and ends by killing it.
func TestRealServer(t *testing.T) {
	baseURL, model := os.Getenv("CROWS_TEST_MODEL_URL"), os.Getenv("CROWS_TEST_MODEL")
	if baseURL == "" || model == "" {
		t.Skip("set CROWS_TEST_MODEL_URL and CROWS_TEST_MODEL to run against a real model server")
	}
	brain := openai.New(openai.Config{BaseURL: baseURL})
	kill := startServer(t, brain, os.Getenv("CROWS_TEST_MODEL_COMMAND"))
	ask := func(question string, maxTokens int) crows.Call {
		call := braintest.Ask(question)
		call.Model, call.MaxTokens, call.Temperature = model, maxTokens, new(0.0)
		return call
	}
	const count = "Count from 1 to 100, with commas."

	t.Run("streaming and usage", func(t *testing.T) {
		call, pieces := ask(count, 8), []string{}
		call.Stream = func(text string) { pieces = append(pieces, text) }
		reply := braintest.Answer(t, brain, call)
		t.Logf("%d pieces: %+v", len(pieces), reply)
		if len(pieces) < 2 || strings.Join(pieces, "") != reply.Text || !reply.Truncated || reply.InputTokens < 10 || reply.OutputTokens != 8 {
			t.Error("want the text in several pieces, cut at 8 tokens, with its usage")
		}
	})

	t.Run("overflow", func(t *testing.T) {
		if kill == nil { // Ollama would read a whole context of unknown size, which can take an hour
			t.Skip("set CROWS_TEST_MODEL_COMMAND to a command that starts the server with a small context")
		}
		const words = 40_000
		reply, err := brain.Think(t.Context(), ask(strings.Repeat("caw ", words), 2))
		t.Logf("%+v, %#v", reply, err)
		if cutSilently := err == nil && reply.InputTokens < words; !cutSilently { // as Ollama does
			braintest.WantFault(t, err, crows.FaultOverflow, "context_tokens")
		}
	})

	t.Run("unknown model", func(t *testing.T) {
		call := ask(count, 2)
		call.Model = "no-such-model"
		reply, err := brain.Think(t.Context(), call)
		t.Logf("%+v, %#v", reply, err)
		if ignoresNames := err == nil && reply.Text != ""; !ignoresNames { // as llama.cpp does with one model
			braintest.WantFault(t, err, crows.FaultFinal, `no model "no-such-model"`)
		}
	})

	t.Run("killed in the middle of an answer", func(t *testing.T) {
		if kill == nil {
			t.Skip("set CROWS_TEST_MODEL_COMMAND to a command that starts the server")
		}
		call := ask(count, 100)
		call.Stream = func(string) { kill() }
		reply, err := brain.Think(t.Context(), call)
		t.Logf("%+v, %#v", reply, err)
		braintest.WantFault(t, err, crows.FaultPassing)
		if reply.Text == "" {
			t.Error("the answer had not begun")
		}
	})
}

// startServer runs a command until the test ends, and waits for its server to list its models.
func startServer(t *testing.T, brain *openai.Brain, command string) (kill func()) {
	if command == "" {
		return nil
	}
	cmd := exec.Command("sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ollama runs the model in a child
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait() // it was killed
	})
	for ticks, deadline := time.Tick(250*time.Millisecond), time.Now().Add(2*time.Minute); ; <-ticks {
		models, err := brain.Models(t.Context())
		if err == nil {
			t.Logf("models: %q", models)
			return kill
		}
		if time.Now().After(deadline) {
			t.Fatal("the server did not start:", err)
		}
	}
}
