package record

import "strings"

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
	texts := make([]string, len(a))
	for i, part := range a {
		texts[i] = part.Text
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
