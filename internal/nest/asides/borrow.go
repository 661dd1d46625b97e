package asides

import (
	"crypto/rand"
	"fmt"

	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/route"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// asideRoom casts an aside from what the caller may reach.
func (v View) asideRoom(tx store.Tx, a Aside) (*record.Room, error) {
	if err := valid.SettingSize("an aside's instructions", len(a.Instructions)); err != nil {
		return nil, err
	}
	room := &record.Room{Hidden: &record.Hidden{Account: asideAccount, RouteOnly: a.RouteOnly, Streamed: a.Streamed, MadeAt: record.Now()}}
	var err error
	switch {
	case a.Nest != "" && a.Crow == "" && a.Samples == 0:
		err = v.borrowNest(tx, room, a)
	case a.Nest == "" && a.Samples != 0:
		err = v.castSamples(tx, room, a)
	case a.Nest == "" && a.Crow != "":
		err = v.borrowCrow(tx, room, a.Crow)
	default:
		err = refusal.New(refusal.Invalid, "an aside takes one of nest, crow and samples; set just one")
	}
	room.Name = "aside/" + rand.Text() // no nest's name has a slash
	room.Brief = words.Paragraphs(room.Brief, words.Storable(a.Instructions))
	return room, err
}

func (v View) borrowNest(tx store.Tx, room *record.Room, a Aside) error {
	nest, err := v.Room(tx, a.Nest)
	if err != nil {
		return err
	}
	room.Members, room.Brief, room.Handoffs = nest.Members, nest.Brief, nest.Handoffs
	room.Hidden.Account, room.Hidden.Lender = nest.Name, nest.ID
	if len(a.Members) > 0 {
		room.Members, err = valid.ResolveNames(a.Members, func(name string) (string, error) {
			if member, ok := words.Find(nest.Members, name); ok {
				return member, nil
			}
			return "", route.UnknownMember(nest, name)
		})
	}
	return err
}

func (v View) borrowCrow(tx store.Tx, room *record.Room, name string) error {
	if err := v.Reaches(tx, name); err != nil {
		return err
	}
	crow, err := catalog.FindCrow(tx, name, refusal.NotFound)
	if crow.Name != record.Quill {
		room.Members = []string{crow.Name}
	}
	return err
}

func (v View) castSamples(tx store.Tx, room *record.Room, a Aside) error {
	if err := v.OwnerOnly("sample the bare model"); err != nil {
		return err
	}
	if limit, setting := v.Limits().ConspiracyCap(); a.Samples < 1 || a.Samples > limit {
		return refusal.New(refusal.Invalid, "samples is %d and %s is %d; ask for 1 to %[3]d", a.Samples, setting, limit)
	}
	var like record.Crow
	if a.Crow != "" {
		var err error
		if like, err = catalog.FindCrow(tx, a.Crow, refusal.NotFound); err != nil {
			return err
		}
	}
	for i := range a.Samples {
		guest := record.Crow{Name: fmt.Sprintf("Sample %d", i+1), Provider: like.Provider, Model: like.Model, Temperature: a.Temperature}
		room.Members, room.Hidden.Guests = append(room.Members, guest.Name), append(room.Hidden.Guests, guest)
	}
	return valid.Temperature(a.Temperature)
}
