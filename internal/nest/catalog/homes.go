package catalog

import (
	"slices"

	"crows.example/crows/internal/store"
)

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
