package crows

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/cron"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

const (
	tickJob = "tick"
	// maxStalls is how many runs in a row may stall before their schedule pauses itself.
	maxStalls = 5
)

func tickOf(s *store.Schedule) store.Job {
	key := store.JobKey{Kind: tickJob, Name: fmt.Sprintf("%d/%x", s.Room, words.Key(s.Name))}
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

// tick posts for a schedule that is due. The post and the step to the next tick are one commit, so
// however often the job is run, and wherever, a tick posts once; and all that were missed are one.
func (f *Flock) tick(ctx context.Context, job store.Job) error {
	if before := f.plugs.BeforeTurn; before != nil {
		before()
	}
	seen, err := read(ctx, f, func(tx store.Tx) (*store.Schedule, error) { return tx.Schedule(job.Room, job.Data) })
	if err != nil {
		return unlessGone(err)
	}
	d, unfit := f.draftSaved(ctx, seen.Post)
	return unlessGone(f.store.Write(ctx, func(tx store.Tx) error {
		room, err := tx.RoomByID(job.Room)
		if err != nil {
			return err
		}
		s, err := tx.Schedule(job.Room, job.Data)
		if err != nil {
			return err
		}
		if at := now(); !s.Paused && !at.Before(s.Due) && bytes.Equal(s.Post, seen.Post) {
			times, err := cron.Parse(s.Cron, s.Timezone)
			if err != nil {
				return err
			}
			switch _, err := f.runSchedule(tx, room, s, d, unfit); {
			case errors.Is(err, errStillRunning):
				s.Last.Skipped++
			case CodeOf(err) != "":
				s.Last = store.Run{At: at, Error: err.Error()}
			case err != nil:
				return err
			}
			s.Due = times.Next(s.Due, now())
		}
		return saveSchedule(tx, s)
	}))
}

// unlessGone lets a job succeed whose subject has been deleted.
func unlessGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

var errStillRunning = refuse(CodeConflict, "the schedule's last run is still going; wait for it, or cancel it")

// runSchedule posts a schedule's draft, or gives unfit, which is why there is none. A refusal has
// written nothing.
func (f *Flock) runSchedule(tx store.Tx, room *record.Room, s *store.Schedule, d draft, unfit error) (Thread, error) {
	last, err := tx.Turns(room.ID, s.Last.Root)
	switch {
	case err != nil:
		return Thread{}, err
	case slices.ContainsFunc(last, func(turn record.Turn) bool { return turn.State != record.Closed }):
		return Thread{}, errStillRunning
	case unfit != nil:
		return Thread{}, unfit
	}
	d.schedule = s.Name
	thread, err := f.post(tx, room, d)
	if err == nil {
		s.Last = store.Run{At: thread.Message.CreatedAt, Root: thread.Message.Seq}
	}
	return thread, err
}

// RunSchedule posts for a schedule now, also for a paused one, and moves no tick. It gives
// CodeConflict while the last run's thread is open.
func (f *Flock) RunSchedule(ctx context.Context, nest, name string) (Thread, error) {
	seen, err := f.Schedule(ctx, nest, name)
	if err != nil {
		return Thread{}, err
	}
	d, unfit := f.draft(ctx, seen.Post)
	return atSchedule(ctx, f, write, nest, name, func(tx store.Tx, room *record.Room, s *store.Schedule) (Thread, error) {
		thread, err := f.runSchedule(tx, room, s, d, unfit)
		if err != nil {
			return Thread{}, err
		}
		return thread, tx.PutSchedule(*s)
	})
}

// countRun tells a schedule how its last run has ended. If that pauses it, Quill says so in the
// nest, and countRun gives the words. A cancel says nothing of the schedule, and a run that is
// retried counts once.
func (e *threadTx) countRun(stall Stall) (said string, err error) {
	if e.Root().Schedule == "" || stall == StallCancelled {
		return "", nil
	}
	s, err := e.tx.Schedule(e.Room.ID, e.Root().Schedule)
	switch {
	case err != nil:
		return "", unlessGone(err)
	case s.Last.Root != e.Root().Seq:
		return "", nil
	case stall == "":
		s.Stalls = 0
	case !s.Last.Counted:
		s.Stalls, s.Last.Counted = s.Stalls+1, true
	}
	if s.Paused || s.Stalls < maxStalls {
		return "", e.tx.PutSchedule(*s)
	}
	s.Paused = true
	if err := saveSchedule(e.tx, s); err != nil {
		return "", err
	}
	said = fmt.Sprintf("The schedule %s has stalled %d times in a row, so I have paused it. Mend the cause, and then resume it.", s.Name, maxStalls)
	apart := &threadTx{Thread: record.Thread{Room: e.Room}, tx: e.tx}
	return said, apart.log(record.Entry{Root: e.Room.LastSeq + 1, Message: Message{Author: Quill, Kind: Say, Body: said}}, nil)
}
