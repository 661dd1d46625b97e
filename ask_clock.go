package crows

import (
	"context"
	"time"
)

// clock is a turn's TurnTimeout. It runs from the turn's first slot.
type clock struct {
	limit    time.Duration
	deadline time.Time // zero until it is started
}

func (c *clock) start() {
	if c.deadline.IsZero() {
		c.deadline = time.Now().Add(c.limit)
	}
}

// pause stops the clock until resume is called.
func (c *clock) pause() (resume func()) {
	since := time.Now()
	return func() {
		if !c.deadline.IsZero() {
			c.deadline = c.deadline.Add(time.Since(since))
		}
	}
}

// bound gives a context whose cause is a timeout stall once the time is up.
func (c *clock) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, c.deadline, &stall{StallTimeout,
		"I had no answer within " + c.limit.String() + ". Retry, or raise TurnTimeout if the model is just slow."})
}

// untilClosing gives a context that also ends, with errClosing, when the flock starts to close.
func (c *core) untilClosing(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(c.open, func() { cancel(errClosing) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// orCause gives why ctx ended, if it has: the error of whatever that cut off says less.
func orCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
