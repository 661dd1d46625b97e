package config

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/rules/words"
)

// variableReference matches ${NAME}, ${env:NAME} and ${NAME:-default}. It also matches an editor's
// ${input:NAME}, so that one is reported as not set instead of being sent as it stands.
var variableReference = regexp.MustCompile(`\$\{(?:env:)?(input:[\w-]+|\w+)(:-[^}]*)?\}`)

// expander puts variables' values in place of the references to them.
type expander struct {
	getenv func(string) string

	values []string // that it has put in
	unset  []string // the variables that had neither a value nor a default
}

func (e *expander) expand(text string) string {
	return variableReference.ReplaceAllStringFunc(text, e.valueOf)
}

func (e *expander) valueOf(reference string) string {
	parts := variableReference.FindStringSubmatch(reference)
	if value := strings.TrimSpace(e.getenv(parts[1])); value != "" {
		e.values = append(e.values, value)
		return value
	}
	fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
	if !hasFallback {
		e.unset = append(e.unset, parts[1])
	}
	return fallback
}

// variablesIn gives the names of the variables that a text refers to.
func variablesIn(text string) []string {
	return words.Each(variableReference.FindAllStringSubmatch(text, -1), func(parts []string) string { return parts[1] })
}
