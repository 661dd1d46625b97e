// Package catalog keeps what the owner sets up: crows, nests and saved workflows.
package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// View is the catalogue as one person sees it.
type View struct {
	*access.Viewer

	Threads *thread.Keeper
}

// Crows gives every crow: Quill, then the others by name.
func (v View) Crows(ctx context.Context) ([]record.Crow, error) {
	if err := v.OwnerOnly("see the crows' settings"); err != nil {
		return nil, err
	}
	byKey, err := store.Transact(ctx, v.Store.Read, store.Tx.Crows)
	if err != nil {
		return nil, err
	}
	crows := []record.Crow{copyCrow(byKey[words.Key(record.Quill)])}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if byKey[key].Name != record.Quill {
			crows = append(crows, copyCrow(byKey[key]))
		}
	}
	return crows, nil
}

// Crow gives one crow.
func (v View) Crow(ctx context.Context, name string) (record.Crow, error) {
	if err := v.OwnerOnly("see a crow's settings"); err != nil {
		return record.Crow{}, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (record.Crow, error) { return FindCrow(tx, name, refusal.NotFound) })
}

// CreateCrow makes a crow whose name is free, as a member of some nests, and gives it as stored.
func (v View) CreateCrow(ctx context.Context, crow record.Crow, nests ...string) (record.Crow, error) {
	crow = TidyCrow(crow)
	return crow, v.EditCatalog(ctx, "make a crow", func(tx store.Tx) error {
		if err := checkCrow(crow); err != nil {
			return err
		}
		if err := CheckFreeName(tx, crow.Name); err != nil {
			return err
		}
		if err := tx.PutCrow(crow); err != nil {
			return err
		}
		return v.moveCrow(tx, crow.Name, Homes{AddNests: nests})
	})
}

// PutCrow creates or replaces a crow, and gives it as stored. A name keeps its first spelling.
func (v View) PutCrow(ctx context.Context, crow record.Crow) (record.Crow, error) {
	err := v.EditCatalog(ctx, "change a crow", func(tx store.Tx) (err error) {
		if crow, err = admitCrow(tx, crow); err != nil {
			return err
		}
		return tx.PutCrow(crow)
	})
	return crow, err
}

// CheckCrow gives a crow as PutCrow would store it, or how it would be refused.
func (v View) CheckCrow(ctx context.Context, crow record.Crow) (record.Crow, error) {
	if err := v.OwnerOnly("change a crow"); err != nil {
		return crow, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (record.Crow, error) { return admitCrow(tx, crow) })
}

func admitCrow(tx store.Tx, crow record.Crow) (record.Crow, error) {
	crow = TidyCrow(crow)
	if err := checkCrow(crow); err != nil {
		return crow, err
	}
	known, err := FindCrow(tx, crow.Name, refusal.NotFound)
	if refusal.CodeOf(err) == refusal.NotFound {
		return crow, CheckFreeName(tx, crow.Name)
	}
	crow.Name = known.Name
	return crow, err
}

// UpdateCrow changes a crow that exists, wholly or not at all, and gives it as stored.
func (v View) UpdateCrow(ctx context.Context, name string, patch CrowPatch) (crow record.Crow, err error) {
	err = v.EditCatalog(ctx, "change a crow", func(tx store.Tx) error {
		if crow, err = FindCrow(tx, name, refusal.NotFound); err != nil {
			return err
		}
		patch.apply(&crow)
		crow = TidyCrow(crow)
		if err := checkCrow(crow); err != nil {
			return err
		}
		if patch.Name != nil && *patch.Name != crow.Name {
			err = rename(tx, &crow, *patch.Name)
		} else {
			err = tx.PutCrow(crow)
		}
		if err != nil {
			return err
		}
		return v.moveCrow(tx, crow.Name, patch.Homes)
	})
	return crow, err
}

// DeleteCrow removes a crow from the flock and from every nest. Its messages stay, and the turns
// that it owes stall with unknown_crow.
func (v View) DeleteCrow(ctx context.Context, name string) error {
	return v.EditCatalog(ctx, "delete a crow", func(tx store.Tx) error {
		crow, err := FindCrow(tx, name, refusal.NotFound)
		if err != nil {
			return err
		}
		if crow.Name == record.Quill {
			return refusal.New(refusal.Invalid, "Quill is in every nest and cannot be deleted; change its prompt or model instead")
		}
		if err := tx.DeleteCrow(crow.Name); err != nil { // first, so that no turn opened below still finds it
			return err
		}
		return EachRoom(tx, func(room *record.Room) error {
			if err := Leave(tx, room, &room.Members, crow.Name); err != nil {
				return err
			}
			return v.Threads.StallTurnsOf(tx, room, crow.Name)
		})
	})
}

// FindCrow gives a crow, or an error with this code.
func FindCrow(tx store.Tx, name string, code refusal.Code) (record.Crow, error) {
	crows, err := tx.Crows()
	if err != nil {
		return record.Crow{}, err
	}
	if crow, ok := crows[words.Key(name)]; ok {
		return copyCrow(crow), nil
	}
	names := words.Each(slices.Sorted(maps.Keys(crows)), func(key string) string { return crows[key].Name })
	return record.Crow{}, refusal.New(code, "there is no crow named %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
}

// copyCrow gives a crow that shares nothing with the store's.
func copyCrow(crow record.Crow) record.Crow {
	crow.Strengths, crow.Tools = append([]string{}, crow.Strengths...), slices.Clone(crow.Tools)
	if crow.Temperature != nil {
		crow.Temperature = new(*crow.Temperature)
	}
	return crow
}

// TidyCrow gives a crow as it would be stored.
func TidyCrow(crow record.Crow) record.Crow {
	crow.Prompt, crow.Lens = words.Storable(crow.Prompt), words.Storable(crow.Lens)
	crow.Provider, crow.Model = words.Storable(strings.TrimSpace(crow.Provider)), words.Storable(strings.TrimSpace(crow.Model))
	crow.Effort = strings.ToLower(strings.TrimSpace(crow.Effort))
	crow.Strengths, crow.Tools = valid.List(crow.Strengths), valid.List(crow.Tools)
	if len(crow.Tools) == 0 {
		crow.Tools = nil
	}
	return crow
}

func checkCrow(crow record.Crow) error {
	if err := valid.Name("crow", crow.Name); err != nil {
		return err
	}
	if err := valid.Temperature(crow.Temperature); err != nil {
		return err
	}
	switch {
	case words.Blank(crow.Prompt):
		return refusal.New(refusal.Invalid, "%s has no prompt; say in a sentence or two who it is", crow.Name)
	case crow.Effort != "" && !slices.Contains(record.Efforts, crow.Effort):
		return refusal.New(refusal.Invalid, "there is no effort %q; use one of %s, or leave it out", words.Brief(crow.Effort), strings.Join(record.Efforts, ", "))
	case words.Same(crow.Name, record.Quill) && len(crow.Tools) > 0:
		return refusal.New(refusal.Invalid, "Quill only relays and has no tools; give them to another crow")
	}
	size := len(crow.Prompt) + len(crow.Lens) + len(strings.Join(crow.Strengths, ""))
	return valid.SettingSize("a crow's prompt, lens and strengths", size)
}

// FindPerson gives a person, or an error with this code.
func FindPerson(tx store.Tx, name string, code refusal.Code) (store.Person, error) {
	people, err := tx.People()
	if err != nil {
		return store.Person{}, err
	}
	i := slices.IndexFunc(people, func(p store.Person) bool { return words.Same(p.Name, name) })
	if i < 0 {
		return store.Person{}, refusal.New(code, "there is no person named %q; add them first", words.Brief(name))
	}
	return people[i], nil
}

// CheckFreeName keeps crows and people apart, since a mention or an author may be either.
func CheckFreeName(tx store.Tx, name string) error {
	crows, err := tx.Crows()
	if err != nil {
		return err
	}
	if crow, ok := crows[words.Key(name)]; ok {
		return refusal.New(refusal.Exists, "%s is a crow's name; choose another", crow.Name)
	}
	switch person, err := FindPerson(tx, name, refusal.NotFound); {
	case err == nil:
		return refusal.New(refusal.Exists, "%s is a person's name; choose another", person.Name)
	case refusal.CodeOf(err) != refusal.NotFound:
		return err
	}
	return nil
}
