// Package display shows messages, approvals and open turns, in the same way for the commands and for the chat.
package display

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// TimeLayout is how times are shown.
const TimeLayout = "2006-01-02 15:04"

// Log prints messages in the order of their nest. It remembers the votes among them, so that it can
// mark a verdict that has no majority.
type Log struct {
	votes map[string]crows.Message // their requests, by ID
}

// NewLog gives a log that has printed nothing.
func NewLog() Log { return Log{map[string]crows.Message{}} }

// Print writes a message and an empty line. place says where the message is, and may be empty.
func (l Log) Print(s *screen.Screen, place string, m crows.Message) {
	if m.Verdict == crows.Vote {
		l.votes[m.ID] = crows.Message{ID: m.ID, Verdict: m.Verdict, Asked: m.Asked}
	}
	heading := s.Name(m.Author)
	if len(m.Asked) > 0 {
		heading += " → " + s.Names(m.Asked)
	}
	if LacksMajority(m, l.votes[m.RefersTo]) {
		heading += s.Bad(" (no majority)")
	}
	facts := append([]string{m.CreatedAt.Local().Format(TimeLayout)}, Labels(m)...)
	s.Printf("%s %s  %s\n", s.Faint("["+strings.TrimSpace(fmt.Sprintf("%s %d", place, m.Seq))+"]"), heading, s.Faint(strings.Join(facts, ", ")))
	// The indent keeps a message's text from passing for another's heading.
	if planned := m.Steps != nil && m.Author == crows.Quill; m.Body != "" && !planned { // a plan's text only repeats its steps
		s.Printf("%s\n", s.Markdown(m.Body, "    "))
	}
	if m.Partial != "" {
		s.Printf("    %s\n%s\n", s.Faint("It had written:"), s.Markdown(m.Partial, "    "))
	}
	PrintSteps(s, m.Steps)
	PrintSources(s, m, "    ")
	PrintCoverage(s, m, "    ")
	for _, flaw := range m.Flaws {
		s.Printf("    %s %s\n", s.Bad("flaw:"), screen.Line(flaw.Detail))
	}
	for _, file := range m.Attachments {
		s.Printf("    %s\n", s.Faint(AttachmentLabel(file)))
	}
	for _, note := range m.Notes {
		s.Printf("    %s\n", s.Faint("note: "+screen.Line(note)))
	}
	s.Printf("\n")
}

// Labels gives what sets a message apart from a plain question or answer.
func Labels(m crows.Message) (all []string) {
	add := func(applies bool, label string) {
		if applies {
			all = append(all, label)
		}
	}
	add(m.Mode == crows.Murder || m.Mode == crows.Conspiracy, string(m.Mode))
	add(m.CappedBy != "", "capped by "+m.CappedBy)
	add(m.Verdict != "", "verdict by "+string(m.Verdict))
	add(m.Kind == crows.Claim, "claim")
	add(m.Mode == crows.AsWorkflow, strings.TrimSpace("workflow "+screen.Line(m.Workflow)))
	add(m.Step != "", "step "+screen.Line(workflow.Label(m.Step, m.Item)))
	add(m.Round > 0 && m.Step == "", fmt.Sprintf("round %d", m.Round))
	add(m.Round > 0 && m.Step != "", fmt.Sprintf("draft %d", m.Round))
	add(m.Review != "", "review: "+string(m.Review))
	add(m.Confirmation != "", "confirmation: "+string(m.Confirmation))
	add(m.Stall != "", "stalled: "+string(m.Stall))
	add(m.Replaces != "", "replaces an earlier one")
	add(m.Schedule != "", "schedule "+m.Schedule)
	add(m.Hook != "", "hook "+m.Hook)
	add(m.Fresh, "fresh")
	add(m.Truncated, "truncated")
	add(m.Pinned, "pinned")
	add(m.Erased, "erased")
	return all
}

// AttachmentLabel gives a file's name and size.
func AttachmentLabel(file crows.Attachment) string {
	return fmt.Sprintf("attached: %s (%s)", screen.Line(file.Name), humanize.IBytes(uint64(file.Size)))
}

// PrintSources lists what a message cites, a line each.
func PrintSources(s *screen.Screen, m crows.Message, indent string) {
	for _, c := range m.Citations {
		paint := s.Faint
		if c.Quote == record.QuoteMissing {
			paint = s.Bad
		}
		s.Printf("%s%s\n", indent, paint(screen.Line(cite.Line(c))))
	}
}

// PrintCoverage says how many of the nest's documents an answer's crow read, if the answer tells.
func PrintCoverage(s *screen.Screen, m crows.Message, indent string) {
	if m.Coverage != nil {
		s.Printf("%s%s\n", indent, s.Faint(m.Coverage.String()))
	}
}

// StepTag starts a line that is about a step, and is empty for any other.
func StepTag(s *screen.Screen, step string, item int) screen.Styled {
	if step == "" {
		return ""
	}
	return s.Bold("["+screen.Line(workflow.Label(step, item))+"]") + " "
}

// PrintSteps writes each step's settings on a line, and under that the start of its task.
func PrintSteps(s *screen.Screen, steps []crows.Step) {
	for _, step := range steps {
		var facts []string
		for _, fact := range [][2]string{
			{"by ", step.Crow}, {"after ", words.List(step.After)}, {"for each of ", step.Each}, {"reviewed by ", step.Reviewer}, {"writes ", step.File},
		} {
			if fact[1] != "" {
				facts = append(facts, fact[0]+fact[1])
			}
		}
		if step.Confirm {
			facts = append(facts, "you confirm")
		}
		s.Printf("    %s%s\n      %s\n", StepTag(s, step.ID, 0), screen.List(facts), s.Faint(screen.Excerpt(step.Task, 100)))
	}
}

// IsVerdict reports whether a message is the verdict that a request asked for.
func IsVerdict(m, request crows.Message) bool {
	return m.Author == crows.Quill && m.Kind == crows.Deliver && m.RefersTo == request.ID && request.Verdict != ""
}

// LacksMajority is true of a vote's verdict in which no answer has over half of the invited.
func LacksMajority(m, request crows.Message) bool {
	return IsVerdict(m, request) && request.Verdict == crows.Vote && !m.Erased &&
		(len(m.Tally) == 0 || 2*len(m.Tally[0].Crows) <= len(request.Asked))
}
