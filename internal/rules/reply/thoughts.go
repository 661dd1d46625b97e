package reply

import (
	"strings"

	"crows.example/crows/internal/rules/words"
)

// Thoughts gives the reasoning that a reply has in tags before its answer, as far as it is written.
func Thoughts(raw, name string) string {
	thoughts, _ := cutPreamble(raw, name)
	for i, thought := range thoughts {
		thoughts[i] = strings.TrimSpace(thought)
	}
	return words.Paragraphs(thoughts...)
}
