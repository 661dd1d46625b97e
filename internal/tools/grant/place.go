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

// Text is the passages of a document or a page, of which only a few need be in memory.
type Text struct {
	Count int
	// From gives at most limit passages in order, from the n-th on.
	From func(n, limit int) ([]record.Passage, error)
	// Where gives the first limit passages whose At fits.
	Where func(fits func(at string) bool, limit int) ([]record.Passage, error)
}

// TextOf gives a Text whose passages are all at hand.
func TextOf(all []record.Passage) Text {
	return Text{
		Count: len(all),
		From: func(n, limit int) ([]record.Passage, error) {
			return all[min(n-1, len(all)):min(n-1+limit, len(all))], nil
		},
		Where: func(fits func(string) bool, limit int) ([]record.Passage, error) {
			found := slices.DeleteFunc(slices.Clone(all), func(p record.Passage) bool { return !fits(p.At) })
			return found[:min(len(found), limit)], nil
		},
	}
}

// Read gives the passages that are at a place, or the first ones. Its text and its error repeat
// nothing of the document, since they outlive it.
func (t Text) Read(at string) (record.ToolOutput, error) {
	found, err := t.passagesAt(words.Key(words.OneLine(at)))
	switch {
	case err != nil:
		return record.ToolOutput{}, err
	case t.Count == 0:
		return record.ToolOutput{Text: "It has no text."}, nil
	case len(found) == 0:
		return record.ToolOutput{}, fmt.Errorf(`it has no such place; leave "at" out, or give one from "passage 1" to "passage %d"`, t.Count)
	}
	return record.ToolOutput{Text: fmt.Sprintf("Passages %d to %d of %d:", found[0].N, found[len(found)-1].N, t.Count), Passages: found}, nil
}

func (t Text) passagesAt(at string) ([]record.Passage, error) {
	name, numbers := record.SplitPlace(at)
	if numbers == "" {
		name, numbers = "", at
	}
	unit, from, to := rangeOf(numbers)
	if at == "" || unit == "passage" {
		return t.From(max(from, 1), passagesAtOnce)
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
		if found, err := t.Where(func(place string) bool { return fits(words.Key(place)) }, passagesAtOnce); err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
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
