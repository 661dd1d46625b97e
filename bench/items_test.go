//go:build unix

package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/sqlite"
)

// BenchmarkItems gives the processor time of one item among 40 and among 400, for each kind of each, with
// a brain that answers at once. The sizes take turns, so that both meet the same machine.
func BenchmarkItems(b *testing.B) {
	for _, each := range []string{"list", "documents", "sections", "rows"} {
		b.Run(each, func(b *testing.B) {
			sizes, took := []int{40, 400}, map[int]time.Duration{}
			runs := map[int]func(){40: itemsRun(b, each, 40), 400: itemsRun(b, each, 400)}
			for b.Loop() {
				for _, size := range sizes {
					start := processorTime(b)
					for range 400 / size {
						runs[size]()
					}
					took[size] += processorTime(b) - start
				}
			}
			for _, size := range sizes {
				b.ReportMetric(float64(took[size].Microseconds())/float64(400*b.N), fmt.Sprintf("µs/item-of-%d", size))
			}
			b.ReportMetric(float64(took[400])/float64(took[40]), "ratio")
		})
	}
}

// itemsRun gives what runs a workflow of so many items, in a store of its own.
func itemsRun(b *testing.B, each string, size int) func() {
	repeated := func(format string) string {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	list := repeated("- the thing that is number %d\n")
	brain := crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		if call.Crow == "Munin" {
			return crows.Reply{Text: list}, nil
		}
		return crows.Reply{Text: "It is done."}, nil
	})
	store, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "crows.db"))
	check(b, err)
	flock, err := crows.New(store, brain, crows.DefaultGuardrails())
	check(b, err)
	b.Cleanup(func() { (&nest{store: store, flock: flock}).close(b) })
	for _, name := range []string{"Hugin", "Munin"} {
		_, err := flock.PutCrow(b.Context(), crows.Crow{Name: name, Prompt: "You work."})
		check(b, err)
	}
	_, err = flock.CreateNest(b.Context(), crows.Nest{Name: "items", Members: []string{"Hugin", "Munin"}})
	check(b, err)

	post := crows.Post{Body: "a job", Fresh: true, Wait: 5 * time.Minute, Steps: []crows.Step{{ID: "one", Crow: "Hugin", Task: "Do it.", Each: each}}}
	switch each {
	case "list":
		post.Steps = append(post.Steps, crows.Step{ID: "list", Crow: "Munin", Task: "List them."})
	case "documents":
		for i := range size {
			_, err := flock.View().Library.PutDocument(b.Context(), "items", crows.Upload{Name: fmt.Sprint(i, ".md"), Data: []byte("The dough rests and rises.")}, "")
			check(b, err)
		}
	case "sections":
		post.Attachments = []crows.Upload{{Name: "book.md", Data: []byte(repeated("## Chapter %d\n\n" + strings.Repeat("The dough rests and rises. ", 160) + "\n\n"))}}
	case "rows":
		post.Attachments = []crows.Upload{{Name: "form.csv", Data: []byte("No,Question\n" + repeated("%d,When is the oven cleaned?\n"))}}
	}
	return func() {
		thread, err := flock.Post(b.Context(), "items", post)
		check(b, err)
		if got := len(thread.Results()); got != size {
			b.Fatalf("%d of %d items were answered: %+v", got, size, thread.Replies[len(thread.Replies)-1])
		}
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
