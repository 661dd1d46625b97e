package workflow

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Progress is how far a thread's workflow has come, for whoever only shows it.
type Progress struct {
	Steps []StepProgress `json:"steps"`
	// Once it has ended, and until it is retried: the IDs of its closing message and of the drafts that are its result.
	Closing string   `json:"closing,omitempty"`
	Results []string `json:"results,omitempty"`
}

// StepProgress is how far one step has come.
type StepProgress struct {
	ID     string          `json:"id"`
	State  State           `json:"state"`
	Pieces []PieceProgress `json:"pieces,omitempty"` // once it has started: one for each item, or just one
}

// PieceProgress is how far one item of a step has come, or all of a step that has no items.
type PieceProgress struct {
	Item  int    `json:"item,omitempty"`
	Name  string `json:"name,omitempty"`
	State State  `json:"state"`
}

// ProgressOf reads a thread. One that has no steps, or none yet, has none in its progress.
func ProgressOf(t record.Thread) Progress {
	progress := Progress{Steps: []StepProgress{}}
	first := slices.IndexFunc(t.Turns, func(turn record.Turn) bool { return turn.Purpose == record.ToClose })
	if first < 0 {
		return progress
	}
	request := t.Entry(t.Turns[first].Request)
	read, closing := Of, &record.Entry{}
	if request.Erased {
		read = ofErased
	}
	r := read(t, request)
	if t.Settled() {
		closing = &t.Entries[len(t.Entries)-1]
		replies := Current(request.Steps, record.MessagesOf(t.Entries[1:]))
		for _, draft := range WithReport(request.Steps, replies, Results(replies, Last(request.Steps, replies)...)) {
			if draft.ID != closing.ID {
				progress.Results = append(progress.Results, draft.ID)
			}
		}
	}
	progress.Closing = closing.ID
	for _, step := range r.request.Steps {
		progress.Steps = append(progress.Steps, r.progressOf(step, closing))
	}
	return progress
}

// progressOf goes by the closing where there is one, since what is erased later changes no outcome.
func (r Run) progressOf(step record.Step, closing *record.Entry) StepProgress {
	shown := func(state State) State {
		switch {
		case state == Due:
			return Waiting
		case state == Running && closing.ID != "":
			return NotApproved
		default:
			return state
		}
	}
	progress, names := StepProgress{ID: step.ID, State: shown(r.state(step.ID))}, r.itemNames(step)
	if outcome, ended := closing.Outcome[step.ID]; ended && progress.State != Stopped {
		progress.State = State(outcome)
	}
	for i, p := range r.pieces[step.ID] {
		_, state := r.next(step, p)
		progress.Pieces = append(progress.Pieces, PieceProgress{Item: p[0].Item, State: shown(state)})
		if len(names) == len(r.pieces[step.ID]) {
			progress.Pieces[i].Name = names[i]
		}
	}
	return progress
}

func (r Run) itemNames(step record.Step) (names []string) {
	const longestName = 120
	if step.Each == "" || r.pieces[step.ID] == nil {
		return nil
	}
	for _, item := range r.items(step) {
		name := item.Part.Label()
		if item.Place == 0 {
			name = words.OneLine(strings.Trim(strings.ReplaceAll(r.textOf(step, item), "**", ""), "# "))
		}
		names = append(names, words.Clip(name, longestName))
	}
	return names
}

// ofErased reads a run whose request has lost its steps. Its messages still tell them apart.
func ofErased(t record.Thread, erased *record.Entry) Run {
	request := *erased
	t.Turns = slices.Clone(t.Turns)
	var ids []string
	for i, turn := range t.Turns {
		if turn.Step != "" && turn.State == record.Closed {
			t.Turns[i].Step = t.Entry(turn.Answer).Step
			ids = words.AppendNew(ids, t.Turns[i].Step)
		}
	}
	for _, id := range ids {
		request.Steps = append(request.Steps, record.Step{ID: id})
	}
	return Of(t, &request)
}
