//go:build unix

// These tests run scripts/start in a throwaway clone whose PATH holds only
// basic tools and the fakes below. Nothing opens a socket.
package scripts_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	defaultModel  = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
	fallbackModel = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
	defaultFile   = "Qwen3-Q4_K_M.gguf"
	weights       = "GGUF <|im_start|> weights"
)

// Every fake logs its call to $WORLD/calls. A port is "open" while
// $WORLD/ports holds a file of its name.
const prelude = `#!/usr/bin/env bash
echo "${0##*/} $*" >>"$WORLD/calls"
after() { local flag=$1; shift; while [ $# -gt 1 ] && [ "$1" != "$flag" ]; do shift; done; echo "$2"; }
until_stopped() {
	trap 'echo "${0##*/} stopped" >>"$WORLD/calls"; rm -f "$mark"; kill $! 2>/dev/null; exit 0' TERM
	tail -f /dev/null >/dev/null 2>&1 &
	mark=$1; : >"$mark"; echo "${0##*/} is up" >&2
	wait
}
`

var fakes = map[string]string{
	"go": `[ -z "$BUILD_FAILS" ] && mkdir -p bin && ln -sf "$WORLD/../fakes/crows" bin/crows`,
	"crows": `case " $* " in
		*" --bogus "*) exit 2 ;;
		*" --help "*) echo "Usage: crows serve"; exit 0 ;;
		*" --dry-run "*"--needs-model "*) exit 0 ;;
		*" --needs-model "*) [ -n "$CROWS_MODEL" ] || echo "$WORLD/crows.yaml"; exit 0 ;;
		esac
		echo "served in $PWD"; env | grep ^CROWS_
		[ -z "$CROWS_STAYS" ] || until_stopped "$WORLD/serving"
		exit "${CROWS_EXITS:-0}"`,
	"curl": `url=$(printf '%s\n' "$@" | grep ^http)
		case $url in
		*/hub/*resolve*) ;;
		*/hub/*) cat "$WORLD/hub/${url#*/hub/}" 2>/dev/null || exit 22; exit ;;
		*) port=${url##*:}; [ -e "$WORLD/ports/${port%%/*}" ] || exit 7; exit ;;
		esac
		file=$WORLD/hub/${url#*/hub/} out=$(after -o "$@") from=0
		[ -z "$DOWNLOAD_HANGS" ] || until_stopped "$WORLD/downloading"
		[ -z "$DOWNLOAD_BREAKS" ] || { head -c 5 "$file" >"$out"; exit 18; }
		[ "$(after -C "$@")" != - ] || from=$(($(wc -c <"$out")))
		echo "sent from byte $from" >>"$WORLD/calls"
		tail -c "+$((from + 1))" "$file" >>"$out"`,
	"llama-server": `[ -z "$LLAMA_FAILS" ] || { echo "out of memory"; exit 1; }
		until_stopped "$WORLD/ports/$(after --port "$@")"`,
	"ollama": `case "$1 $2" in
		serve*)
			echo "ollama on $OLLAMA_HOST with context $OLLAMA_CONTEXT_LENGTH" >>"$WORLD/calls"
			mkdir -p "$OLLAMA_MODELS"; until_stopped "$WORLD/ports/${OLLAMA_HOST##*:}" ;;
		create*) cat "$(after -f "$@")" >>"$WORLD/calls"; echo converted >"$WORLD/blob" ;;
		"show --modelfile") echo "FROM $WORLD/blob" ;;
		"show --template") echo "${OLLAMA_DETECTS:-a template}" ;;
		esac`,
	"brew": `[ -z "$BREW_FAILS" ] && ln -s "$WORLD/../fakes/${2/llama.cpp/llama-server}" "$WORLD/path/"`,
	"micromamba": `prefix=$(after --prefix "$@"); mkdir -p "$prefix/bin"
		ln -s "$WORLD/../fakes/${prefix##*/}" "$prefix/bin/"; [ -z "$MAMBA_FAILS" ]`,
	"df":    `echo; echo "disk 0 0 ${FREE_KB:-99999999}"`,
	"sleep": ``,
}

var worlds string

// The fakes are written before any test forks: a file that is open for
// writing during a fork cannot be executed.
func TestMain(m *testing.M) {
	var err error
	if worlds, err = os.MkdirTemp("", "start"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(worlds)
	if err := os.Mkdir(filepath.Join(worlds, "fakes"), 0o755); err != nil {
		panic(err)
	}
	for name, body := range fakes {
		if err := os.WriteFile(filepath.Join(worlds, "fakes", name), []byte(prelude+body+"\n"), 0o755); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type world struct {
	*testing.T
	dir string
}

// newWorld has Go, curl, the named programs, and a hub that serves the default model.
func newWorld(t *testing.T, programs ...string) world {
	t.Parallel()
	dir, err := os.MkdirTemp(worlds, "a world")
	w := world{t, dir}
	w.must(err)
	for _, sub := range []string{"path", "ports", "clone"} {
		w.must(os.Mkdir(w.path(sub), 0o755))
	}
	// Reading the scripts also tells Go's test cache that they matter.
	w.must(os.CopyFS(w.path("clone/scripts"), os.DirFS(".")))
	for _, tool := range strings.Fields("awk bash cat cksum cut dirname du env grep head ln mkdir mv readlink rm sed sha256sum shasum tail tr uname wc") {
		if path, err := exec.LookPath(tool); err == nil {
			w.must(os.Symlink(path, w.path("path/"+tool)))
		}
	}
	for _, name := range append(programs, "go", "curl", "df", "sleep") {
		w.must(os.Symlink(filepath.Join(worlds, "fakes", name), w.path("path/"+name)))
	}
	w.publish(defaultModel, "Qwen3-Q2_K.gguf", "mmproj-Q4_K_M.gguf", defaultFile)
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) path(name string) string { return filepath.Join(w.dir, name) }

func (w world) write(name, text string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o644))
}

func (w world) publish(repository string, files ...string) {
	entries := []string{`{"type":"directory","oid":"ab","size":0,"path":"onnx"}`}
	for _, file := range files {
		w.write("hub/"+repository+"/resolve/main/"+file, weights)
		entries = append(entries, fmt.Sprintf(
			`{"type":"file","oid":"ab","size":%d,"lfs":{"oid":"%x","size":%[1]d,"pointerSize":135},"path":%[3]q}`,
			len(weights), sha256.Sum256([]byte(weights)), file))
	}
	w.write("hub/api/models/"+repository+"/tree/main", "["+strings.Join(entries, ",")+"]")
}

// command takes settings (NAME=value) and arguments, in any order.
func (w world) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, w.path("path/bash"), "clone/scripts/start")
	cmd.Dir = w.dir
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	cmd.Env = []string{
		"WORLD=" + w.dir, "HOME=" + w.dir, "PWD=" + w.dir, "PATH=" + w.path("path"),
		"XDG_CACHE_HOME=" + w.path("cache"), "HF_ENDPOINT=http://127.0.0.1:1/hub",
	}
	for _, word := range words {
		if strings.Contains(word, "=") && word[0] != '-' {
			cmd.Env = append(cmd.Env, word)
		} else {
			cmd.Args = append(cmd.Args, word)
		}
	}
	return cmd
}

// A record is what one start printed, the calls that it made, and its status.
type record struct {
	*testing.T
	text string
}

func (w world) start(words ...string) record {
	cmd := w.command(words...)
	out, _ := cmd.CombinedOutput()
	return w.record(cmd, string(out))
}

// signal starts the script, and sends it sig once it has printed the line cue.
func (w world) signal(cue string, sig syscall.Signal, words ...string) record {
	cmd := w.command(words...)
	stderr, err := cmd.StderrPipe()
	w.must(err)
	w.must(cmd.Start())
	var out strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		out.WriteString(lines.Text() + "\n")
		if lines.Text() == cue {
			w.must(cmd.Process.Signal(sig))
		}
	}
	_ = cmd.Wait() // The status goes into the record.
	return w.record(cmd, out.String())
}

func (w world) record(cmd *exec.Cmd, out string) record {
	calls, _ := os.ReadFile(w.path("calls"))
	w.write("calls", "")
	return record{w.T, fmt.Sprintf("%s%sexit %d\n", out, calls, cmd.ProcessState.ExitCode())}
}

func (r record) has(wants ...string) record {
	r.Helper()
	for _, want := range wants {
		if !strings.Contains(r.text, want) {
			r.Fatalf("no %q in:\n%s", want, r.text)
		}
	}
	return r
}

func (r record) lacks(unwanted ...string) record {
	r.Helper()
	for _, text := range unwanted {
		if strings.Contains(r.text, text) {
			r.Fatalf("unwanted %q in:\n%s", text, r.text)
		}
	}
	return r
}

func (r record) servesWithoutModel(reasons ...string) record {
	r.Helper()
	return r.has(reasons...).has("Serving without a model", "served in", "exit 0").lacks("CROWS_PROVIDER=")
}

func TestAConfiguredModelIsLeftAlone(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.start("CROWS_MODEL=m").has("served in", "exit 0").lacks("curl", "llama-server")
	w.start("--help").has("Usage: crows serve", "exit 0").lacks("curl", "llama-server")
}

func TestBuilding(t *testing.T) {
	w := newWorld(t, "brew")
	w.start("BUILD_FAILS=1").has("The build failed", "exit 1").lacks("served in")
	w.start("--dry-run", "--addr", "127.0.0.1:0").has(
		"first build takes", "go build -o bin/crows ./cmd/crows",
		"crows serve --dry-run --addr 127.0.0.1:0", "served in "+w.dir+"\n")
	w.start("--dry-run").has("go build").lacks("first build")
	w.must(os.Remove(w.path("path/go")))
	w.start().has("brew install go", "exit 1")
}

func TestMistakesStopTheStartBeforeAnyDownload(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.start("--bogus").has("exit 2").lacks("curl")
	w.start("CROWS_LOCAL_PORT=http").has(`CROWS_LOCAL_PORT is "http"`, "exit 1").lacks("curl")
	w.start("CROWS_CONTEXT_TOKENS=9").has(`CROWS_CONTEXT_TOKENS is "9"`, "exit 1").lacks("curl")
}

func TestLlamaServerOnPath(t *testing.T) {
	w := newWorld(t, "llama-server", "ollama", "brew")
	w.start().has(
		"Downloading "+defaultModel+" (1 MB)", "/resolve/main/"+defaultFile,
		"--host 127.0.0.1 --port 2770 --ctx-size 8192", "--alias qwen3-4b-instruct-2507 ",
		"CROWS_PROVIDER=llamacpp", "CROWS_BASE_URL=http://127.0.0.1:2770/v1", "CROWS_MODEL=qwen3-4b-instruct-2507\n",
		"CROWS_CONTEXT_TOKENS=8192", "CROWS_MAX_REPLY_TOKENS=1024", "CROWS_TEMPERATURE=0.2",
		"llama-server stopped", "exit 0",
	).lacks("brew", "ollama", "Q2_K", "mmproj")
	w.start("CROWS_CONTEXT_TOKENS=16000", "CROWS_EXITS=3").
		has("--ctx-size 16000", "CROWS_MAX_REPLY_TOKENS=2000", "llama-server stopped", "exit 3").lacks("/hub/")
}

func TestOllamaOnPathImportsOnce(t *testing.T) {
	w := newWorld(t, "ollama", "brew")
	w.start().has("ollama on 127.0.0.1:2770 with context 8192", "ollama create qwen3-4b-instruct-2507 ",
		"CROWS_PROVIDER=ollama", "ollama stopped").lacks("brew", "TEMPLATE")
	w.start().has("CROWS_PROVIDER=ollama").lacks("ollama create", "/hub/")
}

func TestAChatFormatThatOllamaDoesNotRecognise(t *testing.T) {
	w := newWorld(t, "ollama")
	const bare = "OLLAMA_DETECTS={{ .Prompt }}"
	w.start(bare).has("<|im_start|>", "{{ range .Tools }}", "CROWS_PROVIDER=ollama")
	w.write("odd.gguf", "GGUF [INST]")
	w.start(bare, "CROWS_LOCAL_MODEL=odd.gguf").servesWithoutModel("does not know this model's chat format", "ollama stopped")

	w.must(os.Symlink(filepath.Join(worlds, "fakes/micromamba"), w.path("path/micromamba")))
	w.start(bare, "CROWS_LOCAL_MODEL=odd.gguf").has("conda-forge llama.cpp", "CROWS_PROVIDER=llamacpp").lacks("ollama create")
	w.start(bare).has("CROWS_PROVIDER=ollama")
}

func TestInstalling(t *testing.T) {
	t.Run("Homebrew comes first", func(t *testing.T) {
		newWorld(t, "brew", "micromamba").start().has("brew install llama.cpp", "CROWS_PROVIDER=llamacpp").lacks("micromamba")
	})
	t.Run("conda-forge when Homebrew fails", func(t *testing.T) {
		newWorld(t, "brew", "micromamba").start("BREW_FAILS=1").has("--channel conda-forge ollama", "CROWS_PROVIDER=ollama")
	})
	t.Run("half an install is done again, a whole one is not", func(t *testing.T) {
		w := newWorld(t, "micromamba")
		w.start("MAMBA_FAILS=1").servesWithoutModel("micromamba could not install ollama")
		w.start().has("micromamba create", "CROWS_PROVIDER=ollama").lacks("llama.cpp")
		w.start().has("CROWS_PROVIDER=ollama").lacks("micromamba")
	})
	t.Run("nothing to install with", func(t *testing.T) {
		newWorld(t).start().servesWithoutModel("no brew, micromamba", "brew install ollama").lacks("Downloading")
	})
}

func TestFallbackIsConvertedFromSafetensors(t *testing.T) {
	w := newWorld(t, "micromamba")
	w.must(os.RemoveAll(w.path("hub")))
	w.start().servesWithoutModel("did not serve "+defaultModel, "did not serve "+fallbackModel)

	w.publish(fallbackModel, "README.md", "config.json", "model.safetensors")
	w.start().has("conda-forge ollama", "main/config.json", "main/model.safetensors", "--quantize q8_0",
		"CROWS_PROVIDER=ollama", "CROWS_MODEL=smollm2-1.7b-instruct\n").lacks("README", "llama.cpp")
	if left, _ := filepath.Glob(w.path("cache/crows/models/*/download")); left != nil {
		t.Errorf("the converted download was kept: %v", left)
	}
	w.start().has("CROWS_MODEL=smollm2", "set CROWS_LOCAL_MODEL="+defaultModel).lacks("/hub/", "ollama create")
}

func TestNamingAModel(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.publish("acme/Big-GGUF", "big-Q4_K_M.gguf", "big-Q6_K.gguf", "big-Q8_0-00001-of-00002.gguf")
	w.write("My Model.gguf", weights)
	w.start("CROWS_LOCAL_MODEL=acme/Big-GGUF:q6_k").has("main/big-Q6_K.gguf", "CROWS_MODEL=big-q6_k\n")
	w.start("CROWS_LOCAL_MODEL=My Model.gguf").has("--model "+w.path("My Model.gguf"), "CROWS_MODEL=my-model\n").lacks("/hub/")
	for model, reason := range map[string]string{
		"acme/Big-GGUF:Q8_0": "has no single Q8_0 GGUF file",
		"acme/absent":        "did not serve acme/absent",
		"../up":              "is not a model's name",
		"absent.gguf":        "There is no file absent.gguf",
	} {
		w.start("CROWS_LOCAL_MODEL=" + model).servesWithoutModel(reason).lacks(fallbackModel)
	}
}

func TestABrokenDownloadResumes(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.start("DOWNLOAD_BREAKS=1").servesWithoutModel("Start again to resume").lacks(fallbackModel)
	w.start().has("sent from byte 5", "CROWS_PROVIDER=llamacpp")
}

func TestADamagedDownloadIsNotKept(t *testing.T) {
	w := newWorld(t, "llama-server")
	served := "hub/" + defaultModel + "/resolve/main/" + defaultFile
	w.write(served, strings.ToUpper(weights))
	w.start().servesWithoutModel("arrived damaged")
	w.write(served, weights)
	w.start().has("sent from byte 0", "CROWS_PROVIDER=llamacpp")
}

func TestTheCache(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.start("FREE_KB=0", "CROWS_LOCAL_MODEL="+w.publishHuge()).servesWithoutModel("needs 2.5 GB").lacks("Downloading")
	w.start("XDG_CACHE_HOME=" + w.path("calls")).servesWithoutModel("Cannot write to")

	lock := w.path("cache/crows/lock")
	w.must(os.Symlink(strconv.Itoa(os.Getpid()), lock))
	w.start().servesWithoutModel("Another start")
	w.must(os.Remove(lock))
	w.must(os.Symlink("2147483646", lock)) // No process has this id.
	w.start().has("CROWS_PROVIDER=llamacpp")
}

func (w world) publishHuge() string {
	w.write("hub/api/models/acme/huge/tree/main", `[{"type":"file","size":2497281120,"path":"huge.gguf"}]`)
	return "acme/huge"
}

func TestABusyPortIsSkipped(t *testing.T) {
	w := newWorld(t, "llama-server")
	w.write("ports/4000", "")
	w.start("CROWS_LOCAL_PORT=4000").has("--port 4001", "CROWS_BASE_URL=http://127.0.0.1:4001/v1")
}

func TestAServerThatDiesShowsItsLog(t *testing.T) {
	newWorld(t, "llama-server").start("LLAMA_FAILS=1").servesWithoutModel("out of memory", "llama-server did not start")
}

func TestASignalEndsCrowsAndThenTheModel(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(sig.String(), func(t *testing.T) {
			if sig == syscall.SIGINT && signal.Ignored(sig) {
				t.Skip("bash cannot trap a signal that its parent ignores")
			}
			newWorld(t, "llama-server").signal("crows is up", sig, "CROWS_STAYS=1").
				has("crows stopped\nllama-server stopped\nexit 0")
		})
	}
}

func TestASignalEndsADownload(t *testing.T) {
	newWorld(t, "llama-server").signal("curl is up", syscall.SIGTERM, "DOWNLOAD_HANGS=1").
		has("curl stopped", "exit 143").lacks("crows serve\n")
}
