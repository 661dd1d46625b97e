package prompt

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// A small model copies labels out of its prompt, and no wording stops it. Since no text on a sheet has
// a label with the sheet's suffix, one in a reply is such an echo. The patterns capture the suffix.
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
	copies := strings.Split(first[0]+below, "</passage"+s.suffix+">")
	last := copies[len(copies)-1]
	text, headed := cite.CutListHeading(above)
	return text, headed && text != "" && (words.Blank(last) || reply.Truncated && startOfACopy.MatchString(last))
}
