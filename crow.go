package crows

import (
	"context"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

const maxTemperature = 2

// Crows gives every crow: Quill, then the others by name.
func (f *Flock) Crows(ctx context.Context) ([]Crow, error) {
	if err := f.ownerOnly("see the crows' settings"); err != nil {
		return nil, err
	}
	byKey, err := read(ctx, f, store.Tx.Crows)
	if err != nil {
		return nil, err
	}
	crows := []Crow{copyCrow(byKey[words.Key(Quill)])}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if byKey[key].Name != Quill {
			crows = append(crows, copyCrow(byKey[key]))
		}
	}
	return crows, nil
}

// Crow gives one crow.
func (f *Flock) Crow(ctx context.Context, name string) (Crow, error) {
	if err := f.ownerOnly("see a crow's settings"); err != nil {
		return Crow{}, err
	}
	return read(ctx, f, func(tx store.Tx) (Crow, error) { return findCrow(tx, name, CodeNotFound) })
}

// CreateCrow makes a crow whose name is free, and gives it as stored.
func (f *Flock) CreateCrow(ctx context.Context, crow Crow) (Crow, error) {
	crow = tidyCrow(crow)
	return crow, f.editCatalog(ctx, "make a crow", func(tx store.Tx) error {
		if err := checkCrow(crow); err != nil {
			return err
		}
		if err := checkFreeName(tx, crow.Name); err != nil {
			return err
		}
		return tx.PutCrow(crow)
	})
}

// PutCrow creates or replaces a crow, and gives it as stored. A name keeps its first spelling.
func (f *Flock) PutCrow(ctx context.Context, crow Crow) (Crow, error) {
	crow = tidyCrow(crow)
	err := f.editCatalog(ctx, "change a crow", func(tx store.Tx) error {
		if err := checkCrow(crow); err != nil {
			return err
		}
		switch known, err := findCrow(tx, crow.Name, CodeNotFound); {
		case err == nil:
			crow.Name = known.Name
		case CodeOf(err) != CodeNotFound:
			return err
		default:
			if err := checkFreeName(tx, crow.Name); err != nil {
				return err
			}
		}
		return tx.PutCrow(crow)
	})
	return crow, err
}

// DeleteCrow removes a crow from the flock and from every nest. Its messages stay, and the turns
// that it owes stall with unknown_crow.
func (f *Flock) DeleteCrow(ctx context.Context, name string) error {
	var edits []*threadTx
	err := f.editCatalog(ctx, "delete a crow", func(tx store.Tx) error {
		crow, err := findCrow(tx, name, CodeNotFound)
		if err != nil {
			return err
		}
		if crow.Name == Quill {
			return refuse(CodeInvalid, "Quill is in every nest and cannot be deleted; change its prompt or model instead")
		}
		if err := tx.DeleteCrow(crow.Name); err != nil { // first, so that no turn opened below still finds it
			return err
		}
		edits = nil
		return eachRoom(tx, func(room *record.Room) error {
			if err := leave(tx, room, &room.Members, crow.Name); err != nil {
				return err
			}
			stalled, err := f.stallTurnsOf(tx, room, crow.Name)
			edits = append(edits, stalled...)
			return err
		})
	})
	if err == nil {
		f.observe(edits...)
	}
	return err
}

// stallTurnsOf ends the turns that a deleted crow owes in one room. Their threads go on.
func (f *Flock) stallTurnsOf(tx store.Tx, room *record.Room, crow string) ([]*threadTx, error) {
	owed, err := tx.Unclosed(room.ID)
	if err != nil {
		return nil, err
	}
	var edits []*threadTx
	for _, turn := range owed {
		if room.Renames.Turn(turn).Crow != crow {
			continue
		}
		e, err := f.lockThread(tx, room.ID, turn.Root)
		if err != nil {
			return nil, err
		}
		if err := e.answer(turn.N, goneStall(crow).entry()); err != nil {
			return nil, err
		}
		e.poke()
		edits = append(edits, e)
	}
	return edits, nil
}

func goneStall(crow string) *stall {
	return &stall{StallUnknownCrow, crow + " was deleted before it could answer. Ask another crow, or create it again and retry."}
}

// findCrow gives a crow, or an error with this code.
func findCrow(tx store.Tx, name string, code Code) (Crow, error) {
	crows, err := tx.Crows()
	if err != nil {
		return Crow{}, err
	}
	if crow, ok := crows[words.Key(name)]; ok {
		return copyCrow(crow), nil
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(crows)) {
		names = append(names, crows[key].Name)
	}
	return Crow{}, refuse(code, "there is no crow named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}

// copyCrow gives a crow that shares nothing with the store's.
func copyCrow(crow Crow) Crow {
	crow.Strengths, crow.Tools = append([]string{}, crow.Strengths...), slices.Clone(crow.Tools)
	if crow.Temperature != nil {
		crow.Temperature = new(*crow.Temperature)
	}
	return crow
}

func tidyCrow(crow Crow) Crow {
	crow.Prompt, crow.Lens = words.Storable(crow.Prompt), words.Storable(crow.Lens)
	crow.Provider, crow.Model = words.Storable(strings.TrimSpace(crow.Provider)), words.Storable(strings.TrimSpace(crow.Model))
	crow.Effort = strings.ToLower(strings.TrimSpace(crow.Effort))
	crow.Strengths, crow.Tools = tidyList(crow.Strengths), tidyList(crow.Tools)
	if len(crow.Tools) == 0 {
		crow.Tools = nil
	}
	return crow
}

// tidyList trims a list's items and drops the blank ones. It never gives nil.
func tidyList(items []string) []string {
	tidy := []string{}
	for _, item := range items {
		if !words.Blank(item) {
			tidy = append(tidy, words.Storable(strings.TrimSpace(item)))
		}
	}
	return tidy
}

func checkCrow(crow Crow) error {
	if err := checkName("crow", crow.Name); err != nil {
		return err
	}
	if err := checkTemperature(crow.Temperature); err != nil {
		return err
	}
	switch {
	case words.Blank(crow.Prompt):
		return refuse(CodeInvalid, "%s has no prompt; say in a sentence or two who it is", crow.Name)
	case crow.Effort != "" && !slices.Contains(record.Efforts, crow.Effort):
		return refuse(CodeInvalid, "there is no effort %q; use one of %s, or leave it out", words.Brief(crow.Effort), strings.Join(record.Efforts, ", "))
	case words.Same(crow.Name, Quill) && len(crow.Tools) > 0:
		return refuse(CodeInvalid, "Quill only relays and has no tools; give them to another crow")
	}
	size := len(crow.Prompt) + len(crow.Lens) + len(strings.Join(crow.Strengths, ""))
	return checkSetting("a crow's prompt, lens and strengths", size)
}

func checkTemperature(t *float64) error {
	if t == nil || 0 <= *t && *t <= maxTemperature {
		return nil
	}
	return refuse(CodeInvalid, "the temperature is %v; set it between 0 and %d, or leave it out", *t, maxTemperature)
}

// maxSettingBytes bounds a persona and a brief, far above what a prompt can use.
const maxSettingBytes = 1 << 20

func checkSetting(what string, size int) error {
	if size > maxSettingBytes {
		return refuse(CodeTooLarge, "%s may hold %d bytes, not %d; shorten the text", what, maxSettingBytes, size)
	}
	return nil
}
