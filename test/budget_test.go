package test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/store"
)

func TestBudgets(t *testing.T) {
	kinds := func(r *rig, n int) string {
		var all []string
		for range n {
			all = append(all, strings.TrimPrefix(shape(r.ask("@Hugin go")), "Hugin "))
		}
		return strings.Join(all, " ")
	}
	bubble(t, "tokens, across a restart and midnight", func(t *testing.T) {
		r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyTokens = 2000 })
		r.brain.script("Hugin", "yes")
		equal(t, "today", kinds(r, 3), "deliver deliver budget")
		r.restart()
		equal(t, "after a restart", kinds(r, 1), "budget")
		holds(t, r.log()[7].Body, "used up DailyTokens (2000)", "Retry after midnight")
		<-time.After(24 * time.Hour)
		equal(t, "tomorrow", kinds(r, 1), "deliver")
		usage := must(r.View().Reports.Usage(r.ctx, 0))
		equal(t, "usage", []int64{usage.InputTokens, usage.ByDay[0].InputTokens, usage.ByPerson[0].Calls}, []int64{700, 1400, 3})
	})
	bubble(t, "a call in flight reserves, and so does one that a crash cut off", func(t *testing.T) {
		r := newRig(t, three, func(g *crows.Guardrails) { g.DailyTokens = 4000 })
		s := &doubtful{Store: store.Unwrap(r.store)}
		r.store = store.Wrap(s)
		r.restart()
		r.brain.script("Munin", gated(nil, ""))
		message := r.start("@Munin go")
		synctest.Wait()
		equal(t, "meanwhile", kinds(r, 1), "budget")
		holds(t, r.log()[2].Body, "DailyTokens (4000)", "Retry once they have ended")
		s.dead.Store(true)
		r.crash()
		s.dead.Store(false)
		r.restart()
		equal(t, "after the crash", shape(r.wait(message)), "Munin budget")
	})
	bubble(t, "cost", func(t *testing.T) {
		r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyCost = 0.02 }, crows.WithPrices(map[string]crows.Price{"m": {Input: 10, Output: 10}}))
		r.brain.script("Hugin", "yes")
		holds(t, lastReply(r.ask("@Hugin go")).Body, "no price")
		must(r.PutCrow(r.ctx, crows.Crow{Name: "Hugin", Prompt: "x", Model: "m"}))
		equal(t, "priced", kinds(r, 3), "deliver deliver budget")
		equal(t, "cost", must(r.View().Reports.Usage(r.ctx, 0)).Cost, 0.02)
	})
	bubble(t, "a person's tokens", func(t *testing.T) {
		r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.DailyTokensPerPerson = 1000 })
		r.brain.script("Hugin", "yes")
		equal(t, "ada", kinds(r.as("ada"), 2), "deliver budget")
		equal(t, "the owner", kinds(r, 1), "deliver")
	})
	bubble(t, "a thread's calls, failed ones too", func(t *testing.T) {
		r := newRig(t, three, func(g *crows.Guardrails) { g.MaxCallsPerThread = 5 })
		r.answers(three, &crows.Fault{Kind: crows.FaultPassing})
		thread := r.retry(r.ask("@all go").Message)
		equal(t, "calls", len(r.brain.heard()), 5)
		equal(t, "the last stall", lastReply(thread).Stall, crows.StallBudget)
	})
}

// doubtful is a store whose next Write, once it is armed, commits and then reports a failure. While
// it is dead it writes nothing, like a process that was killed.
type doubtful struct {
	store.Store

	armed, dead atomic.Bool
}

func (s *doubtful) Write(ctx context.Context, fn func(store.Tx) error) error {
	if s.dead.Load() {
		return errors.New("killed")
	}
	armed := s.armed.Swap(false)
	if err := s.Store.Write(ctx, fn); !armed {
		return err
	}
	return errors.New("the connection was lost")
}

func TestACommitThatOnlySeemedToFailIsChargedOnce(t *testing.T) {
	for name, ask := range map[string]func(*rig) crows.Thread{
		"in a nest": func(r *rig) crows.Thread { return r.ask("@Hugin go") },
		"in an aside, whose room is gone by the next try": func(r *rig) crows.Thread {
			return must(r.View().Asides.Aside(r.ctx, asides.Aside{Crow: "Hugin", Post: crows.Post{Body: "go"}})).Thread
		},
	} {
		bubble(t, name, func(t *testing.T) {
			r := newRig(t, "Hugin")
			s := &doubtful{Store: store.Unwrap(r.store)}
			r.store = store.Wrap(s)
			r.restart()
			arm := func(reply crows.Reply, err error) crows.BrainFunc {
				return func(context.Context, crows.Call) (crows.Reply, error) {
					s.armed.Store(true)
					return reply, err
				}
			}
			r.brain.script("Hugin", arm(crows.Reply{}, &crows.Fault{Kind: crows.FaultPassing}), arm(crows.Reply{Text: "yes"}, nil))
			equal(t, "the thread", shape(ask(r)), "Hugin deliver")
			<-time.After(time.Minute) // for the last commit to be tried again
			equal(t, "calls charged", must(r.View().Reports.Usage(r.ctx, 0)).Calls, 2)
		})
	}
}
