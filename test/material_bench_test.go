//go:build unix

package test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// processorTime reports what the loop's body costs this process and its children.
func processorTime(b *testing.B, body func()) {
	used := func() (sum time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			check(syscall.Getrusage(who, &usage))
			sum += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return sum
	}
	before := used()
	for b.Loop() {
		body()
	}
	b.ReportMetric((used()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

// BenchmarkFindText looks through 100,000 passages of Go's own source, beside grep over the same files.
func BenchmarkFindText(b *testing.B) {
	r, folder, left := newRig(b), b.TempDir(), 100_000
	source := os.DirFS(strings.TrimSpace(string(must(exec.CommandContext(r.ctx, "go", "env", "GOROOT").Output()))))
	check(fs.WalkDir(source, "src", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && left > 0 && strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") && must(entry.Info()).Size() < 600<<10 {
			data := must(fs.ReadFile(source, path))
			left -= must(r.addDocument(path, string(data))).Passages
			err = os.WriteFile(filepath.Join(folder, strings.ReplaceAll(path, "/", "_")), data, 0o600)
		}
		return err
	}))
	room := &record.Room{Nest: record.Nest{ID: must(r.Nest(r.ctx, "n")).ID}}
	check(store.Unwrap(r.store).Tidy(r.ctx, room.ID))
	reader := r.View().Library.Library.Reader(r.ctx, room, record.Owner)
	for _, text := range []string{"night porter", "deadlock", "garbage collector", "out of range", "the"} {
		b.Run(text+"/Crows", func(b *testing.B) {
			processorTime(b, func() { b.ReportMetric(float64(len(must(reader.FindText(text)).Finds)), "documents") })
		})
		b.Run(text+"/grep", func(b *testing.B) {
			processorTime(b, func() {
				found, _ := exec.CommandContext(r.ctx, "grep", "-rliF", text, folder).Output() // it fails where it finds nothing
				b.ReportMetric(float64(strings.Count(string(found), "\n")), "documents")
			})
		})
	}
}

// BenchmarkATurnAmongDocuments asks a question that names none, and one that names one.
func BenchmarkATurnAmongDocuments(b *testing.B) {
	r, added := newRig(b, "Hugin"), 0
	r.brain.script("Hugin", "Fine.")
	for _, count := range []int{0, 100, 10_000} {
		for ; added < count; added++ {
			must(r.addDocument(fmt.Sprintf("area-%d/note-%d.md", added%50, added), "Ovens are cleaned on Mondays."))
		}
		check(store.Unwrap(r.store).Tidy(r.ctx, must(r.Nest(r.ctx, "n")).ID))
		for _, question := range []string{"hello", "note-7.md"} {
			b.Run(fmt.Sprint(count, "/", question), func(b *testing.B) { processorTime(b, func() { r.askFresh("@Hugin " + question) }) })
		}
	}
}
