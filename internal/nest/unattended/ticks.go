package unattended

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/cron"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

const (
	// TickJob posts for the schedule that its data names.
	TickJob = "tick"
	// maxStalls is how many runs in a row may stall before their schedule pauses itself.
	maxStalls = 5
)

func tickOf(s *store.Schedule) store.Job {
	key := store.JobKey{Kind: TickJob, Name: fmt.Sprintf("%d/%x", s.Room, words.Key(s.Name))}
	return store.Job{JobKey: key, Room: s.Room, Due: s.Due, Data: s.Name}
}

// saveSchedule stores a schedule with the job for its next tick.
func saveSchedule(tx store.Tx, s *store.Schedule) error {
	if err := tx.PutSchedule(*s); err != nil {
		return err
	}
	if s.Paused {
		return tx.DropJob(tickOf(s).JobKey)
	}
	return tx.QueueJob(tickOf(s))
}

// Ticker posts for schedules.
type Ticker struct {
	Store  store.Store
	Poster *posts.Poster
}

// Tick posts for a schedule that is due. The post and the step to the next tick are one commit, so
// however often the job is run, and wherever, a tick posts once; and all that were missed are one.
func (t Ticker) Tick(ctx context.Context, job store.Job) error {
	seen, err := store.Transact(ctx, t.Store.Read, func(tx store.Tx) (*store.Schedule, error) { return tx.Schedule(job.Room, job.Data) })
	if err != nil {
		return store.UnlessGone(err)
	}
	d, unprepared := prepareSaved(ctx, t.Poster, seen.Post)
	return store.UnlessGone(t.Store.Write(ctx, func(tx store.Tx) error {
		room, err := tx.RoomByID(job.Room)
		if err != nil {
			return err
		}
		s, err := tx.Schedule(job.Room, job.Data)
		if err != nil {
			return err
		}
		if at := record.Now(); !s.Paused && !at.Before(s.Due) && bytes.Equal(s.Post, seen.Post) {
			times, err := cron.Parse(s.Cron, s.Timezone)
			if err != nil {
				return err
			}
			switch _, err := runSchedule(tx, t.Poster, room, s, d, unprepared); {
			case errors.Is(err, errStillRunning):
				s.Last.Skipped++
			case refusal.CodeOf(err) != "":
				s.Last = store.Run{At: at, Error: err.Error()}
			case err != nil:
				return err
			}
			s.Due = times.Next(s.Due, record.Now())
		}
		return saveSchedule(tx, s)
	}))
}

var errStillRunning = refusal.New(refusal.Conflict, "the schedule's last run is still going; wait for it, or cancel it")

// runSchedule posts a schedule's post, or gives unprepared, which is why it could not be prepared. A refusal has
// written nothing.
func runSchedule(tx store.Tx, poster *posts.Poster, room *record.Room, s *store.Schedule, d posts.Prepared, unprepared error) (thread.Thread, error) {
	last, err := tx.Turns(room.ID, s.Last.Root)
	switch {
	case err != nil:
		return thread.Thread{}, err
	case slices.ContainsFunc(last, func(turn record.Turn) bool { return turn.State != record.Closed }):
		return thread.Thread{}, errStillRunning
	case unprepared != nil:
		return thread.Thread{}, unprepared
	}
	d.Schedule = s.Name
	posted, err := poster.Store(tx, room, d)
	if err == nil {
		s.Last = store.Run{At: posted.Message.CreatedAt, Root: posted.Message.Seq}
	}
	return posted, err
}

// RunSchedule posts for a schedule now, also for a paused one, and moves no tick. It gives
// CodeConflict while the last run's thread is open.
func (v View) RunSchedule(ctx context.Context, nest, name string) (thread.Thread, error) {
	seen, err := v.Schedule(ctx, nest, name)
	if err != nil {
		return thread.Thread{}, err
	}
	d, unprepared := v.Poster.Prepare(ctx, record.Owner, seen.Post)
	return atSchedule(ctx, v, v.Store.Write, nest, name, func(tx store.Tx, room *record.Room, s *store.Schedule) (thread.Thread, error) {
		posted, err := runSchedule(tx, v.Poster, room, s, d, unprepared)
		if err != nil {
			return thread.Thread{}, err
		}
		return posted, tx.PutSchedule(*s)
	})
}

// countRun tells a schedule how its last run has ended. If that pauses it, Quill says so in the
// nest, and countRun gives the words. A cancel says nothing of the schedule, and a run that is
// retried counts once.
func countRun(e *thread.Tx, stall record.Stall) (said string, err error) {
	if e.Root().Schedule == "" || stall == record.StallCancelled {
		return "", nil
	}
	s, err := e.Store.Schedule(e.Room.ID, e.Root().Schedule)
	switch {
	case err != nil:
		return "", store.UnlessGone(err)
	case s.Last.Root != e.Root().Seq:
		return "", nil
	case stall == "":
		s.Stalls = 0
	case !s.Last.Counted:
		s.Stalls, s.Last.Counted = s.Stalls+1, true
	}
	if s.Paused || s.Stalls < maxStalls {
		return "", e.Store.PutSchedule(*s)
	}
	s.Paused = true
	if err := saveSchedule(e.Store, s); err != nil {
		return "", err
	}
	said = fmt.Sprintf("The schedule %s has stalled %d times in a row, so I have paused it. Mend the cause, and then resume it.", s.Name, maxStalls)
	return said, e.Beside().Log(record.Entry{Root: e.Room.LastSeq + 1, Message: record.Message{Author: record.Quill, Kind: record.Say, Body: said}}, nil)
}
