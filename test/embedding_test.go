package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
)

// meanings embeds whatever is about children in one direction, and the rest in another.
type meanings struct {
	crows.Brain

	mu    sync.Mutex
	texts []string
	fail  func(context.Context) error
}

func (m *meanings) Embed(ctx context.Context, model string, texts []string) (vectors [][]float32, tokens int64, err error) {
	m.mu.Lock()
	fail := m.fail
	for _, text := range texts {
		m.texts, vectors = append(m.texts, model+" "+text), append(vectors, []float32{0, 1})
		if strings.Contains(text, "arental") || strings.Contains(text, "newborn") {
			vectors[len(vectors)-1] = []float32{1, 0}
		}
	}
	m.mu.Unlock()
	if fail != nil {
		return nil, 0, fail(ctx)
	}
	return vectors, int64(len(texts)), nil
}

// sent waits for the background, and gives the texts that were embedded since it was last called.
func (m *meanings) sent() []string {
	time.Sleep(time.Hour)
	m.mu.Lock()
	defer m.mu.Unlock()
	texts := m.texts
	m.texts = nil
	return texts
}

func (m *meanings) failWith(fail func(context.Context) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fail = fail
}

func (m *meanings) serve(r *rig, model string) {
	check(r.Configure(crows.Settings{
		Guardrails: r.limits, Providers: []crows.Provider{{Brain: r.brain}, {Name: "e", Brain: m, MaxInFlight: 1}},
		Embedding: crows.Embedding{Provider: "e", Model: model},
	}))
}

func foundPaths(r *rig, query string) (paths []string) {
	for _, p := range must(r.View().Library.Passages(r.ctx, "n", query, 0)) {
		paths = append(paths, p.Path)
	}
	return paths
}

func TestDocumentsAreFoundByMeaning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, "Hugin"), &meanings{}
		put := func(path, text string) {
			must(r.PutDocument(r.ctx, "n", crows.Upload{Name: path, Data: []byte(text)}, ""))
		}
		put("a", "Parental leave is long.")
		m.serve(r, "e5-small")
		put("b", "Ovens are hot.")
		put("empty", "")
		equal(t, "embedded", m.sent(), []string{"e5-small passage: a\n\nParental leave is long.", "e5-small passage: b\n\nOvens are hot."})
		equal(t, "by meaning", foundPaths(r, "newborn"), []string{"a"})
		equal(t, "asked", m.sent(), []string{"e5-small query: newborn"})
		if usage := must(r.View().Reports.Usage(r.ctx, 2)); !strings.Contains(fmt.Sprint(usage), "(embedding)") {
			t.Errorf("the usage has no embeddings: %s", fmt.Sprint(usage))
		}

		m.failWith(func(context.Context) error { return errors.New("down") })
		equal(t, "by words", foundPaths(r, "oven"), []string{"b"})
		m.serve(r, "other")
		m.sent()
		m.failWith(nil)
		equal(t, "embedded anew", len(m.sent()), 2)

		m.failWith(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		equal(t, "by words", slices.Concat(foundPaths(r, "oven"), foundPaths(r, "oven")), []string{"b", "b"})
		equal(t, "calls to a model that hangs", len(m.sent()), 1)
		m.failWith(nil)
		check(r.DeleteDocument(r.ctx, "n", "a"))
		equal(t, "deleted", foundPaths(r, "newborn"), []string(nil))
	})
}

func TestEmbeddingGemmaGetsItsPrefixes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, "Hugin"), &meanings{}
		m.serve(r, "embeddinggemma:300m")
		must(r.PutDocument(r.ctx, "n", crows.Upload{Name: "a", Data: []byte("Parental leave.")}, ""))
		equal(t, "embedded", m.sent(), []string{"embeddinggemma:300m title: none | text: a\n\nParental leave."})
		equal(t, "by meaning", foundPaths(r, "newborn"), []string{"a"})
		equal(t, "asked", m.sent(), []string{"embeddinggemma:300m task: search result | query: newborn"})
	})
}

func TestHistoryIsRecalledByMeaningWithOneSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, "Hugin", smallContext, func(g *crows.Guardrails) { g.MaxCrowsInFlight = 1 }), &meanings{}
		m.serve(r, "m")
		r.brain.script("Hugin", "yes")
		r.fill(10)
		erased := r.say("Parental leave, says Vermeulen")
		r.fill(10)
		r.send(crows.Post{Body: "Parental secret", Kind: crows.Say, Fresh: true})
		r.fill(100)
		equal(t, "embedded", len(m.sent()), 121)
		r.ask("@Hugin newborn?")
		holds(t, r.brain.last().prompt, "Vermeulen")

		must(r.Erase(r.ctx, "n", erased.ID))
		thread := r.ask("@Hugin newborn?")
		equal(t, "recalled", len(must(r.Trace(r.ctx, "n", thread.Message.ID))[0].LeftOut.Recalled), 0)
	})
}

func TestEmbeddingKeepsToTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyTokens = 20 }), &meanings{}
		r.fill(40)
		m.serve(r, "m")
		equal(t, "embedded today", len(m.sent()), 32)
		time.Sleep(24 * time.Hour)
		equal(t, "embedded tomorrow", len(m.sent()), 8)
	})
}
