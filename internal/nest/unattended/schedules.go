package unattended

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"crows.example/crows/internal/rules/cron"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Schedule posts in a nest at set times, as the owner.
type Schedule struct {
	Name string `json:"name"`
	// Cron is five fields, a name such as @daily, or "@every 10m". Timezone is IANA's name, or UTC.
	Cron     string `json:"cron"`
	Timezone string `json:"timezone"`
	Paused   bool   `json:"paused"`
	// Changes has each post name the documents that have changed since the last, and makes none if none has.
	Changes bool        `json:"changes,omitempty"`
	Post    record.Post `json:"post"`

	// The flock fills these in.
	PausedBecause string      `json:"paused_because,omitempty"` // where it has paused itself
	Next          []time.Time `json:"next"`                     // five times, or none while it is paused
	Problem       string      `json:"problem,omitempty"`        // why it could not post now
	Last          *LastRun    `json:"last,omitempty"`
}

// LastRun is how a schedule's last run went.
type LastRun struct {
	At time.Time `json:"at"`
	// Outcome is running, settled, stalled, refused where the post has become invalid, or unchanged.
	Outcome string       `json:"outcome"`
	Message string       `json:"msg_id,omitempty"`
	Stall   record.Stall `json:"stall,omitempty"`
	Error   string       `json:"error,omitempty"`   // why it was refused
	Skipped int          `json:"skipped,omitempty"` // the ticks that found it still running
}

const (
	shownTimes = 5
	// maxUnattended is how many schedules a nest may have, and how many hooks.
	maxUnattended = 100
)

// Schedules gives a nest's schedules, by name.
func (v View) Schedules(ctx context.Context, nest string) ([]Schedule, error) {
	return asOwner(ctx, v, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]Schedule, error) {
		stored, err := tx.Schedules(room.ID)
		all := make([]Schedule, len(stored))
		for i := 0; i < len(all) && err == nil; i++ {
			all[i], err = v.publicSchedule(tx, room, &stored[i])
		}
		return all, err
	})
}

// Schedule gives one schedule.
func (v View) Schedule(ctx context.Context, nest, name string) (Schedule, error) {
	return atSchedule(ctx, v, v.Store.Read, nest, name, v.publicSchedule)
}

// PutSchedule creates or replaces a schedule, whose post must be one that the nest would take now.
// Saving it again with the same times moves no tick, and loses no change that it has yet to post.
func (v View) PutSchedule(ctx context.Context, nest string, given Schedule) (Schedule, error) {
	given.Cron, given.Timezone = words.OneLine(given.Cron), cmp.Or(strings.TrimSpace(given.Timezone), "UTC")
	d, post, err := v.prepareToSave(ctx, nest, "schedule", given.Name, given.Post)
	if err != nil {
		return Schedule{}, err
	}
	if room, err := v.RoomNamed(ctx, nest); err == nil && given.Changes {
		_ = v.Ticker.readFolders(ctx, room.ID) // what they hold by now is no change; a tick reports their errors
	}
	return asOwner(ctx, v, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (Schedule, error) {
		if err := v.checkPost(tx, room, d); err != nil {
			return Schedule{}, err
		}
		s, err := tx.Schedule(room.ID, given.Name)
		if errors.Is(err, store.ErrNotFound) {
			s, err = newSchedule(tx, room, given.Name)
		}
		if err != nil {
			return Schedule{}, err
		}
		if s.Cron != given.Cron || s.Timezone != given.Timezone {
			s.Due = time.Time{}
		}
		switched := s.Changes != given.Changes
		s.Cron, s.Timezone, s.Changes, s.Post = given.Cron, given.Timezone, given.Changes, post
		saved, err := v.setGoing(tx, room, s, given.Paused)
		if err == nil && switched {
			err = startLooking(tx, s)
		}
		return saved, err
	})
}

func newSchedule(tx store.Tx, room *record.Room, name string) (*store.Schedule, error) {
	others, err := tx.Schedules(room.ID)
	if len(others) >= maxUnattended {
		return nil, refusal.New(refusal.Invalid, "a nest has at most %d schedules; delete one first", maxUnattended)
	}
	return &store.Schedule{Room: room.ID, Name: name}, err
}

// PauseSchedule pauses a schedule, or resumes it. The ticks in between are not made up for.
func (v View) PauseSchedule(ctx context.Context, nest, name string, paused bool) (Schedule, error) {
	return atSchedule(ctx, v, v.Store.Write, nest, name, func(tx store.Tx, room *record.Room, s *store.Schedule) (Schedule, error) {
		return v.setGoing(tx, room, s, paused)
	})
}

// setGoing stores the owner's change to a schedule, with its first tick if it has none.
func (v View) setGoing(tx store.Tx, room *record.Room, s *store.Schedule, paused bool) (Schedule, error) {
	times, err := cron.Parse(s.Cron, s.Timezone)
	if err != nil {
		return Schedule{}, refusal.New(refusal.Invalid, "%v", err)
	}
	if s.Paused && !paused {
		s.Due, s.Stalls = time.Time{}, 0
	}
	s.Paused = paused
	if s.Due.IsZero() {
		s.Due = times.Next(record.Now().Truncate(time.Second), record.Now())
	}
	if err := saveSchedule(tx, s); err != nil {
		return Schedule{}, err
	}
	return v.publicSchedule(tx, room, s)
}

// DeleteSchedule removes a schedule. Its messages stay.
func (v View) DeleteSchedule(ctx context.Context, nest, name string) error {
	_, err := atSchedule(ctx, v, v.Store.Write, nest, name, func(tx store.Tx, _ *record.Room, s *store.Schedule) (any, error) {
		if err := tx.DropJob(tickOf(s).JobKey); err != nil {
			return nil, err
		}
		return nil, tx.DeleteSchedule(s.Room, s.Name)
	})
	return err
}

func (v View) publicSchedule(tx store.Tx, room *record.Room, s *store.Schedule) (Schedule, error) {
	public := Schedule{Name: s.Name, Cron: s.Cron, Timezone: s.Timezone, Paused: s.Paused, Changes: s.Changes, Next: []time.Time{}}
	times, err := cron.Parse(s.Cron, s.Timezone)
	if err != nil {
		return public, err
	}
	for tick := s.Due; !s.Paused && len(public.Next) < shownTimes; tick = times.Next(tick, tick) {
		if !tick.After(record.Now()) { // no server has been there for it
			tick = times.Next(tick, record.Now())
		}
		public.Next = append(public.Next, tick)
	}
	if s.Paused && s.Stalls >= maxStalls {
		public.PausedBecause = fmt.Sprintf("it stalled %d times in a row", maxStalls)
	}
	if public.Last, err = lastRun(tx, s); err != nil {
		return public, err
	}
	if err := json.Unmarshal(s.Post, &public.Post); err != nil {
		return public, err
	}
	public.Problem, err = v.problem(tx, room, public.Post)
	return public, err
}

// lastRun reads the thread, since a person may have retried it.
func lastRun(tx store.Tx, s *store.Schedule) (*LastRun, error) {
	last := &LastRun{At: s.Last.At, Outcome: "refused", Error: s.Last.Error, Skipped: s.Last.Skipped}
	switch {
	case s.Last.At.IsZero():
		return nil, nil
	case s.Last.Unchanged:
		last.Outcome = "unchanged"
		return last, nil
	case s.Last.Root == 0:
		return last, nil
	}
	t, err := tx.Thread(s.Room, s.Last.Root)
	if err != nil {
		return nil, err
	}
	last.Message, last.Outcome = t.Root().ID, "running"
	if t.Settled() {
		last.Stall = standingStall(t)
		last.Outcome = string(occasionOf(last.Stall))
	}
	return last, nil
}

func atSchedule[T any](ctx context.Context, v View, run store.Runner, nest, name string, fn func(store.Tx, *record.Room, *store.Schedule) (T, error)) (T, error) {
	return asOwner(ctx, v, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		s, err := tx.Schedule(room.ID, name)
		if errors.Is(err, store.ErrNotFound) {
			err = refusal.New(refusal.NotFound, "the nest %s has no schedule named %q; list its schedules", room.Name, words.Brief(name))
		}
		if err != nil {
			return none, err
		}
		return fn(tx, room, s)
	})
}
