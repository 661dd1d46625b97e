package prompt

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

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
		if run.Step(c.Turn.Step).Each == workflow.EachAttachment {
			c.Layout.Part = c.Turn.Item
		} else if c.Layout.Part = run.JudgedPart(c.Turn); c.Layout.Part == 0 {
			c.Layout.FileNames = workflow.ForEachAttachment(request.Steps)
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

// filesShown gives those of a message's files that the sheet shows, and the names of the others.
func (s *Sheet) filesShown(entry *record.Entry, files []record.File) (shown []record.File, names string) {
	switch {
	case len(s.Layout.Thread) == 0 || entry.Seq != s.Layout.Thread[0] || len(entry.Parts) == 0:
		return files, ""
	case s.Layout.Part > 0 && files != nil && workflow.ReviewsCode(entry.Steps):
		change, part := workflow.ChangeOf(files), entry.Parts[s.Layout.Part-1]
		s.code = change.In(part)
		return []record.File{{Attachment: record.Attachment{Name: "code"}, Text: change.Show(part)}}, ""
	case s.Layout.Part > 0 && files != nil:
		return []record.File{entry.Parts[s.Layout.Part-1].Of(files)}, ""
	case s.Layout.FileNames:
		all := words.Each(entry.Parts, func(part record.Part) string { return part.Name })
		return nil, fmt.Sprintf(fileNamesNote, strings.Join(all, ", "))
	default:
		return files, ""
	}
}

// requestFileTokens gives the tokens of the person's files, as far as the sheet shows them.
func (c *composer) requestFileTokens() int {
	root := c.Thread.Root()
	switch _, names := c.filesShown(root, nil); {
	case c.Layout.Part > 0:
		return root.Parts[c.Layout.Part-1].Tokens
	case c.Layout.FileNames:
		return Tokens(names)
	default:
		return root.FileTokens
	}
}

// stepAttributes says in a label what a message of a workflow is.
func (s *Sheet) stepAttributes(entry *record.Entry) string {
	if entry.Step == "" {
		return ""
	}
	attributes := ` step="` + html.EscapeString(entry.Step) + `"`
	if entry.Item > 0 {
		attributes += ` item="` + strconv.Itoa(entry.Item) + `"`
	}
	if name := s.partName(entry); name != "" {
		attributes += ` file="` + html.EscapeString(name) + `"`
	}
	if len(entry.Attachments) > 0 && slices.Contains(s.Layout.Quoted, entry.Seq) {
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

// partName gives the file that a message of the sheet's own workflow is about, or "".
func (s *Sheet) partName(entry *record.Entry) string {
	if !s.Layout.FileNames || entry.Item == 0 || entry.Root != s.Layout.Thread[0] {
		return ""
	}
	root := s.entries[entry.Root]
	if !slices.ContainsFunc(root.Steps, func(step record.Step) bool { return step.ID == entry.Step && step.Each == workflow.EachAttachment }) {
		return ""
	}
	return root.Parts[entry.Item-1].Name
}
