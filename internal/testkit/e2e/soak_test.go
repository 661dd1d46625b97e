//go:build unix

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/soakjob"
)

// jobs are the kinds of thread in the soak, each with the authors of its replies, sorted.
var jobs = []struct {
	post    crows.Post
	authors string
}{
	{crows.Post{Body: "get Hugin to do it"}, "Hugin Quill"},
	{crows.Post{Body: "@Soot @Munin in turn"}, "Munin Soot"},
	{crows.Post{Body: "@Hugin @Munin @Soot vote", Mode: crows.Conspiracy, Verdict: crows.Vote}, "Hugin Munin Quill Soot"},
	{crows.Post{Body: "a job", Steps: []crows.Step{
		{ID: "a", Crow: "Munin", Task: "go"}, {ID: "b", Crow: "Hugin", Task: "go", Each: "a", Reviewer: "Soot"}, {ID: "c", Crow: "Rook", Task: "go", After: []string{"a"}},
	}}, "Hugin Munin Quill Rook Soot"},
	{soakjob.Post(), strings.Repeat("Hugin ", 10) + "Quill"},
	{crows.Post{Body: "a remark", Kind: crows.Say}, ""},
}

func TestSoakKillsLoseAndDoubleNothing(t *testing.T) {
	if os.Getenv("CROWS_TEST_SOAK") == "" {
		t.Skip("set CROWS_TEST_SOAK=1 to kill a busy server 200 times")
	}
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("CROWS_TEST_SOAK_ROUNDS"), "200"))
	must(t, err)
	model := modeltest.New(t)
	model.Answer("Quill", slowly(`RELAY {"crow":"Hugin","task":"do it"}`))
	model.Answer(modeltest.Anyone, slowly("KIND: deliver\nREVIEW: approve\nANSWER: yes"))
	// The job's small context also keeps the calls that the model remembers small.
	in := newInstall(t, model.URL, append(soakjob.Settings, "CROWS_MAX_CROWS_IN_FLIGHT=16")...).built()
	in.start("crow", "set", "Quill", "--model", modeltest.Model("Quill")).exits(0)

	// A remark opens no thread, for which a tick would be skipped.
	remark := filepath.Join(t.TempDir(), "post.json")
	must(t, os.WriteFile(remark, []byte(`{"kind": "say", "body": "a remark"}`), 0o600))
	in.start("schedule", "set", "tick", "--cron", "@every 1s", "--post", remark).exits(0)

	var acknowledged sync.Map // a post's body by its id
	var documents []string
	for round := range rounds {
		server, c := in.serve()
		ctx, stop := context.WithCancel(t.Context())
		var posters sync.WaitGroup
		for poster := range 8 {
			posters.Go(func() { keepPosting(ctx, t, c, fmt.Sprintf("%d.%d", round, poster), &acknowledged) })
		}
		posters.Go(func() { documents = keepAdding(ctx, t, c, documents) })
		time.Sleep(rand.N(400 * time.Millisecond)) // the moment of the kill is what is left to chance
		server.signal(syscall.SIGKILL).exits(-1)
		stop()
		posters.Wait()
		c.Close()
	}

	_, c := in.serve()
	ticks := checkTicks(t, c)
	checkDocuments(t, c, documents)
	threads, posts := checkThreads(t, c), 0
	for id, body := range acknowledged.Range {
		if posts++; threads[id.(string)] != body {
			t.Errorf("the acknowledged post %s (%q) is now %q", id, body, threads[id.(string)])
		}
	}
	if posts < rounds {
		t.Errorf("only %d posts were acknowledged, which is no load", posts)
	}
	t.Logf("%d kills, %d posts acknowledged, %d stored, %d of them ticks, %d documents, %d model calls", rounds, posts, len(threads), ticks, len(documents), len(model.Calls()))
}

func slowly(text string) func(modeltest.Call) modeltest.Reply {
	return func(call modeltest.Call) modeltest.Reply {
		time.Sleep(rand.N(20 * time.Millisecond))
		return modeltest.Reply{Text: cmp.Or(soakjob.Answer(call.Text), text)}
	}
}

func keepPosting(ctx context.Context, t *testing.T, c *client.Client, poster string, acknowledged *sync.Map) {
	for n := 0; ctx.Err() == nil; n++ {
		post := jobs[rand.N(len(jobs))].post
		post.Body += fmt.Sprintf(" #%s.%d", poster, n)
		thread, err := c.Post(ctx, "general", post)
		if err == nil {
			acknowledged.Store(thread.Message.ID, post.Body)
			_, err = c.Wait(ctx, "general", thread.Message.ID)
		}
		if err != nil && ctx.Err() == nil {
			t.Error(err)
			return
		}
	}
}

// keepAdding adds documents, each named after a word that only it has, and gives all that were acknowledged.
func keepAdding(ctx context.Context, t *testing.T, c *client.Client, added []string) []string {
	for {
		word := fmt.Sprintf("w%x", rand.Uint64()) // with no z, so that it cannot hold one of the job's words
		if _, err := c.PutDocument(ctx, "general", crows.Upload{Name: word, Data: []byte("How to vote on a job: " + word)}, ""); err != nil {
			if crows.CodeOf(err) != "" { // and not the kill
				t.Error(err)
			}
			return added
		}
		added = append(added, word)
	}
}

func checkDocuments(t *testing.T, c *client.Client, added []string) {
	if len(added) == 0 {
		t.Error("no document was acknowledged")
	}
	for _, word := range added {
		found, err := c.Passages(t.Context(), "general", word, 2)
		must(t, err)
		if len(found) == 0 || found[0].Path != word || len(found) > 1 && found[1].Path == word {
			t.Errorf("the acknowledged document %s is found as %v", word, found)
		}
	}
}

// checkTicks stops the schedule, and counts its posts.
func checkTicks(t *testing.T, c *client.Client) int {
	_, err := c.PauseSchedule(t.Context(), "general", "tick", true)
	must(t, err)
	ticks := map[int64]bool{}
	for _, m := range wholeLog(t.Context(), t, c) {
		if m.Schedule == "" {
			continue
		}
		if ticks[m.CreatedAt.Unix()] {
			t.Errorf("the tick at %v posted twice", m.CreatedAt)
		}
		ticks[m.CreatedAt.Unix()] = true
	}
	if len(ticks) == 0 {
		t.Error("the schedule never posted")
	}
	return len(ticks)
}

// checkThreads waits for every stored thread, acknowledged or not, and checks that each crow that
// was asked answered once. It gives the posts' bodies by their ids.
func checkThreads(t *testing.T, c *client.Client) map[string]string {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	bodies := map[string]string{}
	for _, m := range wholeLog(ctx, t, c) {
		if m.Author == crows.Owner {
			_, err := c.Wait(ctx, "general", m.ID)
			must(t, err)
			bodies[m.ID] = m.Body
		}
	}
	authors := map[string][]string{}
	for _, m := range wholeLog(ctx, t, c) {
		if authors[m.Thread] = append(authors[m.Thread], m.Author); m.Stall != "" {
			t.Errorf("%s stalled in %s: %s", m.Author, m.Thread, m.Body)
		}
	}
	runs := 0
	for id, body := range bodies {
		if strings.HasPrefix(body, soakjob.Post().Body) {
			runs++
			must(t, soakjob.Check(ctx, c, "general", id))
		}
		for _, job := range jobs {
			if got := strings.Join(slices.Sorted(slices.Values(authors[id])), " "); strings.HasPrefix(body, job.post.Body) && got != job.authors {
				t.Errorf("%s (%q) was answered by %q, want %q", id, body, got, job.authors)
			}
		}
	}
	t.Logf("%d runs went through their material", runs)
	return bodies
}
