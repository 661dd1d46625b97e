// Package chart draws a query's result as SVG. Its labels stay text, so whatever shows it sets them in
// any script with its own fonts.
package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/words"
)

// The kinds of chart.
const (
	Bar     = "bar"
	Line    = "line"
	Scatter = "scatter"
)

// MaxRows is the most that a chart shows.
const MaxRows = 5000

const maxBars = 120

// Chart is rows that are ready to be drawn.
type Chart struct {
	kind, title, across string

	labels []string  // of each place across
	places []float64 // where each is, if they are numbers or dates and not bars
	series []series
}

type series struct {
	name   string
	values []float64 // for each place; NaN is none
}

func numberOf(value any) (n float64, ok bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), true
	case float64:
		if math.Abs(v) < 1e-100 { // no scale reaches so far
			v = 0
		}
		return v, math.Abs(v) < 1e100
	}
	return math.NaN(), value == nil
}

// New takes the first column across and each other as a series. Of three columns, a second that has
// texts names the series. An error says how to change the query.
func New(kind, title string, columns []string, rows [][]any) (*Chart, error) {
	switch kind = strings.ToLower(strings.TrimSpace(kind)); {
	case kind != Bar && kind != Line && kind != Scatter:
		return nil, fmt.Errorf("there is no chart of the kind %q; use bar, line or scatter", words.Brief(kind))
	case len(columns) < 2 || len(rows) == 0:
		return nil, errors.New("a chart needs at least one row and two columns: what goes across, and a number")
	}
	c := &Chart{kind: kind, title: words.Clip(words.OneLine(title), 100), across: words.OneLine(columns[0])}
	if len(columns) == 3 && slices.ContainsFunc(rows, func(row []any) bool { _, isText := row[1].(string); return isText }) {
		columns, rows = spread(rows)
	}
	if len(columns)-1 > len(colours) || kind == Bar && len(rows)*(len(columns)-1) > maxBars {
		return nil, fmt.Errorf("a chart shows at most %d series and %d bars; group the rows, or keep the largest", len(colours), maxBars)
	}
	rows = inCalendarOrder(rows)
	for i, name := range columns[1:] {
		s := series{name: words.OneLine(name)}
		for _, row := range rows {
			n, ok := numberOf(row[i+1])
			if !ok {
				return nil, fmt.Errorf("the column %q has values that are no numbers; select what goes across first, and then only numbers", words.Brief(name))
			}
			s.values = append(s.values, n)
		}
		c.series = append(c.series, s)
	}
	for _, row := range rows {
		c.labels = append(c.labels, words.OneLine(tabular.Show(row[0])))
		if place, ok := placeOf(row[0]); ok {
			c.places = append(c.places, place)
		}
	}
	if low, high := extent(c.places); kind == Bar || len(c.places) < len(rows) || !(low < high) {
		c.places = nil
	}
	if low, high := extent(c.values()); low > high {
		return nil, errors.New("the result has only NULL to draw; check the query")
	}
	return c, nil
}

// spread makes a column of each text in the second column.
func spread(long [][]any) (columns []string, rows [][]any) {
	columns = []string{""}
	for _, row := range long {
		if name := tabular.Show(row[1]); !slices.Contains(columns[1:], name) && len(columns) <= len(colours)+1 {
			columns = append(columns, name)
		}
	}
	for _, row := range long {
		column := 1 + slices.Index(columns[1:], tabular.Show(row[1]))
		if column == 0 {
			continue // there are too many, which New refuses
		}
		i := slices.IndexFunc(rows, func(r []any) bool { return r[0] == row[0] && r[column] == nil })
		if i < 0 {
			i, rows = len(rows), append(rows, append([]any{row[0]}, make([]any, len(columns)-1)...))
		}
		rows[i][column] = row[2]
	}
	return columns, rows
}

func placeOf(value any) (float64, bool) {
	text, isText := value.(string)
	if !isText {
		return numberOf(value)
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01"} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.Unix()), true
		}
	}
	return 0, false
}

func (c *Chart) values() (all []float64) {
	for _, s := range c.series {
		all = append(all, s.values...)
	}
	return all
}

func extent(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !math.IsNaN(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// Alt says in words what the chart shows.
func (c *Chart) Alt() string {
	const mostListed = 12
	text := fmt.Sprintf("%s: a %s chart, with %s across.", c.title, c.kind, words.Brief(c.across))
	for _, s := range c.series {
		var said []string
		say := func(what string, i int) {
			if i >= 0 && !math.IsNaN(s.values[i]) {
				said = append(said, fmt.Sprintf("%s%s at %s", what, tabular.Show(s.values[i]), words.Brief(c.labels[i])))
			}
		}
		if low, high := extent(s.values); len(c.labels) > mostListed {
			say(fmt.Sprintf("%d values, the lowest ", len(c.labels)), slices.Index(s.values, low))
			say("the highest ", slices.Index(s.values, high))
		}
		for i := 0; i < len(c.labels) && len(c.labels) <= mostListed; i++ {
			say("", i)
		}
		text += " " + words.Brief(s.name) + ": " + strings.Join(said, "; ") + "."
	}
	return strings.TrimPrefix(text, ": ")
}
