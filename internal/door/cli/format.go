package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const timeLayout = "2006-01-02 15:04"

// printMessage writes a message as the log and search show it. vote is the request of the vote that it
// belongs to, if that is known.
func printMessage(s *screen.Screen, place string, m, vote crows.Message) {
	heading := s.Name(m.Author)
	if len(m.Asked) > 0 {
		heading += " → " + names(s, m.Asked)
	}
	if lacksMajority(m, vote) {
		heading += s.Bad(" (no majority)")
	}
	facts := append([]string{m.CreatedAt.Local().Format(timeLayout)}, labels(m)...)
	s.Printf("%s %s  %s\n", s.Faint("["+strings.TrimSpace(fmt.Sprintf("%s %d", place, m.Seq))+"]"), heading, s.Faint(strings.Join(facts, ", ")))
	// The indent keeps a message's text from passing for another's heading.
	if planned := m.Steps != nil && m.Author == crows.Quill; m.Body != "" && !planned { // a plan's text only repeats its steps
		s.Printf("%s\n", s.Markdown(m.Body, "    "))
	}
	if m.Partial != "" {
		s.Printf("    %s\n%s\n", s.Faint("It had written:"), s.Markdown(m.Partial, "    "))
	}
	printSteps(s, m.Steps)
	printSources(s, m, "    ")
	printCoverage(s, m, "    ")
	for _, flaw := range m.Flaws {
		s.Printf("    %s %s\n", s.Bad("flaw:"), screen.Line(flaw.Detail))
	}
	for _, file := range m.Attachments {
		s.Printf("    %s\n", s.Faint(attachmentLabel(file)))
	}
	for _, note := range m.Notes {
		s.Printf("    %s\n", s.Faint("note: "+screen.Line(note)))
	}
	s.Printf("\n")
}

// labels gives what sets a message apart from a plain question or answer.
func labels(m crows.Message) (all []string) {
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

func attachmentLabel(file crows.Attachment) string {
	return fmt.Sprintf("attached: %s (%s)", screen.Line(file.Name), humanize.IBytes(uint64(file.Size)))
}

// printField writes one line of a record, unless it has no value.
func printField(s *screen.Screen, name string, value screen.Styled) {
	if value != "" {
		s.Printf("%s %s\n", s.Faint(fmt.Sprintf("%-12s", name)), value)
	}
}

func names(s *screen.Screen, list []string) screen.Styled {
	return screen.Styled(strings.Join(words.Each(list, func(name string) string { return string(s.Name(name)) }), ", "))
}

func joined(list ...string) screen.Styled {
	return screen.Styled(screen.Line(strings.Join(list, ", ")))
}

// excerpt gives the start of a text, on one line.
func excerpt(text string, width int) string { return ansi.Truncate(screen.Line(text), width, "…") }

func count(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

// quoted gives a name as it would be typed into a shell.
func quoted(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
