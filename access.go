package crows

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Who gives the name of the person whose view of the flock this is.
func (f *Flock) Who() string { return f.who }

func (f *Flock) ownerOnly(deed string) error {
	if f.who != Owner {
		return refuse(CodeForbidden, "only the owner may %s; ask them to", deed)
	}
	return nil
}

// authorOnly lets a person act on their own messages, and the owner on all.
func (f *Flock) authorOnly(entry *record.Entry, deed string) error {
	if f.who != Owner && (entry.Author != f.who || entry.ByCrow()) {
		return refuse(CodeForbidden, "this is %s's, and only its author or the owner may %s", entry.Author, deed)
	}
	return nil
}

func (f *Flock) sees(room *record.Room) bool {
	return room.Hidden == nil && (f.who == Owner || slices.Contains(room.People, f.who))
}

// rooms gives the rooms that the caller may see.
func (f *Flock) rooms(tx store.Tx) ([]record.Room, error) {
	rooms, err := tx.Rooms()
	return slices.DeleteFunc(rooms, func(room record.Room) bool { return !f.sees(&room) }), err
}

// room is how a nest's name becomes a room. To a person, others' nests do not exist.
func (f *Flock) room(tx store.Tx, name string) (*record.Room, error) {
	room, err := lookUpRoom(tx, name)
	if err == nil && f.sees(room) {
		return room, nil
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	rooms, err := f.rooms(tx)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(name, "@") {
		return nil, errNestGone
	}
	if len(rooms) == 0 {
		return nil, refuse(CodeNotFound, "there is no nest named %q; the owner can create one", words.Brief(name))
	}
	names := make([]string, len(rooms))
	for i, room := range rooms {
		names[i] = room.Name
	}
	return nil, refuse(CodeNotFound, "there is no nest named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}

// lookUpRoom also takes "@" and a nest's ID, which no name can be.
func lookUpRoom(tx store.Tx, name string) (*record.Room, error) {
	digits, byID := strings.CutPrefix(name, "@")
	if id, err := strconv.ParseInt(digits, 10, 32); byID && err == nil {
		return tx.RoomByID(id)
	}
	return tx.Room(words.Storable(name))
}

// roomStill gives a room that the caller has seen, if it is still there and still theirs to see.
func (f *Flock) roomStill(tx store.Tx, id int64) (*record.Room, error) {
	room, err := tx.RoomByID(id)
	if err := f.stillSees(tx, room, err); err != nil || room.Hidden == nil || f.who == Owner {
		return room, err
	}
	// A person's aside lasts as long as their right to what it borrowed.
	if room.Hidden.Lender != 0 {
		_, err = f.roomStill(tx, room.Hidden.Lender)
		return room, err
	}
	return room, f.reaches(tx, append(room.Members, Quill)[0])
}

// reaches lets a person ask only the crows that they could ask in one of their nests.
func (f *Flock) reaches(tx store.Tx, crow string) error {
	if f.who == Owner {
		return nil
	}
	rooms, err := f.rooms(tx)
	if err == nil && !slices.ContainsFunc(rooms, func(r record.Room) bool { _, ok := words.Find(append(r.Members, Quill), crow); return ok }) {
		return refuse(CodeNotFound, "none of your nests has a crow named %q; choose one of their members", words.Brief(crow))
	}
	return err
}

// stillSees judges the outcome of reading such a room again.
func (f *Flock) stillSees(tx store.Tx, room *record.Room, err error) error {
	if errors.Is(err, store.ErrNotFound) || err == nil && room.Hidden == nil && !f.sees(room) {
		return errNestGone
	}
	if err == nil && f.holder != nil {
		_, err = f.holder(tx)
	}
	return err
}

var errNestGone = refuse(CodeNotFound, "the nest was deleted, or no longer lists you; choose another")

// transaction is read or write.
type transaction[T any] func(context.Context, *Flock, func(store.Tx) (T, error)) (T, error)

// inRoom runs fn on a nest that the caller may see.
func inRoom[T any](ctx context.Context, f *Flock, run transaction[T], nest string, fn func(store.Tx, *record.Room) (T, error)) (T, error) {
	return run(ctx, f, func(tx store.Tx) (none T, err error) {
		room, err := f.room(tx, nest)
		if err != nil {
			return none, err
		}
		return fn(tx, room)
	})
}

// atMessage runs fn on a message of a nest that the caller may see.
func atMessage[T any](ctx context.Context, f *Flock, run transaction[T], nest, id string, fn func(store.Tx, *record.Room, *record.Entry) (T, error)) (T, error) {
	return inRoom(ctx, f, run, nest, func(tx store.Tx, room *record.Room) (none T, err error) {
		entry, err := findEntry(tx, room, id, CodeNotFound)
		if err != nil {
			return none, err
		}
		return fn(tx, room, entry)
	})
}

// findEntry gives a message of this room, or an error with this code.
func findEntry(tx store.Tx, room *record.Room, id string, code Code) (*record.Entry, error) {
	entries, err := tx.Entries(room, record.SeqOf(room.ID, id))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, refuse(code, "the nest %s has no message %q; use a msg_id from its log", room.Name, words.Brief(id))
	}
	return &entries[0], nil
}
