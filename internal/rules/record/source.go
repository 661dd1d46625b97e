package record

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// Citation is a passage that an answer names as [n].
type Citation struct {
	N     int    `json:"n"`
	Path  string `json:"path"` // of a document, or a page's address
	At    string `json:"at"`
	Quote string `json:"quote,omitempty"` // found, abridged or missing, where a sentence that cites it quotes
	Query string `json:"query,omitempty"` // where it is the result of one, on the table at Path
}

// What a Citation says of its quotation.
const (
	QuoteFound    = "found"
	QuoteAbridged = "abridged" // its pieces stand there, with words between them left out
	QuoteMissing  = "missing"
)

// Source is a passage under the number that it is cited by. It holds no text, so that a deleted
// document leaves none behind.
type Source struct {
	N       int         `json:"n"`
	Passage PassageName `json:"passage"`
}

// Sources gives passages a number each.
type Sources []Source

// Number gives a passage's number, or 0.
func (s Sources) Number(name PassageName) int {
	if i := slices.IndexFunc(s, func(source Source) bool { return source.Passage == name }); i >= 0 {
		return s[i].N
	}
	return 0
}

// Next gives the number after the highest.
func (s Sources) Next() int {
	highest := 0
	for _, source := range s {
		highest = max(highest, source.N)
	}
	return highest + 1
}

// Outside names a passage that no document of the nest has, such as a web page's, by its content.
// Such a name has a negative version.
func Outside(p Passage) Passage {
	sum := sha256.Sum256([]byte(p.Path + "\n" + p.At + "\n" + p.Text + p.Query))
	p.Version = -1 - int64(binary.BigEndian.Uint64(sum[:])>>12)
	return p
}

// IsOutside reports whether Outside made the name.
func (p PassageName) IsOutside() bool { return p.Version < 0 }

// Sources gives all that a prompt with this layout may cite, after a turn's tool steps.
func (l Layout) Sources(steps []ToolStep) Sources {
	all := slices.Concat(l.Own, l.Passages, l.Carried)
	for _, step := range steps[:min(l.Steps, len(steps))] {
		for _, use := range step.Uses {
			all = append(all, use.Sources...)
		}
	}
	return all
}

// OutsidePassages gives the passages that tools have brought into the thread from outside the nest.
func (t Thread) OutsidePassages() (all []Passage) {
	for _, turn := range t.Turns {
		for _, step := range turn.Work.Steps {
			for _, use := range step.Uses {
				all = append(all, use.Outside...)
			}
		}
	}
	return all
}
