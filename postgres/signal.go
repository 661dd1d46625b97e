package postgres

import (
	"context"
	"time"

	"crows.example/crows/internal/wait"
)

// signal wakes a loop. Raising it twice before the loop looks is raising it once.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// wait waits until the signal is raised or, unless that is 0, for limit. It reports whether ctx lives.
func (s signal) wait(ctx context.Context, limit time.Duration) bool {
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

// pause waits for a time, and reports whether ctx lives.
func pause(ctx context.Context, d time.Duration) bool { return wait.For(ctx, d) == nil }
