package unattended

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// A crow that gets only a document's new version cannot tell what is new in it. The old text must not outlive
// its document, so a schedule keeps a checksum of each line, and its post gives places and quotes nothing.

// lineSums gives a checksum for each line of a passage that is not blank.
func lineSums(p record.Passage) (sums []string) {
	for line := range strings.Lines(p.Text) {
		if !words.Blank(line) {
			sums = append(sums, fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(words.OneLine(line)))))
		}
	}
	return sums
}

func checksums(passages []record.Passage) string {
	return strings.Join(slices.Concat(words.Each(passages, lineSums)...), " ")
}

// edits says where a document's passages differ from the lines that it had, or nothing if that is not known.
func edits(checksums string, passages []record.Passage) string {
	const mostPlaces = 12
	if checksums == "" || passages == nil {
		return ""
	}
	kept := map[string]bool{}
	for sum := range strings.FieldsSeq(checksums) {
		kept[sum] = false
	}
	var places []string
	for _, p := range passages {
		var fresh []string
		sums := lineSums(p)
		for i, sum := range sums {
			if _, old := kept[sum]; old {
				kept[sum] = true
			} else {
				fresh = append(fresh, fmt.Sprint(i+1))
			}
		}
		switch at := "- `" + strings.ReplaceAll(p.At, "`", "") + "`: "; {
		case len(fresh) == len(sums):
			places = append(places, at+"all of it")
		case fresh != nil:
			places = append(places, fmt.Sprintf("%sof its %d lines of text, number %s", at, len(sums), words.List(fresh)))
		}
	}
	gone := 0
	for _, still := range kept {
		if !still {
			gone++
		}
	}
	text := fmt.Sprintf("In `%s`, old lines reworded or taken out: %d. ", passages[0].Path, gone)
	switch {
	case places == nil:
		return text + "No line is new."
	case len(places) > mostPlaces:
		return text + fmt.Sprintf("%d of its %d passages have new lines.", len(places), len(passages))
	}
	return text + "Only this is new or reworded:\n" + strings.Join(places, "\n")
}
