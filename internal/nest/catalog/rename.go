package catalog

import (
	"context"
	"encoding/json"
	"slices"

	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// RenameCrow gives a crow a new name, and gives it as stored. It keeps its nests, its steps in saved
// and running workflows, its schedules and hooks, its usage, and the turns that it owes. Its earlier messages
// keep the old name, and stay its own in prompts.
func (v View) RenameCrow(ctx context.Context, name, newName string) (record.Crow, error) {
	return v.UpdateCrow(ctx, name, CrowPatch{Name: &newName})
}

// rename stores a crow under a new name.
func rename(tx store.Tx, crow *record.Crow, newName string) error {
	oldName := crow.Name
	if err := checkNewName(tx, oldName, newName); err != nil {
		return err
	}
	crow.Name = newName
	if err := tx.DeleteCrow(oldName); err != nil {
		return err
	}
	if err := tx.PutCrow(*crow); err != nil {
		return err
	}
	if err := renameInWorkflows(tx, oldName, newName); err != nil {
		return err
	}
	if err := EachRoom(tx, func(room *record.Room) error { return renameIn(tx, room, oldName, newName) }); err != nil {
		return err
	}
	return renameInUsage(tx, oldName, newName)
}

// renameInUsage moves a crow's recorded usage to its new name. What running calls have reserved stays
// under the old name, because those calls will settle it there.
func renameInUsage(tx store.Tx, oldName, newName string) error {
	spends, err := tx.Spends("")
	for _, s := range spends {
		if s.Crow != oldName || err != nil {
			continue
		}
		err = tx.AddSpend(store.Spend{Account: s.Account, Calls: -s.Calls, Unpriced: -s.Unpriced, InputTokens: -s.InputTokens, OutputTokens: -s.OutputTokens, Cost: -s.Cost})
		if s.Crow, s.ReservedTokens, s.ReservedCost = newName, 0, 0; err == nil {
			err = tx.AddSpend(s)
		}
	}
	return err
}

func checkNewName(tx store.Tx, oldName, newName string) error {
	if oldName == record.Quill {
		return refusal.New(refusal.Invalid, "Quill is in every nest by that name, and cannot be renamed; change its prompt instead")
	}
	if err := valid.Name("crow", newName); err != nil || words.Same(oldName, newName) {
		return err
	}
	return CheckFreeName(tx, newName)
}

func renameIn(tx store.Tx, room *record.Room, oldName, newName string) error {
	if room.Hidden != nil && len(room.Hidden.Guests) > 0 { // it has no crows but those
		return nil
	}
	if i := slices.Index(room.Members, oldName); i >= 0 {
		if err := renameInUnattended(tx, room, oldName, newName); err != nil {
			return err
		}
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
		renameInSteps(w.Steps, oldName, newName)
		if err := tx.PutWorkflow(w); err != nil {
			return err
		}
	}
	return nil
}

func renameInSteps(steps []record.Step, oldName, newName string) {
	for i := range steps {
		step := &steps[i]
		if words.Same(step.Crow, oldName) {
			step.Crow = newName
		}
		if words.Same(step.Reviewer, oldName) && !words.Same(oldName, workflow.AnyReviewer) {
			step.Reviewer = newName
		}
	}
}

// renameInUnattended has the posts of a room's schedules and hooks reach the crow as before.
func renameInUnattended(tx store.Tx, room *record.Room, oldName, newName string) error {
	rename := func(stored *json.RawMessage) (err error) {
		var post record.Post
		if err := json.Unmarshal(*stored, &post); err != nil {
			return err
		}
		if words.Same(post.To, oldName) {
			post.To = newName
		}
		renameInSteps(post.Steps, oldName, newName)
		post.Body = mention.Rename(post.Body, slices.Concat(room.Members, room.People), oldName, newName)
		*stored, err = json.Marshal(post)
		return err
	}
	schedules, err := tx.Schedules(room.ID)
	for i := 0; i < len(schedules) && err == nil; i++ {
		if err = rename(&schedules[i].Post); err == nil {
			err = tx.PutSchedule(schedules[i])
		}
	}
	if err != nil {
		return err
	}
	hooks, err := tx.Hooks(room.ID)
	for i := 0; i < len(hooks) && err == nil; i++ {
		if err = rename(&hooks[i].Post); err == nil {
			err = tx.PutHook(hooks[i])
		}
	}
	return err
}
