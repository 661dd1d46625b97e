package passages

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/sqlite"
)

var most = flag.Int("passages", 100_000, "the larger size; the smaller is a tenth of it")

const queries, largestFile = 300, 600 << 10

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// BenchmarkPassages keeps Go's own source as the documents of two nests, and asks each the same way.
func BenchmarkPassages(b *testing.B) {
	s := must(sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "crows.db")))
	flock := must(crows.New(s, nil, crows.DefaultGuardrails()))
	defer func() { check(errors.Join(flock.Close(context.Background()), s.Close())) }()

	var nests []*nest
	for _, size := range []int{*most / 10, *most} {
		n := &nest{Flock: flock, ctx: b.Context(), name: fmt.Sprint(size), size: size}
		id := must(flock.CreateNest(n.ctx, crows.Nest{Name: n.name})).ID
		usual := n.postsDuring(func() { time.Sleep(3 * time.Second) })
		began := time.Now()
		adding := n.postsDuring(n.fill)
		took := time.Since(began)
		check(store.Unwrap(s).Tidy(n.ctx, id))
		b.Logf("%d passages: added in %v; then a heap of %d KiB; posts %v as usual, %v meanwhile", size, took.Round(time.Second), heap()>>10, usual, adding)
		nests = append(nests, n)
	}
	large := nests[1]
	b.Logf("one document of 50 MiB: posts %v meanwhile", large.postsDuring(large.putLargest))

	var searchers []*searcher
	for _, n := range nests {
		asked, index := n.mirror(filepath.Join(b.TempDir(), "bleve"))
		defer index.Close()
		searchers = append(searchers,
			&searcher{name: "Crows, " + n.name, asked: asked, search: n.search},
			&searcher{name: "bleve, " + n.name, asked: asked, search: func(query string) []string { return searchBleve(index, query) }})
	}
	for i := range 2 * queries { // in turn, so that all meet the same load; the first half warms up
		for _, s := range searchers {
			s.ask(i%queries, i >= queries)
		}
	}
	for _, s := range searchers {
		b.Logf("%s: %v; the query's passage is among the ten in %d of %d", s.name, s.times, s.hits, queries)
	}
}

func heap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

type times []time.Duration

func (t times) String() string {
	slices.Sort(t)
	at := func(percent int) time.Duration { return t[len(t)*percent/100].Round(10 * time.Microsecond) }
	return fmt.Sprintf("median %v, p90 %v, p99 %v", at(50), at(90), at(99))
}

type nest struct {
	*crows.Flock

	ctx  context.Context
	name string
	size int
}

// sources gives the same files in the same order each time, from all over the tree.
func sources() (paths []string) {
	check(fs.WalkDir(os.DirFS(build.Default.GOROOT), "src", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") && must(entry.Info()).Size() < largestFile {
			paths = append(paths, path)
		}
		return err
	}))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths
}

func source(path string) []byte { return must(os.ReadFile(filepath.Join(build.Default.GOROOT, path))) }

func (n *nest) fill() {
	for left, paths := n.size, sources(); left > 0; paths = paths[1:] {
		left -= must(n.PutDocument(n.ctx, n.name, crows.Upload{Name: paths[0], Data: source(paths[0])}, "")).Passages
	}
}

func (n *nest) putLargest() {
	var data []byte
	for paths := sources(); len(data) < 50<<20-largestFile; paths = paths[1:] {
		data = append(data, source(paths[0])...)
	}
	must(n.PutDocument(n.ctx, "general", crows.Upload{Name: "all.txt", Data: data}, ""))
}

// postsDuring times a post to another nest every 10 ms.
func (n *nest) postsDuring(work func()) (took times) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		began := time.Now()
		must(n.Post(n.ctx, "general", crows.Post{Kind: crows.Say, Body: "meanwhile"}))
		took = append(took, time.Since(began))
		select {
		case <-done:
			return took
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (n *nest) search(query string) (texts []string) {
	for _, p := range must(n.View().Library.Passages(n.ctx, n.name, query, 10)) {
		texts = append(texts, p.Text)
	}
	return texts
}

// question is eight words in a row, of a comment in one passage.
type question struct{ text, passage string }

var eightWords = regexp.MustCompile(`// (\pL+(?: \pL+){7})`)

// mirror gives bleve the nest's passages, with its default index and analyzer, and draws the questions.
func (n *nest) mirror(path string) (asked []question, index bleve.Index) {
	mapping, field := bleve.NewIndexMapping(), bleve.NewTextFieldMapping()
	field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)
	mapping.DefaultField, mapping.ScoringModel = "text", "bm25"
	index = must(bleve.New(path, mapping))
	batch := index.NewBatch()
	for _, doc := range must(n.Documents(n.ctx, n.name)) {
		var passages []crows.Passage
		for len(passages) < doc.Passages {
			passages = append(passages, must(n.View().Library.DocumentPassages(n.ctx, n.name, doc.Path, len(passages)+1, 1000))...)
		}
		for _, p := range passages {
			check(batch.Index(fmt.Sprint(p.Name()), map[string]string{"text": p.Text}))
			if m := eightWords.FindStringSubmatch(p.Text); m != nil && p.N > 1 { // the first has the licence
				asked = append(asked, question{m[1], p.Text})
			}
		}
		if batch.Size() > 5000 {
			check(index.Batch(batch))
			batch.Reset()
		}
	}
	check(index.Batch(batch))
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(asked), func(i, j int) { asked[i], asked[j] = asked[j], asked[i] })
	return asked[:queries], index
}

func searchBleve(index bleve.Index, query string) (texts []string) {
	request := bleve.NewSearchRequest(bleve.NewMatchQuery(query))
	request.Fields = []string{"text"}
	for _, hit := range must(index.Search(request)).Hits {
		texts = append(texts, hit.Fields["text"].(string))
	}
	return texts
}

type searcher struct {
	name   string
	asked  []question
	search func(string) []string
	times  times
	hits   int
}

func (s *searcher) ask(i int, counts bool) {
	began := time.Now()
	found := s.search(s.asked[i].text)
	if !counts {
		return
	}
	if s.times = append(s.times, time.Since(began)); slices.Contains(found, s.asked[i].passage) {
		s.hits++
	}
}
