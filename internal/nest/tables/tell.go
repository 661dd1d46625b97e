package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Tell describes the tables within some tokens: the attached ones, those of some documents, and then
// the rest. A file for which no room is left is only named, and so need not be read.
func (s Set) Tell(ctx context.Context, first []int64, tokens int) (told record.TablesTold, err error) {
	const leastTokens, mostBytes = 40, 64 << 20
	place := func(f file) int {
		if i := slices.Index(first, f.Version); i >= 0 || f.Seq != 0 {
			return i
		}
		return len(first)
	}
	files := slices.SortedStableFunc(slices.Values(s.files), func(a, b file) int { return cmp.Compare(place(a), place(b)) })
	var texts, others []string
	left, size := tokens-min(tokens/5, 8*(len(files)-1)), 0 // the rest is for the others' names
	for i, f := range files {
		if size += f.size; left < leastTokens || size > mostBytes && i > 0 {
			others = append(others, f.name)
			continue
		}
		r, err := s.keeper.read(ctx, f, false)
		if err != nil {
			return told, err
		}
		if r.err != nil {
			texts = append(texts, prompt.FirstTokens(unreadable(f, r.err).Error(), leastTokens))
			left -= leastTokens
		}
		for _, t := range s.named(f, r.about) {
			text := t.describe(left, len(texts) == 0)
			if text == "" {
				others, left = append(others, t.Name), 0
				continue
			}
			texts, left = append(texts, text), left-prompt.Tokens(text)-2
			told.Columns, told.Rows = append(told.Columns, t.names()...), append(told.Rows, t.Rows)
		}
	}
	told.Text = words.Paragraphs(texts...)
	for n := len(others); n > 0; n = n * 3 / 4 {
		if text := words.Paragraphs(told.Text, "More tables (SELECT * FROM one LIMIT 3 shows it): "+listOf(others, n)); prompt.Tokens(text) <= tokens {
			told.Text = text
			break
		}
	}
	return told, nil
}

// describe gives as much of a table as fits, or "" if its columns do not. With must, those are cut then.
func (t Table) describe(tokens int, must bool) (text string) {
	for detail := 2; detail >= 0; detail-- {
		columns := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			columns[i] = query.Quote(c.Name) + " " + string(c.Type)
			if detail > 0 && c.values != nil && t.Rows > len(t.first) {
				columns[i] += " ('" + words.OneLine(strings.Join(c.values, "', '")) + "')"
			}
		}
		lines := []string{fmt.Sprintf("Table %s (%s) has %d rows.", query.Quote(t.Name), t.Path, t.Rows), "Columns: " + strings.Join(columns, ", ")}
		lines = append(lines, t.Notes...)
		if rows := t.first[:min(len(t.first), detail*detail)]; len(rows) > 0 {
			lines = append(append(lines, "First rows:"), rows...)
		}
		if text = strings.Join(lines, "\n"); prompt.Tokens(text) <= tokens {
			return text
		}
	}
	if !must {
		return ""
	}
	return prompt.FirstTokens(text, tokens-2) + "…"
}
