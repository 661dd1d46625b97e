package ballot

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	letterList = `[A-Z]{1,2}(?:(?:,? and |[,;/] ?| & )[A-Z]{1,2})*`
	citedNoun  = `(?i:answers?|responses?|advis[eo]rs?) `
)

var (
	// A citation is "[A]", "[A, B]", "[A][B]" or "Answer A". Code, an index such as arr[B] and a link
	// are matched too, to be passed over.
	citation = regexp.MustCompile("(?s)```.*?```|`[^`\\n]*`|" + `\b\w+(?:\(\))?(?:\[[^\]\s]*\])+|\[[^\]\n]*\]\(\S*[/.#]\S*\)|` +
		`(?:\b` + citedNoun + `)?\[(?:` + citedNoun + `)?(` + letterList + `(?:\] ?\[` + letterList + `)*)\]|\b` + citedNoun + `(` + letterList + `)\b`)
	citedLetter = regexp.MustCompile(`[A-Z]{1,2}`)
)

const excerptLength = 400

func excerptLabel(crow string) string { return "Not cited above, " + crow + " said:\n> " }

// Sign puts the authors' names back into a merge, and quotes each answer that it did not cite,
// so that a model cannot drop dissent.
func Sign(merge string, shown []*record.Entry) string {
	cited := map[string]bool{}
	merge = citation.ReplaceAllStringFunc(merge, func(match string) string {
		m := citation.FindStringSubmatch(match)
		var names []string
		for _, letter := range citedLetter.FindAllString(m[1]+m[2], -1) {
			i := Place(letter, len(shown))
			if i < 0 {
				return match
			}
			names = append(names, shown[i].Author)
		}
		if names == nil {
			return match
		}
		for _, name := range names {
			cited[name] = true
		}
		return words.List(names)
	})
	if strings.Count(merge, "```")%2 == 1 { // a reply that was cut off must not swallow what follows
		merge += "\n```"
	}
	for _, answer := range slices.SortedFunc(slices.Values(shown), record.BySeq) {
		if !cited[answer.Author] && !answer.Erased {
			merge = words.Paragraphs(merge, excerptLabel(answer.Author)+words.Clip(words.OneLine(answer.Body), excerptLength))
		}
	}
	return merge
}
