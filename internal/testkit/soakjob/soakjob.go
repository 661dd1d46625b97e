// Package soakjob is the workflow that both soaks run. It has fields with a branch, a step for each of rows,
// sections and documents, joined files, a fold, a reply that goes back, and a made file.
package soakjob

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/fields"
)

// Settings give a context that two of the job's notes fit, and three do not.
var Settings = []string{"CROWS_CONTEXT_TOKENS=2500", "CROWS_MAX_REPLY_TOKENS=200"}

// Post gives the job, for the crow Hugin.
func Post() crows.Post {
	steps := []crows.Step{
		{ID: "sort", Task: "soak:sort", Fields: fields.Fields{{Name: "kind", Spec: `["keep","drop"]`}}},
		{ID: "drop", Task: "soak:drop", When: map[string]any{"sort.kind": "drop"}},
		{ID: "rows", Task: "soak:row", When: map[string]any{"sort.kind": "keep"}, Each: "rows", Fields: fields.Fields{{Name: "word", Spec: `"text"`}}, Join: true, File: "rows.xlsx"},
		{ID: "copy", Task: "soak:copy", Each: "sections", Join: true, File: "copy.md"},
		{ID: "note", Task: "soak:note", Each: "documents"},
		{ID: "sum", Task: "soak:sum", After: []string{"note"}, File: "sum.docx"},
	}
	for i := range steps {
		steps[i].Crow = "Hugin"
	}
	return crows.Post{Body: "the material", Steps: steps, Fresh: true, Attachments: []crows.Upload{
		{Name: "form.csv", Data: []byte("No,Word\n1,zq1\n2,zq2\n")}, {Name: "a.md", Data: []byte("zq3")}, {Name: "b.md", Data: []byte("zq4")},
	}}
}

var task, word = regexp.MustCompile(`soak:\w+`), regexp.MustCompile(`zq\d`)

func wordsOf(text string) string { return strings.Join(word.FindAllString(text, -1), " ") }

// Answer gives the reply to a prompt of the job, or "" for any other. It repeats the numbered words that it is
// shown, so a part that is lost or doubled on its way shows in a file.
func Answer(prompt string) string {
	switch task.FindString(prompt) {
	case "":
		return ""
	case "soak:sort":
		if !strings.Contains(prompt, "Code has checked your reply") {
			return "Hard to say."
		}
		return `{"kind": "keep"}`
	case "soak:row":
		return fmt.Sprintf(`{"word": %q}`, wordsOf(prompt))
	case "soak:note":
		return wordsOf(prompt) + strings.Repeat(" And so on.", 200)
	default:
		return wordsOf(prompt)
	}
}

const sound = `copy.md: zq1 zq2 zq3 zq4, folded, one reply sent back, rows.xlsx: zq1 zq1 zq2 zq2, sum.docx: zq1 zq2 zq3 zq4, ` +
	`to /0, to copy/1, to copy/2, to copy/3, to note/1, to note/2, to note/3, to rows/1, to rows/2, to sort/0, to sum/0`

// Check waits for a run, and gives an error unless each item was answered once and each file has all its words.
func Check(ctx context.Context, c *client.Client, nest, id string) error {
	thread, err := c.Wait(ctx, nest, id)
	if err != nil {
		return err
	}
	var found []string
	for _, m := range thread.Replies {
		found = append(found, fmt.Sprintf("to %s/%d%s%s", m.Step, m.Item, m.Stall, m.FlawsNote()))
		for n, attached := range m.Attachments {
			data, err := c.Attachment(ctx, nest, m.ID, n)
			if err != nil {
				return err
			}
			file, err := new(extract.Reader).Read(ctx, attached.Name, data)
			if err != nil {
				return err
			}
			found = append(found, file.Name+": "+wordsOf(file.Text))
		}
	}
	calls, err := c.Trace(ctx, nest, id)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if call.Flaws != nil {
			found = append(found, "one reply sent back")
		}
		if strings.Contains(fmt.Sprint(call.Messages), "your notes on some of the answers") && !slices.Contains(found, "folded") {
			found = append(found, "folded")
		}
	}
	if slices.Sort(found); strings.Join(found, ", ") != sound {
		return fmt.Errorf("the run %s has\n%s\nwant\n%s", id, strings.Join(found, ", "), sound)
	}
	return nil
}
