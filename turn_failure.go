package crows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/turn/wait"
)

const (
	firstRetryWait   = 500 * time.Millisecond
	longestRetryWait = 20 * time.Second
	maxFaultLength   = 600
)

// errEmpty is a reply with nothing in it but a header or reasoning.
var errEmpty = &Fault{Kind: FaultPassing, Message: "the reply was empty"}

// afterFailure decides what follows a failed call. It gives nil once it is time to try again.
func (w *worker) afterFailure(ctx context.Context, b brief, failure error, r readReply) error {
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
	if err := w.giveUp(b.crow, fault, failures, r); err != nil {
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
		work.Failures = failures
		work.Mute = work.Mute || fault == errEmpty && !r.Truncated && len(work.Steps) == 0
		work.Brooded = work.Brooded || fault == errEmpty && r.Truncated
		switch fault.Kind {
		case FaultNoImages:
			work.Blind, work.Layout = true, nil
		case FaultOverflow:
			work.Overflows, work.Layout = work.Overflows+1, nil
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
	return wait.For(ctx, delay)
}

// giveUp gives the stall for a fault that is not worth another call.
func (w *worker) giveUp(crow Crow, fault *Fault, failures int, r readReply) error {
	work, spent := w.turn.Work, failures >= w.limits().MaxAttempts
	contextSetting, replySetting := w.settingNames(crow)
	switch {
	case fault.Kind == FaultRefused:
		return &stall{StallRefused, "My model declined: " + sentence(fault.Message) + " " + cmp.Or(fault.Advice, "Word the request differently, or ask a crow on another model.")}
	case fault.Kind == FaultFinal, fault.Kind == FaultNoImages && work.Blind:
		return &stall{StallModelError, "My model failed: " + fault.sentences()}
	case fault.Kind == FaultOverflow && r.layout.From == r.layout.To && (len(work.Steps) == 0 || spent):
		return &stall{StallTooLong, "The request is too long for my model even without history: " + sentence(fault.Message) +
			" Shorten it, and set " + contextSetting + " to the model's real limit."}
	case fault == errEmpty && r.Truncated && (spent || work.Brooded || work.Layout != nil): // the next prompt would be the same
		return &stall{StallEmptyReply, "My model used up its reply before it had said anything, most likely on reasoning. Raise " + replySetting + ", then retry."}
	case !spent:
		return nil
	case fault == errEmpty:
		return &stall{StallEmptyReply, fmt.Sprintf("My model gave an empty reply (attempts: %d). Retry, or word the request differently.", failures)}
	default:
		return &stall{StallModelError, fmt.Sprintf("My model kept failing (attempts: %d): %s", failures, fault.sentences())}
	}
}

// tooLong gives the stall of a turn that does not fit.
func (w *worker) tooLong(crow Crow, long *prompt.TooLong) error {
	size := w.sizeFor(crow)
	contextSetting, replySetting := w.settingNames(crow)
	advice := "Shorten it"
	switch {
	case long.ByPins:
		advice = "Unpin some messages"
	case long.ByTools:
		advice = "Give me fewer tools, each as server/tool"
	case w.turn.Item > 0 && workflow.Of(w.thread, w.request()).Step(w.turn.Step).Each == workflow.EachAttachment:
		advice = "Leave out or split " + w.thread.Root().Parts[w.turn.Item-1].Name
	}
	return &stall{StallTooLong, fmt.Sprintf(
		"This request needs about %d tokens even without history, and I have room for %d: %s is %d, of which %s keeps %d for my reply. %s, or raise %[3]s.",
		long.Tokens, size.Most(), contextSetting, size.Most()+size.Reply, replySetting, size.Reply, advice)}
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
