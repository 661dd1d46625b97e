package grant

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// At is the argument that says where to read a document or a page.
var At = Argument{Name: "at", Description: `Where to read, such as "page 3", a heading or "passage 12". By default, the start.`, Optional: true}

// passagesAtOnce is about a dozen pages.
const passagesAtOnce = 40

var numbered = regexp.MustCompile(`^(\pL+ )?(\d{1,9})(?: ?[-–] ?(\d{1,9}))?$`)

// Read gives those of a document's passages that are at a place, or the first ones. Its text and its
// error repeat nothing of the document, since they outlive it.
func Read(all []record.Passage, at string) (record.ToolOutput, error) {
	found := passagesAt(all, words.Key(words.OneLine(at)))
	switch {
	case len(all) == 0:
		return record.ToolOutput{Text: "It has no text."}, nil
	case len(found) == 0:
		return record.ToolOutput{}, fmt.Errorf(`it has no such place; leave "at" out, or give one from "passage 1" to "passage %d"`, len(all))
	}
	found = found[:min(len(found), passagesAtOnce)]
	return record.ToolOutput{Text: fmt.Sprintf("Passages %d to %d of %d:", found[0].N, found[len(found)-1].N, len(all)), Passages: found}, nil
}

func passagesAt(all []record.Passage, at string) []record.Passage {
	name, numbers := record.SplitPlace(at)
	if numbers == "" {
		name, numbers = "", at
	}
	unit, from, to := rangeOf(numbers)
	if at == "" || unit == "passage" {
		return all[min(max(from, 1)-1, len(all)):]
	}
	for _, fits := range []func(place string) bool{
		func(place string) bool { return place == at },
		func(place string) bool {
			ownName, ownNumbers := record.SplitPlace(place)
			ownUnit, ownFrom, ownTo := rangeOf(ownNumbers)
			return ownFrom > 0 && strings.Contains(ownName, name) && (unit == "" || unit == ownUnit) && ownFrom <= to && from <= ownTo
		},
		func(place string) bool {
			return strings.Contains(place+" ", at+" ") || from == 0 && strings.Contains(place, at)
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(p record.Passage) bool { return !fits(words.Key(p.At)) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// rangeOf reads a place such as "page 3" or "lines 40-58". For any other it gives zeros.
func rangeOf(place string) (unit string, from, to int) {
	m := numbered.FindStringSubmatch(place)
	if m == nil {
		return "", 0, 0
	}
	from, _ = strconv.Atoi(m[2]) // of at most nine digits
	to, _ = strconv.Atoi(m[3])
	return strings.TrimRight(m[1], "s "), from, max(from, to)
}
