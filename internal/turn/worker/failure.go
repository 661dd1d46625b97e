package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/wait"
)

const (
	firstRetryWait   = 500 * time.Millisecond
	longestRetryWait = 20 * time.Second
)

// errEmpty is a reply with nothing in it but a header or reasoning.
var errEmpty = &brain.Fault{Kind: brain.FaultPassing, Message: "the reply was empty"}

// afterFailure decides what follows a failed call. It gives nil once it is time to try again.
func (w *Worker) afterFailure(ctx context.Context, spec CallSpec, failure error, r *Reply) error {
	if ctx.Err() != nil { // hung up: record the call, unless the flock is gone and the call lost with it
		if err := w.save(func(*record.Work) {}); err != nil {
			return err
		}
		return context.Cause(ctx)
	}
	if _, ok := errors.AsType[*stall.Error](failure); ok {
		return failure
	}
	fault, failures := call.FaultOf(failure), w.Turn.Work.Failures+1
	if err := w.giveUp(spec.Crow, fault, failures, r); err != nil {
		return err
	}
	var delay time.Duration
	if fault.Kind == brain.FaultPassing {
		delay = max(fault.RetryAfter, wait.Backoff(firstRetryWait, longestRetryWait, failures-1))
	}
	if fault.RetryAfter > time.Until(w.clock.Deadline) {
		return stall.New(record.StallModelError, fmt.Sprintf("The provider asks me to wait %s, which is past TurnTimeout: %s Retry after that.",
			fault.RetryAfter.Round(time.Second), stall.Sentence(fault.Message)))
	}
	err := w.save(func(work *record.Work) {
		work.Failures = failures
		work.NoHeader = work.NoHeader || fault == errEmpty && !r.Truncated && len(work.Steps) == 0
		work.OnlyReasoned = work.OnlyReasoned || fault == errEmpty && r.Truncated
		switch fault.Kind {
		case brain.FaultNoImages:
			work.NoImages, work.Layout = true, nil
		case brain.FaultNoTools: // which costs it no attempt
			work.NoTools, work.Layout, work.Failures = true, nil, failures-1
		case brain.FaultOverflow:
			work.Overflows, work.Layout = work.Overflows+1, nil
		}
	})
	if err != nil {
		return err
	}
	w.report(record.TurnRetrying, words.Storable(words.Clip(fault.Message, stall.MaxReason)))
	ctx, unbind := w.clock.Bound(ctx)
	defer unbind()
	ctx, cancel := w.UntilClosing(ctx)
	defer cancel()
	return wait.For(ctx, delay)
}

// giveUp gives the stall for a fault that is not worth another call.
func (w *Worker) giveUp(crow record.Crow, fault *brain.Fault, failures int, r *Reply) error {
	work, spent := w.Turn.Work, failures >= w.Settings().Limits.MaxAttempts
	contextSetting, replySetting := w.Settings().SettingNames(crow)
	switch {
	case fault.Kind == brain.FaultRefused:
		return stall.New(record.StallRefused, "My model declined: "+stall.Sentence(fault.Message)+" "+cmp.Or(fault.Advice, "Word the request differently, or ask a crow on another model."))
	case fault.Kind == brain.FaultFinal, fault.Kind == brain.FaultNoImages && work.NoImages, fault.Kind == brain.FaultNoTools && work.NoTools:
		return stall.New(record.StallModelError, "My model failed: "+call.Explain(fault))
	case fault.Kind == brain.FaultNoTools:
		return nil
	case fault.Kind == brain.FaultOverflow && r.layout.From == r.layout.To && (len(work.Steps) == 0 && r.layout.Named.Passages == 0 && !w.inBatch || spent):
		return stall.New(record.StallTooLong, "The request is too long for my model even without history: "+stall.Sentence(fault.Message)+
			" Shorten it, and set "+contextSetting+" to the model's real limit.")
	case fault == errEmpty && r.Truncated && (spent || work.OnlyReasoned || work.Layout != nil): // the next prompt would be the same
		return stall.New(record.StallEmptyReply, "My model used up its reply before it had said anything, most likely on reasoning. Raise "+replySetting+", then retry.")
	case !spent:
		return nil
	case fault == errEmpty:
		return stall.New(record.StallEmptyReply, fmt.Sprintf("My model gave an empty reply (attempts: %d). Retry, or word the request differently.", failures))
	default:
		return stall.New(record.StallModelError, fmt.Sprintf("My model kept failing (attempts: %d): %s", failures, call.Explain(fault)))
	}
}

// tooLong gives the stall of a turn that does not fit.
func (w *Worker) tooLong(crow record.Crow, long *prompt.TooLong) error {
	if long.Folds {
		return errFolds
	}
	size := w.Settings().SizeFor(crow)
	contextSetting, replySetting := w.Settings().SettingNames(crow)
	advice := "Shorten it"
	switch {
	case long.ByPins:
		advice = "Unpin some messages"
	case long.ByTools:
		advice = "Give me fewer tools, each as server/tool"
	case w.inBatch:
		advice = "No two of the answers that I need fit together, so ask for shorter ones"
	case w.Turn.Work.Item.Place > 0:
		advice = "Leave out or split " + w.Turn.Work.Item.Part.Label()
	}
	return stall.New(record.StallTooLong, fmt.Sprintf(
		"This request needs about %d tokens even without history, and I have room for %d: %s is %d, of which %s keeps %d for my reply. %s, or raise %[3]s.",
		long.Tokens, size.Most(), contextSetting, size.Most()+size.Reply, replySetting, size.Reply, advice))
}
