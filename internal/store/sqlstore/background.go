package sqlstore

import (
	"context"
	"sync"
	"time"
)

// Background runs work that belongs to the store, not to a caller, and so lasts until Close.
type Background struct {
	mu      sync.Mutex
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// NewBackground gives a Background with nothing to do.
func NewBackground() *Background {
	b := &Background{}
	b.life, b.end = context.WithCancel(context.Background())
	return b
}

// Go starts work unless the store is closed, and gives a channel that is closed once it has ended.
func (b *Background) Go(work func(context.Context)) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return b.life.Done()
	}
	ended := make(chan struct{})
	b.running.Go(func() {
		defer close(ended)
		work(b.life)
	})
	return ended
}

// patience is shorter than the time after which clients and proxies give a request up.
const patience = 20 * time.Second

// Await starts work and waits for it. The work goes on if ctx ends first. In a process that stays
// running, as a server does, Await also stops waiting after a while.
func (b *Background) Await(ctx context.Context, stays bool, work func(context.Context)) {
	var timeout <-chan time.Time
	if stays {
		timeout = time.After(patience)
	}
	select {
	case <-b.Go(work):
	case <-timeout:
	case <-ctx.Done():
	}
}

// Close ends the work's context, and waits for it.
func (b *Background) Close() {
	b.mu.Lock()
	b.end()
	b.mu.Unlock()
	b.running.Wait()
}
