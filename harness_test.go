package crows_test

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/want"
	"crows.example/crows/sqlite"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

const relayToHugin = `RELAY {"crow":"Hugin","task":"draft the tagline"}`

// heard is one call as a scriptedBrain records it.
type heard struct {
	crows.Call

	system, prompt string
}

func (h heard) text() string { return h.system + "\n" + h.prompt }

// scriptedBrain answers each crow from its script, the last step repeating, and records what it
// was told. A step is a reply's text, a crows.Reply, an error or a crows.BrainFunc. A call by a
// crow without a script fails the test.
type scriptedBrain struct {
	t       testing.TB
	mu      sync.Mutex
	scripts map[string][]any
	calls   []heard
}

func (b *scriptedBrain) script(crow string, steps ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.scripts[crow] = steps
}

func (b *scriptedBrain) Think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	var prompt []string
	for _, turn := range call.Chat {
		prompt = append(prompt, turn.Text())
		for _, result := range turn.ToolResults {
			prompt = append(prompt, result.Text)
		}
	}
	b.mu.Lock()
	b.calls = append(b.calls, heard{call, call.System, strings.Join(prompt, "\n")})
	steps := b.scripts[call.Crow]
	if len(steps) > 1 {
		b.scripts[call.Crow] = steps[1:]
	}
	b.mu.Unlock()
	if len(steps) == 0 {
		b.t.Errorf("%s was called without a script", call.Crow)
		return crows.Reply{Text: "unscripted"}, nil
	}
	switch step := steps[0].(type) {
	case string:
		call.Stream(step)
		return crows.Reply{Text: step, InputTokens: 700, OutputTokens: 300}, nil
	case crows.Reply:
		return step, nil
	case error:
		return crows.Reply{}, step
	default:
		return step.(crows.BrainFunc)(ctx, call)
	}
}

// heard gives the calls of some crows, or of all.
func (b *scriptedBrain) heard(names ...string) []heard {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.calls), func(h heard) bool { return len(names) > 0 && !slices.Contains(names, h.Crow) })
}

func (b *scriptedBrain) last() heard {
	calls := b.heard()
	return calls[len(calls)-1]
}

// gated answers once gate is closed. With a nil gate it hangs until it is hung up.
func gated(gate <-chan struct{}, text string) crows.BrainFunc {
	return func(ctx context.Context, _ crows.Call) (crows.Reply, error) {
		select {
		case <-gate:
			return crows.Reply{Text: text}, nil
		case <-ctx.Done():
			return crows.Reply{}, ctx.Err()
		}
	}
}

// rig is a flock on a real SQLite store, with a nest "n".
type rig struct {
	*crows.Flock

	t      testing.TB
	ctx    context.Context
	brain  *scriptedBrain
	store  *crows.Store
	path   string
	limits crows.Guardrails
	opts   []crows.Option
}

// persona is a text that only this crow has, and that does not hold its name.
func persona(name string) string {
	return fmt.Sprintf("Your private motto is zq%x.", crc32.ChecksumIEEE([]byte(name)))
}

// newRig takes members' names, a func(*crows.Guardrails) and options, in any order.
func newRig(t testing.TB, settings ...any) *rig {
	r := &rig{t: t, ctx: t.Context(), limits: crows.DefaultGuardrails(), brain: &scriptedBrain{t: t, scripts: map[string][]any{}}}
	var members []string
	for _, setting := range settings {
		switch s := setting.(type) {
		case string:
			members = append(members, s)
		case []string:
			members = append(members, s...)
		case crows.Option:
			r.opts = append(r.opts, s)
		default:
			s.(func(*crows.Guardrails))(&r.limits)
		}
	}
	r.path = filepath.Join(t.TempDir(), "crows.db")
	r.store = must(sqlite.Open(r.ctx, r.path))
	r.Flock = must(crows.New(r.store, r.brain, r.limits, r.opts...))
	t.Cleanup(func() {
		r.crash()
		check(r.store.Close())
	})
	r.nest("n", members...)
	return r
}

func oneSlot(g *crows.Guardrails)      { g.MaxCrowsInFlight = 1 }
func smallContext(g *crows.Guardrails) { g.ContextTokens, g.MaxReplyTokens = 4000, 500 }

func (r *rig) nest(name string, members ...string) {
	for _, member := range members {
		must(r.PutCrow(r.ctx, crows.Crow{Name: member, Prompt: persona(member)}))
	}
	must(r.CreateNest(r.ctx, crows.Nest{Name: name, Members: members}))
}

// crash stops the flock with no time for its calls to end.
func (r *rig) crash() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	check(r.Close(ctx))
}

func (r *rig) restart() {
	r.crash()
	r.Flock = must(crows.New(r.store, r.brain, r.limits, r.opts...))
}

func (r *rig) send(post crows.Post) crows.Message { return must(r.Post(r.ctx, "n", post)).Message }
func (r *rig) start(body string) crows.Message    { return r.send(crows.Post{Body: body}) }
func (r *rig) wait(m crows.Message) crows.Thread  { return must(r.Wait(r.ctx, m.Nest, m.ID)) }
func (r *rig) run(post crows.Post) crows.Thread   { return r.wait(r.send(post)) }
func (r *rig) ask(body string) crows.Thread       { return r.wait(r.start(body)) }

func (r *rig) retry(m crows.Message) crows.Thread {
	must(r.Retry(r.ctx, m.Nest, m.ID))
	return r.wait(m)
}

func (r *rig) log() []crows.Message {
	messages, _, err := r.Messages(r.ctx, "n", crows.Page{Limit: 1000})
	check(err)
	return messages
}

// shape gives "author kind" for each reply, with the stall code in place of a stall's kind.
func shape(thread crows.Thread) string {
	parts := make([]string, len(thread.Replies))
	for i, m := range thread.Replies {
		parts[i] = m.Author + " " + cmp.Or(string(m.Stall), string(m.Kind))
	}
	return strings.Join(parts, ", ")
}

// sortedShape is shape for replies whose order is open.
func sortedShape(thread crows.Thread) string {
	parts := strings.Split(shape(thread), ", ")
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func lastReply(thread crows.Thread) crows.Message { return thread.Replies[len(thread.Replies)-1] }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var holds = want.Holds

func equal[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	want.Equal(t, what, got, wanted)
}
