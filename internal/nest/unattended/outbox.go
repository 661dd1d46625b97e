package unattended

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// UnsentNotice is a notice that has not reached its address.
type UnsentNotice struct {
	ID       string    `json:"id"`
	Type     Occasion  `json:"type"`
	Nest     string    `json:"nest"`
	Thread   string    `json:"thread"` // the ID of its first message, unless a schedule could not post
	Address  string    `json:"address"`
	QueuedAt time.Time `json:"queued_at"`
	Failures int       `json:"failures"`
	Error    string    `json:"error,omitempty"` // the last one
	NextTry  time.Time `json:"next_try,omitzero"`
	GivenUp  bool      `json:"given_up,omitempty"` // after a day, a 404 or a 410; it is listed for a week more
}

// UnsentNotices gives the notices that are on their way or have failed, newest first.
func (v View) UnsentNotices(ctx context.Context) ([]UnsentNotice, error) {
	if err := v.OwnerOnly("see the notices"); err != nil {
		return nil, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]UnsentNotice, error) {
		all, err := tx.Jobs(NoticeJob)
		if err != nil {
			return nil, err
		}
		rooms, err := tx.Rooms()
		if err != nil {
			return nil, err
		}
		unsent := make([]UnsentNotice, len(all))
		for i, job := range all {
			var q queuedNotice
			if err := json.Unmarshal([]byte(job.Data), &q); err != nil {
				return nil, err
			}
			n := UnsentNotice{ID: job.Name, Type: q.Type, Address: q.Address,
				QueuedAt: q.At, Failures: job.Failures, Error: job.Error, GivenUp: givenUp(job)}
			if q.Root != 0 {
				n.Thread = record.MessageID(job.Room, q.Root)
			}
			if !n.GivenUp {
				n.NextTry = job.Due
			}
			if at := slices.IndexFunc(rooms, func(room record.Room) bool { return room.ID == job.Room }); at >= 0 {
				n.Nest = rooms[at].Name
			}
			unsent[i] = n
		}
		slices.SortFunc(unsent, func(a, b UnsentNotice) int { return b.QueuedAt.Compare(a.QueuedAt) })
		return unsent, nil
	})
}

// RetryNotice sends an unsent notice now, and gives it another day.
func (v View) RetryNotice(ctx context.Context, id string) error {
	return v.atNotice(ctx, id, func(tx store.Tx, job *store.Job) error {
		return tx.RequeueJob(store.Job{JobKey: job.JobKey, Version: job.Version, Room: job.Room, Data: job.Data})
	})
}

// DropNotice gives an unsent notice up.
func (v View) DropNotice(ctx context.Context, id string) error {
	return v.atNotice(ctx, id, func(tx store.Tx, job *store.Job) error { return tx.DropJob(job.JobKey) })
}

func (v View) atNotice(ctx context.Context, id string, change func(store.Tx, *store.Job) error) error {
	if err := v.OwnerOnly("change a notice"); err != nil {
		return err
	}
	return store.Explain(v.Store.Write(ctx, func(tx store.Tx) error {
		job, err := tx.Job(store.JobKey{Kind: NoticeJob, Name: words.Storable(id)})
		if errors.Is(err, store.ErrNotFound) {
			return refusal.New(refusal.NotFound, "no notice %q is waiting; it may have been sent, so list the notices again", words.Brief(id))
		}
		if err != nil {
			return err
		}
		return change(tx, job)
	}))
}
