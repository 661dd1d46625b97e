package posts

import (
	"slices"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// largestPart is the most tokens of a change that one call reviews, however many its model takes: faults
// are missed in more.
const largestPart = 8000

// partsFor gives the parts that some steps go through. A review's take half of the smallest prompt among its
// crows, which leaves the rest for the task, for passages, and for a reply that goes back.
func (p *Poster) partsFor(tx store.Tx, room *record.Room, steps []record.Step, d Prepared) ([]record.Part, error) {
	if !workflow.ReviewsCode(steps) {
		return d.parts, nil
	}
	cast, err := store.CastOf(tx, room)
	tokens := largestPart
	for _, crow := range cast.Members() {
		if slices.Contains(workflow.Crows(steps), crow.Name) {
			tokens = min(tokens, p.Size(crow).Prompt()/2)
		}
	}
	return workflow.ChangeOf(d.Files).Cut(tokens, prompt.Tokens), err
}
