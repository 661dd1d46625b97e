//go:build unix

package postgres

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
)

const (
	tickNest      = "ticks"
	soakSchedules = 10
	leastTicks    = 200
)

// receiver takes the soak's notices, and turns every tenth try away.
type receiver struct {
	url string

	mu    sync.Mutex
	tries int
	taken int
	ids   map[string]map[string]bool // by thread
}

func newReceiver(s *soak) *receiver {
	r := &receiver{ids: map[string]map[string]bool{}}
	server := httptest.NewServer(r)
	s.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var n unattended.Notice
	err := json.NewDecoder(request.Body).Decode(&n)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tries++
	if err != nil || r.tries%10 == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if r.ids[n.Thread.Message.ID] == nil {
		r.ids[n.Thread.Message.ID] = map[string]bool{}
	}
	r.taken++
	r.ids[n.Thread.Message.ID][request.Header.Get("Webhook-Id")] = true
}

// home makes a server's home, whose settings send notices to the receiver.
func (s *soak) home() string {
	home := s.TempDir()
	s.Must(os.WriteFile(filepath.Join(home, "crows.yaml"), []byte("notify: [{url: '"+s.receiver.url+"'}]"), 0o600))
	return home
}

// startSchedules has half of them only say something, so that no open thread could hide a doubled tick.
func (s *soak) startSchedules() {
	for i := range soakSchedules {
		post := crows.Post{Body: "@Hugin tick", Kind: []crows.Kind{crows.Say, crows.Request}[i%2], Fresh: true}
		_, err := s.nodes[i%len(s.nodes)].PutSchedule(s.Context(), tickNest, unattended.Schedule{Name: fmt.Sprint("s", i), Cron: "@every 1s", Post: post})
		s.Must(err)
	}
}

// checkTicks stops the schedules, and gives the threads that they began.
func (s *soak) checkTicks() (threads []string) {
	stopped := time.Now()
	for i := range soakSchedules {
		_, err := s.nodes[0].PauseSchedule(s.Context(), tickNest, fmt.Sprint("s", i), true)
		s.Must(err)
	}
	ticks, last, gaps := 0, map[string]time.Time{}, []time.Duration{}
	_, err := s.nodes[1].Walk(s.Context(), tickNest, 0, func(m crows.Message) (err error) {
		if m.Schedule == "" {
			return nil
		}
		before, known := last[m.Schedule]
		if before.Unix() == m.CreatedAt.Unix() {
			s.Errorf("%s posted twice for the tick at %v", m.Schedule, before)
		}
		ticks, last[m.Schedule] = ticks+1, m.CreatedAt
		if m.Kind == crows.Request {
			threads = append(threads, m.ID)
			_, err = s.nodes[1].Wait(s.Context(), tickNest, m.ID)
		} else if known {
			gaps = append(gaps, m.CreatedAt.Sub(before))
		}
		return err
	})
	s.Must(err)
	for name, at := range last {
		if stopped.Sub(at) > takeoverTime {
			s.Errorf("%s has not ticked since %v", name, at)
		}
	}
	if ticks < leastTicks {
		s.Fatalf("only %d ticks were posted; run for longer", ticks)
	}
	s.Logf("%d ticks posted, none twice; between two of a schedule: %s", ticks, spread(gaps))
	return threads
}

// checkNotices waits until none is queued, and then wants one for each thread.
func (s *soak) checkNotices(threads []string) {
	for deadline := time.Now().Add(3 * takeoverTime); time.Now().Before(deadline); time.Sleep(time.Second) {
		var unsent struct{ Notices []unattended.UnsentNotice }
		s.Must(s.nodes[0].Do(s.Context(), http.MethodGet, "/notices", nil, &unsent))
		if len(unsent.Notices) == 0 {
			break
		}
	}
	r := s.receiver
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range threads {
		if len(r.ids[id]) != 1 {
			s.Errorf("the thread %s had notices with %d ids", id, len(r.ids[id]))
		}
	}
	s.Logf("%d threads, of which %d had their notice, in %d tries; %d came a second time", len(threads), len(r.ids), r.tries, r.taken-len(r.ids))
}
