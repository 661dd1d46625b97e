// Package inflight bounds the memory that requests and replies hold, with one budget that the callers
// share. A request waits for room before its body is read, and before a reply that may be large is made.
package inflight

import (
	"context"
	"slices"
	"sync"
	"time"
)

// The budget counts bytes as they are sent. Working on them takes about three times as many.
const (
	// Each caller has three shares, so that uploading or downloading does not keep them from reading.
	bodyShare     = 50 << 20
	replyShare    = 24 << 20
	downloadShare = 8 << 20
	// total lets one caller use all of theirs while another sends the largest body.
	total = bodyShare + replyShare + downloadShare + 2*heaviest
)

// Budget is the room for bytes in flight. Nobody gets more than their share, nor more than half of
// what is free, so large claims that wait never stand in the way of small ones. Its zero value is ready.
type Budget struct {
	mu      sync.Mutex
	held    map[account]int64
	waiting []*claim // in the order of their turns
}

// account is one of a caller's shares.
type account struct {
	who   string
	share int64
}

// claim is the room that one body or reply holds. It belongs to its request's goroutine.
type claim struct {
	budget  *Budget
	account account
	size    int64

	wanted  int64
	granted chan struct{}
}

// await takes room for a claim that holds none, as soon as there is some. It fails if ctx ends or
// patience runs out first.
func (c *claim) await(ctx context.Context, size int64) error {
	b := c.budget
	b.mu.Lock()
	if b.fits(c.account, size) {
		defer b.mu.Unlock()
		b.set(c, size)
		return nil
	}
	c.wanted, c.granted = size, make(chan struct{})
	b.waiting = append(b.waiting, c)
	b.mu.Unlock()

	select {
	case <-c.granted:
		return nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(other *claim) bool { return other == c })
	return errNoRoom
}

// resize never waits, since it is for bytes that are in memory already. If they overdraw the share,
// only that caller's next claims wait for it.
func (c *claim) resize(size int64) {
	if size == c.size {
		return
	}
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.set(c, size)
	// This caller has had a turn, so their claims go behind everyone else's.
	var others, own []*claim
	for _, waiter := range b.waiting {
		if waiter.account == c.account {
			own = append(own, waiter)
		} else {
			others = append(others, waiter)
		}
	}
	b.waiting = nil
	for _, waiter := range append(others, own...) {
		if b.fits(waiter.account, waiter.wanted) {
			b.set(waiter, waiter.wanted)
			close(waiter.granted)
		} else {
			b.waiting = append(b.waiting, waiter)
		}
	}
}

func (b *Budget) fits(a account, size int64) bool {
	if b.held[a]+size > a.share {
		return false
	}
	free := int64(total)
	for holder, held := range b.held {
		free -= min(held, holder.share)
	}
	return size <= max(free, 0)/2
}

func (b *Budget) set(c *claim, size int64) {
	if b.held == nil {
		b.held = map[account]int64{}
	}
	if b.held[c.account] += size - c.size; b.held[c.account] == 0 {
		delete(b.held, c.account)
	}
	c.size = size
}
