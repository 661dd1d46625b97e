package server

// ballastBytes is a floor under the heap that Go paces its collector by. With only its own few
// megabytes alive, a busy server would collect many times a second. Raising GOGC instead would also
// multiply a large heap.
const ballastBytes = 8 << 20

// newBallast gives memory to keep alive and never touch, which the system thus never provides.
func newBallast() []byte { return make([]byte, ballastBytes) }
