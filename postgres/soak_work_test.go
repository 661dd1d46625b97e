//go:build unix

package postgres

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/soakjob"
)

const workNest = "work"

var soakSteps = []crows.Step{
	{ID: "a", Crow: "Hugin", Task: "Begin."},
	{ID: "b", Crow: "Hugin", Task: "Begin."},
	{ID: "c", Crow: "Hugin", Task: "End.", After: []string{"a", "b"}, Reviewer: "Hugin"},
}

// keepWorking adds a document that has a word of its own, and then starts a workflow on that word at
// another server, twice a second. It gives the workflows' threads.
func (s *soak) keepWorking(ctx context.Context) (threads []string) {
	for pause(ctx, time.Second/2) {
		word := strconv.FormatUint(rand.Uint64(), 36)
		s.insist(len(threads), func(ctx context.Context, n *node) error {
			_, err := n.PutDocument(ctx, workNest, crows.Upload{Name: word, Data: []byte(word)}, "")
			return err
		})
		threads = append(threads, s.begin(len(threads)+1, workNest, crows.Post{Body: word, Steps: soakSteps, Key: word, Fresh: true}))
	}
	return threads
}

// keepRunning starts the soaks' shared job every other second, and gives its threads.
func (s *soak) keepRunning(ctx context.Context) (threads []string) {
	for pause(ctx, 2*time.Second) {
		post := soakjob.Post()
		post.Key = strconv.Itoa(len(threads))
		threads = append(threads, s.begin(len(threads), workNest, post))
	}
	return threads
}

// checkWorkflows wants each step answered once, from its workflow's own document.
func (s *soak) checkWorkflows(threads []string) {
	for _, id := range threads {
		thread, err := s.nodes[0].Wait(s.Context(), workNest, id)
		s.Must(err)
		var shape []string
		for _, m := range thread.Replies {
			shape = append(shape, m.Author+" "+m.Step+string(m.Review)+string(m.Stall))
			if m.Step != "" && m.Review == "" && (len(m.Citations) != 1 || m.Citations[0].Path != thread.Message.Body) {
				s.Errorf("the step %s of %s cites %v", m.Step, id, m.Citations)
			}
		}
		slices.Sort(shape)
		s.Equal(strings.Join(shape, ", "), "Hugin a, Hugin b, Hugin c, Hugin capprove, Quill ")
	}
	documents, err := s.nodes[1].Documents(s.Context(), workNest)
	s.Must(err)
	s.Equal(len(documents), len(threads))
	s.Logf("%d workflows, each on a document of its own, had each step answered once", len(threads))
}
