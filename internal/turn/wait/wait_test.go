package wait_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows/internal/turn/wait"
)

func TestForEndsWithItsTimeOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, late := time.Now(), errors.New("late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 3*time.Second, late)
		defer cancel()
		if err := wait.For(ctx, time.Second); err != nil || time.Since(began) != time.Second {
			t.Errorf("a second's wait gave %v after %v", err, time.Since(began))
		}
		if err := wait.For(ctx, time.Hour); !errors.Is(err, late) || time.Since(began) != 3*time.Second {
			t.Errorf("a wait past the deadline gave %v after %v", err, time.Since(began))
		}
	})
}
