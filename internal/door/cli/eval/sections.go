package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Section is a titled table. The terminal and the page show the same ones.
type Section struct {
	Title string
	Head  []string
	Rows  [][]string
	Prose bool // its cells are text, not figures
	Notes []string
}

// Describe says what a run is about to spend.
func (p Plan) Describe(w Work) string {
	what := english.Plural(w.Questions, "request", "") + " for Quill"
	if p.Quill == nil {
		what = fmt.Sprintf("%s, %s of %s each", english.Plural(w.Questions, "question", ""), english.Plural(len(p.Arms), "arm", ""),
			english.Plural(len(p.Crows)*p.passes(), "call", ""))
	}
	what += ", with " + strings.Join(p.names(), ", ") + "."
	if w.Done > 0 {
		what += fmt.Sprintf(" Already done: %d.", w.Done)
	}
	calls := english.Plural(w.MostCalls, "model call", "")
	if w.LeastCalls < w.MostCalls {
		calls = humanize.Comma(int64(w.LeastCalls)) + " to " + calls
	}
	return fmt.Sprintf("%s This makes %s, retries aside.", what, calls)
}

// Summary says what was measured, and what may be concluded from it.
func (r Report) Summary() []string {
	unit := "question"
	if r.routing {
		unit = "request"
	}
	scored := english.Plural(r.Questions, unit, "")
	if r.Scored < r.Questions {
		scored = fmt.Sprintf("%d of %s", r.Scored, scored)
	}
	lines := []string{fmt.Sprintf("%s scored. Crows: %s. Model: %s.", scored, strings.Join(r.Crows, ", "), strings.Join(r.Models, ", "))}
	if len(r.Stalls) > 0 {
		lines = append(lines, fmt.Sprintf("Left out, not counted as wrong: %s that stalled.", english.Plural(len(r.Stalls), unit, "")))
	}
	if slices.ContainsFunc(r.Scores, func(s Score) bool { return 4*s.Abstentions > s.Votes }) {
		lines = append(lines, "Over a quarter of an arm's replies had no usable ANSWER: line, so the figures also measure how well the model keeps to a format.")
	}
	var findings []string
	for _, d := range r.Differences {
		ahead, behind := r.label(d.Arm), r.label(d.Against)
		if d.Difference.Value < 0 {
			ahead, behind = behind, ahead
		}
		if d.Difference.clear() {
			findings = append(findings, fmt.Sprintf("%s is ahead of %s by %.1f points.", ahead, behind, 100*math.Abs(d.Difference.Value)))
		}
	}
	if len(r.Differences) > 0 && findings == nil {
		findings = []string{"No difference is clear at this number of questions. That does not show that the arms are equal."}
	}
	return append(lines, findings...)
}

func (r Report) label(arm string) string {
	score, _ := r.score(arm)
	return score.Label
}

// Sections gives the report's tables that have rows.
func (r Report) Sections() []Section {
	sections := []Section{r.accuracies(), r.differences(), r.contributions(), r.abstentions(), r.misses(), r.stalls()}
	return slices.DeleteFunc(sections, func(s Section) bool { return s.Rows == nil })
}

func (r Report) accuracies() Section {
	s := Section{Title: "Accuracy", Head: []string{"Arm", "Right", "95% interval", "Calls", "Calls each", "Tokens in", "Tokens out", "Cost"}}
	priced := slices.ContainsFunc(r.Scores, func(s Score) bool { return s.Cost > 0 })
	var reused bool
	for _, score := range r.Scores {
		label, each, cost := score.Label, fmt.Sprintf("%.1f", float64(score.Calls)/float64(score.Questions)), "–"
		if r.routing {
			each = strconv.Itoa(score.Questions)
		} else if score.PartOf != "" {
			label, reused = label+" *", true
		}
		if priced {
			cost = fmt.Sprintf("%.4f", score.Cost)
		}
		s.Rows = append(s.Rows, []string{label, percent(score.Accuracy.Value), interval(score.Accuracy), humanize.Comma(score.Calls), each,
			humanize.Comma(score.InputTokens), humanize.Comma(score.OutputTokens), cost})
	}
	if r.routing {
		s.Head[0], s.Head[4] = "Quill", "Requests"
	} else {
		s.Notes = append(s.Notes, "Each arm may make the same number of calls for a question, and ends in a vote. Calls are those really made.")
	}
	if _, ok := r.score(string(Debate)); ok {
		s.Notes = append(s.Notes, "A debate ends early when unanimous, and only its last round votes.")
	}
	if reused {
		s.Notes = append(s.Notes, "* The first calls of an arm above, scored alone: what a plain ask or a plain conspiracy gets.")
	}
	if !priced {
		s.Notes = append(s.Notes, "To see costs, give the model a price under prices: in crows.yaml.")
	}
	return s
}

func (r Report) differences() Section {
	s := Section{Title: "Differences, question by question", Head: []string{"Arms", "Points", "95% interval", "Better on", "Worse on", "Clear"}}
	for _, d := range r.Differences {
		verdict := "no"
		if d.Difference.clear() {
			verdict = "yes"
		}
		s.Rows = append(s.Rows, []string{r.label(d.Arm) + " vs " + r.label(d.Against), points(d.Difference.Value), span(d.Difference),
			strconv.Itoa(d.Better), strconv.Itoa(d.Worse), verdict})
	}
	s.Notes = []string{"Clear: the interval leaves out 0. The intervals hold together: between equal arms, at most one report in 20 shows a clear difference."}
	return s
}

func (r Report) contributions() Section {
	s := Section{Title: "What each crow adds", Head: []string{"Crow", "Alone", "Without it", "Adds, points", "95% interval"}}
	for _, c := range r.Contributions {
		s.Rows = append(s.Rows, []string{c.Crow, percent(c.Alone.Value), percent(c.Without.Value), points(c.Adds.Value), span(c.Adds)})
	}
	s.Notes = []string{"The votes of " + r.label(string(Lenses)) + ", counted again with only this crow's, and without them."}
	return s
}

func (r Report) abstentions() Section {
	s := Section{Title: "Ties and abstentions", Head: []string{"Arm", "Tied", "Unanswered", "Abstentions", "Cut short"}}
	for _, score := range r.Scores {
		if !r.routing {
			s.Rows = append(s.Rows, []string{score.Label, strconv.Itoa(score.Ties), strconv.Itoa(score.Unanswered),
				fmt.Sprintf("%d of %d", score.Abstentions, score.Votes), strconv.Itoa(score.Truncated)})
		}
	}
	s.Notes = []string{
		"A tie among k answers, one of them right, scores 1/k.",
		"A reply with no usable ANSWER: line abstains. If all do, the question is unanswered and scores 0.",
	}
	if slices.ContainsFunc(r.Scores, func(s Score) bool { return s.Truncated > 0 }) {
		s.Notes = append(s.Notes, "Replies that were cut short hit max_reply_tokens; raise it to give them room.")
	}
	return s
}

func (r Report) misses() Section {
	s := Section{Title: "Misses", Head: []string{"Line", "Wanted", "Got", "Request"}, Prose: true}
	for _, m := range r.Misses {
		s.Rows = append(s.Rows, []string{strconv.Itoa(m.Line), strings.Join(m.Want, " or "), m.Got, m.Text})
	}
	return s
}

func (r Report) stalls() Section {
	s := Section{Title: "Stalls", Head: []string{"Line", "Arm", "Stall", "Cause"}, Prose: true}
	for _, stall := range r.Stalls {
		s.Rows = append(s.Rows, []string{strconv.Itoa(stall.Line), string(stall.Arm), string(stall.Stall), stall.Cause})
	}
	s.Notes = []string{"These are left out of every arm. The same command asks them again."}
	return s
}

func percent(x float64) string   { return fmt.Sprintf("%.1f%%", 100*x) }
func interval(e Estimate) string { return fmt.Sprintf("%.1f to %.1f", 100*e.Low, 100*e.High) }
func span(e Estimate) string     { return points(e.Low) + " to " + points(e.High) }

func points(x float64) string {
	if math.Abs(x) < 0.0005 {
		return "0.0"
	}
	return strings.Replace(fmt.Sprintf("%+.1f", 100*x), "-", "−", 1)
}

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// The height of a chart's row and of its axis, in pixels. Across, all is in percent, so that a
// chart fits any width while its text keeps its size.
const rowHeight, axisHeight = 48, 24

type chart struct {
	Title        string
	Height, Axis int
	Ticks        []tick
	Marks        []mark
	from, to     float64 // the scale
}

type tick struct {
	X, Label, Anchor string
	Zero             bool
}

// mark is an estimate, drawn as a dot on its interval.
type mark struct {
	Y                int
	Label, Figure    string
	Low, Value, High string
	Faint            bool
}

// WritePage writes the report as one HTML file that loads nothing and runs no script.
func (r Report) WritePage(w io.Writer) error {
	accuracies := newChart("Accuracy with 95% intervals", 0, 1, func(x float64) string { return fmt.Sprintf("%.0f%%", 100*x) })
	for _, s := range r.Scores {
		accuracies.add(s.Label, percent(s.Accuracy.Value), s.Accuracy, s.PartOf != "")
	}
	reach := 0.1
	for _, d := range r.Differences {
		reach = max(reach, math.Ceil(10*max(-d.Difference.Low, d.Difference.High))/10)
	}
	differences := newChart("Differences in points with 95% intervals", -reach, reach, points)
	for _, d := range r.Differences {
		differences.add(r.label(d.Arm)+" vs "+r.label(d.Against), points(d.Difference.Value), d.Difference, !d.Difference.clear())
	}
	charts := map[string]*chart{r.accuracies().Title: accuracies, r.differences().Title: differences}
	title := "Were more crows worth it?"
	if r.routing {
		title = "Does Quill hand work to the right crow?"
	}
	return page.Execute(w, map[string]any{"Title": title, "File": r.File, "Summary": r.Summary(), "Sections": r.Sections(), "Charts": charts})
}

func newChart(title string, from, to float64, label func(float64) string) *chart {
	p := &chart{Title: title, Height: axisHeight, from: from, to: to}
	for i, anchor := range []string{"start", "middle", "middle", "middle", "end"} {
		x := from + (to-from)*float64(i)/4
		p.Ticks = append(p.Ticks, tick{p.across(x), label(x), anchor, from < 0 && i == 2})
	}
	return p
}

func (p *chart) across(x float64) string { return fmt.Sprintf("%.2f%%", 100*(x-p.from)/(p.to-p.from)) }

func (p *chart) add(label, figure string, e Estimate, faint bool) {
	p.Marks = append(p.Marks, mark{p.Axis, label, figure, p.across(e.Low), p.across(e.Value), p.across(e.High), faint})
	p.Axis += rowHeight
	p.Height += rowHeight
}
