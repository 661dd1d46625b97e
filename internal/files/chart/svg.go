package chart

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"crows.example/crows/internal/rules/words"
)

// A chart is laid out for a telephone, and scales up.
const width, margin, plotHeight, fontSize, lineHeight = 320.0, 10.0, 170.0, 12.0, 16.0

const paper, ink, rule = "#ffffff", "#211f2c", "#d9d6cf"

// colours are for the series. Each stands out from both papers, and the colour-blind can tell them apart.
var colours = []string{"#2f7fd0", "#d9700f", "#1a9a78", "#c2609f", "#8a8478", "#a08a00"}

const byNight = `<style>@media (prefers-color-scheme:dark){rect{fill:#1e1d2a}text{fill:#e9e5da}[stroke="` + rule + `"]{stroke:#4a4760}}</style>`

// ForPaper gives a chart that is light in any theme, as a document is.
func ForPaper(svg []byte) []byte { return bytes.Replace(svg, []byte(byNight), nil, 1) }

// drawing has only lines and texts, which is all that PNG can read back.
type drawing struct{ bytes.Buffer }

func (d *drawing) line(colour string, thickness float64, ends string, points ...float64) {
	numbers := words.Each(points, func(p float64) string { return strconv.FormatFloat(p, 'f', 1, 64) })
	fmt.Fprintf(d, `<polyline fill="none" stroke="%s" stroke-width="%.1f" stroke-linecap="%s" stroke-linejoin="round" points="%s"/>`, colour, thickness, ends, strings.Join(numbers, " "))
}

func (d *drawing) text(x, y float64, anchor, more, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s"%s>`, x, y, anchor, ink, more)
	_ = xml.EscapeText(d, []byte(text)) // a buffer takes everything
	d.WriteString("</text>")
}

// widthOf estimates a text's width, as the font is the reader's.
func widthOf(text string) float64 { return 0.56 * fontSize * float64(uniseg.StringWidth(text)) }

// cut gives as much of a text as fits, and the rest.
func cut(text string, room float64) (start, rest string) {
	for g := uniseg.NewGraphemes(text); g.Next(); start += g.Str() {
		if widthOf(start+g.Str()) > room {
			break
		}
	}
	return start, text[len(start):]
}

func clip(text string, room float64) string {
	if widthOf(text) <= room {
		return text
	}
	start, _ := cut(text, room-widthOf("…"))
	return start + "…"
}

// ticks gives round numbers that enclose a range, each with its label.
func ticks(low, high float64) (at []float64, labels []string) {
	if high-low <= 1e-9*math.Abs(high) {
		low, high = min(low, 0), max(high, 0)
	}
	rough := cmp.Or(high-low, 1) / 5
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	steps := []float64{power, 2 * power, 5 * power, 10 * power, 20 * power}
	step := steps[slices.IndexFunc(steps, func(s float64) bool { return s >= rough })]
	unit := min(max(int(math.Log10(step*10.01))/3, 0), 4) // of thousands
	if step < 1000 {
		unit = 0
	}
	for i := math.Floor(low / step); len(at) < 2 || at[len(at)-1] < high; i++ {
		label := strconv.FormatFloat(i*step/math.Pow(1000, float64(unit))+0, 'g', 11, 64)
		if i != 0 {
			label += []string{"", "k", "M", "G", "T"}[unit]
		}
		at, labels = append(at, i*step), append(labels, strings.Replace(label, "-", "−", 1))
	}
	return at, labels
}

// scale maps a range of values to one of the picture.
func scale(low, high, from, to float64) func(float64) float64 {
	return func(v float64) float64 { return from + (v-low)/(high-low)*(to-from) }
}

// SVG draws the chart.
func (c *Chart) SVG() []byte {
	var d drawing
	top := c.drawHeading(&d) + lineHeight
	low, high := extent(c.values())
	if c.kind == Bar {
		low, high = min(low, 0), max(high, 0)
	}
	at, labels := ticks(low, high)
	left := margin + 4 + widthOf(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))
	y := scale(at[0], at[len(at)-1], top+plotHeight, top)
	for i, v := range at {
		d.line(rule, 1, "butt", left, y(v), width-margin, y(v))
		d.text(left-4, y(v)+4, "end", "", labels[i])
	}
	xs, bottom := c.drawAcross(&d, left, top+plotHeight+lineHeight)
	for n := range c.series {
		c.drawSeries(&d, n, xs, y, (width-margin-left)/float64(len(xs)))
	}
	d.text((left+width-margin)/2, bottom+lineHeight+2, "middle", "", clip(c.across, width-left-margin))
	height := math.Ceil(bottom + lineHeight + 2 + margin)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %g %g" font-family="Arial, Helvetica, sans-serif" font-size="%g">%s<rect width="%[3]g" height="%[4]g" fill="%[7]s"/>%s</svg>`,
		1.5*width, 1.5*height, width, height, fontSize, byNight, paper, d.Bytes())
}

// drawHeading draws the title and the legend, and gives where they end.
func (c *Chart) drawHeading(d *drawing) (y float64) {
	const room = width - 2*margin
	y = margin / 2
	for rest := c.title; rest != ""; {
		line, after := cut(rest, room*0.92) // bold is wider
		if space := strings.LastIndex(line, " "); after != "" && space > 0 {
			line = line[:space]
		}
		y, rest = y+lineHeight, strings.TrimSpace(rest[max(len(line), 1):])
		d.text(margin, y, "start", ` font-weight="bold"`, line)
	}
	x := width
	for n, s := range c.series {
		name := clip(s.name, room-lineHeight)
		if x+lineHeight+widthOf(name) > width-margin {
			x, y = margin, y+lineHeight+2
		}
		d.line(colours[n], 10, "butt", x, y-4, x+10, y-4)
		d.text(x+14, y, "start", "", name)
		x += 26 + widthOf(name)
	}
	return y
}

// drawAcross labels the axis across. It gives where each place is on it, and where the labels end.
func (c *Chart) drawAcross(d *drawing, left, y float64) (xs []float64, bottom float64) {
	const right, longest = width - margin, 110.0
	places, at, labels := c.places, c.places, c.labels
	low, high := extent(places)
	if places == nil {
		for i := range labels {
			places = append(places, float64(i))
		}
		at, low, high = places, -0.5, float64(len(labels))-0.5
	} else if _, err := strconv.ParseFloat(cmp.Or(labels...), 64); err == nil && (len(places) > 8 || c.kind == Scatter) {
		at, labels = ticks(low, high)
		low, high = at[0], at[len(at)-1]
	}
	x := scale(low, high, left+4, right-8)
	for _, place := range places {
		xs = append(xs, x(place))
	}
	widest := 0.0
	for _, label := range labels {
		widest = max(widest, min(widthOf(label), longest))
	}
	// Names are slanted rather than left out, since a reader cannot guess those between.
	slanted, last := c.places == nil && widest+4 > x(1)-x(0), math.Inf(-1)
	for _, i := range inOrder(at) {
		switch here := x(at[i]); {
		case slanted && here-last >= fontSize:
			d.text(here+4, y-4, "end", fmt.Sprintf(` transform="rotate(-60 %.1f %.1f)"`, here+4, y-4), clip(labels[i], min(longest, 2*here)))
			last = here
		case !slanted && here-last >= widest+4 && here+widthOf(labels[i])/2 <= width:
			d.text(here, y, "middle", "", clip(labels[i], longest))
			last = here
		}
	}
	if slanted {
		return xs, y + widest*0.87 - 4
	}
	return xs, y
}

// inOrder gives the indexes of some values from the least value up, without those of NaN.
func inOrder(values []float64) (order []int) {
	for i, v := range values {
		if !math.IsNaN(v) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

func (c *Chart) drawSeries(d *drawing, n int, xs []float64, y func(float64) float64, room float64) {
	const fewPoints = 40
	var points []float64
	for _, i := range inOrder(xs) {
		v := c.series[n].values[i]
		switch bar := min(0.75*room/float64(len(c.series)), 48); {
		case math.IsNaN(v):
			continue
		case c.kind == Bar:
			x := xs[i] + bar*(float64(n)-float64(len(c.series)-1)/2)
			d.line(colours[n], bar, "butt", x, y(0), x, y(v))
		case c.kind == Scatter || len(xs) <= fewPoints:
			d.line(colours[n], max(2, 5-float64(len(xs))/400), "round", xs[i], y(v), xs[i]+0.1, y(v))
		}
		points = append(points, xs[i], y(v))
	}
	if c.kind == Line {
		d.line(colours[n], 1.6, "round", points...)
	}
}
