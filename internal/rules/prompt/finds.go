package prompt

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// findSamples is how many passages follow a list of finds, to be cited.
const findSamples = 10

// findLine writes out a find, given the passages that it names.
func findLine(find record.Find, passages map[record.PassageName]record.Passage) string {
	first, exists := passages[find.First[0]]
	if !exists {
		return deletedNote
	}
	line := fmt.Sprintf("%s: %d times", first.Path, find.Times)
	if find.Times == 1 {
		line = first.Path + ": once"
	}
	if find.Passages == 0 {
		return line
	}
	places := words.Each(find.First, func(name record.PassageName) string { return passages[name].At })
	if places = slices.Compact(places); find.Passages > len(find.First) {
		places = append(places, "and elsewhere")
	}
	return line + " (" + strings.Join(places, "; ") + ")"
}

// fitFinds gives a use as many of a tool's finds as some tokens hold. Places give way before any
// document does.
func fitFinds(use *record.ToolUse, out record.ToolOutput, room int) {
	passages := make(map[record.PassageName]record.Passage, len(out.Passages))
	for _, p := range out.Passages {
		passages[p.Name()] = p
	}
	spent := 0
	for _, places := range []int{len(out.Passages), 1, 0} {
		use.Finds, spent = nil, 0
		for _, find := range out.Finds {
			if find.First = find.First[:min(len(find.First), max(places, 1))]; places == 0 {
				find.Passages = 0
			}
			cost := Tokens(findLine(find, passages)) + 1
			if spent+cost > room {
				break
			}
			use.Finds, spent = append(use.Finds, find), spent+cost
		}
		if len(use.Finds) == len(out.Finds) {
			break
		}
	}
	if use.SourceTokens += spent; len(use.Finds) < len(out.Finds) {
		use.Result += " " + fmt.Sprintf(fewerResult, len(use.Finds), len(out.Finds))
	}
}

// documentsOf writes out the documents that a tool has listed or found, or gives "".
func (s *Sheet) documentsOf(use record.ToolUse) string {
	if use.Listing.Tokens > 0 {
		return s.lists[use.Listing].text
	}
	return strings.Join(words.Each(use.Finds, func(find record.Find) string { return findLine(find, s.passages) }), "\n")
}
