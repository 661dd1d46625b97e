package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// RenameCrow gives a crow a new name, and gives it as stored. It keeps its nests, its steps in saved
// and running workflows, and the turns that it owes. Its earlier messages keep the old name, and
// stay its own in prompts.
func (f *Flock) RenameCrow(ctx context.Context, name, newName string) (crow Crow, err error) {
	err = f.editCatalog(ctx, "rename a crow", func(tx store.Tx) (err error) {
		if crow, err = findCrow(tx, name, CodeNotFound); err != nil || crow.Name == newName {
			return err
		}
		oldName := crow.Name
		if err := checkNewName(tx, oldName, newName); err != nil {
			return err
		}
		crow.Name = newName
		if err := tx.DeleteCrow(oldName); err != nil {
			return err
		}
		if err := tx.PutCrow(crow); err != nil {
			return err
		}
		if err := renameInWorkflows(tx, oldName, newName); err != nil {
			return err
		}
		return eachRoom(tx, func(room *record.Room) error { return renameIn(tx, room, oldName, newName) })
	})
	return crow, err
}

func checkNewName(tx store.Tx, oldName, newName string) error {
	if oldName == Quill {
		return refuse(CodeInvalid, "Quill is in every nest by that name, and cannot be renamed; change its prompt instead")
	}
	if err := checkName("crow", newName); err != nil || words.Same(oldName, newName) {
		return err
	}
	return checkFreeName(tx, newName)
}

func renameIn(tx store.Tx, room *record.Room, oldName, newName string) error {
	if room.Hidden != nil && len(room.Hidden.Guests) > 0 { // it has no crows but those
		return nil
	}
	if i := slices.Index(room.Members, oldName); i >= 0 {
		room.Members[i] = newName
	}
	room.Renames = append(room.Renames, record.Rename{From: oldName, To: newName, Seq: room.LastSeq})
	return tx.PutRoom(room)
}

func renameInWorkflows(tx store.Tx, oldName, newName string) error {
	saved, err := tx.Workflows()
	if err != nil {
		return err
	}
	for _, w := range saved {
		for i := range w.Steps {
			for _, name := range []*string{&w.Steps[i].Crow, &w.Steps[i].Reviewer} {
				if words.Same(*name, oldName) {
					*name = newName
				}
			}
		}
		if err := tx.PutWorkflow(w); err != nil {
			return err
		}
	}
	return nil
}
