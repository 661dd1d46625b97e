package crows

import (
	"crypto/rand"
	"fmt"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// asideRoom casts an aside from what the caller may reach.
func (f *Flock) asideRoom(tx store.Tx, a Aside) (*record.Room, error) {
	if err := checkSetting("an aside's instructions", len(a.Instructions)); err != nil {
		return nil, err
	}
	room := &record.Room{Hidden: &record.Hidden{Account: asideAccount, RouteOnly: a.RouteOnly, MadeAt: now()}}
	var err error
	switch {
	case a.Nest != "" && a.Crow == "" && a.Samples == 0:
		err = f.borrowNest(tx, room, a)
	case a.Nest == "" && a.Samples != 0:
		err = f.castSamples(tx, room, a)
	case a.Nest == "" && a.Crow != "":
		err = f.borrowCrow(tx, room, a.Crow)
	default:
		err = refuse(CodeInvalid, "an aside takes one of nest, crow and samples; set just one")
	}
	room.Name = "aside/" + rand.Text() // no nest's name has a slash
	room.Brief = words.Paragraphs(room.Brief, words.Storable(a.Instructions))
	return room, err
}

func (f *Flock) borrowNest(tx store.Tx, room *record.Room, a Aside) error {
	nest, err := f.room(tx, a.Nest)
	if err != nil {
		return err
	}
	room.Members, room.Brief, room.Handoffs = nest.Members, nest.Brief, nest.Handoffs
	room.Hidden.Account, room.Hidden.Lender = nest.Name, nest.ID
	if len(a.Members) > 0 {
		room.Members, err = resolveNames(a.Members, func(name string) (string, error) {
			if member, ok := words.Find(nest.Members, name); ok {
				return member, nil
			}
			return "", unknownMember(nest, name)
		})
	}
	return err
}

func (f *Flock) borrowCrow(tx store.Tx, room *record.Room, name string) error {
	if err := f.reaches(tx, name); err != nil {
		return err
	}
	crow, err := findCrow(tx, name, CodeNotFound)
	if crow.Name != Quill {
		room.Members = []string{crow.Name}
	}
	return err
}

func (f *Flock) castSamples(tx store.Tx, room *record.Room, a Aside) error {
	if err := f.ownerOnly("sample the bare model"); err != nil {
		return err
	}
	if limit, setting := f.limits().conspiracyCap(); a.Samples < 1 || a.Samples > limit {
		return refuse(CodeInvalid, "samples is %d and %s is %d; ask for 1 to %[3]d", a.Samples, setting, limit)
	}
	var like Crow
	if a.Crow != "" {
		var err error
		if like, err = findCrow(tx, a.Crow, CodeNotFound); err != nil {
			return err
		}
	}
	for i := range a.Samples {
		guest := Crow{Name: fmt.Sprintf("Sample %d", i+1), Provider: like.Provider, Model: like.Model, Temperature: a.Temperature}
		room.Members, room.Hidden.Guests = append(room.Members, guest.Name), append(room.Hidden.Guests, guest)
	}
	return checkTemperature(a.Temperature)
}
