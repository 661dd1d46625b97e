package crows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/wait"
	"crows.example/crows/internal/words"
)

// question is what a turn wants of one crow's model.
type question struct {
	crow       Crow
	script     func(Provider) script // called for each attempt, on the job as it then stands
	tools      toolbox
	takesTools bool     // a reply that only calls tools is a good one
	shown      *preview // nil: the reply is not streamed to watchers
}

// said is a model's good reply, read.
type said struct {
	Reply

	kind   Kind
	body   string
	layout record.Layout // of the prompt that it answers
}

const (
	firstRetryWait   = 500 * time.Millisecond
	longestRetryWait = 20 * time.Second
	maxFaultLength   = 600
)

// errEmpty is a reply with nothing in it but a header or reasoning.
var errEmpty = &Fault{Kind: FaultPassing, Message: "the reply was empty"}

// consult asks until it has a good reply or a stall. Each failed call is committed before the next;
// the last call is left unsaved, to be committed with what comes of it.
func (f *Flock) consult(ctx context.Context, j *job, q question) (said, error) {
	for {
		a, layout, err := f.try(ctx, j, q)
		if err != nil {
			return said{}, err
		}
		s := said{Reply: a.reply, layout: layout}
		s.kind, s.body = readReply(a.reply.Text, q.crow.Name)
		if a.err == nil && (s.body != "" || q.takesTools && len(s.ToolCalls) > 0) {
			return s, nil
		}
		failure := cmp.Or(a.err, error(errEmpty))
		j.unsaved.record.Facts.Error = storable(clip(failure.Error(), maxFaultLength))
		if err := f.afterFailure(ctx, j, failure, s); err != nil {
			return said{}, err
		}
	}
}

// try makes one call for a turn.
func (f *Flock) try(ctx context.Context, j *job, q question) (a *attempt, layout record.Layout, err error) {
	provider, err := f.providerFor(q.crow)
	if err != nil {
		return nil, layout, err
	}
	if !j.turn.Funded {
		return nil, layout, &stall{StallBudget, fmt.Sprintf(
			"This thread has used its %d model calls. Ask again in a new message, or raise MaxCallsPerThread.", f.limits.MaxCallsPerThread)}
	}
	var opening preface
	turn, stream := j.turn, f.streamOf(j.turn, q.shown)
	a, err = f.ask(ctx, inquiry{
		turn: turn.TurnKey, provider: provider, clock: &j.clock,
		account: store.Account{Nest: accountOf(j.thread.room), Crow: q.crow.Name, Person: j.thread.root().Author},
		waiting: func(place int) {
			n := progress(turn, TurnQueued)
			n.Status.Place = place
			f.store.Broadcast(n)
		},
		compose: func(ctx context.Context, waited bool) (call Call, err error) {
			if waited || len(q.crow.Tools) > 0 { // starting a tool server is a wait too
				if err := f.load(ctx, j); err != nil {
					return call, err
				}
			}
			s := q.script(provider)
			call = Call{
				Crow: q.crow.Name, Model: provider.Model, System: s.System, MaxTokens: provider.MaxReplyTokens,
				Temperature: provider.Temperature, Tools: q.tools.offered(), Stream: stream.write,
			}
			if layout, err = f.compose(ctx, j, s, provider, &call); err == nil {
				opening = s.preface
				f.store.Broadcast(progress(turn, TurnThinking))
			}
			return call, err
		},
	})
	if err != nil {
		return nil, layout, err
	}
	if a.err != nil || len(a.reply.ToolCalls) > 0 {
		stream.retract()
	}
	a.facts.Layout = layout
	j.unsaved = &madeCall{spend: a.spend, record: store.Call{
		TurnKey: j.turn.TurnKey, Epoch: j.turn.Epoch, Number: j.turn.Calls, System: opening.encode(), Facts: a.facts,
		Output: store.CallOutput{Reply: storable(a.reply.Text), Reasoning: storable(a.reply.Reasoning)},
	}}
	return a, layout, nil
}

// afterFailure decides what follows a failed call. It gives nil once it is time to try again.
func (f *Flock) afterFailure(ctx context.Context, j *job, failure error, s said) error {
	if ctx.Err() != nil { // hung up: record the call, unless the flock is gone and the call lost with it
		return cmp.Or(f.save(j, func(*record.Work) {}), context.Cause(ctx))
	}
	if _, ok := errors.AsType[*stall](failure); ok {
		return failure
	}
	fault, failures := faultOf(failure), j.turn.Work.Failures+1
	if err := f.limits.giveUp(fault, failures, j.turn.Work, s); err != nil {
		return err
	}
	var delay time.Duration
	if fault.Kind == FaultPassing {
		delay = max(fault.RetryAfter, backoff(firstRetryWait, longestRetryWait, failures-1))
	}
	if fault.RetryAfter > time.Until(j.clock.deadline) {
		return &stall{StallModelError, fmt.Sprintf("The provider asks me to wait %s, which is past TurnTimeout: %s Retry after that.",
			fault.RetryAfter.Round(time.Second), sentence(fault.Message))}
	}
	err := f.save(j, func(work *record.Work) {
		work.Failures, work.Mute = failures, fault == errEmpty
		work.Blind = work.Blind || fault.Kind == FaultNoImages
		if fault.Kind == FaultOverflow {
			work.Overflows++
		}
	})
	if err != nil {
		return err
	}
	n := progress(j.turn, TurnRetrying)
	n.Status.Detail = storable(clip(fault.Message, maxFaultLength))
	f.store.Broadcast(n)
	ctx, cancel := f.patience(ctx, &j.clock)
	defer cancel()
	if err := wait.For(ctx, delay); err != nil {
		return err
	}
	if err := f.load(ctx, j); err != nil { // a message may have been erased meanwhile
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// giveUp gives the stall for a fault that is not worth another call.
func (g Guardrails) giveUp(fault *Fault, failures int, work record.Work, s said) error {
	switch {
	case fault.Kind == FaultRefused:
		return &stall{StallRefused, "My model declined: " + sentence(fault.Message) + " " + cmp.Or(fault.Advice, "Word the request differently, or ask a crow on another model.")}
	case fault.Kind == FaultFinal, fault.Kind == FaultNoImages && work.Blind:
		return &stall{StallModelError, "My model failed: " + fault.sentences()}
	case fault.Kind == FaultOverflow && s.layout.From == s.layout.To:
		return &stall{StallTooLong, "The request is too long for my model even without history: " + sentence(fault.Message) +
			" Shorten it, and set ContextTokens to the model's real limit."}
	case failures < g.MaxAttempts:
		return nil
	case fault == errEmpty && s.Truncated:
		return &stall{StallEmptyReply, "My model used up its reply before it had said anything, most likely on reasoning. Raise MaxReplyTokens, then retry."}
	case fault == errEmpty:
		return &stall{StallEmptyReply, fmt.Sprintf("My model gave an empty reply (attempts: %d). Retry, or word the request differently.", failures)}
	default:
		return &stall{StallModelError, fmt.Sprintf("My model kept failing (attempts: %d): %s", failures, fault.sentences())}
	}
}

// faultOf sorts a brain's error. One that does not say otherwise is final.
func faultOf(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Kind: FaultFinal, Message: err.Error()}
}

// sentences says what happened and what to do.
func (f *Fault) sentences() string {
	return sentence(f.Message) + " " + cmp.Or(f.Advice, "Check the provider with crows doctor, then retry.")
}

func sentence(text string) string {
	text = clip(words.OneLine(cmp.Or(text, "no reason was given")), maxFaultLength)
	if strings.TrimRight(text, ".!?…") == text {
		text += "."
	}
	return text
}
