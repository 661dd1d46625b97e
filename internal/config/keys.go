package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

func (s setting) errorf(format string, args ...any) error {
	if s.file == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s line %d: %w", s.file, s.line, fmt.Errorf(format, args...))
}

// invalid refuses a value that is no secret.
func (s setting) invalid(want string) error {
	return s.errorf("%s is %.60q; set it to %s", s.name, s.text, want)
}

// each visits a mapping's members in order. Keys that fold makes equal are refused.
func (s setting) each(fold func(string) string, visit func(key string, value setting) error) error {
	switch {
	case s.kind == empty, s.kind == list && len(s.node.Content) == 0:
		return nil
	case s.kind != mapping && s.name == "":
		return s.errorf("this is not a setting; write each as key: value, with a space after the colon")
	case s.kind != mapping:
		return s.errorf("%s must hold keys; write each below it as an indented key: value, with no dash", s.name)
	}
	lines := map[string]int{}
	for _, value := range s.members() {
		if first, twice := lines[fold(value.key)]; twice {
			return value.errorf("%s is already set on line %d; keep one of the two", value.name, first)
		}
		lines[fold(value.key)] = value.line
		if err := visit(value.key, value); err != nil {
			return err
		}
	}
	return nil
}

// reader checks a setting that is not empty, and stores it.
type reader func(setting) error

// keys are the keys that one mapping may have.
type keys map[string]reader

// read takes a mapping from the file.
func (k keys) read(s setting) error {
	return s.each(looseKey, func(key string, value setting) error {
		switch read := k.find(key); {
		case read == nil:
			return value.errorf("unknown key %.60q%s; %s", key, under(s), k.hint(key, s))
		case value.kind == empty:
			return nil
		default:
			return read(value)
		}
	})
}

// readFrom takes whichever of the keys a source has.
func (k keys) readFrom(source func(key string) setting) error {
	for _, key := range k.names() {
		if value := source(key); value.kind != empty {
			if err := k[key](value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k keys) names() []string { return slices.Sorted(maps.Keys(k)) }

func (k keys) find(key string) reader {
	for name, read := range k {
		if looseKey(name) == looseKey(key) {
			return read
		}
	}
	return nil
}

// hint says what was probably meant by a key that the mapping s cannot have.
func (k keys) hint(key string, s setting) string {
	c, top := new(Config), s.name == ""
	switch {
	case top && c.guardrailKeys().find(key) != nil:
		return "indent it under guardrails"
	case top && new(Provider).keys().find(key) != nil:
		return "indent it under a name in providers"
	case top && slices.Contains([]string{"token", "home", "url"}, looseKey(key)):
		return "set the variable CROWS_" + strings.ToUpper(key) + " instead"
	case !top && c.fileKeys().find(key) != nil && looseKey(key) != "provider":
		return "move it to the top level, with no indent"
	default:
		return nearest(key, k.names())
	}
}

func under(s setting) string {
	if s.name == "" {
		return ""
	}
	return " under " + s.name
}

// nearest ends a sentence with the name that is most like a wrong one, or with all of them.
func nearest(wrong string, names []string) string {
	wrong = looseKey(wrong[:min(len(wrong), 60)])
	distance := func(name string) int {
		name = looseKey(name)
		edits := levenshtein.ComputeDistance(wrong, name)
		if min(len(wrong), len(name)) >= 3 && (strings.Contains(name, wrong) || strings.Contains(wrong, name)) {
			return min(edits, 2)
		}
		return edits
	}
	best := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) <= max(2, len(wrong)/2) {
		return "did you mean " + best + "?"
	}
	return "use one of " + strings.Join(names, ", ")
}

var noSeparators = strings.NewReplacer("_", "", "-", "", " ", "", ".", "")

// looseKey makes max_hops, max-hops and MaxHops one key.
func looseKey(key string) string { return noSeparators.Replace(strings.ToLower(key)) }

func exactKey(key string) string { return key }
