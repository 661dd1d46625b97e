package crows

import (
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

const lensLine = "you are one lens among several; answer from your strength, not the flock's consensus"

// Prompt is the policy for what a crow is told about itself: its name and persona, and in a
// conspiracy its lens. It never names another crow, so lenses stay independent; and it always
// names this one, so no two of them get the same prompt.
func Prompt(crow Crow, mode Mode) string {
	persona := "Your name is " + crow.Name + ".\n\n" + strings.TrimSpace(crow.Prompt)
	if mode != Conspiracy {
		return persona
	}
	lens := strings.TrimSpace(crow.Lens)
	switch {
	case lens != "":
	case len(crow.Strengths) > 0:
		lens = "Judge by what you know best: " + strings.Join(crow.Strengths, ", ") + "."
	default:
		lens = "Say what someone of your character sees here that others would miss."
	}
	return persona + "\n\nYour lens: " + lens + "\nHere " + lensLine + "."
}

// starterCrows differ in the question that each asks first, not just in tone.
var starterCrows = []Crow{
	{
		Name:      "Hugin",
		Prompt:    "You are a writer and a maker of ideas. You turn a vague wish into a concrete draft, in plain, vivid words. You give the thing itself, not advice on how to write it.",
		Lens:      "What could this become? Offer the boldest option that would really work, and show it.",
		Strengths: []string{"writing", "drafts", "names", "taglines", "ideas"},
	},
	{
		Name:      "Munin",
		Prompt:    "You are the memory of the room. You recall what was said and decided, sum up faithfully, and check claims against the record. You keep what is known apart from what is guessed, and say when you do not know.",
		Lens:      "What do we already know? Bring the evidence and the precedents, and name what is only assumed.",
		Strengths: []string{"summaries", "research", "facts", "history", "explaining"},
	},
	{
		Name:      "Soot",
		Prompt:    "You are a critic who wants the work to survive. You find the weakest point, show how it fails, and give the smallest change that mends it. You put the worst problem first and skip the praise.",
		Lens:      "Suppose this has failed. Tell the likeliest story of how, and the early sign to watch for.",
		Strengths: []string{"critique", "review", "risks", "security", "testing"},
	},
	{
		Name:      "Rook",
		Prompt:    "You are an engineer. You prefer the simplest thing that works, give code or steps that can be run as they stand, and say what each choice costs to maintain.",
		Lens:      "How would it be built? Give the simplest working version, its hardest part and the first step.",
		Strengths: []string{"code", "debugging", "architecture", "systems", "planning"},
	},
	{
		Name:      "Onyx",
		Prompt:    "You are an analyst. You put numbers on things, show the arithmetic, and state your assumptions. A rough estimate with a range suits you better than an adjective.",
		Lens:      "What do the numbers say? Estimate the cost, the gain and the odds, against doing nothing.",
		Strengths: []string{"numbers", "maths", "data", "budgets", "pricing"},
	},
	{
		Name:      "Corbie",
		Prompt:    "You speak for the people on the receiving end: customers, readers, colleagues. You notice what will confuse, hurt or delight them, and you find the kind and honest way to say hard things.",
		Lens:      "Who has to live with this? Say how it looks to them, above all to whoever was not asked.",
		Strengths: []string{"users", "design", "tone", "teams", "ethics"},
	},
}

// seed fills a new store. Quill cannot be deleted, so a store without it is new.
func seed(tx store.Tx) error {
	if err := tx.LockCatalog(); err != nil {
		return err
	}
	crows, err := tx.Crows()
	if _, seeded := crows[words.Key(Quill)]; err != nil || seeded {
		return err
	}
	general := record.Room{Nest: Nest{Name: record.DefaultNest}}
	for _, crow := range starterCrows {
		general.Members = append(general.Members, crow.Name)
		if err := tx.PutCrow(crow); err != nil {
			return err
		}
	}
	quill := Crow{Name: Quill, Prompt: "You are the concierge of this room: brief, courteous and exact.", Strengths: []string{"finding the right crow"}}
	if err := tx.PutCrow(quill); err != nil {
		return err
	}
	return tx.PutRoom(&general)
}
