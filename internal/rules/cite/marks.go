package cite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/markdown"
)

var (
	// A mark is [1] or [1, 2], also in the brackets of East Asian scripts. The group matches the start of
	// a link's address, which makes it none.
	markPattern = regexp.MustCompile(`[\[［【]\d{1,4}(?: ?[,;，、] ?\d{1,4})*\\?[\]］】](\([^\s()]*[/#][^\s()]*\))?`)
	digits      = regexp.MustCompile(`\d+`)
)

// span is a stretch of a text, in bytes.
type span struct{ from, to int }

// marksOf finds the marks of a Markdown text that stand outside code.
func marksOf(answer string) (marks []span) {
	if !markPattern.MatchString(answer) {
		return nil
	}
	for _, m := range markPattern.FindAllStringSubmatchIndex(markdown.HideCode(answer), -1) {
		if m[2] < 0 {
			marks = append(marks, span{m[0], m[1]})
		}
	}
	return marks
}

// quotation is words in quotation marks before a mark.
type quotation struct {
	text string
	// owed says that the passage has to hold it. In "…" [1][2], the second may only back the claim.
	owed bool
}

// quotationsOf has a key for each number that an answer cites, with what is quoted before it.
func quotationsOf(answer string) map[int][]quotation {
	cited, quoted, end := map[int][]quotation{}, "", 0
	for i, mark := range marksOf(answer) {
		first := i == 0 || strings.Trim(answer[end:mark.from], " ,;") != ""
		if first {
			quoted = quotedAtEnd(answer[:mark.from])
		}
		for _, number := range digits.FindAllString(answer[mark.from:mark.to], -1) {
			n, _ := strconv.Atoi(number) // of at most four digits
			before := cited[n]
			if q := (quotation{quoted, first}); quoted != "" && !slices.Contains(before, q) {
				before = append(before, q)
			}
			cited[n], first = before, false
		}
		end = mark.to
	}
	return cited
}

func replaceNumbers(answer string, changed map[int]int) string {
	var out strings.Builder
	end := 0
	for _, mark := range marksOf(answer) {
		out.WriteString(answer[end:mark.from])
		out.WriteString(digits.ReplaceAllStringFunc(answer[mark.from:mark.to], func(number string) string {
			if n, _ := strconv.Atoi(number); changed[n] > 0 {
				return strconv.Itoa(changed[n])
			}
			return number
		}))
		end = mark.to
	}
	return out.String() + answer[end:]
}
