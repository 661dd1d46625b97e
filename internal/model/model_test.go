package model

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"crows.example/crows"
)

func TestFirstPieceMayTakeMinutesAndOnlyProgressKeepsACallAlive(t *testing.T) {
	for name, c := range map[string]struct {
		piecesAfter []time.Duration
		hangsUpAt   time.Duration
		says        string
	}{
		"no piece":        {nil, 10 * time.Minute, "10m0s"},
		"slow but steady": {[]time.Duration{9 * time.Minute, 110 * time.Second, 110 * time.Second}, 11*time.Minute + 220*time.Second, "2m0s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, x := time.Now(), Server{}.begin(t.Context(), crows.Call{})
			defer x.end()
			for _, wait := range c.piecesAfter {
				time.Sleep(wait)
				x.Say("caw")
			}
			time.Sleep(time.Minute)
			x.Say("")
			<-x.ctx.Done()
			if took, err := time.Since(start), x.explain(x.ctx.Err()); took != c.hangsUpAt || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%s: hung up after %s with %q", name, took, err)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, "d") + len(p) - 1, nil }

func TestEndlessBodyIsCutOff(t *testing.T) {
	x := Server{}.begin(t.Context(), crows.Call{})
	defer x.end()
	x.body = newBody(io.NopCloser(endless{}))
	for range x.Events() {
		t.Error("got an event")
	}
	if got := x.Broken().Error(); !strings.Contains(got, "far past its limit") {
		t.Errorf("got %q", got)
	}
}

func TestKeyIsRedactedHoweverTheTextIsCut(t *testing.T) {
	const key = "sk-sk-0123456789"
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{key, "sk-", "s", key[:15], key[3:], " é"})).Draw(t, "text"), "")
		var shown strings.Builder
		r := newRedactor([]string{"another-secret-that-is-longer", key}, func(piece string) { shown.WriteString(piece) })
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			r.write(rest[:n])
			rest = rest[n:]
		}
		r.flush()
		if want := strings.ReplaceAll(text, key, "[key]"); shown.String() != want {
			t.Fatalf("showed %q, want %q", shown.String(), want)
		}
	})
}

func TestPlaceholderKeyIsLeftInReplies(t *testing.T) {
	r := newRedactor([]string{"ollama"}, nil)
	if got := r.redact("run ollama pull"); got != "run ollama pull" {
		t.Errorf("got %q", got)
	}
}
