package httpapi_test

import (
	"io"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

const follow = "GET nests/n/events"

// next gives the next event of this name.
func next(t *testing.T, events iter.Seq[sitetest.Event], name string) sitetest.Event {
	t.Helper()
	for event := range events {
		if event.Name == name {
			return event
		}
	}
	t.Fatalf("the stream ended before a %q event", name)
	return sitetest.Event{}
}

func say(s sitetest.Site, text string) { ask(s, crows.Post{Body: text, Kind: crows.Say}) }

func TestAStreamShowsWorkAsItHappens(t *testing.T) {
	s, resume := sitetest.New(t), make(chan struct{})
	s.Brain.Script("Hugin", sitetest.Pauses("KIND: deliver\nBlack\n\nwings, ", resume, "bright ideas."))
	reply := s.Do(follow, nil)
	wantEqual(t, "buffering", reply.Header.Get("X-Accel-Buffering"), "no")
	events := reply.Events()
	id := threadOf(s.Do("POST nests/n/messages", `{"body":"@Hugin go"}`)).Message.ID

	want := func(name, id, phrase string) {
		t.Helper()
		if event := next(t, events, name); event.ID != id || !strings.Contains(event.Data, phrase) {
			t.Errorf("got %+v, want the id %q and %s", event, id, phrase)
		}
	}
	want("message", "1", `"body":"@Hugin go"`)
	want("turn", "", `"crow":"Hugin"`)
	want("delta", "", `"text":"Black\n\nwings,`)
	close(resume)
	want("message", "2", "bright ideas.")
	s.Do("PUT nests/n/messages/"+id+"/pin", nil).Want(200)
	want("changed", "", `"pinned":true`)
}

func TestWhereAStreamStarts(t *testing.T) {
	s := sitetest.New(t)
	for range 3 {
		say(s, "before")
	}
	streams := map[string]*sitetest.Reply{
		"1234": s.Do(follow+"?after=0", nil),
		"34":   s.Do(follow+"?after=2", nil),
		"234":  s.With("Last-Event-ID", "1").Do(follow+"?after=0", nil),
		"4":    s.Do(follow, nil),
	}
	say(s, "after")
	for want, reply := range streams {
		got, events := "", reply.Events()
		for !strings.HasSuffix(got, "4") {
			got += next(t, events, "message").ID
		}
		wantEqual(t, "ids", got, want)
	}
	wantProblem(t, s.With("Last-Event-ID", "x").Do(follow, nil), 422, "invalid", "Last-Event-ID")
	s.Do("HEAD nests/n/events", nil).Want(200)
}

func TestAnIdleStreamHasAPulse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := sitetest.New(t), time.Now()
		events := s.Do(follow, nil).Events()
		for beat := range 20 {
			wantEqual(t, "comment", next(t, events, "").Comment, "alive")
			wantEqual(t, "time", time.Since(start), time.Duration(beat)*15*time.Second)
		}
		say(s, "still there?")
		wantEqual(t, "id", next(t, events, "message").ID, "1")
	})
}

func TestAStreamEndsAtOnceWithItsRight(t *testing.T) {
	for name, end := range map[string]func(sitetest.Site){
		"token revoked": func(s sitetest.Site) { s.Do("DELETE people/ada", nil).Want(204); say(s, "secret") },
		"shown out":     func(s sitetest.Site) { s.Do("PATCH nests/n", `{"people":[]}`).Want(200); say(s, "secret") },
		"nest deleted":  func(s sitetest.Site) { s.Do("DELETE nests/n", nil).Want(204) },
		"flock closed":  sitetest.Site.CloseFlock,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, start := sitetest.New(t), time.Now()
				events := s.Person("ada", "n").Do(follow, nil).Events()
				next(t, events, "")
				end(s)
				for event := range events {
					t.Fatalf("the stream went on with %+v", event)
				}
				wantEqual(t, "time", time.Since(start), 0)
			})
		})
	}
}

func TestAStuckReaderIsDroppedAndSlowsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := sitetest.New(t), time.Now()
		stuck, events := s.Do(follow, nil), s.Do(follow, nil).Events()
		for range 20 {
			say(s, strings.Repeat("caw ", 2000))
			next(t, events, "message")
		}
		wantEqual(t, "the others' delay", time.Since(start), 0)
		for time.Since(start) < time.Minute {
			next(t, events, "")
		}
		if _, err := io.Copy(io.Discard, io.LimitReader(stuck.Body, 100_000)); err == nil {
			t.Error("the stuck reader was kept")
		}
	})
}

func TestAThousandStreams(t *testing.T) {
	s := sitetest.New(t)
	var streams []iter.Seq[sitetest.Event]
	for range 1000 {
		streams = append(streams, s.Do(follow, nil).Events())
	}
	say(s, "to all")
	for _, events := range streams {
		wantEqual(t, "id", next(t, events, "message").ID, "1")
	}
}
