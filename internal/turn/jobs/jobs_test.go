package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/turn/jobs"
	"crows.example/crows/sqlite"
)

// bubble runs a test on a fake clock. start sets a runner going, and stop closes it.
func bubble(t *testing.T, test func(f *storetest.Fixture, start func(jobs.Kind) (stop func()))) {
	path := filepath.Join(t.TempDir(), "crows.db")
	synctest.Test(t, func(t *testing.T) {
		f := storetest.Open(t, func() (*store.Handle, error) { return sqlite.Open(t.Context(), path) })
		test(f, func(kind jobs.Kind) func() {
			r := jobs.New(t.Context(), f.Store, slog.New(slog.DiscardHandler), map[string]jobs.Kind{"chore": kind})
			f.Must(f.Store.Start(t.Context(), store.Host{Runs: r.Runs, TakeJob: r.Take}))
			return func() {
				r.Close()
				f.Store.Stop()
			}
		})
	})
}

func due(name string, in time.Duration) store.Job {
	job := storetest.Job(name)
	job.Due = time.Now().Add(in)
	return job
}

func TestJobsRunOnTimeAndApart(t *testing.T) {
	bubble(t, func(f *storetest.Fixture, start func(jobs.Kind) func()) {
		began, ran := time.Now(), make(chan string, 100)
		stop := start(jobs.Kind{Run: func(ctx context.Context, job store.Job) error {
			ran <- job.Name + " " + time.Since(began).String()
			switch {
			case job.Name == "slow":
				<-ctx.Done()
				return ctx.Err()
			case job.Name == "failing" && job.Failures == 0:
				panic("caw")
			case job.Name == "failing" && job.Failures == 1:
				return errors.New("away")
			case job.Name == "failing" && job.Failures == 2:
				return jobs.After(time.Minute, errors.New("busy"))
			}
			return nil
		}})
		f.QueueJobs(due("slow", 0), due("failing", time.Second), due("moved", time.Hour), due("dropped", 5*time.Second))
		f.QueueJobs(due("moved", 45*time.Second))
		f.Write(func(tx store.Tx) error { return tx.DropJob(due("dropped", 0).JobKey) })
		time.Sleep(2 * time.Minute)
		stop()
		close(ran)
		var got []string
		for line := range ran {
			got = append(got, line)
		}
		f.Equal(got, []string{"slow 0s", "failing 1s", "failing 3s", "failing 7s", "moved 45s", "failing 1m7s"})
		left := f.Jobs()
		f.Equal([]any{len(left), left[0].Name, left[0].Failures}, []any{1, "slow", 0})
	})
}

func TestJobQueuedWhileItRunsIsRunAfterwards(t *testing.T) {
	bubble(t, func(f *storetest.Fixture, start func(jobs.Kind) func()) {
		began, ran := time.Now(), make(chan time.Duration, 10)
		defer start(jobs.Kind{Run: func(context.Context, store.Job) error {
			ran <- time.Since(began)
			time.Sleep(time.Second)
			return nil
		}})()
		for range 3 {
			f.QueueJobs(due("same", 0))
			synctest.Wait()
		}
		time.Sleep(5 * time.Second)
		f.Equal([]any{<-ran, <-ran, len(ran), len(f.Jobs())}, []any{time.Duration(0), time.Second, 0, 0})
	})
}

func TestClosingLetsAJobLinger(t *testing.T) {
	bubble(t, func(f *storetest.Fixture, start func(jobs.Kind) func()) {
		stop := start(jobs.Kind{Linger: 3 * time.Second, Run: func(ctx context.Context, _ store.Job) error {
			time.Sleep(time.Second)
			return ctx.Err()
		}})
		f.QueueJobs(due("now", 0), due("later", time.Second))
		stop()
		left := f.Jobs()
		f.Equal([]any{len(left), left[0].Name}, []any{1, "later"})
	})
}
