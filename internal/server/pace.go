package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Go collects once the heap has doubled. For the few megabytes of a quiet server that is many times
// a second, and under a thousand open calls it doubles a lot. So the heap may grow by leastPercent,
// and always by leastHeadroom. Without this, a relay takes about a fifth more processor time.
const (
	leastPercent  = 50
	leastHeadroom = 16 << 20
)

// paceCollector sets that pace for the rest of the process, unless the user has set their own.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repace(struct{}{})
	}
})

// repace runs again after each collection.
func repace(struct{}) {
	alive := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(alive)
	debug.SetGCPercent(growthPercent(alive[0].Value.Uint64() + alive[1].Value.Uint64() + alive[2].Value.Uint64()))
	runtime.AddCleanup(new(*int), repace, struct{}{})
}

func growthPercent(alive uint64) int {
	const smallestHeap = 4 << 20 // Go takes no heap for less
	return int(max(leastPercent, 100*leastHeadroom/max(alive, smallestHeap)))
}
