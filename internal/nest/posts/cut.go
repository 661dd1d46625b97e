package posts

import (
	"context"
	"fmt"
	"slices"

	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/parts"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// However many tokens a model takes, it misses faults in a longer part of a change, and shortens a longer section.
const largestChange, largestSection = 8000, 2000

// Cut is a request's material, as its steps go through it.
type Cut struct {
	parts    []record.Part
	beside   []record.Part  // the attachments that were left whole
	counts   map[string]int // of the parts, by the kinds that were cut
	textless []string       // the files and documents that gave no part
}

// Keep stores the texts of the parts, and gives the parts to the person's message, which the caller stores.
func (c Cut) Keep(tx store.Tx, room *record.Room, root *record.Entry) error {
	root.Parts, root.Beside = slices.Clone(c.parts), c.beside
	for i := range root.Parts {
		root.Parts[i].Text = ""
	}
	return tx.PutPartTexts(room, root.Root, c.parts)
}

// Notes tells the person what the steps do not go through.
func (c Cut) Notes() []string {
	const mostNamed = 10
	names := slices.Compact(slices.Sorted(slices.Values(c.textless)))
	if len(names) == 0 {
		return nil
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("%d more", len(names)-mostNamed))
	}
	return []string{"There is no text to go through in " + words.List(names) + "."}
}

// Cost gives what the steps that it was cut for take.
func (c Cut) Cost(steps []record.Step, g record.Limits) workflow.Cost {
	return workflow.CostOf(steps, c.counts, g.MaxCallsPerWorkflow)
}

// Cut cuts a workflow's material for the room that find gives. It may be slow, so it comes before the room is
// locked. What goes wrong is Store's to tell, since a post that is repeated has to succeed all the same.
func (p *Poster) Cut(ctx context.Context, s store.Store, d *Prepared, find func(store.Tx) (*record.Room, error)) {
	if !d.IsWorkflow() {
		return
	}
	d.cut, d.uncut = store.Transact(ctx, s.Read, func(tx store.Tx) (Cut, error) {
		room, err := find(tx)
		if err != nil {
			return Cut{}, err
		}
		request, err := p.Check(tx, room, *d)
		if err != nil || len(workflow.Materials(request.Steps)) == 0 {
			return Cut{}, err
		}
		cast, err := store.CastOf(tx, room)
		if request.Body = d.Body; err != nil {
			return Cut{}, err
		}
		return CutFor(ctx, tx, cast, request, d.Files, p.Speaker)
	})
}

// partsFor gives what was cut for a post, unless its workflow has been changed since.
func (d Prepared) partsFor(steps []record.Step) (Cut, error) {
	uncut := func(kind string) bool { _, cut := d.cut.counts[kind]; return !cut }
	if kinds := workflow.Materials(steps); d.uncut == nil && (len(kinds) != len(d.cut.counts) || slices.ContainsFunc(kinds, uncut)) {
		return Cut{}, refusal.New(refusal.Conflict, "the workflow was changed while this was being posted; post it again")
	}
	return d.cut, d.uncut
}

// CutFor cuts a request's files and documents for its steps, which have their crows.
func CutFor(ctx context.Context, tx store.Tx, cast record.Cast, request record.Message, files []record.File, speaker Speaker) (Cut, error) {
	cut := Cut{counts: map[string]int{}}
	for _, kind := range workflow.Materials(request.Steps) {
		steps := slices.DeleteFunc(slices.Clone(request.Steps), func(step record.Step) bool { return workflow.Material(request.Steps, step) != kind })
		material, err := materialOf(tx, cast.Room, request, steps, files)
		var more []record.Part
		if err == nil {
			more, err = parts.Cut(ctx, tx, material, kind, roomFor(cast, request, steps, speaker))
		}
		switch {
		case err != nil:
			return Cut{}, err
		case kind == record.EachAttachment && workflow.ReviewsCode(request.Steps):
			tokens := largestChange // half of a prompt leaves the rest for the task, for passages, and for a reply that goes back
			for _, name := range workflow.Crows(request.Steps) {
				crow, _ := cast.Crow(name)
				tokens = min(tokens, speaker(crow, record.AsWorkflow, cast).Size.Prompt()/2)
			}
			more = review.Read(files).Cut(tokens, prompt.Tokens)
		case len(more) == 0:
			return Cut{}, catalog.WorkflowRefusal(workflow.NoMaterial(request.Steps, kind))
		case kind == record.EachDocument || kind == record.EachSection:
			cut.textless = append(cut.textless, material.Textless(more)...)
		}
		cut.parts, cut.counts[kind] = append(cut.parts, more...), len(more)
	}
	if _, all := cut.counts[record.EachAttachment]; !all {
		cut.beside = parts.Beside(files, cut.parts)
	}
	return cut, nil
}

// materialOf gives what some steps of one kind go through: the files and the documents that the request or
// their tasks name. With neither, a text is looked for in all of the nest's documents.
func materialOf(tx store.Tx, room *record.Room, request record.Message, steps []record.Step, files []record.File) (m parts.Material, err error) {
	m, kind := parts.Material{Files: files, Library: room.Library()}, steps[0].Each
	if kind == record.EachAttachment {
		return m, nil
	}
	text := request.Body
	for _, step := range steps {
		text = words.Paragraphs(text, step.Task)
	}
	m.Documents, err = library.NamedDocuments(tx, m.Library, request.Documents, text)
	if err == nil && len(m.Documents)+len(files) == 0 && kind != record.EachRow {
		m.Documents, err = tx.Documents(m.Library)
	}
	return m, err
}

// roomFor gives the tokens that a part may have for all of some steps. A quarter of what is free is kept for
// pins, tools, and a draft that goes back. A section leaves its reply room to grow to twice its length.
func roomFor(cast record.Cast, request record.Message, steps []record.Step, speaker Speaker) (room int) {
	for _, step := range steps {
		for _, name := range workflow.Crows([]record.Step{step}) {
			crow, _ := cast.Crow(name)
			s := speaker(crow, record.AsWorkflow, cast)
			free := s.Size.Prompt() - s.DraftTokens(request, step) - len(step.After)*s.Size.Reply
			own := max(free*3/4, s.Size.Prompt()/8, 1)
			if step.Each == record.EachSection {
				own = max(min(own, s.Size.Reply/2, largestSection), 1)
			}
			if room == 0 || own < room {
				room = own
			}
		}
	}
	return room
}
