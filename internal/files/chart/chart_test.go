package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBarsStandInProportionAndLabelsStayText(t *testing.T) {
	c, err := New("Bar", "売上 <script>", []string{"Region", "Sum"}, [][]any{{"北", int64(10)}, {"الجنوب", 5.0}, {"none", nil}})
	if err != nil {
		t.Fatal(err)
	}
	svg := string(c.SVG())
	if !strings.Contains(svg, "売上 &lt;script&gt;") || !strings.Contains(svg, ">الجنوب<") {
		t.Error(svg)
	}
	if want := "売上 <script>: a bar chart, with Region across. Sum: 10 at 北; 5 at الجنوب."; c.Alt() != want {
		t.Error(c.Alt())
	}
	data, _ := PNG([]byte(svg))
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	heightAt := func(x int) (n int) {
		for y := range picture.Bounds().Dy() {
			if picture.At(x*pixels, y) == paint(colours[0]).At(0, 0) {
				n++
			}
		}
		return (n + 1) / pixels
	}
	if first, second := heightAt(77), heightAt(167); first != plotHeight || second != plotHeight/2 {
		t.Errorf("the bars are %d and %d high", first, second)
	}
}

func TestASecondColumnOfTextsNamesTheSeries(t *testing.T) {
	c, err := New(Line, "T", []string{"Month", "Region", "Sum"}, [][]any{{"2026-01", "N", 1.0}, {"2026-01", "S", 2.0}, {"2026-02", "S", 3.0}})
	if want := "T: a line chart, with Month across. N: 1 at 2026-01. S: 2 at 2026-01; 3 at 2026-02."; err != nil || c.Alt() != want {
		t.Error(c.Alt(), err)
	}
}

func TestMonthsThatWereSortedAsTextStandInCalendarOrder(t *testing.T) {
	for given, want := range map[string]string{
		"Feb=1,Jan=3,Mar=2":                "Jan=3,Feb=1,Mar=2",
		"Dezember=1,Mai=3,März=2":          "März=2,Mai=3,Dezember=1",
		"Feb 2026=1,Jan 2026=3,Nov 2025=2": "Nov 2025=2,Jan 2026=3,Feb 2026=1",
		"Nov=1,Jan=3,Dec=2":                "", // as the query chose
		"Dec=1,Jan=3,Mar=2":                "", // across the new year
		"Aug=3,Jul=2,May=1":                "", // a ranking
		"Feb 09=1,Jan 05=3,Mar 01=2":       "", // days or years
		"Apr=1,Jan=3,Other=2":              "",
	} {
		var rows [][]any
		for pair := range strings.SplitSeq(given, ",") {
			rows = append(rows, []any{pair[:len(pair)-2], float64(pair[len(pair)-1] - '0')})
		}
		c, err := New(Line, "T", []string{"Month", "Sum"}, rows)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for i, label := range c.labels {
			got = append(got, fmt.Sprint(label, "=", c.series[0].values[i]))
		}
		if strings.Join(got, ",") != cmp.Or(want, given) {
			t.Error(given, "is drawn as", got)
		}
	}
}

func TestAnyResultIsDrawnOrRefused(t *testing.T) {
	value := rapid.OneOf(rapid.Float64().AsAny(), rapid.Int64Range(-3, 3).AsAny(), rapid.Just[any](nil))
	across := rapid.OneOf(value, rapid.String().AsAny(), rapid.Just[any]("2026-01-05"))
	rapid.Check(t, func(t *rapid.T) {
		var rows [][]any
		for range rapid.IntRange(0, 4).Draw(t, "rows") {
			rows = append(rows, []any{across.Draw(t, "across"), value.Draw(t, "value")})
		}
		c, err := New(rapid.SampledFrom([]string{Bar, Line, Scatter}).Draw(t, "kind"), rapid.String().Draw(t, "title"), []string{"x", "y"}, rows)
		if err != nil {
			return
		}
		if svg := c.SVG(); len(svg) > 10_000 || bytes.Contains(svg, []byte("NaN ")) || bytes.Contains(svg, []byte(`"NaN`)) || bytes.Contains(svg, []byte("+Inf")) {
			t.Fatalf("%s", svg)
		}
	})
}
