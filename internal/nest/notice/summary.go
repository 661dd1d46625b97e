package notice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const requestLength = 200

// Test is the type of a notice that only tries an address. It has no nest.
const Test unattended.Occasion = "test"

// part is one paragraph of a notice: plain words, and then what a person or a model wrote.
type part struct {
	label, markdown string
	sources         bool // its label lists those of the part before it
}

// summary gives a notice in words: what was asked, and what came of it.
func summary(n unattended.Notice) (title string, parts []part) {
	request := n.Thread.Message
	title = heading(n) + n.Nest
	if source := cmp.Or(request.Schedule, request.Hook); source != "" {
		title += ": " + source
	}
	asked := request.Body
	if request.Schedule != "" { // the lists of changes that follow are for the crows
		asked, _, _ = strings.Cut(asked, "\n\n")
	}
	parts = []part{{label: n.Note}, quote(request.Author, words.OneLine(words.Clip(asked, requestLength)))}
	for _, a := range n.Approvals {
		if a.Step == "" {
			parts = append(parts, part{label: fmt.Sprintf("%s wants to use %s/%s. %s", a.Crow, a.Server, a.Tool, a.Warning)})
		} else {
			var citations []record.Citation
			if i := slices.IndexFunc(n.Thread.Replies, func(m record.Message) bool { return m.ID == a.Draft }); i >= 0 {
				citations = n.Thread.Replies[i].Citations
			}
			parts = append(parts, cited(a.Crow+"'s draft of "+a.Step, a.Text, citations)...)
		}
	}
	if n.Type != unattended.OnApproval && len(n.Thread.Replies) > 0 {
		parts = append(parts, outcome(n)...)
	}
	return title, parts
}

func heading(n unattended.Notice) string {
	var last record.Message
	var stall record.Stall
	for _, last = range n.Thread.Replies {
		stall = cmp.Or(last.Stall, stall)
	}
	switch {
	case n.Type == Test:
		return "A test"
	case n.Type == unattended.OnApproval:
		return "Waiting for approval in "
	case n.Type == unattended.OnStalled && stall == record.StallCancelled:
		return "Stopped in "
	case n.Type == unattended.OnStalled:
		return "Stalled in "
	case workflow.Unapproved(last) != nil || len(objections(n.Thread.Replies)) > 0:
		return "Not approved in "
	case len(flawed(n.Thread)) > 0:
		return "Flawed in "
	default:
		return "Done in "
	}
}

// flawed gives the answers with flaws for which no later one stands.
func flawed(t thread.Thread) (last []record.Message) {
	for _, m := range workflow.Current(t.Steps(), t.Replies) {
		last = slices.DeleteFunc(last, func(o record.Message) bool { return o.Author == m.Author && o.Step == m.Step && o.Item == m.Item })
		if m.Flaws != nil {
			last = append(last, m)
		}
	}
	return last
}

// objections gives the last word on each draft of an unapproved step that a reviewer or a person has
// turned down. Where the closing message is erased, any step may be such a one.
func objections(replies []record.Message) (last []record.Message) {
	for _, m := range replies {
		word := cmp.Or(m.Review, m.Confirmation)
		if how := replies[len(replies)-1].Outcome[m.Step]; word == "" || how != "" && how != record.StepUnapproved {
			continue
		}
		last = slices.DeleteFunc(last, func(earlier record.Message) bool { return earlier.Step == m.Step && earlier.Item == m.Item })
		if word != record.Approve {
			last = append(last, m)
		}
	}
	return last
}

// outcome gives the steps that are not done and what was said against them, which a cut must not take,
// and then the stall, the results, the verdict or the answers.
func outcome(n unattended.Notice) (parts []part) {
	replies := n.Thread.Replies
	last := replies[len(replies)-1]
	for _, step := range slices.Sorted(maps.Keys(last.Outcome)) {
		if how := last.Outcome[step]; how != record.StepDone {
			parts = append(parts, part{label: fmt.Sprintf("Step %s: %s.", step, how)})
		}
	}
	for _, m := range objections(replies) {
		parts = append(parts, quote(m.Author+" on "+m.Step, cite.Placed(m.Body, m.Citations)))
	}
	for _, m := range flawed(n.Thread) {
		// Their marks are numbered as in the answer below. No stored text has a NUL.
		both, _ := cite.Numbered(m.Body+"\n\n\x00"+record.FlawsText(m.Flaws, " "), m.Citations, "[%d]")
		_, flaws, _ := strings.Cut(both, "\x00")
		parts = append(parts, part{label: "Flaws in " + m.Author + "'s answer: " + flaws})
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
		parts = append(append(parts, part{label: strings.Join(m.Notes, " ")}), cited(m.Author, m.Body, m.Citations)...)
	}
	return parts
}

// cited quotes a text with its marks numbered from 1, and lists its sources.
func cited(author, text string, citations []record.Citation) []part {
	text, sources := cite.Numbered(text, citations, "[%d]")
	return []part{quote(author, text), {label: cite.Lines(sources), sources: true}}
}

func quote(author, text string) part {
	return part{label: author + ":", markdown: cmp.Or(text, "(erased)")}
}
