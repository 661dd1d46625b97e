// Package messages reads a nest's log: pages, attachments, pins, search, and how far each person has read.
package messages

import (
	"context"
	"io"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// View is the logs that one person may read.
type View struct {
	*access.Viewer
}

// How many messages or passages a page has by default, and at most.
const (
	PageSize    = 100
	MaxPageSize = 1000
)

// Page chooses messages of a log: the first ones after a seq, or else the last ones, before a seq
// if that is set. A Limit of 0 means 100; the most is 1,000. A page of long messages ends sooner, at about 4 MiB.
type Page struct {
	After  *int64
	Before *int64
	Limit  int
	// Topic keeps to one topic, or to MainLog. Without it, all come.
	Topic string
}

// Messages gives a page of a nest's log, oldest first, and whether there is more in its direction.
func (v View) Messages(ctx context.Context, nest string, page Page) (messages []record.Message, more bool, err error) {
	limit, err := valid.Limit(page.Limit, PageSize, MaxPageSize, "messages")
	if err != nil {
		return nil, false, err
	}
	span := store.Span{Limit: limit + 1, Newest: page.After == nil, MaxBytes: store.MaxPageBytes, Topic: page.Topic}
	if page.After != nil {
		span.After = max(*page.After, 0)
	}
	if page.Before != nil {
		span.Before = max(*page.Before, 1)
	}
	entries, err := access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]record.Entry, error) {
		if record.TopicOf(page.Topic) != "" {
			if _, err := access.FindTopic(tx, room, page.Topic, refusal.NotFound); err != nil {
				return nil, err
			}
		}
		span.After, span.Before = min(span.After, room.LastSeq), min(span.Before, room.LastSeq+1)
		return tx.Scan(room, span)
	})
	more = len(entries) > limit || len(entries) > 1 && record.SizeOf(entries) > store.MaxPageBytes
	if more && span.Newest {
		entries = entries[1:]
	} else if more {
		entries = entries[:len(entries)-1]
	}
	return record.MessagesOf(entries), more, err
}

// OpenAttachment gives a message's n-th file, from 0, with a reader of its bytes, which holds one
// piece of them at a time.
func (v View) OpenAttachment(ctx context.Context, nest, id string, n int) (file record.Attachment, data io.Reader, err error) {
	file, err = access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(_ store.Tx, room *record.Room, entry *record.Entry) (record.Attachment, error) {
		if n < 0 || n >= len(entry.Attachments) {
			return record.Attachment{}, refusal.New(refusal.NotFound, "the message has %d attachments, numbered from 0, so there is no number %d", len(entry.Attachments), n)
		}
		data = v.Store.OpenAttachment(ctx, room.ID, entry.Seq, n, entry.Attachments[n].Size)
		return entry.Attachments[n], nil
	})
	return file, data, err
}

// Pins gives a nest's pinned messages.
func (v View) Pins(ctx context.Context, nest string) ([]record.Message, error) {
	pins, err := access.InRoom(ctx, v.Viewer, v.Store.Read, nest, store.Tx.Pins)
	return record.MessagesOf(pins), err
}

// Pin puts a message into every later prompt of its nest, or takes it out again.
func (v View) Pin(ctx context.Context, nest, id string, pinned bool) (record.Message, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.Message, error) {
		if pinned && entry.Erased {
			return record.Message{}, refusal.New(refusal.Invalid, "the message is erased, so there is nothing to pin; post it again")
		}
		pins, err := tx.Pins(room)
		if err != nil {
			return record.Message{}, err
		}
		if pinned && !entry.Pinned && len(pins) > 0 && record.SizeOf(pins)+entry.Size() > store.MaxPageBytes {
			return record.Message{}, refusal.New(refusal.TooLarge, "a nest's pins may hold %d bytes together; unpin some messages first", store.MaxPageBytes)
		}
		entry.Pinned = pinned
		tx.Announce(store.News{Subject: store.Changed, Room: room.ID, Seq: entry.Seq})
		return entry.Message, tx.SetPinned(room, entry.Seq, pinned)
	})
}

const maxSearchTerms = 64

// Search gives the newest messages that hold every word of a query, in their text or their
// files' names, oldest first. Case and accents do not count, and the last word may be unfinished. It
// covers one nest, or with "" all that the caller may see. A limit of 0 means 100.
func (v View) Search(ctx context.Context, query, nest string, limit int) ([]record.Message, error) {
	limit, err := valid.Limit(limit, PageSize, MaxPageSize, "messages")
	if err != nil {
		return nil, err
	}
	q := store.Query{Needles: search.NeedlesOf(query), Limit: limit}
	switch {
	case words.Blank(query):
		return nil, refusal.New(refusal.Invalid, "the query is blank; give some words to look for")
	case len(q.Needles) > maxSearchTerms:
		return nil, refusal.New(refusal.Invalid, "the query has %d words; use at most %d", len(q.Needles), maxSearchTerms)
	}
	rooms, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]record.Room, error) {
		if nest == "" {
			return v.Rooms(tx)
		}
		room, err := v.Room(tx, nest)
		if err != nil {
			return nil, err
		}
		return []record.Room{*room}, nil
	})
	if err != nil || len(rooms) == 0 || len(q.Needles) == 0 {
		return []record.Message{}, err
	}
	for _, room := range rooms {
		q.Rooms = append(q.Rooms, room.ID)
	}
	hits, err := v.Store.Search(ctx, q)
	if err != nil {
		return nil, store.Explain(err)
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]record.Message, error) { return readHits(tx, rooms, hits) })
}

// readHits gives the newest of the hits that fit on a page, oldest first.
func readHits(tx store.Tx, rooms []record.Room, hits []store.Hit) ([]record.Message, error) {
	messages, size := []record.Message{}, 0
	for _, hit := range hits {
		room := &rooms[slices.IndexFunc(rooms, func(r record.Room) bool { return r.ID == hit.Room })]
		found, err := tx.Entries(room, hit.Seq)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && !found[0].Erased {
			messages, size = append(messages, found[0].Message), size+found[0].Size()
		}
		if size > store.MaxPageBytes {
			break
		}
	}
	slices.Reverse(messages)
	return messages, nil
}
