package server

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	paceCollector()
	reaches := func(want func(percent uint64) bool) bool {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			if metrics.Read(percent); want(percent[0].Value.Uint64()) {
				return true
			}
		}
		return false
	}
	large := make([]byte, 4*leastHeadroom)
	if !reaches(func(percent uint64) bool { return percent == leastPercent }) {
		t.Error("a large heap may grow by more than the least")
	}
	runtime.KeepAlive(large)
	if !reaches(func(percent uint64) bool { return percent > 100 }) {
		t.Error("a small heap may no more than double")
	}
}
