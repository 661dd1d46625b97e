// Package wait is a sleep that ends with its context.
package wait

import (
	"context"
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
