// Package cite finds the passages that an answer cites, and checks its quotations against them.
package cite

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Prune drops the citations that an entry's text no longer makes.
func Prune(entry *record.Entry) {
	if len(entry.Sources) == 0 {
		return
	}
	marks := everyMark(entry.Body)
	gone := func(n int) bool {
		return !slices.ContainsFunc(marks, func(m mark) bool { return slices.Contains(m.numbers, n) })
	}
	entry.Citations = slices.DeleteFunc(slices.Clone(entry.Citations), func(c record.Citation) bool { return gone(c.N) })
	entry.Sources = slices.DeleteFunc(slices.Clone(entry.Sources), func(s record.Source) bool { return gone(s.N) })
}

// Carry numbers the passages that some earlier messages cite, so that a turn which is shown those
// messages can cite them too. A passage keeps its old number unless that is taken.
func Carry(taken record.Sources, shown []*record.Entry) (carried record.Sources) {
	all := slices.Clone(taken)
	var displaced record.Sources
	for _, entry := range shown {
		for _, source := range entry.Sources {
			switch {
			case all.Number(source.Passage) > 0:
			case slices.ContainsFunc(all, func(s record.Source) bool { return s.N == source.N }):
				displaced = append(displaced, source)
			default:
				all = append(all, source)
			}
		}
	}
	for _, source := range displaced {
		if all.Number(source.Passage) == 0 {
			all = append(all, record.Source{N: all.Next(), Passage: source.Passage})
		}
	}
	return all[len(taken):]
}

// Renumber gives a copy of an entry whose text cites its passages by the numbers that they have in
// sources. Where nothing changes it gives the entry itself.
func Renumber(entry *record.Entry, sources record.Sources) *record.Entry {
	body := RenumberText(entry.Body, entry.Sources, sources)
	if body == entry.Body {
		return entry
	}
	renumbered := *entry
	renumbered.Body = body
	return &renumbered
}

// RenumberText is Renumber for any text that cites its own sources, such as a file's.
func RenumberText(text string, own, sources record.Sources) string {
	changed := map[int]int{}
	for _, source := range own {
		if n := sources.Number(source.Passage); n > 0 && n != source.N {
			changed[source.N] = n
		}
	}
	return ReplaceNumbers(text, changed)
}

// Shown is a passage as an answer quotes it.
type Shown struct {
	Parts   []string `json:"parts"`              // its text, cut so that every second part is one that is quoted
	Missing []string `json:"missing,omitempty"`  // the quotations that cite it, and that it does not hold
	LeftOut []string `json:"left_out,omitempty"` // what abridged quotations skip between their pieces
}

// Show marks up the passage that an answer cites as [n]. It is worked out when asked for, since a
// message keeps none of a document's text.
func Show(answer record.Message, n int, passage string) (shown Shown) {
	held := wordingOf(passage)
	// Only the citation knows whether another source or the person had the words.
	lacking := slices.ContainsFunc(answer.Citations, func(c record.Citation) bool { return c.N == n && c.Quote == record.QuoteMissing })
	var quoted []span
	for _, text := range storedTexts(answer) {
		for _, s := range sentencesOf(text, func(mark) bool { return true }) {
			if !slices.ContainsFunc(s.marks, func(m mark) bool { return slices.Contains(m.numbers, n) }) {
				continue
			}
			for _, written := range s.quotations {
				q := seek(written.words)
				places, _ := held.locate(q)
				if places == nil && lacking && q.owed() && slices.Contains(s.nearest(written).numbers, n) {
					shown.Missing = append(shown.Missing, q.shown())
				}
				for i := 1; i < len(places); i++ {
					if gap := strings.Trim(passage[places[i-1].to:places[i].from], " \t\r\n,;:."); gap != "" {
						shown.LeftOut = append(shown.LeftOut, gap)
					}
				}
				quoted = append(quoted, places...)
			}
		}
	}
	slices.SortFunc(quoted, func(a, b span) int { return a.from - b.from })
	at := 0
	for _, s := range quoted {
		if s.to > at {
			from := max(s.from, at)
			shown.Parts, at = append(shown.Parts, passage[at:from], passage[from:s.to]), s.to
		}
	}
	shown.Parts = append(shown.Parts, passage[at:])
	return shown
}

// storedTexts gives what may cite in a stored answer, whose data may be a file's or stand amid prose.
func storedTexts(answer record.Message) []string {
	texts, kind := Texts(answer.Body), ""
	if len(answer.Attachments) > 0 {
		kind = words.Ending(answer.Attachments[0].Name)
	}
	if IsData(kind) {
		if values, err := Values(answer.Body, kind); err == nil {
			return values
		}
	}
	for f := range markdown.Fences(answer.Body) {
		if IsData(kindOf(f)) && slices.Contains(texts, answer.Body) {
			values, _ := Values(f.Code, kindOf(f)) // a block that is not sound has none
			texts = append(texts, values...)
		}
	}
	return texts
}
