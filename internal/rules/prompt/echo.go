package prompt

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// A small model copies labels out of its prompt, and no wording stops it. Only the real labels end in the
// sheet's suffix, so these patterns capture it, to tell an echo from someone's own text.
var (
	wrappingLabel = regexp.MustCompile(`<(?:attachment|message)(-\d+)?(?: (?:"[^"\n]*"|[^">\n])*)?>\n?|\n?</(?:attachment|message)(-\d+)?>`)
	passageLabel  = regexp.MustCompile(`(?m)^[-* ]*(?:\[\d+\] *)?<passage(-\d+)? number="`)
	startOfACopy  = regexp.MustCompile(`^[-*\s\[\]\d]*(?:<|$)`)
)

// WithoutEchoes takes out of a reply what would spoil the file or the answer that is made of it.
func (s *Sheet) WithoutEchoes(reply brain.Reply) brain.Reply {
	if !strings.Contains(reply.Text, "<") {
		return reply
	}
	if part, _ := s.part(); part.Each == record.EachSection {
		reply.Text = s.unwrapped(reply.Text)
	} else if text, found := s.cutCopiedPassages(reply); found {
		reply.Text, reply.Truncated = text, false // its own text had ended
	}
	return reply
}

// unwrapped gives a section's answer without the labels that it came in.
func (s *Sheet) unwrapped(text string) string {
	return wrappingLabel.ReplaceAllStringFunc(text, func(label string) string {
		if m := wrappingLabel.FindStringSubmatch(label); m[1]+m[2] == s.suffix {
			return ""
		}
		return label
	})
}

// cutCopiedPassages gives what stands above a last heading, such as "Sources:", that has only copies of passages below it.
func (s *Sheet) cutCopiedPassages(reply brain.Reply) (text string, found bool) {
	first := passageLabel.FindStringSubmatch(reply.Text)
	if first == nil || first[1] != s.suffix {
		return "", false
	}
	above, below, _ := strings.Cut(reply.Text, first[0])
	text, headed := cite.CutListHeading(above)
	copies := strings.Split(first[0]+below, "</passage"+s.suffix+">")
	if !headed || text == "" || slices.ContainsFunc(copies, func(piece string) bool { return !startOfACopy.MatchString(piece) }) {
		return "", false
	}
	// In a reply that is whole, text may follow a copy that is not closed, and the copies may be all that it cites.
	return text, reply.Truncated || words.Blank(copies[len(copies)-1]) && cite.HasMark(text)
}
