package crows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/wait"
	"crows.example/crows/internal/words"
)

const (
	firstRetryWait   = 500 * time.Millisecond
	longestRetryWait = 20 * time.Second
	maxFaultLength   = 600
)

// errEmpty is a reply with nothing in it but a header or reasoning.
var errEmpty = &Fault{Kind: FaultPassing, Message: "the reply was empty"}

// afterFailure decides what follows a failed call. It gives nil once it is time to try again.
func (w *worker) afterFailure(ctx context.Context, failure error, r readReply) error {
	if ctx.Err() != nil { // hung up: record the call, unless the flock is gone and the call lost with it
		if err := w.save(func(*record.Work) {}); err != nil {
			return err
		}
		return context.Cause(ctx)
	}
	if _, ok := errors.AsType[*stall](failure); ok {
		return failure
	}
	fault, failures := faultOf(failure), w.turn.Work.Failures+1
	if err := w.limits().giveUp(fault, failures, w.turn.Work, r); err != nil {
		return err
	}
	var delay time.Duration
	if fault.Kind == FaultPassing {
		delay = max(fault.RetryAfter, backoff(firstRetryWait, longestRetryWait, failures-1))
	}
	if fault.RetryAfter > time.Until(w.clock.deadline) {
		return &stall{StallModelError, fmt.Sprintf("The provider asks me to wait %s, which is past TurnTimeout: %s Retry after that.",
			fault.RetryAfter.Round(time.Second), sentence(fault.Message))}
	}
	err := w.save(func(work *record.Work) {
		work.Failures, work.Mute = failures, fault == errEmpty
		work.Blind = work.Blind || fault.Kind == FaultNoImages
		if fault.Kind == FaultOverflow {
			work.Overflows++
		}
	})
	if err != nil {
		return err
	}
	w.report(TurnRetrying, words.Storable(words.Clip(fault.Message, maxFaultLength)))
	ctx, unbind := w.clock.bound(ctx)
	defer unbind()
	ctx, cancel := w.untilClosing(ctx)
	defer cancel()
	if err := wait.For(ctx, delay); err != nil {
		return err
	}
	return orCause(ctx, w.load(ctx)) // a message may have been erased meanwhile
}

// giveUp gives the stall for a fault that is not worth another call.
func (g Guardrails) giveUp(fault *Fault, failures int, work record.Work, r readReply) error {
	switch {
	case fault.Kind == FaultRefused:
		return &stall{StallRefused, "My model declined: " + sentence(fault.Message) + " " + cmp.Or(fault.Advice, "Word the request differently, or ask a crow on another model.")}
	case fault.Kind == FaultFinal, fault.Kind == FaultNoImages && work.Blind:
		return &stall{StallModelError, "My model failed: " + fault.sentences()}
	case fault.Kind == FaultOverflow && r.layout.From == r.layout.To:
		return &stall{StallTooLong, "The request is too long for my model even without history: " + sentence(fault.Message) +
			" Shorten it, and set ContextTokens to the model's real limit."}
	case failures < g.MaxAttempts:
		return nil
	case fault == errEmpty && r.Truncated:
		return &stall{StallEmptyReply, "My model used up its reply before it had r anything, most likely on reasoning. Raise MaxReplyTokens, then retry."}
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
	text = words.Clip(words.OneLine(cmp.Or(text, "no reason was given")), maxFaultLength)
	if strings.TrimRight(text, ".!?…") == text {
		text += "."
	}
	return text
}
