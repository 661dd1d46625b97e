package test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/report"
)

// drain gives a subscription's events until it falls silent, in short. It needs a fake clock.
func drain(r *rig, s *crows.Subscription) string {
	var seen []string
	for {
		ctx, cancel := context.WithTimeout(r.ctx, 10*time.Second)
		event, err := s.Next(ctx)
		cancel()
		switch {
		case err != nil:
			return strings.Join(seen, ", ")
		case event.Message != nil:
			seen = append(seen, fmt.Sprint(event.Message.Seq))
		case event.Changed != nil:
			seen = append(seen, fmt.Sprint("changed ", event.Changed.Seq))
		case event.Delta != nil:
			seen = append(seen, fmt.Sprintf("%q", event.Delta.Text))
		default:
			seen = append(seen, strings.TrimSuffix(fmt.Sprint(event.Turn.Crow, " ", event.Turn.State, " ", event.Turn.Place), " 0"))
		}
	}
}

func (r *rig) watch(after int64) *crows.Subscription {
	s := must(r.Subscribe(r.ctx, "n", after))
	r.t.Cleanup(s.Close)
	return s
}

// halting streams some text, and then fails or hangs.
func halting(text string, err error) crows.BrainFunc {
	return func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		if call.Stream(text); err != nil {
			return crows.Reply{}, err
		}
		return gated(nil, "")(ctx, call)
	}
}

func TestWatching(t *testing.T) {
	bubble(t, "a relay with a failed call", func(t *testing.T) {
		r := newRig(t, three)
		r.say("before")
		s := r.watch(crows.FromNow)
		r.brain.script("Quill", relayToHugin)
		r.brain.script("Hugin", halting("half", &crows.Fault{Kind: crows.FaultPassing}), "KIND: deliver\nwhole")
		must(r.Pin(r.ctx, "n", r.ask("go").Message.ID, true))
		equal(t, "events", drain(r, s),
			`2, Quill thinking, 3, Quill done, Hugin thinking, "half", "", Hugin retrying, Hugin thinking, "whole", 4, Hugin done, changed 2`)
	})
	bubble(t, "a late subscriber is told where things stand", func(t *testing.T) {
		r := newRig(t, three, oneSlot)
		r.answers(three, halting("so far", nil))
		r.start("@Hugin @Munin go")
		synctest.Wait()
		r.start("@Soot go")
		synctest.Wait()
		equal(t, "events", drain(r, r.watch(1)), `2, Hugin thinking, "so far", Munin held, Soot queued 1`)
	})
	bubble(t, "a long catch-up loses and doubles nothing", func(t *testing.T) {
		r := newRig(t)
		r.fill(205)
		s := r.watch(3)
		r.fill(2)
		var want []string
		for seq := 4; seq <= 207; seq++ {
			want = append(want, fmt.Sprint(seq))
		}
		equal(t, "events", drain(r, s), strings.Join(want, ", "))
	})
	bubble(t, "a reader that falls behind is dropped and slows nobody", func(t *testing.T) {
		r := newRig(t, three)
		s := r.watch(crows.FromNow)
		r.brain.script("Hugin", inPieces(strings.Repeat("x", 2000), 1))
		for range 25 {
			r.run(crows.Post{Body: "@Hugin go", Fresh: true})
		}
		equal(t, "the stuck reader", codeOf(s.Next(r.ctx)), crows.CodeFellBehind)
	})
}

func TestAsides(t *testing.T) {
	history := []asides.AsideLine{{Role: crows.User, Text: "We sell bread."}, {Role: crows.Assistant, Text: "Noted."}}
	bubble(t, "leave only their usage", func(t *testing.T) {
		r := newRig(t, three)
		r.say("a private note")
		r.answers(three, "Black wings.")
		r.brain.script("Quill", relayToHugin)
		var text string
		result := must(r.View().Asides.Aside(r.ctx, asides.Aside{Nest: "n", History: history, Instructions: "Be terse.", Post: crows.Post{Body: "@Soot a tagline?"}, Watch: func(e crows.Event) {
			if e.Delta != nil {
				text += e.Delta.Text
			}
		}}))
		equal(t, "replies", shape(result.Thread), "Quill request, Hugin deliver")
		equal(t, "streamed", text, "Black wings.")
		holds(t, r.brain.last().text(), "We sell bread.", "Noted.", "Be terse.", "!a private note")
		equal(t, "its usage", result.Usage, report.Totals{Calls: 2, InputTokens: 1400, OutputTokens: 600, Unpriced: 2})
		equal(t, "the nest's usage", must(r.View().Reports.Usage(r.ctx, 0)).ByNest, []report.Share{{Name: "n", Totals: result.Usage}})
		equal(t, "nests and messages", []int{len(must(r.Nests(r.ctx))), len(r.log())}, []int{2, 1})

		routed := must(r.View().Asides.Aside(r.ctx, asides.Aside{Nest: "n", RouteOnly: true, Post: crows.Post{Body: "a tagline?"}}))
		equal(t, "only routed", shape(routed.Thread), "Quill request")
	})
	bubble(t, "sample the bare model", func(t *testing.T) {
		r := newRig(t)
		r.answers([]string{"Sample 1", "Sample 2"}, "ANSWER: 4")
		result := must(r.View().Asides.Aside(r.ctx, asides.Aside{Samples: 2, Temperature: new(0.7), Post: crows.Post{Body: "2+2?", Verdict: crows.Vote}}))
		equal(t, "votes", len(lastReply(result.Thread).Tally[0].Crows), 2)
		equal(t, "the call", []any{r.brain.last().system, *r.brain.last().Temperature}, []any{"Answer the question.\n\nToday is 2000-01-01.", 0.7})
	})
	bubble(t, "are hung up with their caller", func(t *testing.T) {
		r := newRig(t, three, oneSlot)
		r.brain.script("Hugin", gated(nil, ""))
		ctx, cancel := context.WithTimeout(r.ctx, time.Second)
		defer cancel()
		_, err := r.View().Asides.Aside(ctx, asides.Aside{Crow: "hugin", History: history, Post: crows.Post{Body: "go"}})
		equal(t, "error", err, context.DeadlineExceeded)
		equal(t, "its own line", r.brain.last().Chat[1].Role, crows.Assistant)
		start := time.Now()
		must(r.holdSlot(r.ctx))()
		equal(t, "the wait for its slot", time.Since(start), 0)
	})
}
