package crows

import (
	"context"
	"errors"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Member is what a nest's people may know of a crow.
type Member struct {
	Name      string   `json:"name"`
	Lens      string   `json:"lens,omitempty"`
	Strengths []string `json:"strengths"`
}

// Nests gives the nests that the caller may see, oldest first.
func (f *Flock) Nests(ctx context.Context) ([]Nest, error) {
	rooms, err := read(ctx, f, f.rooms)
	nests := make([]Nest, len(rooms))
	for i := range rooms {
		nests[i] = nestOf(&rooms[i])
	}
	return nests, err
}

// Nest gives one nest.
func (f *Flock) Nest(ctx context.Context, name string) (Nest, error) {
	return inRoom(ctx, f, read, name, func(_ store.Tx, room *record.Room) (Nest, error) { return nestOf(room), nil })
}

// Members gives Quill and then a nest's members.
func (f *Flock) Members(ctx context.Context, nest string) ([]Member, error) {
	return inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) ([]Member, error) {
		c, err := castOf(tx, room)
		if err != nil {
			return nil, err
		}
		quill, _ := c.Crow(Quill)
		var members []Member
		for _, crow := range append([]Crow{quill}, c.Members()...) {
			members = append(members, Member{crow.Name, crow.Lens, copyCrow(crow).Strengths})
		}
		return members, nil
	})
}

// CreateNest makes a nest, and gives it as stored.
func (f *Flock) CreateNest(ctx context.Context, nest Nest) (Nest, error) {
	var room record.Room
	nest.ID, nest.LastSeq = 0, 0
	err := f.editCatalog(ctx, "create a nest", func(tx store.Tx) error {
		room = record.Room{Nest: nest}
		return putNest(tx, &room)
	})
	return nestOf(&room), err
}

// UpdateNest changes a nest, and gives it as stored. Turns that are owed stay owed, except to
// a person who is taken out.
func (f *Flock) UpdateNest(ctx context.Context, name string, patch NestPatch) (nest Nest, err error) {
	var cancelled []*threadTx
	err = f.editNest(ctx, name, "change a nest", func(tx store.Tx, room *record.Room) error {
		patch.apply(&room.Nest)
		announceAccess(tx)
		err := putNest(tx, room)
		nest = nestOf(room)
		if err == nil {
			cancelled, err = f.cancelStrangers(tx, room)
		}
		return err
	})
	if err == nil {
		f.observe(cancelled...)
	}
	return nest, err
}

// DeleteNest removes a nest with its whole log, and stops its calls. Its usage stays.
func (f *Flock) DeleteNest(ctx context.Context, name string) error {
	return f.editNest(ctx, name, "delete a nest", func(tx store.Tx, room *record.Room) error {
		announceAccess(tx)
		return deleteRoom(tx, room.ID)
	})
}

// announceAccess has all who wait or watch check their right, whatever their room: an aside's
// depends on other rooms than its own.
func announceAccess(tx store.Tx) { tx.Announce(store.News{Subject: store.Access}) }

func deleteRoom(tx store.Tx, id int64) error {
	tx.Announce(store.News{Subject: store.Poked, Room: id})
	tx.Announce(store.News{Subject: store.Access, Room: id})
	return tx.DeleteRoom(id)
}

// editNest tells a person that a nest is not theirs to change only if it is theirs to see.
func (f *Flock) editNest(ctx context.Context, name, deed string, fn func(store.Tx, *record.Room) error) error {
	if f.who != Owner {
		if _, err := f.Nest(ctx, name); err != nil {
			return err
		}
	}
	return f.editCatalog(ctx, deed, func(tx store.Tx) error {
		room, err := f.room(tx, name)
		if err != nil {
			return err
		}
		return fn(tx, room)
	})
}

func nestOf(room *record.Room) Nest {
	nest := room.Nest
	nest.Members = append([]string{}, nest.Members...)
	return nest
}

// putNest checks a nest, and stores it with its members' and people's names as they spell them.
func putNest(tx store.Tx, room *record.Room) error {
	if err := checkName("nest", room.Name); err != nil {
		return err
	}
	if err := checkSetting("a nest's brief", len(room.Brief)); err != nil {
		return err
	}
	switch other, err := tx.Room(room.Name); {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return err
	case other.ID != room.ID:
		return refuse(CodeExists, "there is already a nest named %s; choose another name", other.Name)
	}
	members, err := resolveNames(room.Members, func(name string) (string, error) {
		if words.Same(name, Quill) {
			return "", refuse(CodeInvalid, "Quill is in every nest already; leave it out of members")
		}
		crow, err := findCrow(tx, name, CodeUnknownCrow)
		return crow.Name, err
	})
	if err != nil {
		return err
	}
	people, err := resolveNames(room.People, func(name string) (string, error) {
		if words.Same(name, Owner) {
			return "", refuse(CodeInvalid, "the owner is in every nest already; leave them out of people")
		}
		return findPerson(tx, name, CodeInvalid)
	})
	if err != nil {
		return err
	}
	room.Members, room.People, room.Brief = members, people, words.Storable(room.Brief)
	return tx.PutRoom(room)
}

// resolveNames gives each name's stored spelling, once.
func resolveNames(names []string, resolve func(string) (string, error)) ([]string, error) {
	var resolved []string
	for _, name := range names {
		name, err := resolve(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(resolved, name) {
			resolved = append(resolved, name)
		}
	}
	return resolved, nil
}

// eachRoom locks every room in turn, in the one order that cannot deadlock.
func eachRoom(tx store.Tx, fn func(*record.Room) error) error {
	rooms, err := tx.Rooms()
	if err != nil {
		return err
	}
	for _, listed := range rooms {
		room, err := tx.RoomByID(listed.ID)
		if err == nil {
			err = fn(room)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) { // an aside may have ended meanwhile
			return err
		}
	}
	return nil
}

// leave takes a name off one of a room's lists, if it is there.
func leave(tx store.Tx, room *record.Room, list *[]string, name string) error {
	i := slices.Index(*list, name)
	if i < 0 {
		return nil
	}
	*list = slices.Delete(slices.Clone(*list), i, i+1)
	return tx.PutRoom(room)
}

func castOf(tx store.Tx, room *record.Room) (record.Cast, error) {
	crows, err := tx.Crows()
	return record.Cast{Room: room, Crows: crows}, err
}
