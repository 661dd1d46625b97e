package wait

import (
	"context"
	"time"
)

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

// Wait waits until the signal is raised or, unless that is 0, for limit. It reports whether ctx lives.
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
