package workflow

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

const erasedItem = "(erased)"

// Unread is the flaw of a draft that Crows writes in place of a crow, for a part that is gone.
var Unread = record.Flaw{Kind: record.FlawSource, Detail: "This part was not read, since its document was replaced or deleted during the run. Run the workflow again to have it read."}

// items gives where each item of a step stands: among the request's parts, or in the lists of another step's drafts.
func (r Run) items(step record.Step) (items []record.Item) {
	steps, alone := r.request.Steps, r.standsAlone(step)
	if kind := Material(steps, step); kind != "" {
		for i, part := range r.thread.Root().Parts {
			if part.Kind() == kind {
				items = append(items, record.Item{Part: part, Place: i + 1, Alone: alone})
			}
		}
		return items
	}
	source, _ := lister(steps, step)
	for _, draft := range r.drafts(source.ID) {
		// A passage from outside the nest is kept with the turn that found it, which may be another item's.
		alone := alone && (draft.Item == 0 || !slices.ContainsFunc(draft.Sources, func(s record.Source) bool { return s.Passage.IsOutside() }))
		for i, text := range r.listed(step, draft) {
			item := record.Item{Draft: draft.Seq, Index: i, Alone: alone}
			if at := strings.Index(draft.Body, text); at >= 0 {
				item.Span = [2]int{at, at + len(text)}
			}
			items = append(items, item)
		}
	}
	return items
}

// standsAlone reports whether a step's items can each do without all other items and parts. One cannot if
// it sees another step's items or the names of the request's parts, if it is of a review of code, or if
// it has to be told from an outdated one.
func (r Run) standsAlone(step record.Step) bool {
	steps := r.request.Steps
	seesItems := slices.ContainsFunc(inputs(steps, step), func(id string) bool { return r.Step(id).Each != "" })
	seesNames := Material(steps, step) == "" && len(Materials(steps)) > 0
	return !seesItems && !seesNames && !ReviewsCode(steps) && len(r.outdated[step.ID]) == 0
}

// listed gives the texts of the items that a step gets from one draft.
func (r Run) listed(step record.Step, draft *record.Entry) []string {
	if finder := finderOf(r.request.Steps, step); finder != nil && !draft.Erased {
		return claimsOf(draft, *finder)
	}
	_, field := lister(r.request.Steps, step)
	return listOf(draft, field)
}

// ItemOf gives where a turn's item stands. A turn has that with it, unless it is from an older store or its
// message has been erased. It is empty where there is no telling.
func (r Run) ItemOf(turn record.Turn) record.Item {
	if own := turn.Work.Item; turn.Item == 0 || own.Place > 0 || own.Draft > 0 {
		return own
	}
	if items := r.items(r.Step(turn.Step)); len(items) == len(r.pieces[turn.Step]) && r.outdatedPiece(turn) == nil {
		return items[turn.Item-1]
	}
	return record.Item{}
}

// Item gives the item of a list that a turn is for, or "".
func (r Run) Item(turn record.Turn) string {
	step := r.Step(turn.Step)
	if step.Each == "" || Material(r.request.Steps, step) != "" {
		return ""
	}
	return r.textOf(step, r.ItemOf(turn))
}

func (r Run) textOf(step record.Step, item record.Item) string {
	if item.Draft == 0 || r.thread.Entry(item.Draft).Erased {
		return erasedItem
	}
	draft := r.thread.Entry(item.Draft)
	if item.Span[1] > 0 {
		return draft.Body[item.Span[0]:item.Span[1]]
	}
	return r.listed(step, draft)[item.Index]
}

// ItemSources gives what the draft that listed a turn's item cites.
func (r Run) ItemSources(turn record.Turn) record.Sources {
	if item := r.ItemOf(turn); item.Draft != 0 {
		return r.thread.Entry(item.Draft).Sources
	}
	return nil
}

// ReadWhole counts the nest's documents of which a step sees an answer for every part.
func (r Run) ReadWhole(step record.Step) (n int) {
	read := map[int64]bool{}
	for _, id := range inputs(r.request.Steps, step) {
		if kind := Material(r.request.Steps, r.Step(id)); kind != record.EachDocument && kind != record.EachSection {
			continue
		}
		items := r.items(r.Step(id))
		for i, draft := range r.drafts(id) {
			version := items[i].Part.Version
			soFar, begun := read[version]
			read[version] = version != 0 && (soFar || !begun) && !slices.Contains(draft.Flaws, Unread)
		}
	}
	for _, whole := range read {
		if whole {
			n++
		}
	}
	return n
}
