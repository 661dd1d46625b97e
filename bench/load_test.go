package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/modeltest"
)

// BenchmarkCrowd holds 1,000 event streams open and 1,000 turns in their model calls, beside one
// reader that never reads. Then the model answers them all, and every stream must get each answer
// of its nest. It gives the server's peak memory, and the time from then to the last answer read.
func BenchmarkCrowd(b *testing.B) {
	size := 1000
	if testing.Short() {
		size = 20
	}
	for _, nests := range []int{size, 10} {
		b.Run(fmt.Sprintf("streams=%d/nests=%d", size, nests), func(b *testing.B) {
			s := serve(b, fmt.Sprint("CROWS_MAX_CROWS_IN_FLIGHT=", size))
			names := make([]string, nests)
			for i := range names {
				names[i] = fmt.Sprint("crowd-", i)
				_, err := s.CreateNest(b.Context(), crows.NestPatch{Name: &names[i], Members: &[]string{"Hugin"}})
				check(b, err)
			}
			s.stickReader(b, names[0])
			for b.Loop() {
				s.crowd(b, names, size/nests)
			}
			b.ReportMetric(s.megabytes(b, "VmHWM"), "peak-MB")
		})
	}
}

// crowd gives each nest that many streams and turns.
func (s *server) crowd(b *testing.B, nests []string, each int) {
	b.StopTimer()
	gate, text := make(chan struct{}), newProse()
	release := sync.OnceFunc(func() { close(gate) })
	defer release()
	s.model.Script(modeltest.Anyone, modeltest.Reply{Text: text.sentence(), Gate: gate})
	calls := len(s.model.Calls())

	ctx, cancel := context.WithTimeout(b.Context(), 5*time.Minute)
	defer cancel()
	var readers errgroup.Group
	for _, nest := range nests {
		s.follow(ctx, b, &readers, nest, each, func() func(crows.Message) bool {
			answers := 0
			return func(m crows.Message) bool {
				if m.Kind == crows.Deliver {
					answers++
				}
				return answers == each
			}
		})
	}
	for range each {
		for _, nest := range nests {
			_, err := s.Post(ctx, nest, crows.Post{To: "Hugin", Body: text.sentence()})
			check(b, err)
		}
	}
	s.model.Await(calls + each*len(nests))
	b.StartTimer()
	release()
	check(b, readers.Wait())
}

var errEnough = errors.New("enough")

// follow opens streams, and returns once each has read a first message. A stream gives later ones
// to a listener of its own, until that says true.
func (s *server) follow(ctx context.Context, b *testing.B, readers *errgroup.Group, nest string, streams int, newListener func() func(crows.Message) bool) {
	first, err := s.Post(ctx, nest, crows.Post{Kind: crows.Say, Body: "Is everyone here?", Fresh: true})
	check(b, err)
	var open sync.WaitGroup
	for range streams {
		open.Add(1)
		opened, listen := sync.OnceFunc(open.Done), newListener()
		readers.Go(func() error {
			defer opened()
			c := client.New("http://"+s.addr, s.token)
			c.OnOutage = func(cause string) { b.Errorf("a reader that was not stuck lost its stream: %s", cause) }
			err := c.Follow(ctx, nest, first.Message.Seq-1, func(event crows.Event) error {
				if m := event.Message; m != nil && m.Seq == first.Message.Seq {
					opened()
				} else if m != nil && listen(*m) {
					return errEnough
				}
				return nil
			})
			if errors.Is(err, errEnough) {
				return nil
			}
			return err
		})
	}
	open.Wait()
}

// stickReader opens a stream that nobody reads, and posts more than its socket's buffers hold.
func (s *server) stickReader(b *testing.B, nest string) {
	conn, err := net.Dial("tcp", s.addr)
	check(b, err)
	b.Cleanup(func() { conn.Close() })
	check(b, conn.(*net.TCPConn).SetReadBuffer(4096))
	fmt.Fprintf(conn, "GET /api/v1/nests/%s/events?after=0 HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n", nest, s.addr, s.token)
	status := make([]byte, len("HTTP/1.1 200"))
	if _, err := conn.Read(status); string(status) != "HTTP/1.1 200" {
		b.Fatalf("the stream began %q, %v", status, err)
	}
	for range 32 {
		_, err := s.Post(b.Context(), nest, crows.Post{Kind: crows.Say, Body: strings.Repeat("caw ", 60_000), Fresh: true})
		check(b, err)
	}
	_, err = s.Search(b.Context(), "nothing", nest, 1) // so that indexing all that is over
	check(b, err)
}

// BenchmarkStuckReader times a message from its post to a reader, without and with a stuck one in
// the same nest.
func BenchmarkStuckReader(b *testing.B) {
	for _, stuck := range []bool{false, true} {
		b.Run(fmt.Sprint("stuck=", stuck), func(b *testing.B) {
			s := serve(b)
			if stuck {
				s.stickReader(b, nestName)
			}
			var readers errgroup.Group
			heard := make(chan struct{}, 1)
			s.follow(b.Context(), b, &readers, nestName, 1, func() func(crows.Message) bool {
				return func(m crows.Message) bool {
					heard <- struct{}{}
					return m.Body == "Goodbye"
				}
			})
			say := func(body string) time.Duration {
				began := time.Now()
				_, err := s.Post(b.Context(), nestName, crows.Post{Kind: crows.Say, Body: body})
				check(b, err)
				<-heard
				return time.Since(began)
			}
			var times []time.Duration
			for b.Loop() {
				times = append(times, say("Hello"))
			}
			say("Goodbye")
			check(b, readers.Wait())
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
		})
	}
}

// BenchmarkSlowConspiracy gives a conspiracy's time over HTTP as a multiple of its slowest lens.
func BenchmarkSlowConspiracy(b *testing.B) {
	const lens = 500 * time.Millisecond
	s := serve(b)
	s.model.Answer(modeltest.Anyone, func(modeltest.Call) modeltest.Reply {
		time.Sleep(lens)
		return modeltest.Reply{Text: "It should."}
	})
	for b.Loop() {
		for range 5 {
			s.settle(b, crows.Post{Mode: crows.Conspiracy, Body: "Should the bakery open on Sundays?"}, 3)
		}
	}
	each := b.Elapsed() / time.Duration(5*b.N)
	b.ReportMetric(float64(each), "ns/op")
	b.ReportMetric(float64(each)/float64(lens), "x-slowest-lens")
}

// BenchmarkIdle watches a server that has answered once and then has nothing to do.
func BenchmarkIdle(b *testing.B) {
	watch := 30 * time.Second
	if testing.Short() {
		watch = 200 * time.Millisecond
	}
	s := serve(b)
	s.settle(b, crows.Post{To: "Hugin", Body: "Hello"}, 1)
	time.Sleep(watch / 10) // for indexing to end
	before := s.cpuTime(b)
	for b.Loop() {
		time.Sleep(watch)
	}
	b.ReportMetric(100*float64(s.cpuTime(b)-before)/float64(b.Elapsed()), "%CPU")
	b.ReportMetric(s.megabytes(b, "VmRSS"), "idle-MB")
}
