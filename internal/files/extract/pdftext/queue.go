package pdftext

import (
	"context"
	"sync"
)

// lock is a mutex that serves those who wait in order, and that they can give up on.
type lock chan struct{}

func (l lock) take(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }

// queues lets one document of each person compete for PDFium, while their others wait behind it.
type queues struct {
	mu       sync.Mutex
	byPerson map[string]*queue
}

type queue struct {
	front     lock
	documents int
}

// enter waits until a person's earlier documents are read. Unless it fails, leave must be called.
func (qs *queues) enter(ctx context.Context, person string) (leave func(), err error) {
	qs.mu.Lock()
	q := qs.byPerson[person]
	if q == nil {
		q = &queue{front: make(lock, 1)}
		qs.byPerson[person] = q
	}
	q.documents++
	qs.mu.Unlock()

	forget := func() {
		qs.mu.Lock()
		defer qs.mu.Unlock()
		if q.documents--; q.documents == 0 {
			delete(qs.byPerson, person)
		}
	}
	if err := q.front.take(ctx); err != nil {
		forget()
		return nil, err
	}
	return func() {
		q.front.release()
		forget()
	}, nil
}

// contested reports whether more than one person has a document to read.
func (qs *queues) contested() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return len(qs.byPerson) > 1
}
