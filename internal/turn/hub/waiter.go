package hub

import "crows.example/crows/internal/turn/wait"

type threadKey struct{ room, root int64 }

// Waiter is someone who waits for a thread.
type Waiter struct {
	// Stirred is signalled whenever the thread is worth reading again: it may have settled, or its
	// nest may no longer be the waiter's to see.
	Stirred wait.Signal

	key threadKey
}

// Await starts a wait for the thread that began at seq root. Dismiss ends it.
func (h *Hub) Await(room, root int64) *Waiter {
	w := &Waiter{key: threadKey{room, root}, Stirred: wait.NewSignal()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiters[w.key] == nil {
		h.waiters[w.key] = set[*Waiter]{}
	}
	h.waiters[w.key][w] = struct{}{}
	return w
}

// Thread gives the thread that is waited for.
func (w *Waiter) Thread() (room, root int64) { return w.key.room, w.key.root }

// Dismiss ends a wait. It takes nil, and a waiter that it has dismissed before.
func (h *Hub) Dismiss(w *Waiter) {
	if w == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.waiters[w.key], w)
	if len(h.waiters[w.key]) == 0 {
		delete(h.waiters, w.key)
	}
}
