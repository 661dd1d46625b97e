// Package jobs does the background work that a store hands out: each job at or after its time, apart
// from all others, and again until it succeeds. With no job it has no goroutine and no timer.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

// Kind says how jobs of one kind are done.
type Kind struct {
	// Run does a job, and may be called for it again after a crash. If it fails, the job stays, with
	// the error's text, and is run again after a backoff. A job that is queued anew while it runs is
	// run once more afterwards, so no key runs twice at once in a process.
	Run func(context.Context, store.Job) error
	// Linger is how long a job that is due may go on once the runner closes.
	Linger time.Duration
}

// After gives a failure whose job is to be run again after this time, instead of the usual backoff.
func After(delay time.Duration, err error) error { return delayed{err, delay} }

type delayed struct {
	error

	delay time.Duration
}

func (d delayed) Unwrap() error { return d.error }

const (
	firstRetry = 2 * time.Second
	lastRetry  = 15 * time.Minute
	storeRetry = time.Second
	// longestNap bounds how late a job is after the clock was set or the machine slept, which timers
	// do not notice.
	longestNap = 30 * time.Second
)

// Runner is safe for concurrent use.
type Runner struct {
	store store.Store
	kinds map[string]Kind
	log   *slog.Logger

	alive   context.Context // ends all work at once
	open    context.Context // ends all waiting
	close   context.CancelFunc
	mu      sync.Mutex
	lanes   map[store.JobKey]*lane
	working sync.WaitGroup
}

// lane is the inbox of the one goroutine that does the jobs with one key.
type lane struct {
	handed []int64 // versions that it has not looked at yet
	wake   wait.Signal
}

// New gives a runner, whose work lasts no longer than ctx.
func New(ctx context.Context, s store.Store, log *slog.Logger, kinds map[string]Kind) *Runner {
	r := &Runner{store: s, kinds: kinds, log: log, alive: ctx, lanes: map[store.JobKey]*lane{}}
	r.open, r.close = context.WithCancel(ctx)
	return r
}

// Runs reports whether the runner does jobs of this kind.
func (r *Runner) Runs(kind string) bool { return r.kinds[kind].Run != nil }

// Take starts on a job. It never blocks.
func (r *Runner) Take(job store.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open.Err() != nil {
		return
	}
	l := r.lanes[job.JobKey]
	if l == nil {
		l = &lane{wake: wait.NewSignal()}
		r.lanes[job.JobKey] = l
		r.working.Go(func() { r.serve(job.JobKey, l) })
	}
	l.handed = append(l.handed, job.Version)
	l.wake.Raise()
}

// Close takes no more jobs, and waits for those that linger. The others stay in the store.
func (r *Runner) Close() {
	r.mu.Lock()
	r.close()
	r.mu.Unlock()
	r.working.Wait()
}

func (r *Runner) serve(key store.JobKey, l *lane) {
	ctx, cancel := context.WithCancel(r.alive)
	defer cancel()
	defer context.AfterFunc(r.open, func() {
		_ = wait.For(ctx, r.kinds[key.Kind].Linger)
		cancel()
	})()
	for mine := r.collect(key, l, nil); len(mine) > 0; mine = r.collect(key, l, mine) {
		mine = r.step(ctx, key, l, mine)
	}
}

// collect adds the versions that were handed over meanwhile. If there are none at all, the lane ends.
func (r *Runner) collect(key store.JobKey, l *lane, mine []int64) []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	mine, l.handed = append(mine, l.handed...), nil
	select {
	case <-l.wake:
	default:
	}
	if len(mine) == 0 {
		delete(r.lanes, key)
	}
	return mine
}

// step waits for the stored job or runs it, and gives the versions that may still be this process's
// to do. It asks the store first, since the job may have been dropped, or replaced by another server's.
func (r *Runner) step(ctx context.Context, key store.JobKey, l *lane, mine []int64) []int64 {
	var job *store.Job
	err := r.store.Read(ctx, func(tx store.Tx) (err error) {
		job, err = tx.Job(key)
		return err
	})
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && !slices.Contains(mine, job.Version):
	case err != nil:
		if wait.For(r.open, storeRetry) == nil {
			return mine
		}
	case time.Until(job.Due) > 0:
		if r.await(l, job.Due) {
			return []int64{job.Version}
		}
	default:
		r.finish(ctx, *job, r.run(ctx, *job))
	}
	return nil
}

// await waits for a time or a new version, and reports false if the runner closes first.
func (r *Runner) await(l *lane, due time.Time) bool {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		select {
		case <-l.wake:
			return true
		case <-r.open.Done():
			return false
		case <-time.After(min(left, longestNap)):
		}
	}
	return true
}

// run turns a panic into a failure, since a panic would otherwise end the process at every start.
func (r *Runner) run(ctx context.Context, job store.Job) (err error) {
	defer func() {
		if p := recover(); p != nil {
			r.log.Error("background work panicked", "kind", job.Kind, "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("a crash (%v); the server's log has the details", p)
		}
	}()
	return r.kinds[job.Kind].Run(ctx, job)
}

// finish stores how a run went. One that closing has cut off is no failure.
func (r *Runner) finish(ctx context.Context, job store.Job, failure error) {
	record := func(tx store.Tx) error { return tx.EndJob(job) }
	if failure != nil {
		if ctx.Err() != nil {
			return
		}
		if job.Failures == 0 {
			r.log.Warn("background work failed, and is tried again later", "kind", job.Kind, "error", failure)
		}
		record = func(tx store.Tx) error { return tx.RequeueJob(failed(job, failure, time.Now().UTC())) }
	}
	for {
		if err := r.store.Write(r.alive, record); err == nil {
			return
		}
		if err := wait.For(r.open, storeRetry); err != nil {
			return // the next start runs the job again
		}
	}
}

// failed gives a job as it is after one more failure.
func failed(job store.Job, failure error, now time.Time) store.Job {
	delay := min(firstRetry<<min(job.Failures, 16), lastRetry)
	if d, ok := errors.AsType[delayed](failure); ok {
		delay = d.delay
	}
	if job.Failures == 0 {
		job.FailingSince = now
	}
	job.Failures, job.Error, job.Due = job.Failures+1, failure.Error(), now.Add(delay)
	return job
}
