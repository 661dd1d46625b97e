package ballot

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	letterList = `[A-Z]{1,2}(?:(?:,? and |[,;/] ?| & )[A-Z]{1,2})*`
	citedNoun  = `(?i:answers?|responses?|advis[eo]rs?) `
)

var (
	// A citation is "[A]", "[A, B]", "[A][B]" or "Answer A". An index such as arr[B] and a link
	// are matched too, to be passed over.
	citation = regexp.MustCompile(`\b\w+(?:\(\))?(?:\[[^\]\s]*\])+|\[[^\]\n]*\]\(\S*[/.#]\S*\)|` +
		`(?:\b` + citedNoun + `)?\[(?:` + citedNoun + `)?(` + letterList + `(?:\] ?\[` + letterList + `)*)\]|\b` + citedNoun + `(` + letterList + `)\b`)
	citedLetter = regexp.MustCompile(`[A-Z]{1,2}`)
)

const excerptLength = 400

func excerptLabel(crow string) string { return "Not cited above, " + crow + " said:\n> " }

// Sign replaces the letters that a merged answer cites with the authors' names. It appends a short
// excerpt of each answer that was not cited, so that a model cannot drop dissent.
func Sign(merge string, shown []*record.Entry) string {
	cited := map[string]bool{}
	var signed strings.Builder
	end := 0
	for _, at := range citation.FindAllStringSubmatchIndex(markdown.HideCode(merge), -1) {
		var names []string
		for _, letter := range citedLetter.FindAllString(string(citation.ExpandString(nil, "$1$2", merge, at)), -1) {
			i := Place(letter, len(shown))
			if i < 0 {
				names = nil
				break
			}
			names = append(names, shown[i].Author)
		}
		for _, name := range names {
			cited[name] = true
		}
		if names != nil {
			signed.WriteString(merge[end:at[0]] + words.List(names))
			end = at[1]
		}
	}
	merge = signed.String() + merge[end:]
	if fence := markdown.OpenFence(merge); fence != "" { // a reply that was cut off must not swallow what follows
		merge += "\n" + fence
	}
	for _, answer := range slices.SortedFunc(slices.Values(shown), record.BySeq) {
		if !cited[answer.Author] && !answer.Erased {
			merge = words.Paragraphs(merge, excerptLabel(answer.Author)+words.Clip(words.OneLine(answer.Body), excerptLength))
		}
	}
	return merge
}

// erasedVote stands in a tally for an answer that only erased messages gave.
const erasedVote = "(erased)"

// WithoutErased gives a verdict's body and tally without what they took from messages of its thread
// that are erased now. The count stays as it was.
func WithoutErased(verdict, request record.Message, thread []record.Entry) (body string, tally []record.Votes) {
	weighed := map[string]*record.Entry{} // each crow's last answer before the verdict
	for i := range thread {
		entry := &thread[i]
		if last := weighed[entry.Author]; entry.RefersTo == request.ID && entry.Seq < verdict.Seq && entry.Stall == "" && (last == nil || entry.Round >= last.Round) {
			weighed[entry.Author] = entry
		}
	}
	if len(verdict.Tally) == 0 {
		body = verdict.Body
		for crow, answer := range weighed {
			if answer.Erased {
				body = withoutExcerpt(body, crow)
			}
		}
		return body, nil
	}
	for _, row := range verdict.Tally {
		row.Answer = erasedVote
		if i := slices.IndexFunc(row.Crows, func(crow string) bool { return weighed[crow] != nil && weighed[crow].Vote != "" }); i >= 0 {
			row.Answer = weighed[row.Crows[i]].Vote
		}
		tally = append(tally, row)
	}
	if slices.EqualFunc(tally, verdict.Tally, func(a, b record.Votes) bool { return a.Answer == b.Answer }) {
		return verdict.Body, tally
	}
	var stalled string
	if at := strings.LastIndex(verdict.Body, "\n\n"+stalledLabel); at >= 0 {
		stalled = verdict.Body[at:]
	}
	return result(tally, request.Asked) + stalled, tally
}

func withoutExcerpt(merge, crow string) string {
	return regexp.MustCompile(`\n\n`+regexp.QuoteMeta(excerptLabel(crow))+`.*`).ReplaceAllLiteralString(merge, "")
}
