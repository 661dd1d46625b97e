package unattended

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Hook posts in a nest, as the owner, when another program calls it. What that sends is attached.
type Hook struct {
	Name string      `json:"name"`
	Post record.Post `json:"post"`

	// The flock fills these in.
	ID       string    `json:"id"`               // it outlasts a change to the post, and to the nest's name
	Secret   string    `json:"secret,omitempty"` // only when the hook is created
	LastPost time.Time `json:"last_post,omitzero"`
}

// hookRate is how many posts one hook makes in a minute, on all servers together.
const hookRate = 60

// Hooks gives a nest's hooks, by name.
func (v View) Hooks(ctx context.Context, nest string) ([]Hook, error) {
	return asOwner(ctx, v, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]Hook, error) {
		stored, err := tx.Hooks(room.ID)
		all := make([]Hook, len(stored))
		for i := 0; i < len(all) && err == nil; i++ {
			all[i], err = publicHook(stored[i])
		}
		return all, err
	})
}

// PutHook creates a hook, and gives its secret this once; or it replaces a hook's post.
func (v View) PutHook(ctx context.Context, nest, name string, post record.Post) (Hook, error) {
	d, saved, err := v.prepareToSave(ctx, nest, "hook", name, post)
	if err != nil {
		return Hook{}, err
	}
	d.Attachments = append(slices.Clip(d.Attachments), record.Upload{}) // each call brings one, which a workflow may need
	return asOwner(ctx, v, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (Hook, error) {
		if err := v.checkPost(tx, room, d); err != nil {
			return Hook{}, err
		}
		all, err := tx.Hooks(room.ID)
		if err != nil {
			return Hook{}, err
		}
		h := store.Hook{Room: room.ID, Name: name, ID: rand.Text(), Secret: "crows_hook_" + rand.Text()}
		shown := h.Secret
		if i := slices.IndexFunc(all, hookNamed(name)); i >= 0 {
			h, shown = all[i], ""
		} else if len(all) >= maxUnattended {
			return Hook{}, refusal.New(refusal.Invalid, "a nest has at most %d hooks; delete one first", maxUnattended)
		}
		h.Post = saved
		if err := tx.PutHook(h); err != nil {
			return Hook{}, err
		}
		public, err := publicHook(h)
		public.Secret = shown
		return public, err
	})
}

// DeleteHook removes a hook, whose secret then opens nothing. Its messages stay.
func (v View) DeleteHook(ctx context.Context, nest, name string) error {
	_, err := asOwner(ctx, v, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (any, error) {
		all, err := tx.Hooks(room.ID)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(all, hookNamed(name)); i >= 0 {
			return nil, tx.DeleteHook(all[i].ID)
		}
		return nil, refusal.New(refusal.NotFound, "the nest %s has no hook named %q; list its hooks", room.Name, words.Brief(name))
	})
	return err
}

// CallHook posts for the hook with this ID, and gives the message's ID. admit checks the caller
// against the hook's secret, and gives what they sent. A key that the hook has had before gives
// the first message again, whatever is sent.
func (v View) CallHook(ctx context.Context, id, key string, admit func(secret string) ([]record.Upload, error)) (string, error) {
	if err := v.OwnerOnly("call a hook"); err != nil {
		return "", err
	}
	h, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) (*store.Hook, error) { return findHook(tx, id) })
	if err != nil {
		return "", err
	}
	sent, err := admit(h.Secret)
	if err != nil {
		return "", err
	}
	d, unprepared := prepareSaved(ctx, v.Poster, h.Post, sent...)
	d.Hook = h.Name
	if key != "" {
		d.Key = record.Digest([]byte("/" + id + "/" + key)) // no person has an empty name
	}
	return store.Transact(ctx, v.Store.Write, func(tx store.Tx) (string, error) {
		room, err := tx.RoomByID(h.Room)
		if errors.Is(err, store.ErrNotFound) {
			err = errNoHook
		}
		if err != nil {
			return "", err
		}
		if d.Key != "" {
			if first, err := tx.ByKey(room, d.Key); !errors.Is(err, store.ErrNotFound) {
				return first.ID, err
			}
		}
		if unprepared != nil {
			return "", unprepared
		}
		return v.postForHook(tx, room, id, d)
	})
}

func (v View) postForHook(tx store.Tx, room *record.Room, id string, d posts.Prepared) (string, error) {
	h, err := findHook(tx, id) // again, now that its room is locked
	if err != nil {
		return "", err
	}
	at := record.Now()
	h.Recent = slices.DeleteFunc(h.Recent, func(posted time.Time) bool { return at.Sub(posted).Abs() >= time.Minute })
	if len(h.Recent) >= hookRate {
		return "", refusal.New(refusal.TooFast, "a hook posts at most %d times a minute; try again in a moment", hookRate)
	}
	thread, err := v.Poster.Store(tx, room, d)
	if err != nil {
		return "", err
	}
	h.Recent = append(h.Recent, at)
	return thread.Message.ID, tx.PutHook(*h)
}

var errNoHook = refusal.New(refusal.NotFound, "there is no such hook; use the url that creating it gave, or create it again")

func findHook(tx store.Tx, id string) (*store.Hook, error) {
	h, err := tx.Hook(words.Storable(id))
	if errors.Is(err, store.ErrNotFound) {
		return nil, errNoHook
	}
	return h, err
}

func hookNamed(name string) func(store.Hook) bool {
	return func(h store.Hook) bool { return words.Same(h.Name, name) }
}

func publicHook(h store.Hook) (Hook, error) {
	public := Hook{Name: h.Name, ID: h.ID}
	if len(h.Recent) > 0 {
		public.LastPost = h.Recent[len(h.Recent)-1]
	}
	err := json.Unmarshal(h.Post, &public.Post)
	return public, err
}
