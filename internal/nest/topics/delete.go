package topics

import (
	"context"
	"errors"
	"time"

	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

const (
	eraseBatch = 64 // how many of a deleted topic's messages one commit goes through

	// EraseJob finishes a deletion that was cut short. The caller erases first, so that it is done on returning.
	EraseJob        = "erase-topic"
	eraseTopicAfter = 10 * time.Second
)

// DeleteTopic stops a topic's threads and erases all of its messages. Only the owner may, if others
// began it or wrote in it. Its branches stay, and no longer see it. Once it has begun, the erasing goes on
// whatever becomes of ctx, and after a restart.
func (v View) DeleteTopic(ctx context.Context, nest, id string) error {
	var roomID int64
	_, err := atTopic(ctx, v, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, stored *record.StoredTopic) error {
		// A topic that an earlier release made may list no writer, and then only the owner may delete it.
		if len(stored.Writers) != 1 || !v.Is(stored.Writers[0], stored.CreatedAt) {
			if err := v.OwnerOnly("delete a topic that others began or wrote in"); err != nil {
				return err
			}
		}
		roomID, stored.Deleted, stored.Title = room.ID, true, ""
		if err := tx.PutTopic(room.ID, stored); err != nil {
			return err
		}
		return tx.QueueJob(store.Job{JobKey: store.JobKey{Kind: EraseJob, Name: id}, Room: room.ID, Due: record.Now().Add(eraseTopicAfter)})
	})
	if err != nil {
		return err
	}
	if err := Erase(ctx, v.Store, v.Threads, v.Who, roomID, id); err != nil {
		return refusal.Wrap(refusal.Unavailable, "the topic is deleted, but not all of its messages are erased yet; that goes on by itself", err)
	}
	return nil
}

// Erase erases a deleted topic in small commits, between which others have the nest.
func Erase(ctx context.Context, s store.Store, threads *thread.Keeper, who string, roomID int64, id string) error {
	var after int64
	return wait.InSteps(ctx, func() (done bool, err error) {
		page, err := store.Transact(ctx, s.Write, func(tx store.Tx) (page []record.Entry, err error) {
			room, err := tx.RoomByID(roomID)
			if err == nil {
				page, err = tx.Scan(room, store.Span{Topic: id, After: after, Limit: eraseBatch, MaxBytes: store.MaxPageBytes})
			}
			switch {
			case store.UnlessGone(err) != nil:
				return nil, err
			case len(page) == 0:
				return nil, errors.Join(tx.RemoveTopic(id), tx.DropJob(store.JobKey{Kind: EraseJob, Name: id}))
			}
			return page, eraseThreads(tx, threads, who, roomID, page)
		})
		if len(page) > 0 {
			after = page[len(page)-1].Seq
		}
		return len(page) == 0, err
	})
}

// eraseThreads erases the whole of each thread that begins among some messages.
func eraseThreads(tx store.Tx, threads *thread.Keeper, who string, room int64, entries []record.Entry) error {
	for _, entry := range entries {
		if entry.Root != entry.Seq {
			continue
		}
		e, err := threads.Lock(tx, room, entry.Root)
		if err != nil {
			return err
		}
		if err := e.EraseAll(who); err != nil {
			return err
		}
	}
	return nil
}
