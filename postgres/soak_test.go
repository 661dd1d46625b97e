//go:build unix

package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/crowsbin"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/internal/testkit/soakjob"
)

const (
	soakToken    = "soak-token-0123456789abcdef0123456789"
	postEvery    = 50 * time.Millisecond
	posters      = 32 // unbounded, the retries after a fault would swamp a small machine for good
	modelTime    = 300 * time.Millisecond
	outage       = 10 * time.Second // longer than a takeover, so that the others have to step in
	takeoverTime = 20 * time.Second
)

var (
	soakNests = []string{"a", "b", "c", "d"}
	jobName   = regexp.MustCompile(`job \d+`)
)

// TestSoak keeps three real servers under load, with workflows, documents, schedules and notices,
// while in turn one is killed, one is frozen and PostgreSQL crashes. It runs on the clock, since time
// is what it measures.
func TestSoak(t *testing.T) {
	if os.Getenv("CROWS_TEST_SOAK") != "1" {
		t.Skip("set CROWS_TEST_SOAK=1 to run for five minutes, or for CROWS_TEST_SOAK_TIME")
	}
	s := &soak{Fixture: &storetest.Fixture{TB: t}, calls: map[string][]time.Time{}, posted: map[string]string{}, latest: map[string]string{}}
	length, err := time.ParseDuration(cmp.Or(os.Getenv("CROWS_TEST_SOAK_TIME"), "5m"))
	s.Must(err)
	s.setUp()
	s.startSchedules()

	ctx, cancel := context.WithTimeout(t.Context(), length)
	defer cancel()
	var load sync.WaitGroup
	load.Go(func() {
		posting := make(chan struct{}, posters)
		for job := 0; pause(ctx, postEvery); job++ {
			posting <- struct{}{}
			load.Go(func() { s.post(job); <-posting })
		}
	})
	var workflows, runs []string
	load.Go(func() { workflows = s.keepWorking(ctx) })
	load.Go(func() { runs = s.keepRunning(ctx) })
	var faults [3]int
	for i := 0; pause(ctx, 2*time.Second); i++ {
		faults[i%3]++
		switch node := s.nodes[rand.IntN(len(s.nodes))]; i % 3 {
		case 0:
			node.kill()
			time.Sleep(outage)
			s.start(node)
		case 1:
			s.Must(node.process.Process.Signal(syscall.SIGSTOP))
			time.Sleep(outage)
			s.Must(node.process.Process.Signal(syscall.SIGCONT))
		case 2:
			s.database.Crash(t)
			time.Sleep(2 * time.Second)
			s.database.Start(t)
		}
		s.catchUp()
	}
	load.Wait()
	t.Logf("%v with %d kills, %d freezes and %d crashes of PostgreSQL", length, faults[0], faults[1], faults[2])
	scheduled := s.checkTicks()
	s.check()
	s.checkWorkflows(workflows)
	for _, id := range runs {
		s.Must(soakjob.Check(t.Context(), s.nodes[0].Client, workNest, id))
	}
	t.Logf("%d runs went through their material", len(runs))
	s.checkNotices(slices.AppendSeq(slices.Concat(scheduled, workflows, runs), maps.Values(s.posted)))
}

type soak struct {
	*storetest.Fixture

	database *pgtest.Server
	receiver *receiver
	nodes    []*node

	mu     sync.Mutex
	calls  map[string][]time.Time // by crow and job
	posted map[string]string      // the ids that were acknowledged, by job
	latest map[string]string      // the last of them, by nest
}

type node struct {
	*client.Client

	binary  string
	env     []string
	process *exec.Cmd
}

func (n *node) kill() {
	_ = n.process.Process.Kill()
	_ = n.process.Wait()
}

func (s *soak) setUp() {
	binary := crowsbin.Path(s)
	s.database, s.receiver = pgtest.New(s), newReceiver(s)
	url, model := s.database.URL(s), modeltest.New(s)
	model.Answer(modeltest.Anyone, s.answer)
	for range 3 {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		s.Must(err)
		s.Must(free.Close())
		n := &node{Client: client.New("http://"+free.Addr().String(), soakToken), binary: binary, env: []string{
			"CROWS_HOME=" + s.home(), "CROWS_ADDR=" + free.Addr().String(), "CROWS_TOKEN=" + soakToken, "CROWS_DATABASE_URL=" + url,
			"CROWS_BASE_URL=" + model.URL, "CROWS_MODEL=m", "CROWS_MAX_CROWS_IN_FLIGHT=48",
		}}
		n.env = append(n.env, soakjob.Settings...)
		s.start(n)
		s.Cleanup(n.kill)
		s.nodes = append(s.nodes, n)
	}
	for _, crow := range []string{crows.Quill, "Hugin"} {
		_, err := s.nodes[0].UpdateCrow(s.Context(), crow, catalog.CrowPatch{Prompt: new("Help."), Model: new(modeltest.Model(crow))})
		s.Must(err)
	}
	for _, nest := range append([]string{tickNest, workNest}, soakNests...) {
		_, err := s.nodes[0].CreateNest(s.Context(), crows.NestPatch{Name: &nest, Members: &[]string{"Hugin"}})
		s.Must(err)
	}
}

func (s *soak) start(n *node) {
	n.process = exec.Command(n.binary, "serve")
	n.process.Env = n.env
	s.Must(n.process.Start())
	for deadline := time.Now().Add(takeoverTime); ; time.Sleep(postEvery) {
		if _, err := n.Me(s.Context()); err == nil || time.Now().After(deadline) {
			s.Must(err)
			return
		}
	}
}

func (s *soak) answer(call modeltest.Call) modeltest.Reply {
	job := jobName.FindString(call.Text)
	s.mu.Lock()
	if job != "" { // and not a tick or a step
		s.calls[call.Crow+job] = append(s.calls[call.Crow+job], time.Now())
	}
	s.mu.Unlock()
	time.Sleep(modelTime)
	if call.Crow == crows.Quill {
		return modeltest.Reply{Text: `RELAY {"crow":"Hugin","task":"` + job + `"}`}
	}
	return modeltest.Reply{Text: "KIND: deliver\n" + cmp.Or(job, soakjob.Answer(call.Text), "tock [1]\nREVIEW: approve")}
}

// insist tries one server after another, until one acknowledges.
func (s *soak) insist(first int, send func(context.Context, *node) error) {
	for try := first; pause(s.Context(), postEvery); try++ {
		ctx, cancel := context.WithTimeout(s.Context(), 2*time.Second)
		err := send(ctx, s.nodes[try%len(s.nodes)])
		cancel()
		if err == nil {
			return
		}
	}
}

// begin insists on a post, which must have a key, and gives its id.
func (s *soak) begin(first int, nest string, post crows.Post) (id string) {
	s.insist(first, func(ctx context.Context, n *node) error {
		thread, err := n.Post(ctx, nest, post)
		id = thread.Message.ID
		return err
	})
	return id
}

func (s *soak) post(number int) {
	job, nest := fmt.Sprint("job ", number), soakNests[number%len(soakNests)]
	id := s.begin(number, nest, crows.Post{Body: job, Key: job, Fresh: true})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted[job], s.latest[nest] = id, id
}

// catchUp waits for the posts so far, so that each delay is one fault's and not the sum of several.
func (s *soak) catchUp() {
	ctx, cancel := context.WithTimeout(s.Context(), takeoverTime)
	defer cancel()
	s.mu.Lock()
	ids := maps.Clone(s.latest)
	s.mu.Unlock()
	for nest, id := range ids {
		_, _ = s.nodes[0].Wait(ctx, nest, id) // check finds what never ends
	}
}

// threads waits until nothing is owed, and gives each job's messages.
func (s *soak) threads() map[string][]crows.Message {
	ctx, cancel := context.WithTimeout(s.Context(), 3*takeoverTime)
	defer cancel()
	threads := map[string][]crows.Message{}
	for _, nest := range soakNests {
		var seq int64
		_, err := s.nodes[0].Walk(ctx, nest, 0, func(m crows.Message) (err error) {
			if m.Author == crows.Owner {
				_, err = s.nodes[1].Wait(ctx, nest, m.ID)
			}
			return err
		})
		s.Must(err)
		_, err = s.nodes[2].Walk(s.Context(), nest, 0, func(m crows.Message) error {
			seq++
			s.Equal(m.Seq, seq)
			threads[m.Body] = append(threads[m.Body], m)
			return nil
		})
		s.Must(err)
	}
	return threads
}

func (s *soak) check() {
	threads := s.threads()
	var took, takeovers []time.Duration
	for job, id := range s.posted {
		var shape []string
		for _, m := range threads[job] {
			shape = append(shape, m.Author+" "+string(m.Kind))
		}
		if got := strings.Join(shape, ", "); got != "owner request, Quill request, Hugin deliver" || threads[job][0].ID != id {
			s.Errorf("%s was acknowledged as %s, and the log has: %s", job, id, got)
			continue
		}
		took = append(took, threads[job][2].CreatedAt.Sub(threads[job][0].CreatedAt))
	}
	s.Equal(len(threads), len(s.posted))
	// A takeover is timed from the start of the lost call, which is before the fault.
	for _, starts := range s.calls {
		for i := 1; i < len(starts); i++ {
			takeovers = append(takeovers, starts[i].Sub(starts[i-1]))
		}
	}
	if len(took) == 0 || len(takeovers) == 0 {
		s.Fatal("no turn was taken over, so the run shows nothing")
	}
	s.Logf("%d posts acknowledged, %d of them relayed and answered exactly once", len(s.posted), len(took))
	s.Logf("from post to answer, with two model calls of %v: %s", modelTime, spread(took))
	s.Logf("%d calls were repeated by a takeover: %s", len(takeovers), spread(takeovers))
	if slowest := slices.Max(append(took, takeovers...)); slowest > takeoverTime {
		s.Errorf("a turn waited %v", slowest)
	}
}

func spread(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("median %v, longest %v", times[len(times)/2].Round(time.Millisecond), slices.Max(times).Round(time.Millisecond))
}
