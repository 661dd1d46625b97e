// Package access says who may see and do what. The packages beside it each have a View, which is their
// part of Crows as one Viewer sees it, so that a rule is written once and holds on every door.
package access

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Viewer is the owner or a person, looking at a store.
type Viewer struct {
	Store  store.Store
	Limits func() record.Limits
	Who    string
	// Since is when they were added, and zero for the owner. What is older and bears their name is a removed person's.
	Since time.Time
	// Holder checks that their token or session is still good. It is nil for the program that holds the flock.
	Holder Credentials
}

// Credentials gives whoever holds a token or a session, or says why nobody does.
type Credentials func(store.Tx) (store.Person, error)

// Is reports whether a name, as it was used at some time, stood for the viewer.
func (v *Viewer) Is(name string, at time.Time) bool { return name == v.Who && !at.Before(v.Since) }

// OwnerOnly refuses a deed, such as "delete a nest", to all but the owner.
func (v *Viewer) OwnerOnly(deed string) error {
	if v.Who != record.Owner {
		return refusal.New(refusal.Forbidden, "only the owner may %s; ask them to", deed)
	}
	return nil
}

// AuthorOnly lets a person act on their own messages, and the owner on all.
func (v *Viewer) AuthorOnly(entry *record.Entry, deed string) error {
	if v.Who != record.Owner && (!v.Is(entry.Author, entry.CreatedAt) || entry.ByCrow()) {
		return refusal.New(refusal.Forbidden, "this is %s's, and only its author or the owner may %s", Other(entry.Author, v.Who), deed)
	}
	return nil
}

// Other gives an author's name for a reader who is not that author. If both have the same name, the author was
// removed, and is called "an earlier" one.
func Other(author, reader string) string {
	if author == reader {
		return "an earlier " + author
	}
	return author
}

// Sees reports whether a room is one of the viewer's nests.
func (v *Viewer) Sees(room *record.Room) bool {
	return room.Hidden == nil && (v.Who == record.Owner || slices.Contains(room.People, v.Who))
}

// Rooms gives the rooms that the caller may see.
func (v *Viewer) Rooms(tx store.Tx) ([]record.Room, error) {
	rooms, err := tx.Rooms()
	return slices.DeleteFunc(rooms, func(room record.Room) bool { return !v.Sees(&room) }), err
}

// Room is how a nest's name becomes a room. To a person, others' nests do not exist.
func (v *Viewer) Room(tx store.Tx, name string) (*record.Room, error) {
	room, err := lookUpRoom(tx, name)
	if err == nil && v.Sees(room) {
		return room, nil
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	rooms, err := v.Rooms(tx)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(name, "@") {
		return nil, ErrNestGone
	}
	if len(rooms) == 0 {
		return nil, refusal.New(refusal.NotFound, "there is no nest named %q; the owner can create one", words.Brief(name))
	}
	names := words.Each(rooms, func(room record.Room) string { return room.Name })
	return nil, refusal.New(refusal.NotFound, "there is no nest named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}

// lookUpRoom also takes "@" and a nest's ID, which no name can be.
func lookUpRoom(tx store.Tx, name string) (*record.Room, error) {
	digits, byID := strings.CutPrefix(name, "@")
	if id, err := strconv.ParseInt(digits, 10, 32); byID && err == nil {
		return tx.RoomByID(id)
	}
	return tx.Room(words.Storable(name))
}

// RoomNamed is Room in a transaction of its own.
func (v *Viewer) RoomNamed(ctx context.Context, nest string) (*record.Room, error) {
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (*record.Room, error) { return v.Room(tx, nest) })
}

// RoomStill gives a room that the caller has seen, if it is still there and still theirs to see.
func (v *Viewer) RoomStill(tx store.Tx, id int64) (*record.Room, error) {
	room, err := tx.RoomByID(id)
	if err := v.StillSees(tx, room, err); err != nil || room.Hidden == nil || v.Who == record.Owner {
		return room, err
	}
	// A person's aside lasts as long as their right to what it borrowed.
	if room.Hidden.Lender != 0 {
		_, err = v.RoomStill(tx, room.Hidden.Lender)
		return room, err
	}
	return room, v.Reaches(tx, append(room.Members, record.Quill)[0])
}

// Reaches lets a person ask only the crows that they could ask in one of their nests.
func (v *Viewer) Reaches(tx store.Tx, crow string) error {
	if v.Who == record.Owner {
		return nil
	}
	rooms, err := v.Rooms(tx)
	if err == nil && !slices.ContainsFunc(rooms, func(r record.Room) bool { return words.Has(append(r.Members, record.Quill), crow) }) {
		return refusal.New(refusal.NotFound, "none of your nests has a crow named %q; choose one of their members", words.Brief(crow))
	}
	return err
}

// StillSees checks that the viewer still has a room, given the result of reading that room again.
func (v *Viewer) StillSees(tx store.Tx, room *record.Room, err error) error {
	if errors.Is(err, store.ErrNotFound) || err == nil && room.Hidden == nil && !v.Sees(room) {
		return ErrNestGone
	}
	if err == nil && v.Holder != nil {
		_, err = v.Holder(tx)
	}
	return err
}

// ErrNestGone is for a nest that the viewer has seen, and no longer does.
var ErrNestGone = refusal.New(refusal.NotFound, "the nest was deleted, or no longer lists you; choose another")

// InRoom runs fn on a nest that the caller may see.
func InRoom[T any](ctx context.Context, v *Viewer, run store.Runner, nest string, fn func(store.Tx, *record.Room) (T, error)) (T, error) {
	return store.Transact(ctx, run, func(tx store.Tx) (none T, err error) {
		room, err := v.Room(tx, nest)
		if err != nil {
			return none, err
		}
		return fn(tx, room)
	})
}

// AtMessage runs fn on a message of a nest that the caller may see.
func AtMessage[T any](ctx context.Context, v *Viewer, run store.Runner, nest, id string, fn func(store.Tx, *record.Room, *record.Entry) (T, error)) (T, error) {
	return InRoom(ctx, v, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		entry, err := FindEntry(tx, room, id, refusal.NotFound)
		if err != nil {
			return none, err
		}
		return fn(tx, room, entry)
	})
}

// EditCatalog runs an owner's change to crows, nests or people, one at a time.
func (v *Viewer) EditCatalog(ctx context.Context, deed string, fn func(store.Tx) error) error {
	if err := v.OwnerOnly(deed); err != nil {
		return err
	}
	return store.Explain(v.Store.Write(ctx, func(tx store.Tx) error {
		if err := tx.LockCatalog(); err != nil {
			return err
		}
		return fn(tx)
	}))
}

// FindEntry gives a message of this room, or an error with this code.
func FindEntry(tx store.Tx, room *record.Room, id string, code refusal.Code) (*record.Entry, error) {
	entries, err := tx.Entries(room, record.SeqOf(room.ID, id))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, refusal.New(code, "the nest %s has no message %q; use a msg_id from its log", room.Name, words.Brief(id))
	}
	return &entries[0], nil
}

// FindTopic gives a topic of this room, or an error with this code.
func FindTopic(tx store.Tx, room *record.Room, id string, code refusal.Code) (*record.StoredTopic, error) {
	stored, err := tx.Topic(room.ID, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && stored.Deleted {
		return nil, refusal.New(code, "the nest %s has no topic %q; it may have been deleted, so use an id from the list of its topics", room.Name, words.Brief(id))
	}
	return stored, err
}
