package crows

import (
	"cmp"
	"context"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

const (
	pageSize     = 100
	maxPageSize  = 1000
	maxPageBytes = 4 << 20 // of text in a page of messages, and in a nest's pins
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

func checkLimit(limit int) (int, error) {
	if limit < 0 || limit > maxPageSize {
		return 0, refuse(CodeInvalid, "limit is %d; ask for 1 to %d messages", limit, maxPageSize)
	}
	return cmp.Or(limit, pageSize), nil
}

// Messages gives a page of a nest's log, oldest first, and whether there is more in its direction.
func (f *Flock) Messages(ctx context.Context, nest string, page Page) (messages []Message, more bool, err error) {
	limit, err := checkLimit(page.Limit)
	if err != nil {
		return nil, false, err
	}
	span := store.Span{Limit: limit + 1, Newest: page.After == nil, MaxBytes: maxPageBytes, Topic: page.Topic}
	if page.After != nil {
		span.After = max(*page.After, 0)
	}
	if page.Before != nil {
		span.Before = max(*page.Before, 1)
	}
	entries, err := inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) ([]record.Entry, error) {
		if topicOf(page.Topic) != "" {
			if _, err := findTopic(tx, room, page.Topic, CodeNotFound); err != nil {
				return nil, err
			}
		}
		span.After, span.Before = min(span.After, room.LastSeq), min(span.Before, room.LastSeq+1)
		return tx.Scan(room, span)
	})
	more = len(entries) > limit || len(entries) > 1 && sizeOf(entries) > maxPageBytes
	if more && span.Newest {
		entries = entries[1:]
	} else if more {
		entries = entries[:len(entries)-1]
	}
	return messagesOf(entries), more, err
}

func sizeOf(entries []record.Entry) (size int) {
	for i := range entries {
		size += entries[i].Size()
	}
	return size
}

// Attachment gives a message's n-th file, from 0.
func (f *Flock) Attachment(ctx context.Context, nest, id string, n int) (Attachment, []byte, error) {
	file, err := atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.File, error) {
		if n < 0 || n >= len(entry.Attachments) {
			return record.File{}, refuse(CodeNotFound, "the message has %d attachments, numbered from 0, so there is no number %d", len(entry.Attachments), n)
		}
		return tx.File(room, entry.Seq, n)
	})
	return file.Attachment, file.Data, err
}

// Pins gives a nest's pinned messages.
func (f *Flock) Pins(ctx context.Context, nest string) ([]Message, error) {
	pins, err := inRoom(ctx, f, read, nest, store.Tx.Pins)
	return messagesOf(pins), err
}

// Pin puts a message into every later prompt of its nest, or takes it out again.
func (f *Flock) Pin(ctx context.Context, nest, id string, pinned bool) (Message, error) {
	return atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Message, error) {
		if pinned && entry.Erased {
			return Message{}, refuse(CodeInvalid, "the message is erased, so there is nothing to pin; post it again")
		}
		pins, err := tx.Pins(room)
		if err != nil {
			return Message{}, err
		}
		if pinned && !entry.Pinned && len(pins) > 0 && sizeOf(pins)+entry.Size() > maxPageBytes {
			return Message{}, refuse(CodeTooLarge, "a nest's pins may hold %d bytes together; unpin some messages first", maxPageBytes)
		}
		entry.Pinned = pinned
		tx.Announce(store.News{Subject: store.Changed, Room: room.ID, Seq: entry.Seq})
		return entry.Message, tx.SetPinned(room, entry.Seq, pinned)
	})
}
