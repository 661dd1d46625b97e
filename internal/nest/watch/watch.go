// Package watch follows a nest's events, and waits for threads to settle.
package watch

import (
	"context"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/hub"
)

// View is what one person may follow.
type View struct {
	*access.Viewer

	Hub *hub.Hub
	// Alive ends when the flock has closed.
	Alive context.Context
}

// Event is one thing that happened in a nest. Exactly one field is set, and is shared with other
// subscribers: read it only. Messages come in order, none lost or doubled; the rest is provisional.
type Event struct {
	Message *record.Message
	Changed *record.Message // pinned, unpinned or erased, or a cancelled stall that got its Partial or Reasoned late
	Turn    *record.TurnStatus
	Delta   *record.Delta
	// Reasoning is a piece of what a model thinks before it answers. See Subscription.WithReasoning.
	Reasoning *record.Delta
	// Removed says that a document was replaced or deleted. See Subscription.WithRemovals.
	Removed bool
}

// FromNow subscribes without any of the log so far.
const FromNow int64 = -1

// catchUpPage is how many messages a subscriber that is behind reads at a time.
const catchUpPage = 100

// Subscription follows one nest. It is for one goroutine, and must be closed.
type Subscription struct {
	view      View
	room      int64
	inbox     *hub.Inbox
	reasoning bool
	removals  bool

	cursor int64 // the last seq given
	news   []*store.News
	unread []record.Entry
}

// Subscribe follows a nest from the message after a seq. It starts with the messages so far, then
// with where each open turn stands.
func (v View) Subscribe(ctx context.Context, nest string, after int64) (*Subscription, error) {
	room, err := v.RoomNamed(ctx, nest)
	if err != nil {
		return nil, err
	}
	return v.SubscribeTo(ctx, room, after)
}

// SubscribeTo is Subscribe for a room that the caller has found already.
func (v View) SubscribeTo(ctx context.Context, room *record.Room, after int64) (*Subscription, error) {
	s := &Subscription{view: v, room: room.ID, cursor: room.LastSeq}
	if after >= 0 {
		s.cursor = min(after, room.LastSeq)
	}
	s.inbox = v.Hub.Subscribe(room.ID)
	// What was committed before the inbox opened is read here; what comes later is heard. The room
	// is read last, so that no turn is told of before its request.
	turns, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]record.Turn, error) {
		turns, err := tx.Unclosed(s.room)
		if err == nil {
			room, err = v.RoomStill(tx, s.room)
		}
		return turns, err
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	for i, turn := range turns {
		turns[i] = room.Renames.Turn(turn)
	}
	s.news = v.Hub.Prime(s.inbox, store.News{Subject: store.Logged, Seq: room.LastSeq}, turns)
	return s, nil
}

// WithReasoning has Next give Reasoning events too.
func (s *Subscription) WithReasoning() { s.reasoning = true }

// WithRemovals has Next give Removed events too.
func (s *Subscription) WithRemovals() { s.removals = true }

// Close ends the subscription.
func (s *Subscription) Close() { s.view.Hub.Unsubscribe(s.room, s.inbox) }

// Next waits for the next event. After ctx's own error it may be called again. A subscriber that
// falls behind gets CodeFellBehind, and can subscribe again from the last seq that it saw.
func (s *Subscription) Next(ctx context.Context) (Event, error) {
	for {
		if len(s.unread) > 0 {
			message := &s.unread[0].Message
			s.unread, s.cursor = s.unread[1:], message.Seq
			return Event{Message: message}, nil
		}
		if len(s.news) == 0 {
			if err := s.receive(ctx); err != nil {
				return Event{}, err
			}
			continue
		}
		event, done, err := s.handle(ctx, s.news[0])
		if err != nil {
			return Event{}, err
		}
		if done {
			s.news = s.news[1:]
		}
		if event != (Event{}) {
			return event, nil
		}
	}
}

// receive waits until the inbox has news.
func (s *Subscription) receive(ctx context.Context) error {
	for {
		closed := s.view.Alive.Err() != nil
		var dropped bool
		s.news, dropped = s.view.Hub.Take(s.inbox)
		switch {
		case dropped:
			return refusal.New(refusal.FellBehind, "this subscriber fell behind and was dropped; subscribe again from seq %d", s.cursor)
		case len(s.news) > 0:
			return nil
		case closed:
			return refusal.ErrClosing
		}
		select {
		case <-s.inbox.Ready:
		case <-s.view.Alive.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// handle turns news into an event, or into messages to give first. Messages are given by
// cursor, so news that is late, doubled or lost does no harm.
func (s *Subscription) handle(ctx context.Context, n *store.News) (event Event, done bool, err error) {
	switch {
	case n.Subject == store.Removed:
		return Event{Removed: s.removals}, true, nil
	case n.Reasoning != nil && !s.reasoning:
		return Event{}, true, nil
	case n.Status != nil, n.Delta != nil, n.Reasoning != nil:
		return Event{Turn: n.Status, Delta: n.Delta, Reasoning: n.Reasoning}, true, nil
	case n.Subject == store.Logged && n.Seq <= s.cursor:
		return Event{}, true, nil
	case n.Subject == store.Logged && n.Seq == s.cursor+1 && n.Message != nil:
		s.cursor = n.Seq
		return Event{Message: n.Message}, true, nil
	}
	entries, err := store.Transact(ctx, s.view.Store.Read, func(tx store.Tx) ([]record.Entry, error) {
		room, err := s.view.RoomStill(tx, s.room)
		switch {
		case err != nil, n.Subject == store.Access:
			return nil, err
		case n.Subject == store.Changed:
			return tx.Entries(room, n.Seq)
		case n.Subject == store.Logged: // no further, or a message would overtake its own deltas
			return tx.Scan(room, store.Span{After: s.cursor, Before: n.Seq + 1, Limit: catchUpPage, MaxBytes: catchUpBytes})
		default:
			return tx.Scan(room, store.Span{After: s.cursor, Limit: catchUpPage, MaxBytes: catchUpBytes})
		}
	})
	if n.Subject == store.Changed && len(entries) > 0 {
		return Event{Changed: &entries[0].Message}, true, nil
	}
	s.unread = entries
	return Event{}, len(entries) < catchUpPage && record.SizeOf(entries) <= catchUpBytes, err
}

// catchUpBytes ends a page of long messages early, since a reader that is stuck keeps it in memory.
const catchUpBytes = 256 << 10

// Wait gives a message's thread once it is settled. If ctx ends or the flock closes first, it gives
// the thread as it stands and no error; the crows go on.
func (v View) Wait(ctx context.Context, nest, id string) (thread.Thread, error) {
	var w *hub.Waiter
	defer func() { v.Hub.Dismiss(w) }()
	current, err := access.AtMessage(context.WithoutCancel(ctx), v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (thread.Thread, error) {
		w = v.Hub.Await(room, entry.Root)
		return thread.Read(tx, room.ID, entry.Root)
	})
	if err != nil || current.Settled {
		return current, err
	}
	return v.Settled(ctx, w)
}

// Settled does the waiting of Wait, for a caller who is listening already.
func (v View) Settled(ctx context.Context, w *hub.Waiter) (thread.Thread, error) {
	for {
		select {
		case <-w.Stirred:
		case <-ctx.Done():
		case <-v.Alive.Done():
		}
		current, err := store.Transact(context.WithoutCancel(ctx), v.Store.Read, func(tx store.Tx) (thread.Thread, error) {
			if t := w.Settled.Load(); t != nil {
				return thread.Of(*t), v.StillSees(tx, t.Room, nil)
			}
			t, err := tx.Thread(w.Thread())
			if err := v.StillSees(tx, t.Room, err); err != nil {
				return thread.Thread{}, err
			}
			return thread.Of(t), nil
		})
		if err != nil || current.Settled || ctx.Err() != nil || v.Alive.Err() != nil {
			return current, err
		}
	}
}
