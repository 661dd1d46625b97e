package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/sitetest"
)

func connect(t *testing.T, handler http.HandlerFunc) *client.Client {
	c, stop := client.InProcess(handler, "http://localhost", sitetest.Token)
	t.Cleanup(stop)
	return c
}

func TestAPostWhoseReplyIsLostIsStoredOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := sitetest.New(t)
		var tries, outages atomic.Int32
		c := connect(t, func(w http.ResponseWriter, r *http.Request) {
			switch tries.Add(1) {
			case 1:
				site.Handler.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			case 2:
				http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
			default:
				site.Handler.ServeHTTP(w, r)
			}
		})
		c.OnOutage = func(string) { outages.Add(1) }
		thread, err := c.Post(t.Context(), "n", crows.Post{Body: "once", Kind: crows.Say})
		site.Must(err)
		nest, err := c.Nest(t.Context(), "n")
		site.Must(err)
		if thread.Message.Seq != 1 || nest.LastSeq != 1 || outages.Load() != 1 {
			t.Errorf("seq %d of %d after %d outages, want 1 of 1 after 1", thread.Message.Seq, nest.LastSeq, outages.Load())
		}
	})
}

// cutter hangs up in the middle of whatever is written once its allowance is used.
type cutter struct {
	http.ResponseWriter

	left int
}

func (c *cutter) Unwrap() http.ResponseWriter { return c.ResponseWriter }

func (c *cutter) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p[:min(len(p), c.left)])
	if c.left -= n; c.left == 0 {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func TestFollowResumesWhereverAStreamIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := sitetest.New(t)
		var want, got []int64
		for seq := range int64(100) {
			_, err := site.Flock.Post(t.Context(), "n", crows.Post{Body: "caw", Kind: crows.Say})
			site.Must(err)
			want = append(want, seq+1)
		}
		var streams atomic.Int32
		c := connect(t, func(w http.ResponseWriter, r *http.Request) {
			site.Handler.ServeHTTP(&cutter{w, 200 + 3*int(streams.Add(1))}, r)
		})
		enough := errors.New("enough")
		err := c.Follow(t.Context(), "n", 0, func(event crows.Event) error {
			if got = append(got, event.Message.Seq); event.Message.Seq == 100 {
				return enough
			}
			return nil
		})
		if !errors.Is(err, enough) || !slices.Equal(got, want) || streams.Load() < 20 {
			t.Errorf("after %d streams: %v, %v", streams.Load(), got, err)
		}
	})
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	for name, call := range map[string]func(context.Context, *client.Client) error{
		"Wait": func(ctx context.Context, c *client.Client) error {
			_, err := c.Wait(ctx, "n", "n1m1")
			return err
		},
		"Follow": func(ctx context.Context, c *client.Client) error { return c.Follow(ctx, "n", 0, nil) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var tries atomic.Int32
			c := connect(t, func(_ http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				<-r.Context().Done()
			})
			if err := call(t.Context(), c); !strings.Contains(fmt.Sprint(err), "gone silent") || tries.Load() < 2 {
				t.Errorf("%s after %d tries: %v", name, tries.Load(), err)
			}
		})
	}
}

func TestWhatIsNoCrowsServerIsSaidToBeNone(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"does not answer as a Crows server does (200":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"does not answer as a Crows server does (404":      http.NotFound,
		"does not list nests":                              func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"redirects to https://localhost; set CROWS_URL to": http.RedirectHandler("https://localhost/x", http.StatusFound).ServeHTTP,
	} {
		if _, err := connect(t, handler).Nests(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWalkGoesPastAPage(t *testing.T) {
	site := sitetest.New(t)
	var pages atomic.Int32
	c := connect(t, func(w http.ResponseWriter, r *http.Request) {
		pages.Add(1)
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=1000", "limit=2", 1)
		site.Handler.ServeHTTP(w, r)
	})
	for _, body := range strings.Split("abcdef", "") {
		_, err := site.Flock.Post(t.Context(), "n", crows.Post{Body: body, Kind: crows.Say})
		site.Must(err)
	}
	var got string
	last, err := c.Walk(t.Context(), "n", 1, func(m crows.Message) error {
		got += m.Body
		return nil
	})
	if err != nil || got != "bcdef" || last != 6 || pages.Load() != 3 {
		t.Errorf("got %q up to %d in %d pages: %v", got, last, pages.Load(), err)
	}
}
