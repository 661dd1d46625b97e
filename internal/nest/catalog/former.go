package catalog

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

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
