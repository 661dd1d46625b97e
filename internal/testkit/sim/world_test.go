package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"crows.example/crows"
	"crows.example/crows/internal/store"
)

// flakyStore fails its next few transactions: before they run, before they commit, or after.
type flakyStore struct {
	store.Store

	failures atomic.Int64
}

var errFlaky = errors.New("the store hiccuped")

func (s *flakyStore) Read(ctx context.Context, fn func(store.Tx) error) error {
	if s.failures.Add(-1) >= 0 {
		return errFlaky
	}
	return s.Store.Read(ctx, fn)
}

func (s *flakyStore) Write(ctx context.Context, fn func(store.Tx) error) error {
	switch n := s.failures.Add(-1); {
	case n < 0:
		return s.Store.Write(ctx, fn)
	case n%2 == 0:
		return errors.Join(s.Store.Write(ctx, fn), errFlaky)
	default:
		return s.Store.Write(ctx, func(tx store.Tx) error { return errors.Join(fn(tx), errFlaky) })
	}
}

// puppet is a brain whose calls wait until the schedule decides how they end.
type puppet struct {
	mu       sync.Mutex
	pending  []*call
	free     bool // answer at once, and well
	inFlight int
	peak     int
	prompts  []string      // by the number in each call's answer
	called   chan struct{} // signalled when a call arrives
}

type call struct {
	crows.Call

	answer   string
	faithful string // its only good answer, if it is of a job over material
	done     chan outcome
}

type outcome struct {
	text  string
	tools []crows.ToolCall
	err   error
}

// tokensPerCall is what the puppet reports for any call. It is less than a call reserves.
const tokensPerCall = 1000

func answerMark(n int) string { return fmt.Sprintf("(answer %d)", n) }

func (p *puppet) Think(ctx context.Context, c crows.Call) (crows.Reply, error) {
	prompt := c.System
	for _, turn := range c.Chat {
		prompt += "\n" + turn.Text()
	}
	c.Stream(unfinished)
	p.mu.Lock()
	self := &call{c, answerMark(len(p.prompts)), faithful(prompt, len(p.prompts)), make(chan outcome, 1)}
	p.prompts, p.inFlight = append(p.prompts, prompt), p.inFlight+1
	p.peak = max(p.peak, p.inFlight)
	if p.pending = append(p.pending, self); p.free {
		self.done <- outcome{text: cmp.Or(self.faithful, self.answer)}
	}
	p.mu.Unlock()
	select {
	case p.called <- struct{}{}:
	default:
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.inFlight--
		p.pending = slices.DeleteFunc(p.pending, func(c *call) bool { return c == self })
	}()
	select {
	case o := <-self.done:
		c.Stream(o.text)
		return crows.Reply{Text: o.text, ToolCalls: o.tools, InputTokens: tokensPerCall}, o.err
	case <-ctx.Done():
		return crows.Reply{InputTokens: tokensPerCall}, ctx.Err()
	}
}

// endOne ends a waiting call in one of the ways that models do.
func (p *puppet) endOne(rng *rand.Rand) {
	which, how, target := rng.Int(), rng.IntN(24), members[rng.IntN(len(members))]
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pending) == 0 {
		return
	}
	slices.SortStableFunc(p.pending, func(a, b *call) int { return strings.Compare(a.Crow, b.Crow) })
	which %= len(p.pending)
	c := p.pending[which]
	p.pending = slices.Delete(p.pending, which, which+1)
	relay := func(crow string) outcome {
		return outcome{text: `RELAY {"crow":` + crow + `,"task":"` + c.answer + `"}`}
	}
	switch {
	case how < 3:
		c.done <- outcome{err: &crows.Fault{Kind: crows.FaultKind(which+how) % (crows.FaultNoImages + 1), Message: "fault"}}
	case how < 4:
		c.done <- outcome{}
	case c.faithful != "":
		c.done <- outcome{text: c.faithful}
	case strings.Contains(c.System, "PLAN") && how > 6:
		c.done <- outcome{text: "PLAN " + string(must(json.Marshal(randomSteps(rng))))}
	case how < 6:
		c.done <- outcome{text: "KIND: claim\n" + c.answer}
	case how < 7:
		c.done <- relay(`"all"`)
	case how < 8:
		c.done <- relay(`["Soot","Hugin"]`)
	case how < 12:
		c.done <- relay(`"` + target + `"`)
	case how < 16 && len(c.Tools) > 0:
		use := func(i int) crows.ToolCall {
			return crows.ToolCall{Name: c.Tools[(how+i)%len(c.Tools)].Name, Arguments: fmt.Sprintf(`{"call":"%s %d"}`, c.answer, i)}
		}
		c.done <- outcome{tools: []crows.ToolCall{use(0), use(1)}[:1+how/14]}
	default:
		c.done <- outcome{text: c.answer + "\n- one\n- two\n\nREVIEW: " + []string{"revise", "approve"}[min(how%3, 1)] + "\nRANKING: B, A\nANSWER: " + []string{"yes", "no"}[how%2]}
	}
}

// letGo has every call from now on, and those waiting, answer well.
func (p *puppet) letGo() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = true
	for _, c := range p.pending {
		c.done <- outcome{text: cmp.Or(c.faithful, c.answer)}
	}
	p.pending = nil
}
