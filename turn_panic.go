package crows

import (
	"fmt"
	"runtime/debug"
)

// crashed is the error of code that panicked.
type crashed struct{ *stall }

func (c crashed) Unwrap() error { return c.stall }

// guard runs fn, and makes a logged stall of its panic. Otherwise one turn would end the process,
// and again at every start.
func (c *core) guard(what string, fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			c.log.Error("a panic stalled a turn", "in", what, "panic", p, "stack", string(debug.Stack()))
			err = crashed{&stall{StallModelError, fmt.Sprintf(
				"There was a crash in %s: %s The server's log has the details. Retry once it is mended.", what, sentence(fmt.Sprint(p)))}}
		}
	}()
	return fn()
}
