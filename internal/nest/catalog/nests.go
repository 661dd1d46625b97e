package catalog

import (
	"context"
	"errors"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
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
func (v View) Nests(ctx context.Context) ([]record.Nest, error) {
	rooms, err := store.Transact(ctx, v.Store.Read, v.Rooms)
	return words.Each(rooms, func(room record.Room) record.Nest { return nestOf(&room) }), err
}

// Nest gives one nest.
func (v View) Nest(ctx context.Context, name string) (record.Nest, error) {
	return access.InRoom(ctx, v.Viewer, v.Store.Read, name, func(_ store.Tx, room *record.Room) (record.Nest, error) { return nestOf(room), nil })
}

// Members gives Quill and then a nest's members.
func (v View) Members(ctx context.Context, nest string) ([]Member, error) {
	return access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]Member, error) {
		c, err := store.CastOf(tx, room)
		if err != nil {
			return nil, err
		}
		quill, _ := c.Crow(record.Quill)
		var members []Member
		for _, crow := range append([]record.Crow{quill}, c.Members()...) {
			members = append(members, Member{crow.Name, crow.Lens, copyCrow(crow).Strengths})
		}
		return members, nil
	})
}

// CreateNest makes a nest, and gives it as stored.
func (v View) CreateNest(ctx context.Context, nest record.Nest) (record.Nest, error) {
	var room record.Room
	nest.ID, nest.LastSeq = 0, 0
	err := v.EditCatalog(ctx, "create a nest", func(tx store.Tx) error {
		room = record.Room{Nest: nest}
		return putNest(tx, &room)
	})
	return nestOf(&room), err
}

// UpdateNest changes a nest, and gives it as stored. Turns that are owed stay owed, except to
// a person who is taken out.
func (v View) UpdateNest(ctx context.Context, name string, patch NestPatch) (nest record.Nest, err error) {
	err = v.editNest(ctx, name, "change a nest", func(tx store.Tx, room *record.Room) error {
		err := v.patchNest(tx, room, patch)
		nest = nestOf(room)
		return err
	})
	return nest, err
}

func (v View) patchNest(tx store.Tx, room *record.Room, patch NestPatch) error {
	before := room.Name
	patch.apply(&room.Nest)
	if room.Name != before {
		room.FormerNames = words.AppendNew(room.FormerNames, before)
	}
	store.AnnounceAccess(tx)
	if err := putNest(tx, room); err != nil {
		return err
	}
	return v.Threads.CancelStrangers(tx, room)
}

// DeleteNest removes a nest with its whole log, and stops its calls. Its usage stays.
func (v View) DeleteNest(ctx context.Context, name string) error {
	return v.editNest(ctx, name, "delete a nest", func(tx store.Tx, room *record.Room) error {
		store.AnnounceAccess(tx)
		return DeleteRoom(tx, room.ID)
	})
}

// DeleteRoom removes a room, and stops those who work in it or watch it.
func DeleteRoom(tx store.Tx, id int64) error {
	tx.Announce(store.News{Subject: store.Poked, Room: id})
	tx.Announce(store.News{Subject: store.Access, Room: id})
	return tx.DeleteRoom(id)
}

// editNest runs the owner's change to a nest. Anyone else gets "forbidden" for a nest that they may see, and "not
// found" for any other.
func (v View) editNest(ctx context.Context, name, deed string, fn func(store.Tx, *record.Room) error) error {
	if v.Who != record.Owner {
		if _, err := v.Nest(ctx, name); err != nil {
			return err
		}
	}
	return v.EditCatalog(ctx, deed, func(tx store.Tx) error {
		room, err := v.Room(tx, name)
		if err != nil {
			return err
		}
		return fn(tx, room)
	})
}

func nestOf(room *record.Room) record.Nest {
	nest := room.Nest
	nest.Members = append([]string{}, nest.Members...)
	return nest
}

// putNest checks a nest, and stores it with its members' and people's names as they spell them.
func putNest(tx store.Tx, room *record.Room) error {
	if err := valid.Name("nest", room.Name); err != nil {
		return err
	}
	if err := valid.SettingSize("a nest's brief", len(room.Brief)); err != nil {
		return err
	}
	switch other, err := tx.Room(room.Name); {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return err
	case other.ID != room.ID:
		return refusal.New(refusal.Exists, "there is already a nest named %s; choose another name", other.Name)
	}
	members, err := valid.ResolveNames(room.Members, func(name string) (string, error) {
		if words.Same(name, record.Quill) {
			return "", refusal.New(refusal.Invalid, "Quill is in every nest already; leave it out of members")
		}
		crow, err := FindCrow(tx, name, refusal.UnknownCrow)
		return crow.Name, err
	})
	if err != nil {
		return err
	}
	people, err := valid.ResolveNames(room.People, func(name string) (string, error) {
		if words.Same(name, record.Owner) {
			return "", refusal.New(refusal.Invalid, "the owner is in every nest already; leave them out of people")
		}
		person, err := FindPerson(tx, name, refusal.Invalid)
		return person.Name, err
	})
	if err != nil {
		return err
	}
	room.Members, room.People, room.Brief = members, people, words.Storable(room.Brief)
	return tx.PutRoom(room)
}

// EachRoom locks every room in turn, in the one order that cannot deadlock.
func EachRoom(tx store.Tx, fn func(*record.Room) error) error {
	rooms, err := tx.Rooms()
	if err != nil {
		return err
	}
	for _, listed := range rooms {
		room, err := tx.RoomByID(listed.ID)
		if err == nil {
			err = fn(room)
		}
		if store.UnlessGone(err) != nil { // an aside may have ended meanwhile
			return err
		}
	}
	return nil
}

// Leave takes a name off one of a room's lists, if it is there.
func Leave(tx store.Tx, room *record.Room, list *[]string, name string) error {
	i := slices.Index(*list, name)
	if i < 0 {
		return nil
	}
	*list = slices.Delete(slices.Clone(*list), i, i+1)
	return tx.PutRoom(room)
}

// NestKnownAs gives the nest that the settings mean by a name: the one that has it, or else one that had it.
func (v View) NestKnownAs(ctx context.Context, name string) (*record.Room, error) {
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (*record.Room, error) {
		room, missing := v.Room(tx, name)
		if missing == nil {
			return room, nil
		}
		rooms, err := v.Rooms(tx)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(rooms, func(r record.Room) bool { return words.Has(r.FormerNames, name) }); i >= 0 {
			return &rooms[i], nil
		}
		return nil, missing
	})
}

// Homes is the nests that a crow or a person joins and leaves. It stays in all others.
type Homes struct {
	AddNests    []string `json:"add_nests,omitempty"`
	RemoveNests []string `json:"remove_nests,omitempty"`
}

// MovePerson changes a person's nests, as part of a larger change.
func (v View) MovePerson(tx store.Tx, name string, homes Homes) error {
	return v.move(tx, homes, NestPatch{AddPeople: &[]string{name}}, NestPatch{RemovePeople: &[]string{name}})
}

func (v View) moveCrow(tx store.Tx, name string, homes Homes) error {
	return v.move(tx, homes, NestPatch{AddMembers: &[]string{name}}, NestPatch{RemoveMembers: &[]string{name}})
}

func (v View) move(tx store.Tx, homes Homes, join, leave NestPatch) error {
	for i, nest := range slices.Concat(homes.AddNests, homes.RemoveNests) {
		patch := join
		if i >= len(homes.AddNests) {
			patch = leave
		}
		room, err := v.Room(tx, nest)
		if err != nil {
			return err
		}
		if err := v.patchNest(tx, room, patch); err != nil {
			return err
		}
	}
	return nil
}
