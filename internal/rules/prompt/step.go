package prompt

import (
	"html"
	"slices"
	"strconv"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// addWorkflow notes what a workflow's turn sees of its item and of the request's files, and adds
// what people have said to steer it.
func (c *composer) addWorkflow() error {
	if c.Turn.Step != "" {
		request := c.Thread.Entry(c.Turn.Request)
		run := workflow.Of(c.Thread, request)
		c.Layout.Step, c.Layout.Item = c.Turn.Step, run.Item(c.Turn)
		if c.Layout.Item != "" {
			c.Layout.ItemSources = run.ItemSources(c.Turn)
		}
		c.Layout.Part = max(run.ItemOf(c.Turn).Place, run.JudgedPart(c.Turn))
		c.Layout.FileNames = c.Layout.Part == 0 && len(workflow.Materials(request.Steps)) > 0
		if part, _ := c.part(); part.Each != record.EachSection {
			for i, name := range c.partNames() {
				c.Layout.Own = append(c.Layout.Own, record.Source{N: i + 1, Passage: name})
			}
		}
		if c.applyFolds(); c.Turn.Purpose == record.ToDraft && !c.Instructions.batch && len(c.citing()) > 0 {
			c.Layout.Closing = words.Paragraphs(c.Layout.Closing, keepMarksClosing)
		}
	}
	if len(c.Thread.Root().Steers) == 0 {
		return nil
	}
	steers, err := c.log.Entries(c.Thread.Root().Steers...)
	for i := range steers {
		if !steers[i].Erased && steers[i].Until == 0 {
			c.Layout.Steers = append(c.Layout.Steers, c.list(&steers[i])...)
		}
	}
	return err
}

// DraftTokens gives what the prompt of a step's draft takes before its material and the drafts that it sees.
func (s Speaker) DraftTokens(request record.Message, step record.Step) int {
	in := s.Working(&record.Entry{Message: request}, step, record.Turn{Purpose: record.ToDraft})
	const labels = 3*stubTokens + noteTokens // of the request, its repeat and the part, with their names
	body := Tokens(request.Body)
	return in.tokens() + Tokens(in.closing+ownNote+againNote) + body + min(body, mostRepeated) + labels
}

// stepAttributes says in a label what a message of a workflow is.
func (s *Sheet) stepAttributes(entry *record.Entry) string {
	var attributes string
	switch {
	case entry.Seq < 0:
		attributes = foldAttribute
	case entry.Step == "":
		return ""
	default:
		attributes = ` step="` + html.EscapeString(entry.Step) + `"`
	}
	if entry.Item > 0 {
		attributes += ` item="` + strconv.Itoa(entry.Item) + `"`
	}
	if entry.ItemName != "" {
		attributes += ` file="` + html.EscapeString(entry.ItemName) + `"`
	}
	if len(entry.Attachments) > 0 && !slices.Contains(s.Layout.Thread, entry.Seq) { // edit_file needs its name
		attributes += ` saved_as="` + html.EscapeString(entry.Attachments[0].Name) + `"`
	}
	if entry.Flaws != nil {
		attributes += ` flaws="` + html.EscapeString(record.FlawsText(entry.Flaws, " ")) + `"`
	}
	if entry.Review != "" || entry.Confirmation != "" {
		attributes += ` is="notes on a draft"`
	}
	return attributes
}
