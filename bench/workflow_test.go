package bench

import (
	"fmt"
	"testing"
	"time"

	"crows.example/crows"
)

// BenchmarkWorkflow gives the time that a step adds, in chains of 5 and of 50 with a brain that
// answers at once. The sizes take turns, so that both meet the same machine.
func BenchmarkWorkflow(b *testing.B) {
	n := newNest(b, b.TempDir(), 0)
	defer n.close(b)
	sizes, took := []int{5, 50}, map[int]time.Duration{}
	for b.Loop() {
		for _, size := range sizes {
			post := crows.Post{Body: "a job", Steps: chain(size), Fresh: true, Wait: time.Minute}
			start := time.Now()
			for range 50 / size {
				thread, err := n.flock.Post(b.Context(), nestName, post)
				check(b, err)
				if len(thread.Results()) != 1 {
					b.Fatalf("the workflow did not finish: %+v", thread.Replies)
				}
			}
			took[size] += time.Since(start)
		}
	}
	for _, size := range sizes {
		b.ReportMetric(float64(took[size].Microseconds())/float64(50*b.N), fmt.Sprintf("µs/step-of-%d", size))
	}
	b.ReportMetric(float64(took[50])/float64(took[5]), "ratio")
}

func chain(size int) []crows.Step {
	steps := make([]crows.Step, size)
	for i := range steps {
		steps[i] = crows.Step{ID: fmt.Sprint("step", i), Crow: "Hugin", Task: "Carry the work on."}
		if i > 0 {
			steps[i].After = []string{steps[i-1].ID}
		}
	}
	return steps
}
