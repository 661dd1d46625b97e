package crows

import (
	"context"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

const (
	eraseBatch = 64 // how many of a deleted topic's messages one commit goes through

	// The caller erases, so that it is done on returning. A job stands behind it, in case it is cut short.
	eraseTopicKind  = "erase-topic"
	eraseTopicAfter = 10 * time.Second
)

// DeleteTopic stops a topic's threads and erases all of its messages. Only the owner may, if others
// wrote in it. Its branches stay, and no longer see it. Once it has begun, the erasing goes on
// whatever becomes of ctx, and after a restart.
func (f *Flock) DeleteTopic(ctx context.Context, nest, id string) error {
	var roomID int64
	_, err := atTopic(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, track *record.Track) error {
		if slices.ContainsFunc(track.Writers, func(writer string) bool { return writer != f.who }) {
			if err := f.ownerOnly("delete a topic that others wrote in"); err != nil {
				return err
			}
		}
		roomID, track.Deleted, track.Title = room.ID, true, ""
		if err := tx.PutTopic(room.ID, track); err != nil {
			return err
		}
		return tx.QueueJob(store.Job{JobKey: store.JobKey{Kind: eraseTopicKind, Name: id}, Room: room.ID, Due: now().Add(eraseTopicAfter)})
	})
	if err != nil {
		return err
	}
	if err := f.eraseTopic(ctx, roomID, id); err != nil {
		return &Error{CodeUnavailable, "the topic is deleted, but not all of its messages are erased yet; that goes on by itself", err}
	}
	return nil
}

// eraseTopic erases a deleted topic in small commits. After each it rests for as long as that took,
// so that others have the nest for at least half of the time.
func (f *Flock) eraseTopic(ctx context.Context, roomID int64, id string) error {
	for after := int64(0); ; {
		began := time.Now()
		var page []record.Entry
		changes, err := write(ctx, f, func(tx store.Tx) ([]*threadTx, error) {
			page = nil
			room, err := tx.RoomByID(roomID)
			if err == nil {
				page, err = tx.Scan(room, store.Span{Topic: id, After: after, Limit: eraseBatch, MaxBytes: maxPageBytes})
			}
			switch {
			case err != nil && !errors.Is(err, store.ErrNotFound):
				return nil, err
			case len(page) == 0:
				return nil, errors.Join(tx.RemoveTopic(id), tx.DropJob(store.JobKey{Kind: eraseTopicKind, Name: id}))
			}
			return f.eraseThreads(tx, roomID, page)
		})
		if err != nil || len(page) == 0 {
			return err
		}
		f.observe(changes...)
		after = page[len(page)-1].Seq
		if err := wait.For(ctx, time.Since(began)); err != nil {
			return err
		}
	}
}

// eraseThreads erases the whole of each thread that begins among some messages.
func (f *Flock) eraseThreads(tx store.Tx, room int64, entries []record.Entry) (changes []*threadTx, err error) {
	for _, entry := range entries {
		if entry.Root != entry.Seq {
			continue
		}
		e, err := f.lockThread(tx, room, entry.Root)
		if err != nil {
			return nil, err
		}
		if err := e.eraseAll(f.who); err != nil {
			return nil, err
		}
		changes = append(changes, e)
	}
	return changes, nil
}

// eraseTopicJob takes up a deleted topic whose erasing was cut short.
func (f *Flock) eraseTopicJob(ctx context.Context, job store.Job) error {
	return f.eraseTopic(ctx, job.Room, job.Name)
}
