package unattended

import (
	"context"
	"encoding/json"
	"slices"

	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Need is a thing that a kept post may depend on. One field is set.
type Need struct{ Workflow, Topic, Crow string }

// Dependent is a schedule or a hook that needs something.
type Dependent struct {
	Nest string `json:"nest"`
	Kind string `json:"kind" enum:"schedule,hook"`
	Name string `json:"name"`
}

// Dependents gives the schedules and hooks, of all nests, whose posts name a workflow, a topic or a crow.
func (v View) Dependents(ctx context.Context, need Need) ([]Dependent, error) {
	if err := v.OwnerOnly("see schedules and hooks"); err != nil {
		return nil, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]Dependent, error) {
		found := []Dependent{}
		rooms, err := v.Rooms(tx)
		for i := 0; i < len(rooms) && err == nil; i++ {
			err = eachPost(tx, &rooms[i], func(kind, name string, saved json.RawMessage) error {
				needed, err := need.by(tx, &rooms[i], saved)
				if needed {
					found = append(found, Dependent{rooms[i].Name, kind, name})
				}
				return err
			})
		}
		return found, err
	})
}

func eachPost(tx store.Tx, room *record.Room, visit func(kind, name string, saved json.RawMessage) error) error {
	schedules, err := tx.Schedules(room.ID)
	for i := 0; i < len(schedules) && err == nil; i++ {
		err = visit("schedule", schedules[i].Name, schedules[i].Post)
	}
	if err != nil {
		return err
	}
	hooks, err := tx.Hooks(room.ID)
	for i := 0; i < len(hooks) && err == nil; i++ {
		err = visit("hook", hooks[i].Name, hooks[i].Post)
	}
	return err
}

func (n Need) by(tx store.Tx, room *record.Room, saved json.RawMessage) (bool, error) {
	var post record.Post
	if err := json.Unmarshal(saved, &post); err != nil {
		return false, err
	}
	if n.Crow == "" {
		return n.Workflow != "" && words.Same(post.Workflow, n.Workflow) || n.Topic != "" && post.Topic == n.Topic, nil
	}
	if post.Workflow != "" {
		w, err := catalog.FindWorkflow(tx, post.Workflow, refusal.NotFound)
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return false, err
		}
		post.Steps = w.Steps
	}
	names := mention.Find(mention.Prose(post.Body), slices.Concat(room.Members, room.People)).Names
	names = append(names, post.To)
	for _, step := range post.Steps {
		names = append(names, step.Crow, step.Reviewer)
	}
	return words.Has(room.Members, n.Crow) && (words.Has(names, n.Crow) || len(room.Members) == 1), nil
}
