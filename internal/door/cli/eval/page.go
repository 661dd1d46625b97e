package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
)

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
