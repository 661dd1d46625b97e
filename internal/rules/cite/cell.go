package cite

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// A mark ends a sentence or a clause if it stands next to the punctuation that does. Any other may be
// a word of its sentence, as in "[2] says less".
var (
	stopBefore = regexp.MustCompile(`[.!?。！？]$`)
	stopAfter  = regexp.MustCompile(`^ ?[.,;!?。，；！？\n]`)
)

// InCell is Placed for a cell of a table, where room is short. Sentences in a row that cite the same
// sources name them only after the last.
func InCell(text string, citations []record.Citation) string {
	if len(citations) == 0 || !strings.ContainsAny(text, "[［【") {
		return text
	}
	var kept strings.Builder
	marks, end := joinedMarks(text), 0
	for i, m := range marks {
		before := strings.TrimRight(text[end:m.from], ` \`)
		repeated := i+1 < len(marks) && slices.Equal(m.numbers, marks[i+1].numbers)
		if repeated && (stopBefore.MatchString(before) || stopAfter.MatchString(text[m.to:])) {
			kept.WriteString(before)
		} else {
			kept.WriteString(text[end:m.to])
		}
		end = m.to
	}
	return Placed(kept.String()+text[end:], citations)
}

// joinedMarks gives a text's marks with their numbers in order. Neighbours, such as [2][1], are one mark.
func joinedMarks(text string) (marks []mark) {
	for _, m := range everyMark(text) {
		if last := len(marks) - 1; last >= 0 && strings.Trim(text[marks[last].to:m.from], ", ") == "" {
			marks[last].to, marks[last].numbers = m.to, append(marks[last].numbers, m.numbers...)
		} else {
			marks = append(marks, m)
		}
	}
	for _, m := range marks {
		slices.Sort(m.numbers)
	}
	return marks
}
