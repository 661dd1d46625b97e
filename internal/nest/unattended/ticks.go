package unattended

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/cron"
	"crows.example/crows/internal/rules/mention"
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
	Store    store.Store
	Poster   *posts.Poster
	Notifier Notifier // may be nil
	// ReadFolders, which may be nil, is as in plug.Set.
	ReadFolders func(ctx context.Context, room int64) error
}

func (t Ticker) readFolders(ctx context.Context, room int64) error {
	if t.ReadFolders == nil {
		return nil
	}
	return t.ReadFolders(ctx, room)
}

// Tick posts for a schedule that is due. The post and the step to the next tick are one commit, so
// however often the job is run, and wherever, a tick posts once; and all that were missed are one.
func (t Ticker) Tick(ctx context.Context, job store.Job) error {
	r, err := t.prepare(ctx, job.Room, job.Data)
	if err != nil {
		return store.UnlessGone(err)
	}
	return store.UnlessGone(t.Store.Write(ctx, func(tx store.Tx) error {
		room, err := tx.RoomByID(job.Room)
		if err != nil {
			return err
		}
		s, err := tx.Schedule(job.Room, job.Data)
		if err != nil {
			return err
		}
		if !s.Paused && !record.Now().Before(s.Due) && r.holdsFor(s) {
			times, err := cron.Parse(s.Cron, s.Timezone)
			if err != nil {
				return err
			}
			switch _, err = t.post(tx, room, s, r); {
			case errors.Is(err, errStillRunning):
				s.Last.Skipped++
			case refusal.CodeOf(err) != "":
				if err := t.countRefusal(tx, room, s, err); err != nil {
					return err
				}
			case err != nil:
				return err
			}
			s.Due = times.Next(s.Due, record.Now())
		}
		return saveSchedule(tx, s)
	}))
}

// run is a schedule's next post, worked out before its room is locked.
type run struct {
	of       *store.Schedule // as it was then
	changes  changes
	prepared posts.Prepared
	refused  error // why there is no such post
}

func (t Ticker) prepare(ctx context.Context, room int64, name string) (r run, _ error) {
	unread := t.readFolders(ctx, room)
	var post record.Post
	err := t.Store.Read(ctx, func(tx store.Tx) (err error) {
		if r.of, err = tx.Schedule(room, name); err == nil && r.of.Changes {
			r.changes, err = changesFor(tx, r.of)
		}
		if err != nil {
			return err
		}
		return json.Unmarshal(r.of.Post, &post)
	})
	if err != nil {
		return r, err
	}
	prose := mention.Prose(post.Body) // a document's name wakes nobody
	if r.of.Changes && r.changes.none() {
		r.prepared = posts.Prepared{Post: post, Author: record.Owner, Prose: prose} // only to be checked
		if unread != nil {                                                          // silence would say that nothing has changed
			r.refused = refusal.New(refusal.Unavailable, "%v", unread)
		}
		return r, ctx.Err()
	} else if r.of.Changes {
		post = r.changes.tell(post)
	}
	r.prepared, r.refused = t.Poster.Prepare(ctx, record.Owner, post)
	r.prepared.Schedule, r.prepared.Prose = r.of.Name, prose
	t.Poster.Cut(ctx, t.Store, &r.prepared, func(tx store.Tx) (*record.Room, error) { return tx.RoomByID(room) })
	return r, ctx.Err()
}

// holdsFor reports whether a schedule has neither been changed nor been run since.
func (r run) holdsFor(s *store.Schedule) bool {
	return bytes.Equal(s.Post, r.of.Post) && s.Changes == r.of.Changes && s.Last.Root == r.of.Last.Root
}

var errStillRunning = refusal.New(refusal.Conflict, "the schedule's last run is still going; wait for it, or cancel it")

// post makes a run, and notes it in the schedule. A refusal has written nothing.
func (t Ticker) post(tx store.Tx, room *record.Room, s *store.Schedule, r run) (none thread.Thread, _ error) {
	last, err := tx.Turns(room.ID, s.Last.Root)
	switch {
	case err != nil:
		return none, err
	case slices.ContainsFunc(last, func(turn record.Turn) bool { return turn.State != record.Closed }):
		return none, errStillRunning
	case r.refused != nil:
		return none, r.refused
	case s.Changes && r.changes.none():
		if _, err := t.Poster.Check(tx, room, r.prepared); err != nil {
			return none, err
		}
		if s.Last.Error != "" { // that is mended, so the next stall is not one in a row
			s.Stalls = 0
		}
		s.Last = store.Run{At: record.Now(), Unchanged: true}
		return none, nil
	}
	posted, err := t.Poster.Store(tx, room, r.prepared)
	if err != nil {
		return none, err
	}
	s.Last = store.Run{At: posted.Message.CreatedAt, Root: posted.Message.Seq}
	if s.Changes {
		err = tx.PutSeen(room.ID, s.Name, r.changes.now)
	}
	return posted, err
}

// RunSchedule posts for a schedule now, also for a paused one, and moves no tick. It gives CodeConflict
// while the last run's thread is open, and where the schedule posts changes and there is none.
func (v View) RunSchedule(ctx context.Context, nest, name string) (none thread.Thread, _ error) {
	seen, err := atSchedule(ctx, v, v.Store.Read, nest, name, func(_ store.Tx, _ *record.Room, s *store.Schedule) (*store.Schedule, error) { return s, nil })
	if err != nil {
		return none, err
	}
	r, unprepared := v.Ticker.prepare(ctx, seen.Room, name)
	posted, err := atSchedule(ctx, v, v.Store.Write, nest, name, func(tx store.Tx, room *record.Room, s *store.Schedule) (thread.Thread, error) {
		if unprepared != nil {
			return none, unprepared
		} else if !r.holdsFor(s) {
			return none, refusal.New(refusal.Conflict, "the schedule has just run or been changed; look at it, and then run it again")
		}
		posted, err := v.Ticker.post(tx, room, s, r)
		if err != nil {
			return none, err
		}
		return posted, tx.PutSchedule(*s)
	})
	if err == nil && posted.Message.ID == "" {
		err = refusal.New(refusal.Conflict, "no document has changed since the schedule last posted or was saved, so there is nothing to post")
	}
	return posted, err
}

// countRefusal makes a stall of a tick that could not post, and queues its notices.
func (t Ticker) countRefusal(tx store.Tx, room *record.Room, s *store.Schedule, refused error) error {
	s.Last, s.Stalls = store.Run{At: record.Now(), Error: refused.Error(), Counted: true}, s.Stalls+1
	e := t.Poster.Threads.Begin(tx, room)
	said, err := pauseIfFailing(e, s)
	if err != nil {
		return err
	}
	first := record.Message{Schedule: s.Name}
	var post record.Post
	if json.Unmarshal(s.Post, &post) == nil && post.IsWorkflow() {
		first.Mode = record.AsWorkflow
	}
	note := words.Paragraphs(fmt.Sprintf("The schedule %s could not post: %v", s.Name, refused), said)
	return Listener{t.Notifier}.notify(e, first, queuedNotice{Type: OnStalled, Schedule: s.Name, Note: note})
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
	return pauseIfFailing(e, s)
}

// pauseIfFailing stores a schedule, which pauses itself after too many stalls. It gives what Quill then says.
func pauseIfFailing(e *thread.Tx, s *store.Schedule) (said string, err error) {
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
