package notice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	requestLength = 200
	// answerLength is more than any service takes, and saves working on a long text.
	answerLength = 5000
)

// Test is the type of a notice that only tries an address. It has no nest.
const Test unattended.Occasion = "test"

var headings = map[unattended.Occasion]string{unattended.OnSettled: "Done in ", unattended.OnStalled: "Stalled in ", unattended.OnApproval: "Waiting for approval in ", Test: "A test"}

// summary gives a notice in words: what was asked, and what came of it.
func summary(n unattended.Notice) (title, text string) {
	request := n.Thread.Message
	title = headings[n.Type] + n.Nest
	if source := cmp.Or(request.Schedule, request.Hook); source != "" {
		title += ": " + source
	}
	parts := []string{n.Note, quote(request.Author, words.OneLine(words.Clip(request.Body, requestLength)))}
	for _, a := range n.Approvals {
		if a.Step == "" {
			parts = append(parts, fmt.Sprintf("%s wants to use %s/%s.", a.Crow, a.Server, a.Tool))
		} else {
			parts = append(parts, quote(a.Crow+"'s draft of "+a.Step, a.Text))
		}
	}
	if n.Type != unattended.OnApproval {
		parts = append(parts, outcome(n)...)
	}
	return title, words.Paragraphs(parts...)
}

// outcome gives the steps that are not done, and then the stall, the results, the verdict or the answers.
func outcome(n unattended.Notice) (parts []string) {
	replies := n.Thread.Replies
	if len(replies) == 0 {
		return nil
	}
	last := replies[len(replies)-1]
	for _, step := range slices.Sorted(maps.Keys(last.Outcome)) {
		if how := last.Outcome[step]; how != record.StepDone {
			parts = append(parts, fmt.Sprintf("Step %s: %s.", step, how))
		}
	}
	shown := []record.Message{last}
	request := n.Thread.Message
	if i := slices.IndexFunc(replies, func(m record.Message) bool { return m.ID == last.RefersTo }); i >= 0 && last.RefersTo != "" { // Quill has passed it on
		request, replies = replies[i], replies[i+1:]
	}
	switch results := n.Thread.Results(); {
	case n.Type == unattended.OnStalled:
		for _, m := range replies {
			if m.Stall != "" && m.Outcome == nil {
				shown = []record.Message{m}
			}
		}
	case len(results) > 0:
		shown = results
	case len(request.Asked) > 1 && request.Verdict == "" && last.Outcome == nil:
		shown = slices.DeleteFunc(slices.Clone(replies), func(m record.Message) bool { return m.Stall != "" || m.Round != last.Round })
	}
	for _, m := range shown {
		parts = append(parts, quote(m.Author, m.Body))
	}
	return parts
}

func quote(author, text string) string {
	return author + ": " + cmp.Or(words.Clip(text, answerLength), "(erased)")
}
