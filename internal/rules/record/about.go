package record

import (
	"strings"

	"crows.example/crows/internal/rules/words"
)

// About is what every crow of every nest is told about the team.
type About []AboutPart

// AboutPart is some whole lines of an About.
type AboutPart struct {
	Text string
	// The message that they were remembered from, and go with. Both are 0 for the owner's own words.
	Room, Seq int64
}

// Text gives it as the owner reads and writes it.
func (a About) Text() string {
	return strings.TrimSpace(strings.Join(words.Each(a, func(part AboutPart) string { return part.Text }), "\n"))
}
