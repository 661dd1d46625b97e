package parts

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Join gives what one file is made from, out of a step's items' drafts. Its parts are those of the message at seq.
func (r Reader) Join(seq int64, j workflow.Joining) (write.Content, error) {
	ofRows := len(j.Parts) > 0 && j.Parts[0].Row > 0
	switch kind := words.Ending(j.Step.File); {
	case slices.Contains([]string{"json", "yaml", "yml"}, kind) && (kind == "json" || j.Step.Fields != nil):
		return write.Content{Text: encode("  ", elementsOf(j.Drafts))}, nil
	case (kind == "jsonl" || kind == "ndjson") && j.Step.Fields != nil:
		return write.Content{Text: encode("", elementsOf(j.Drafts)...)}, nil
	case j.Step.Fields != nil || ofRows && record.IsTable(j.Step.File):
		rows, err := r.table(seq, j)
		if !record.IsTable(j.Step.File) {
			return write.Content{Text: markdown.Table(rows, inCell.Replace)}, err
		}
		return write.Content{Rows: rows}, err
	default:
		drafts, charts, err := r.charts(j)
		joined := workflow.Join(j.Step, drafts, j.Parts)
		return write.Content{Text: joined.Body + "\n", Citations: joined.Citations, Pictures: charts}, err
	}
}

// elementsOf gives an element for each draft: its data, the JSON that it is, or else its text. A flawed one is
// an object that says so.
func elementsOf(drafts []record.Message) []any {
	elements := make([]any, len(drafts))
	for i, draft := range drafts {
		switch content := inspect.Content("item.json", draft.Body); {
		case draft.Flaws != nil:
			elements[i] = map[string]any{"data": draft.Data, "text": draft.Body, "flaws": draft.Flaws}
		case draft.Data != nil:
			elements[i] = draft.Data
		case json.Valid([]byte(content)):
			elements[i] = json.RawMessage(content)
		default:
			elements[i] = draft.Body
		}
	}
	return elements
}

// encode writes each value as JSON. With no indent, each has one line.
func encode(indent string, values ...any) string {
	var text strings.Builder
	encoder := words.JSONEncoder(&text)
	encoder.SetIndent("", indent)
	for _, value := range values {
		_ = encoder.Encode(value) // each is sound
	}
	return text.String()
}

// table gives a header and a row for each draft: its own row's cells or its item's name, then its
// fields or its text, and then its flaws if any draft has some.
func (r Reader) table(seq int64, j workflow.Joining) ([][]string, error) {
	var own []string // the names of the items' own columns
	cells := make([][]string, len(j.Drafts))
	for i, part := range j.Parts {
		item := row{names: []string{"item"}, values: []string{part.Label()}}
		if part.Row > 0 {
			found, err := r.row(seq, part)
			if err == nil {
				item = found
			} else if !errors.Is(err, store.ErrNotFound) { // a row whose document is gone goes by its name
				return nil, err
			}
		}
		own, cells[i] = under(own, item)
	}
	answers := j.Step.Fields.Names()
	if answers == nil {
		answers = []string{j.Step.ID}
	}
	rows := [][]string{slices.Concat(own, answers)}
	flawed := slices.ContainsFunc(j.Drafts, func(m record.Message) bool { return m.Flaws != nil })
	if flawed {
		rows[0] = append(rows[0], "flaws")
	}
	for i, draft := range j.Drafts {
		line := slices.Concat(cells[i], make([]string, len(own)-len(cells[i])))
		for _, name := range answers {
			value := strings.Join(fields.Texts(draft.Data, name), "; ")
			if j.Step.Fields == nil {
				value = draft.Body
			}
			line = append(line, cite.InCell(value, draft.Citations))
		}
		if flawed {
			line = append(line, record.FlawsText(draft.Flaws, " "))
		}
		rows = append(rows, line)
	}
	return filledIn(rows, len(own)), nil
}

// filledIn moves each column of answers into a form's own column of that name, if that one is empty.
func filledIn(rows [][]string, own int) [][]string {
	for from := len(rows[0]) - 1; from >= own; from-- {
		to := slices.IndexFunc(rows[0][:own], func(name string) bool { return words.Same(strings.ReplaceAll(name, " ", "_"), rows[0][from]) })
		if to < 0 || slices.ContainsFunc(rows[1:], func(row []string) bool { return row[to] != "" }) {
			continue
		}
		for i, row := range rows {
			if i > 0 {
				row[to] = row[from]
			}
			rows[i] = slices.Delete(row, from, from+1)
		}
	}
	return rows
}

// under puts a row's values under a header, which gains the columns that it lacks. Two columns of one name stay two.
func under(header []string, r row) (_, cells []string) {
	taken := map[int]bool{}
	for i, name := range r.names {
		at := 0
		for at < len(header) && (header[at] != name || taken[at]) {
			at++
		}
		if at == len(header) {
			header = append(header, name)
		}
		cells = append(cells, make([]string, max(at+1-len(cells), 0))...)
		cells[at], taken[at] = r.values[i], true
	}
	return header, cells
}

var inCell = strings.NewReplacer("|", `\|`, "\r", "", "\n", " ")
