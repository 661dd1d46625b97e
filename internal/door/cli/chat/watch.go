package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/turn/wait"
)

// watcher follows a room's nest on a goroutine of its own. It fetches what an event only refers to
// before it hands the event on, so that they stay in order.
type watcher struct {
	chat *chat
	room *room

	after int64
	roots map[string]root // by thread
}

// root is what a turn's events leave out about its thread.
type root struct{ author, topic string }

// run outlasts any outage, and ends with ctx or when the server refuses.
func (w *watcher) run(ctx context.Context) {
	c := w.chat
	for {
		err := c.Client.Attend(ctx, w.room.nest, w.after,
			func(lost error) { w.linked(ctx, lost) },
			func(event crows.Event) error { return w.take(ctx, event) })
		if code := crows.CodeOf(err); code != "" && code != crows.CodeUnavailable {
			c.hand(ctx, func() {
				w.room.lost = nil
				c.forgetTurns()
				c.complain(fmt.Errorf("this nest can no longer be followed: %w; /nest NAME goes to another", err))
			})
			return
		}
		if wait.For(ctx, time.Second) != nil {
			return
		}
	}
}

// linked hears of each connection that opens or is lost. A new one tells of the turns that are open,
// and not of those that ended in between.
func (w *watcher) linked(ctx context.Context, lost error) {
	c := w.chat
	c.hand(ctx, func() {
		w.room.lost = lost
		if lost == nil {
			c.forgetTurns()
		}
	})
}

// take fails if it cannot fetch what a turn's event needs. The next connection then gives it again.
func (w *watcher) take(ctx context.Context, event crows.Event) error {
	switch {
	case event.Message != nil:
		w.message(ctx, *event.Message)
	case event.Turn != nil:
		return w.turn(ctx, *event.Turn)
	case event.Changed != nil:
		w.chat.hand(ctx, func() { w.chat.changed(*event.Changed) })
	case event.Delta != nil:
		w.chat.hand(ctx, func() { w.room.extend(*event.Delta, false) })
	case event.Reasoning != nil:
		w.chat.hand(ctx, func() {
			if w.chat.unfolded.Load() {
				w.room.extend(*event.Reasoning, true)
			}
		})
	}
	return nil
}

func (w *watcher) message(ctx context.Context, m crows.Message) {
	c, r := w.chat, w.room
	var topics []crows.Topic
	var thoughts string
	if cmp.Or(m.Thread, m.ID) == m.ID {
		w.roots[m.ID] = root{m.Author, m.Topic}
		if m.Topic != "" { // which may be new, or take its title from this message
			topics, _ = c.Client.Topics(ctx, r.nest) // the old titles will do
		}
	}
	if m.Reasoned && m.Topic == r.topic && c.unfolded.Load() {
		thoughts, _ = c.Client.Reasoning(ctx, r.nest, m.ID) // without it, the message says how to ask for it
	}
	w.after = m.Seq
	c.hand(ctx, func() {
		if topics != nil {
			r.topics = topics
		}
		if m.Topic == r.topic {
			c.print(m, thoughts)
		} else if r.first("news in " + m.Topic) {
			c.note(fmt.Sprintf("There is news in %q; /topic %s goes there.", r.titleOf(m.Topic), cmp.Or(m.Topic, crows.MainLog)))
		}
	})
}

func (w *watcher) turn(ctx context.Context, status crows.TurnStatus) error {
	c, r := w.chat, w.room
	of, known := w.roots[status.Thread]
	if !known {
		thread, err := c.Client.Thread(ctx, r.nest, status.Thread)
		if err != nil {
			return err
		}
		of = root{thread.Message.Author, thread.Message.Topic}
		w.roots[status.Thread] = of
	}
	var approvals []crows.Approval
	if status.State == crows.TurnApproval {
		var err error
		if approvals, err = c.Client.Approvals(ctx); err != nil && crows.CodeOf(err) != crows.CodeForbidden {
			return err
		}
	}
	c.hand(ctx, func() {
		if of.topic == r.topic {
			r.update(status, of.author)
		}
		c.withdraw(func(q waiting) bool { return q.turn == status.ID && q.ID != status.Approval })
		if i := slices.IndexFunc(approvals, func(a crows.Approval) bool { return a.ID == status.Approval }); i >= 0 {
			c.await(approvals[i], status.ID)
		}
	})
	return nil
}
