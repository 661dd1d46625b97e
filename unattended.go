package crows

import (
	"context"
	"encoding/json"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Schedules and hooks keep a post for later, and then only post it. This is what they share.

// unattended runs fn on a nest, for the owner alone. A stranger does not learn that the nest exists.
func unattended[T any](ctx context.Context, f *Flock, run transaction[T], nest string, fn func(store.Tx, *record.Room) (T, error)) (T, error) {
	return inRoom(ctx, f, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		if err := f.ownerOnly("see and change schedules and hooks"); err != nil {
			return none, err
		}
		return fn(tx, room)
	})
}

// draftToSave checks all of a schedule or hook (its noun) that needs no lock, and gives its post
// both as a draft and as it is kept.
func (f *Flock) draftToSave(ctx context.Context, nest, noun, name string, post Post) (draft, json.RawMessage, error) {
	_, err := unattended(ctx, f, read, nest, func(store.Tx, *record.Room) (any, error) { return nil, checkName(noun, name) })
	if err != nil {
		return draft{}, nil, err
	}
	d, err := f.draft(ctx, post)
	if err != nil {
		return draft{}, nil, err
	}
	saved, err := json.Marshal(d.Post)
	return d, saved, err
}

// checkDraft gives the refusal that posting would, apart from a full backlog.
func (f *Flock) checkDraft(tx store.Tx, room *record.Room, d draft) error {
	if d.Replaces != "" {
		return refuse(CodeInvalid, "a message is edited once, not again and again; leave replaces out")
	}
	at, err := f.place(tx, room, &d.Post)
	if err == nil {
		_, err = f.route(tx, room, d, at.target)
	}
	return err
}

// draftSaved makes a draft of a kept post, with more attachments.
func (f *Flock) draftSaved(ctx context.Context, saved json.RawMessage, more ...Upload) (draft, error) {
	var post Post
	if err := json.Unmarshal(saved, &post); err != nil {
		return draft{}, err
	}
	post.Attachments = append(post.Attachments, more...)
	return f.draft(ctx, post)
}
