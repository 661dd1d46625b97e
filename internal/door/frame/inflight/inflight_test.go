package inflight

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"crows.example/crows/internal/rules/record"
)

// crowd is callers who each hold their room until they are told to leave.
type crowd struct {
	Budget

	t      *testing.T
	lock   sync.Mutex
	served []string
	leave  []chan struct{}
}

// send starts a request, and returns once it holds its room or waits for it.
func (c *crowd) send(who string, r *http.Request, enter func(*http.Request) error) {
	go c.Serve(who, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if enter(r) != nil {
			return
		}
		leave := make(chan struct{})
		c.lock.Lock()
		c.served, c.leave = append(c.served, who), append(c.leave, leave)
		c.lock.Unlock()
		select {
		case <-leave:
		case <-r.Context().Done():
		}
	}), httptest.NewRecorder(), r.WithContext(c.t.Context()))
	synctest.Wait()
}

// upload claims a size, but spares the test the bytes.
func (c *crowd) upload(who string, size int64) {
	c.send(who, httptest.NewRequest(http.MethodPut, "/", nil), func(r *http.Request) error {
		return exchangeOf(r.Context()).body.await(r.Context(), Limit{}.weight(size, 0))
	})
}

func (c *crowd) read(who string) {
	c.send(who, httptest.NewRequest(http.MethodGet, "/", nil), func(r *http.Request) error { return Expect(r.Context(), PageBytes) })
}

func (c *crowd) finish(n int) {
	close(c.leave[n])
	synctest.Wait()
}

func (c *crowd) want(served ...string) {
	c.t.Helper()
	if !slices.Equal(c.served, served) {
		c.t.Fatalf("served %v, want %v", c.served, served)
	}
}

func TestLargeBodiesTakeTurnsAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &crowd{t: t}
		for _, who := range []string{"ada", "ada", "ada", "bo", "bo", "cy", "di"} {
			c.upload(who, 50<<20)
		}
		c.want("ada", "bo")
		c.upload("ed", 10<<20)
		c.read("ada")
		c.want("ada", "bo", "ed", "ada")
		for _, n := range []int{0, 1, 4} {
			c.finish(n)
		}
		c.want("ada", "bo", "ed", "ada", "cy", "di", "ada")
	})
}

type stuckWriter struct {
	http.ResponseWriter

	until context.Context
}

func (stuckWriter) Flush() {}

func (w stuckWriter) Write([]byte) (int, error) {
	<-w.until.Done()
	return 0, w.until.Err()
}

func TestUnreadRepliesHoldUpOnlyTheirReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, page := &crowd{t: t}, make([]byte, replyShare)
		stuck, hangUp := context.WithCancel(t.Context())
		for range 10 {
			go c.Serve("ada", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }),
				stuckWriter{httptest.NewRecorder(), stuck}, httptest.NewRequest(http.MethodGet, "/", nil))
		}
		synctest.Wait()
		c.read("ada")
		c.upload("bo", 50<<20)
		c.read("bo")
		c.want("bo", "bo")
		hangUp()
		synctest.Wait()
		c.want("bo", "bo", "ada")
	})
}

func TestUnreadDownloadsTakeTurnsAndLeaveRoomToRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &crowd{t: t}
		for range 20 {
			file := strings.NewReader("walnuts")
			go c.Serve("ada", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { Download(r.Context(), file) }),
				stuckWriter{httptest.NewRecorder(), t.Context()}, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		}
		synctest.Wait()
		c.read("ada")
		c.want("ada")
		if c.held[account{"ada", downloadShare}] != downloadShare || len(c.waiting) != 20-downloadShare/downloadBytes {
			t.Errorf("%d wait, beside %v", len(c.waiting), c.held)
		}
	})
}

func TestBodiesCountByWhatTheyHoldAndWaitOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, limit := &crowd{t: t}, PostLimit(record.Limits{MaxBodyBytes: math.MaxInt, MaxAttachmentBytes: math.MaxInt})
		results := make(chan error, 9)
		post := func(who, body string) {
			c.send(who, httptest.NewRequest(http.MethodPost, "/", io.MultiReader(strings.NewReader(body))), func(r *http.Request) error {
				got, err := limit.Read(r)
				if err != nil {
					results <- err
				} else if string(got) != body {
					t.Errorf("read %d bytes of %d", len(got), len(body))
				}
				return err
			})
		}
		prose, dense := `"`+strings.Repeat("x", 300_000)+`"`, "["+strings.Repeat("{},", MaxValues/3)+"0]"
		for _, body := range []string{prose, prose, dense, dense, "{}"} { // each is of unknown length, and so first counts as the largest
			post("ada", body)
		}
		c.want("ada", "ada", "ada", "ada")
		if err := <-results; !errors.Is(err, errNoRoom) {
			t.Errorf("the last dense body got %v", err)
		}
	})
}
