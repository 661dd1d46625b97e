// Package wait has the ways of waiting that the other packages share. Each ends with its context.
package wait

import (
	"context"
	"math/rand/v2"
	"time"
)

// For waits for d to pass. If ctx ends first, it gives the cause.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Backoff gives the pause before another try. It doubles with each failure, and is shortened by up to
// a quarter at random, so that turns do not all come back together.
func Backoff(first, longest time.Duration, failures int) time.Duration {
	d := min(first<<min(failures, 16), longest)
	return d - rand.N(d/4)
}

// Signal wakes a loop. Raising it twice before the loop looks is raising it once.
type Signal chan struct{}

// NewSignal gives a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait waits until the signal is raised or limit has passed; a limit of 0 is none. It reports false if ctx has ended.
func (s Signal) Wait(ctx context.Context, limit time.Duration) bool {
	var over <-chan time.Time
	if limit > 0 {
		over = time.After(limit)
	}
	select {
	case <-s:
	case <-over:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// InSteps repeats step until it is done or fails. After each it rests for as long as that took, so
// that others have the database for at least half of the time.
func InSteps(ctx context.Context, step func() (done bool, err error)) error {
	for {
		began := time.Now()
		if done, err := step(); done || err != nil {
			return err
		}
		if err := For(ctx, time.Since(began)); err != nil {
			return err
		}
	}
}
