package sqlstore

import (
	"errors"
	"sync"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// ErrClosed is what a store gives once it has been closed.
var ErrClosed = errors.New("the store is closed")

// Host holds a store's host, which it has only between Start and Stop.
type Host struct {
	mu   sync.RWMutex
	host store.Host
}

// Set replaces the host. Once it returns, no call to the old one is in progress.
func (h *Host) Set(host store.Host) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.host = host
}

// Hear gives the host news, if there is one.
func (h *Host) Hear(news ...store.News) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for i := 0; i < len(news) && h.host.Hear != nil; i++ {
		h.host.Hear(news[i])
	}
}

// Take gives the host turns, if there is one.
func (h *Host) Take(turns ...record.Turn) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for i := 0; i < len(turns) && h.host.Take != nil; i++ {
		h.host.Take(turns[i])
	}
}

// Runs reports whether there is a host that does jobs of this kind.
func (h *Host) Runs(kind string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.host.Runs != nil && h.host.Runs(kind)
}

// TakeJobs gives the host those of the jobs that it does, if there is one.
func (h *Host) TakeJobs(jobs ...store.Job) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, job := range jobs {
		if h.host.Runs != nil && h.host.Runs(job.Kind) {
			h.host.TakeJob(job)
		}
	}
}
