// Package inspect says what is wrong with a reply, as far as code can tell, before it is stored.
package inspect

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
)

// Turn is what a reply was given, and what it owes.
type Turn struct {
	cite.Context

	Sources cite.Given
	Fields  fields.Fields // nil asks for none; empty asks for any JSON object
	Code    review.Change // that a field of findings must keep to
	File    string        // the name of the file that the reply is a draft of
	Saved   []record.File // by its tools. Those that its crow wrote are part of the reply.
}

// Result is what is stored with a reply.
type Result struct {
	Flaws     []record.Flaw
	Citations []record.Citation
	Sources   record.Sources
	Data      json.RawMessage // with Fields, unless there is a flaw of that kind
	File      string          // with File: its content, also where that is flawed
}

const (
	// mostOfAKind keeps a reply that is wrong throughout from filling the prompt that sends it back.
	mostOfAKind = 10
	// longestShown is how many characters of a quotation a flaw repeats.
	longestShown = 300
)

// Reply inspects a reply's body, which has no header and no reasoning. It first settles which texts
// the reply is made of, and then each kind of flaw that is found in texts adds its own.
func Reply(body string, turn Turn) (r Result) {
	texts := cite.Texts(body) // in which citations are looked for
	if turn.File != "" {
		r.File = withoutOwnName(turn.File, Content(turn.File, body))
	}
	switch {
	case turn.Fields != nil:
		answer := turn.Fields.Read(body)
		r.Data = answer.Data
		if i := slices.IndexFunc(turn.Fields, fields.Field.IsFindings); i >= 0 && turn.Code != nil && r.Data != nil {
			r.Data, answer.Problems = turn.Code.Check(r.Data, turn.Fields[i].Name)
		}
		r.add(record.FlawFields, answer.Problems...)
		if answer.Written != "" {
			texts, _ = cite.Values(answer.Written, "json") // it has been read once already
			texts = append(texts, strings.Replace(body, answer.Written, "", 1))
		}
		if kind := words.Ending(turn.File); r.Data != nil && slices.Contains([]string{"json", "yaml", "yml"}, kind) {
			r.File = indented(r.Data)
		}
	case turn.File != "":
		var fault string
		if texts, fault = readFile(turn.File, r.File); fault != "" {
			r.add(record.FlawFile, fault+" Give the whole file again, mended, in one fenced block.")
		}
	}
	for _, file := range turn.Saved {
		if file.Origin != record.Saved {
			continue
		}
		own, fault := readFile(file.Name, file.Text)
		texts = append(texts, own...)
		if fault != "" && (cite.IsData(words.Ending(file.Name)) || record.IsTable(file.Name)) {
			r.add(record.FlawFile, fault+" Save it again, mended.")
		}
	}

	reading := turn.Sources.Read(texts, turn.Context)
	r.Citations, r.Sources = reading.Citations, reading.Sources
	r.add(record.FlawSource, words.Each(reading.Unknown, func(u cite.Unknown) string { return unknownSource(u, turn.Sources) })...)
	r.add(record.FlawQuote, words.Each(reading.Missing, func(m cite.Missing) string { return missingQuotation(m) + savedIn(turn.Saved, m.Words) })...)
	r.add(record.FlawFigure, words.Each(reading.Unfounded, func(u cite.Unfounded) string { return unfoundedFigure(u) + savedIn(turn.Saved, u.Figure) })...)
	return r
}

func (r *Result) add(kind string, details ...string) {
	for i, detail := range details {
		if i == mostOfAKind {
			r.Flaws = append(r.Flaws, record.Flaw{Kind: kind, Detail: fmt.Sprintf("There are %d more of this kind. Check the rest in the same way.", len(details)-i)})
			return
		}
		r.Flaws = append(r.Flaws, record.Flaw{Kind: kind, Detail: words.Storable(detail)})
	}
}

// savedIn names the saved file that has some faulty words, since writing the reply again would not mend that.
func savedIn(saved []record.File, text string) string {
	for _, file := range saved {
		if file.Origin == record.Saved && strings.Contains(file.Text, text) {
			return " It stands in " + file.Name + ", so change that file."
		}
	}
	return ""
}

func unknownSource(u cite.Unknown, given cite.Given) string {
	what := "No source was given as " + marks(u.Numbers)
	if marks(u.Numbers) != u.Mark {
		what += ", in " + words.Brief(u.Mark)
	}
	return fmt.Sprintf("%s. Cite only %s, or leave out what they do not say.", what, marks(slices.Sorted(maps.Keys(given))))
}

func missingQuotation(m cite.Missing) string {
	what := fmt.Sprintf("The quotation “%s” is not in %s", words.Clip(m.Words, longestShown), marks(slices.Sorted(slices.Values(m.Cited))))
	if m.Elsewhere > 0 {
		return fmt.Sprintf("%s, but in [%d]. Cite that for it.", what, m.Elsewhere)
	}
	return what + ". Copy the source's exact words, or say it without quoting."
}

func unfoundedFigure(u cite.Unfounded) string {
	what := fmt.Sprintf("The figure %s is not in %s", words.Brief(u.Figure), marks(slices.Sorted(slices.Values(u.Cited))))
	if u.Elsewhere > 0 {
		return fmt.Sprintf("%s, but in [%d]. Cite that, if it is the same thing.", what, u.Elsewhere)
	}
	return what + ". Copy it from the result, or work it out with a query."
}

// marks writes sorted numbers as "[1] to [4] and [7]".
func marks(numbers []int) string {
	var runs []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[n-1]+1 {
			n++
		}
		if n < 3 {
			runs, numbers = append(runs, fmt.Sprintf("[%d]", numbers[0])), numbers[1:]
		} else {
			runs, numbers = append(runs, fmt.Sprintf("[%d] to [%d]", numbers[0], numbers[n-1])), numbers[n:]
		}
	}
	return words.List(runs)
}

// Told gives an answer as one text, for a door that has no other place for its sources and its flaws.
// One that has data is told as that alone, without the words around it.
func Told(m record.Message) string {
	if m.Data != nil && m.Outcome == nil {
		m.Body = string(m.Data)
	}
	return words.Paragraphs(m.Body, cite.Lines(m.Citations), m.FlawsNote())
}
