package turns

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// MadeFrom gives a message's seq, and those of the messages that only pass it on: Quill's relay of
// it or plan for it, a handoff that repeats it, a closing that lists its steps, and so on from those.
func MadeFrom(t record.Thread, seq int64) []int64 {
	seqs := []int64{seq}
	for i := range t.Entries {
		entry := &t.Entries[i]
		passesOn := func(seq int64) bool {
			source := t.Entry(seq)
			if entry.Data != nil && source.Step != "" { // a report repeats its findings and judgements
				return true
			}
			return entry.RefersTo == source.ID && (entry.Author == record.Quill || strings.Contains(entry.Body, source.Body))
		}
		if entry.Seq > seq && (entry.Kind == record.Request || entry.Outcome != nil) && !entry.Erased && slices.ContainsFunc(seqs, passesOn) {
			seqs = append(seqs, entry.Seq)
		}
	}
	return seqs
}
