package workflow

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// CheckInputs checks the names of a workflow's inputs.
func CheckInputs(inputs map[string]*string) error {
	for name := range inputs {
		if words.Blank(name) || words.Brief(name) != name || strings.ContainsAny(name, "{}=") || strings.ContainsFunc(name, unicode.IsControl) {
			return &Fault{text: fmt.Sprintf("%q cannot be an input's name; use 1 to %d characters, without braces or =", words.Brief(name), words.MaxName)}
		}
	}
	return nil
}

// Values gives each input of a workflow its value: the one given, or else its default. An error is
// a *Fault that names what is missing or unknown.
func Values(w record.Workflow, given map[string]string) (map[string]string, error) {
	names := slices.Sorted(maps.Keys(w.Inputs))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch _, known := w.Inputs[name]; {
		case known:
		case len(names) == 0:
			return nil, &Fault{text: fmt.Sprintf("the workflow %s takes no inputs, so leave out %q", w.Name, words.Brief(name))}
		default:
			return nil, &Fault{text: fmt.Sprintf("the workflow %s has no input %q; it takes %s", w.Name, words.Brief(name), words.List(names))}
		}
	}
	values := map[string]string{}
	var missing []string
	for _, name := range names {
		switch value, ok := given[name]; {
		case ok:
			values[name] = value
		case w.Inputs[name] != nil:
			values[name] = *w.Inputs[name]
		default:
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return nil, &Fault{text: fmt.Sprintf("the workflow %s needs the input %s; give it a value", w.Name, words.List(missing))}
	}
	return values, nil
}

var placeholder = regexp.MustCompile(`\{[^{}\n]+\}`)

// CheckPlaceholders refuses a {name} in a task or a file that is no input, but nearly one. Any other
// braces are the text's own, as in code. An error is a *Fault.
func CheckPlaceholders(steps []record.Step, inputs []string) error {
	for i, step := range steps {
		for _, in := range [][2]string{{"task", step.Task}, {"file", step.File}} {
			for _, written := range placeholder.FindAllString(in[1], -1) {
				name := written[1 : len(written)-1]
				if nearest := words.Nearest(inputs, name); !slices.Contains(inputs, name) && isTypo(name, nearest) {
					return fault(steps, i, in[0], "has %s in its %s, which is no input; did you mean {%s}?", written, in[0], nearest)
				}
			}
		}
	}
	return nil
}

var (
	nameLike   = regexp.MustCompile(`^[\pL\pM\pN_ -]+$`)
	separators = strings.NewReplacer(" ", "", "_", "", "-", "")
)

// isTypo reports whether a name is an input's but for case, separators and a slip: one in four letters,
// two at most, or a swap.
func isTypo(written, input string) bool {
	const longest = 64
	if input == "" || utf8.RuneCountInString(written) > longest || !nameLike.MatchString(written) {
		return false
	}
	a, b := separators.Replace(words.Key(written)), separators.Replace(words.Key(input))
	edits, slips := levenshtein.ComputeDistance(a, b), min(utf8.RuneCountInString(b)/4, 2)
	swapped := edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
	return edits <= slips || swapped && slips > 0
}

// Fill gives a copy of some steps with each {name} of their tasks and files replaced, once. It
// reports whether their text then has at most maxBytes, and stops replacing once it has not.
func Fill(steps []record.Step, values map[string]string, maxBytes int) (filled []record.Step, fits bool) {
	left := maxBytes
	fill := func(text string) string {
		left -= len(text)
		return placeholder.ReplaceAllStringFunc(text, func(match string) string {
			value, ok := values[match[1:len(match)-1]]
			if ok {
				left -= len(value)
			}
			if !ok || left < 0 {
				return match
			}
			return value
		})
	}
	filled = slices.Clone(steps)
	for i := range filled {
		filled[i].Task, filled[i].File = fill(filled[i].Task), fill(filled[i].File)
	}
	return filled, left >= 0
}
