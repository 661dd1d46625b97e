package call

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
)

// Crashed is the error of code that panicked.
type Crashed struct{ stall *stall.Error }

func (c Crashed) Error() string { return c.stall.Text }
func (c Crashed) Unwrap() error { return c.stall }

// Guard runs fn. If fn panics, it logs that and gives a stall. Otherwise one turn would end the process,
// and again at every start.
func Guard(log *slog.Logger, what string, fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Error("a panic stalled a turn", "in", what, "panic", p, "stack", string(debug.Stack()))
			err = Crashed{stall.New(record.StallModelError, fmt.Sprintf(
				"There was a crash in %s: %s The server's log has the details. Retry once it is mended.", what, stall.Sentence(fmt.Sprint(p))))}
		}
	}()
	return fn()
}
