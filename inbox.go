package crows

import "crows.example/crows/internal/store"

// maxLag is how many notices a subscriber may have waiting before it is dropped.
const maxLag = 8192

// audience is a room's subscribers. They share one chain of notices, each at its own place in it,
// so a notice takes the same memory for a thousand of them as for one. The hub's lock guards it all.
type audience struct {
	inboxes set[*inbox]
	newest  *link
}

type link struct {
	notice *store.News
	next   *link
}

// inbox is what one subscriber has yet to take.
type inbox struct {
	oldest  *link
	lag     int // the links from there on
	dropped bool
	ready   chan struct{}
}

// tell does nothing for a room that nobody watches.
func (a *audience) tell(n *store.News) {
	if a == nil {
		return
	}
	added := &link{notice: n}
	if a.newest != nil {
		a.newest.next = added
	}
	a.newest = added
	for box := range a.inboxes {
		switch box.lag++; {
		case box.dropped || box.lag > maxLag:
			box.dropped, box.oldest, box.lag = true, nil, 0
		case box.oldest == nil:
			box.oldest = added
		}
		offer(box.ready, struct{}{})
	}
}

func (b *inbox) take(most int) []*store.News {
	notices := make([]*store.News, min(b.lag, most))
	for i := range notices {
		notices[i], b.oldest = b.oldest.notice, b.oldest.next
	}
	b.lag -= len(notices)
	return notices
}
