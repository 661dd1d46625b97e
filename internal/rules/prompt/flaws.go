package prompt

import (
	"slices"

	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
)

const (
	sentBackNote    = "Code has checked your reply, and found this wrong with it:"
	sentBackClosing = "Write the whole reply again, with that mended. It takes the place of the last one, so do not mention that one or this check."
)

// sentBack tells a crow why its reply was not taken, or gives "" if there are no flaws.
func sentBack(flaws []record.Flaw) string {
	if len(flaws) == 0 {
		return ""
	}
	return sentBackNote + "\n- " + record.FlawsText(flaws, "\n- ") + "\n\n" + sentBackClosing
}

// ForInspection gives what a reply to the sheet may cite, quote and copy.
func (s *Sheet) ForInspection() inspect.Turn {
	turn := inspect.Turn{Code: s.code, Sources: s.Given()}
	if len(turn.Sources) == 0 {
		return turn
	}
	turn.Person, turn.Request, turn.Counts = []string{s.Layout.Closing}, []string{s.Layout.Closing, s.Layout.Item}, s.tables.Rows
	turn.Computed = slices.ContainsFunc(s.steps, func(step record.ToolStep) bool { return step.Prompted })
	for entry := range s.all() {
		// A review quotes the draft that it is about, and a verdict the answers.
		judged := slices.Contains(s.Layout.Judged, entry.Seq) || s.reviews && entry.Step == s.Layout.Step
		if !entry.ByCrow() || entry.Kind == record.Request || judged {
			turn.Person = append(turn.Person, entry.Body)
		}
		if (!entry.ByCrow() || entry.Kind == record.Request) && slices.Contains(slices.Concat(s.Layout.Thread, s.Layout.Steers), entry.Seq) {
			turn.Request = append(turn.Request, entry.Body)
		}
		for _, file := range s.files[entry.Seq] {
			if file.Origin == "" || entry.Sources == nil { // or its brackets are marks
				turn.Material = append(turn.Material, file.Text)
			}
		}
	}
	if len(s.Layout.ItemSources) == 0 { // or its brackets are marks
		turn.Material = append(turn.Material, s.Layout.Item)
	}
	turn.Material = append(append(turn.Material, s.lists[s.Layout.Listing].text), s.outlines...)
	for use := range record.Uses(s.steps) {
		turn.Material = append(turn.Material, use.Result, s.documentsOf(use))
	}
	return turn
}
