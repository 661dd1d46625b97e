package web

import (
	"context"
	"net/http"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/sse"
	"crows.example/crows/internal/nest/house"
)

// settleTime is how long a new stream is given to tell of the open turns, before "ready".
const settleTime = 250 * time.Millisecond

// serveEvents streams a nest from ?after=SEQ. It differs from the API's stream in that messages
// carry HTML, deltas become patches of HTML, and the script can see that the stream is alive.
func serveEvents(w http.ResponseWriter, r *http.Request, view *house.View) error {
	after, err := seqParameter(r, "after", crows.FromNow)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	subscription, err := view.Watch.Subscribe(ctx, r.PathValue("nest"), after)
	if err != nil {
		return err
	}
	subscription.WithReasoning()
	subscription.WithRemovals()
	(&stream{out: sse.Open(w)}).run(listen(ctx, subscription))
	return nil
}

// listen gives a subscription's events until it or ctx ends. The page asks why when it reconnects.
func listen(ctx context.Context, subscription *crows.Subscription) <-chan crows.Event {
	events := make(chan crows.Event, 16)
	go func() {
		defer close(events)
		defer subscription.Close()
		for {
			event, err := subscription.Next(ctx)
			if err != nil {
				return
			}
			select {
			case events <- event:
			case <-ctx.Done():
				return
			}
		}
	}()
	return events
}

// stream is one reader's connection.
type stream struct {
	out  sse.Stream
	live liveAnswers
	due  <-chan time.Time // when patches are next sent; nil while no answer has changed
}

func (s *stream) run(events <-chan crows.Event) {
	ready := time.After(settleTime)
	ping := time.Tick(sse.Pulse)
	s.send("ping", struct{}{})
	// What comes together is sent together, so that a message and the end of its turn share a frame.
	for len(events) > 0 || s.out.Flush() == nil {
		select {
		case event, ok := <-events:
			if !ok {
				return
			}
			s.relay(event)
		case <-s.due:
			s.sendPatches()
		case <-ready:
			s.sendPatches()
			s.send("ready", struct{}{})
		case <-ping:
			s.send("ping", struct{}{})
		}
	}
}

func (s *stream) relay(event crows.Event) {
	switch {
	case event.Message != nil:
		s.send("message", show(*event.Message))
	case event.Changed != nil:
		s.send("changed", show(*event.Changed))
	case event.Removed:
		s.send("removed", struct{}{})
	case event.Turn != nil:
		if event.Turn.State == crows.TurnDone {
			s.live.drop(event.Turn.ID)
		}
		s.send("turn", event.Turn)
	case event.Reasoning != nil:
		s.send("reasoning", event.Reasoning)
	case event.Delta != nil:
		if wait := s.live.add(*event.Delta); s.due == nil {
			s.due = time.After(wait)
		}
	}
}

func (s *stream) sendPatches() {
	s.due = nil
	for _, patch := range s.live.patches() {
		s.send("draft", patch)
	}
}

// send leaves a failure for the next flush to find.
func (s *stream) send(name string, data any) { _ = s.out.Queue(name, "", data) }
