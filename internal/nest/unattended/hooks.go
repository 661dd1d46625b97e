package unattended

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Hook posts in a nest, as the owner, when another program calls it. What that sends is attached.
type Hook struct {
	Name string      `json:"name"`
	Post record.Post `json:"post"`
	// Events are those of GitHub for which it posts, such as push or issues.opened. With none, it posts for any call.
	Events []string `json:"events,omitempty"`
	// Answers lets a caller wait for the crows' answers, and read them.
	Answers bool `json:"answers,omitempty"`

	// The flock fills these in.
	ID       string    `json:"id"`               // it outlasts a change to the post, and to the nest's name
	Secret   string    `json:"secret,omitempty"` // only when the hook is created
	LastPost time.Time `json:"last_post,omitzero"`
	Problem  string    `json:"problem,omitempty"` // why it could not post now
}

// Takes reports whether the hook posts for an event of GitHub's and its action. Another caller has neither.
func (h Hook) Takes(event, action string) bool {
	named := func(e string) bool { return strings.EqualFold(e, event) || strings.EqualFold(e, event+"."+action) }
	return !strings.EqualFold(event, "ping") && (len(h.Events) == 0 || slices.ContainsFunc(h.Events, named))
}

var eventForm = regexp.MustCompile(`^(?i)[a-z][a-z0-9_]{0,63}(\.[\w.-]{1,100})?$`)

func checkEvents(events []string) error {
	const most = 200
	for _, event := range events {
		if !eventForm.MatchString(event) || strings.EqualFold(event, "ping") {
			return refusal.New(refusal.Invalid, "%q is no event that a hook can post for; give each as GitHub names it, such as push, or with its action, as issues.opened", words.Brief(event))
		}
	}
	if len(events) > most {
		return refusal.New(refusal.Invalid, "a hook lists at most %d events; leave events out to take all", most)
	}
	return nil
}

// hookRate is how many posts one hook makes in a minute, on all servers together.
const hookRate = 60

// Hooks gives a nest's hooks, by name.
func (v View) Hooks(ctx context.Context, nest string) ([]Hook, error) {
	return asOwner(ctx, v, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]Hook, error) {
		stored, err := tx.Hooks(room.ID)
		all := make([]Hook, len(stored))
		for i := 0; i < len(all) && err == nil; i++ {
			if all[i], err = publicHook(stored[i]); err == nil {
				all[i].Problem, err = v.problem(tx, room, withPayload(all[i].Post))
			}
		}
		return all, err
	})
}

// PutHook creates a hook, and gives its secret this once; or it replaces what a hook does.
func (v View) PutHook(ctx context.Context, nest string, given Hook) (Hook, error) {
	name, events := given.Name, valid.List(given.Events)
	d, saved, err := v.prepareToSave(ctx, nest, "hook", name, given.Post)
	if err == nil {
		err = checkEvents(events)
	}
	if err != nil {
		return Hook{}, err
	}
	d.Post = withPayload(d.Post)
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
		h.Post, h.Events, h.Answers = saved, events, given.Answers
		if err := tx.PutHook(h); err != nil {
			return Hook{}, err
		}
		public, err := publicHook(h)
		public.Secret = shown
		return public, err
	})
}

// withPayload stands in for the attachment that each call brings, and that a workflow may need.
func withPayload(post record.Post) record.Post {
	post.Attachments = append(slices.Clip(post.Attachments), record.Upload{})
	return post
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

// CallHook posts for the hook with this ID, and gives the thread. admit gets the hook with its secret,
// checks the caller against that, and gives what they sent. A key that the hook has had before gives
// the first thread again, whatever is sent.
func (v View) CallHook(ctx context.Context, id, key string, admit func(Hook) ([]record.Upload, error)) (none thread.Thread, _ error) {
	if err := v.OwnerOnly("call a hook"); err != nil {
		return none, err
	}
	h, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) (*store.Hook, error) { return findHook(tx, id) })
	if err != nil {
		return none, err
	}
	called, err := publicHook(*h)
	if err != nil {
		return none, err
	}
	called.Secret = h.Secret
	sent, err := admit(called)
	if err != nil {
		return none, err
	}
	called.Post.Attachments = append(called.Post.Attachments, sent...)
	d, unprepared := v.Poster.Prepare(ctx, record.Owner, called.Post)
	v.Poster.Cut(ctx, v.Store, &d, func(tx store.Tx) (*record.Room, error) { return tx.RoomByID(h.Room) })
	d.Hook = h.Name
	if key != "" {
		d.Key = record.Digest([]byte("/" + id + "/" + key)) // no person has an empty name
	}
	return store.Transact(ctx, v.Store.Write, func(tx store.Tx) (thread.Thread, error) {
		room, err := tx.RoomByID(h.Room)
		if errors.Is(err, store.ErrNotFound) {
			err = errNoHook
		}
		if err != nil {
			return none, err
		}
		if d.Key != "" {
			if first, err := tx.ByKey(room, d.Key); err == nil {
				return thread.Read(tx, room.ID, first.Root)
			} else if !errors.Is(err, store.ErrNotFound) {
				return none, err
			}
		}
		if unprepared != nil {
			return none, unprepared
		}
		return v.postForHook(tx, room, id, d)
	})
}

func (v View) postForHook(tx store.Tx, room *record.Room, id string, d posts.Prepared) (none thread.Thread, _ error) {
	h, err := findHook(tx, id) // again, now that its room is locked
	if err != nil {
		return none, err
	}
	at := record.Now()
	h.Recent = slices.DeleteFunc(h.Recent, func(posted time.Time) bool { return at.Sub(posted).Abs() >= time.Minute })
	if len(h.Recent) >= hookRate {
		return none, refusal.New(refusal.TooFast, "a hook posts at most %d times a minute; try again in a moment", hookRate)
	}
	posted, err := v.Poster.Store(tx, room, d)
	if err != nil {
		return none, err
	}
	h.Recent = append(h.Recent, at)
	return posted, tx.PutHook(*h)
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
	public := Hook{Name: h.Name, ID: h.ID, Events: h.Events, Answers: h.Answers}
	if len(h.Recent) > 0 {
		public.LastPost = h.Recent[len(h.Recent)-1]
	}
	err := json.Unmarshal(h.Post, &public.Post)
	return public, err
}
