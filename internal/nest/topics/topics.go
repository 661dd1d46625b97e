// Package topics keeps a nest's conversations that have a history of their own, and their branches.
package topics

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

// View is the topics that one person may see.
type View struct {
	*access.Viewer

	Threads *thread.Keeper
}

// MaxTopics is how many topics a nest may have.
const MaxTopics = 10_000

const (
	maxTitle       = 200 // characters
	takenTitle     = 60  // characters of a title that is taken from a message
	maxBranchDepth = 100
)

// NewTopic says how a topic begins. Both fields may be empty.
type NewTopic struct {
	Title string `json:"title,omitempty"`
	// From is a message's ID. It makes the topic a branch, which also sees what that message saw,
	// and that message.
	From string `json:"from,omitempty"`
}

// Topics gives a nest's topics, the last used first.
func (v View) Topics(ctx context.Context, nest string) ([]record.Topic, error) {
	all, err := access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]record.StoredTopic, error) { return tx.Topics(room.ID) })
	used := func(t record.StoredTopic) int64 { return max(2*t.LastSeq, 2*t.MadeAt+1) } // it was made between two messages
	slices.SortStableFunc(all, func(a, b record.StoredTopic) int { return cmp.Compare(used(a), used(b)) })
	topics := []record.Topic{}
	for _, stored := range slices.Backward(all) {
		if !stored.Deleted {
			topics = append(topics, stored.Topic)
		}
	}
	return topics, err
}

// Topic gives one topic.
func (v View) Topic(ctx context.Context, nest, id string) (record.Topic, error) {
	return atTopic(ctx, v, v.Store.Read, nest, id, func(store.Tx, *record.Room, *record.StoredTopic) error { return nil })
}

// CreateTopic begins a conversation with a history of its own. The brief and the pins hold in all.
func (v View) CreateTopic(ctx context.Context, nest string, topic NewTopic) (record.Topic, error) {
	title, err := checkTitle(topic.Title)
	if err != nil {
		return record.Topic{}, err
	}
	return access.InRoom(ctx, v.Viewer, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (_ record.Topic, err error) {
		if count, err := tx.CountTopics(room.ID); err != nil {
			return record.Topic{}, err
		} else if count >= MaxTopics {
			return record.Topic{}, refusal.New(refusal.TooLarge, "the nest %s has %d topics, the most that a nest may have; delete some, or go on in another nest", room.Name, count)
		}
		stored := record.StoredTopic{Topic: record.Topic{Title: title, From: topic.From, CreatedAt: record.Now()}, MadeAt: room.LastSeq, Writers: []string{v.Who}}
		if topic.From != "" {
			if stored.Base, err = branch(tx, room, topic.From); err != nil {
				return record.Topic{}, err
			}
		}
		err = tx.PutTopic(room.ID, &stored)
		return stored.Topic, err
	})
}

// RenameTopic gives a topic a title.
func (v View) RenameTopic(ctx context.Context, nest, id, title string) (record.Topic, error) {
	title, err := checkTitle(title)
	if err != nil {
		return record.Topic{}, err
	}
	if title == "" {
		return record.Topic{}, refusal.New(refusal.Invalid, "the title is blank; write a few words")
	}
	return atTopic(ctx, v, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, stored *record.StoredTopic) error {
		if title == stored.Title { // one that was taken from a message still goes with it
			return nil
		}
		stored.Title, stored.TitledBy = title, 0
		return tx.PutTopic(room.ID, stored)
	})
}

func checkTitle(title string) (string, error) {
	title = strings.TrimFunc(words.OneLine(words.Storable(title)), words.Invisible)
	if n := utf8.RuneCountInString(title); n > maxTitle {
		return "", refusal.New(refusal.Invalid, "the title has %d characters; use at most %d", n, maxTitle)
	}
	return title, nil
}

// NotePost keeps who has written in a topic, and titles it by its first message or the edit of that.
func NotePost(tx store.Tx, room *record.Room, stored *record.StoredTopic, post, replaced *record.Entry) error {
	titles := stored.Title == "" || replaced != nil && replaced.Seq == stored.TitledBy
	if titles {
		stored.Title, stored.TitledBy = firstWords(post.Body), post.Seq
	} else if slices.Contains(stored.Writers, post.Author) {
		return nil
	}
	stored.Writers = words.AppendNew(stored.Writers, post.Author)
	return tx.PutTopic(room.ID, stored)
}

// firstWords makes a title of a message, without the mentions that it opens with.
func firstWords(body string) string {
	fields := strings.Fields(words.OneLine(words.Clip(strings.TrimSpace(body), 4*takenTitle)))
	for len(fields) > 1 && strings.HasPrefix(fields[0], "@") {
		fields = fields[1:]
	}
	whole := strings.Join(fields, " ")
	title := words.Clip(whole, takenTitle)
	if end := strings.LastIndex(title, " "); title != whole && end > len(title)/2 {
		return title[:end] + "…"
	}
	return title
}

// atTopic runs fn on a topic of a nest that the caller may see, and gives the topic as fn left it.
func atTopic(ctx context.Context, v View, run store.Runner, nest, id string, fn func(store.Tx, *record.Room, *record.StoredTopic) error) (record.Topic, error) {
	return access.InRoom(ctx, v.Viewer, run, nest, func(tx store.Tx, room *record.Room) (record.Topic, error) {
		stored, err := access.FindTopic(tx, room, id, refusal.NotFound)
		if err != nil {
			return record.Topic{}, err
		}
		err = fn(tx, room, stored)
		return stored.Topic, err
	})
}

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
