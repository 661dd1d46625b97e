// Package unattended is the work that nobody watches. Schedules and hooks keep a post for later, and
// then only post it; notices tell an outside address how a thread has ended.
package unattended

import (
	"context"
	"encoding/json"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/store"
)

// View is the schedules, hooks and notices, which are the owner's alone.
type View struct {
	*access.Viewer

	Poster *posts.Poster
	Ticker *Ticker
}

// asOwner runs fn on a nest, for the owner alone. A stranger does not learn that the nest exists.
func asOwner[T any](ctx context.Context, v View, run store.Runner, nest string, fn func(store.Tx, *record.Room) (T, error)) (T, error) {
	return access.InRoom(ctx, v.Viewer, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		if err := v.OwnerOnly("see and change schedules and hooks"); err != nil {
			return none, err
		}
		return fn(tx, room)
	})
}

// prepareToSave checks all of a schedule or hook (its noun) that needs no lock, and gives its post
// both prepared and as it is kept.
func (v View) prepareToSave(ctx context.Context, nest, noun, name string, post record.Post) (posts.Prepared, json.RawMessage, error) {
	_, err := asOwner(ctx, v, v.Store.Read, nest, func(store.Tx, *record.Room) (any, error) { return nil, valid.Name(noun, name) })
	if err != nil {
		return posts.Prepared{}, nil, err
	}
	d, err := v.Poster.Prepare(ctx, record.Owner, post)
	if err != nil {
		return posts.Prepared{}, nil, err
	}
	saved, err := json.Marshal(d.Post)
	return d, saved, err
}

// checkPost gives the refusal that posting would, apart from a full backlog.
func (v View) checkPost(tx store.Tx, room *record.Room, d posts.Prepared) error {
	if d.Replaces != "" {
		return refusal.New(refusal.Invalid, "a message is edited once, not again and again; leave replaces out")
	}
	_, err := v.Poster.Check(tx, room, d)
	return err
}

// problem says why a kept post would be refused now, or gives "".
func (v View) problem(tx store.Tx, room *record.Room, post record.Post) (string, error) {
	err := v.checkPost(tx, room, posts.Prepared{Post: post, Author: record.Owner, Prose: mention.Prose(post.Body)})
	if refusal.CodeOf(err) != "" {
		return err.Error(), nil
	}
	return "", err
}
