package call

import (
	"context"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/stall"
)

// Clock is a turn's TurnTimeout. It runs from the turn's first slot.
type Clock struct {
	Limit    time.Duration
	Deadline time.Time // zero until it is started
}

// Start starts the clock, unless it runs already.
func (c *Clock) Start() {
	if c.Deadline.IsZero() {
		c.Deadline = time.Now().Add(c.Limit)
	}
}

// Pause stops the clock until resume is called.
func (c *Clock) Pause() (resume func()) {
	since := time.Now()
	return func() {
		if !c.Deadline.IsZero() {
			c.Deadline = c.Deadline.Add(time.Since(since))
		}
	}
}

// Bound gives a context whose cause is a timeout stall once the time is up.
func (c *Clock) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, c.Deadline, stall.New(record.StallTimeout,
		"I had no answer within "+c.Limit.String()+". Retry, or raise TurnTimeout if the model is just slow."))
}

// Life is a flock's lifetime. Closing has two steps: when Open ends, nothing new starts; when Alive ends,
// nothing goes on.
type Life struct{ Open, Alive context.Context }

// UntilClosing gives a context that also ends, with refusal.ErrClosing, when the flock starts to close.
func (l Life) UntilClosing(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(l.Open, func() { cancel(refusal.ErrClosing) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// OrCause replaces an error with the reason why ctx ended, if it has, since that reason says more.
func OrCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
