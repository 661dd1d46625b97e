package wait

import (
	"math/rand/v2"
	"time"
)

// Backoff doubles with each failure, less up to a quarter so that turns do not come back together.
func Backoff(first, longest time.Duration, failures int) time.Duration {
	d := min(first<<min(failures, 16), longest)
	return d - rand.N(d/4)
}
