package cite

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

var given = Given{
	1: {Text: "Parental leave lasts **sixteen**\n> weeks. It’s paid at 100%, up to $1,500.50, for the so-called \"first\" child. Store at -5 °C.", Version: 10, N: 1},
	3: {Text: "See [the policy](https://example.org/hr) for R&amp;D.", Version: 10, N: 3},
	2: {Text: "育児休業は十六週間です。Der Ur\u00adlaub dauert sechzehn Wochen. Le congé dure seize semaines.", Version: 10, N: 2},
}

func TestCheck(t *testing.T) {
	for answer, wanted := range map[string]string{
		"Yes [2], and [1], [2] and [77].": "1 2",
		"Yes[1, 2]":                       "1 2",
		"はい【2】":                           "2",
		"`row[1]` and ``a ` [1]``\n```\nx[2]\n```\n\n    y[2]\n~~~\n[1]": "",
		"- a\n\n    more [1]":                         "1",
		"[1](https://example.com/a) [2](really)":      "2",
		`"lasts sixteen weeks" [1]`:                   "1found",
		`“Lasts  sixteen weeks.” [1]`:                 "1found",
		`**"it's paid at 100%"**. ([1])`:              "1found",
		`"leave … weeks [...] $1,500.50" [1]`:         "1found",
		`"the so-called "first" child" [1]`:           "1found",
		`"a made-up "first" child" [1]`:               "1missing",
		`“a made-up “first” child” [1]`:               "1missing",
		`'it's paid' [1]`:                             "1found",
		`‘it’s unpaid’ [1]`:                           "1missing",
		`"weeks ... leave" [1]`:                       "1missing",
		`"see the policy for R&D" [3]`:                "3found",
		`"[p]arental leave" [1]`:                      "1found",
		`"lasts two"<sup>[1]</sup>`:                   "1missing",
		`"lasts two" [[1]]`:                           "1missing",
		`"lasts two" \[1\]`:                           "1missing",
		`“lasts two“ [1]`:                             "1missing",
		`"lasts six" [1]`:                             "1missing",
		`"lasts weeks" [1]`:                           "1missing",
		`"up to $1,500" [1]`:                          "1missing",
		`"up to €1,500.50" [1]`:                       "1missing",
		`"Store at 5 °C" [1]`:                         "1missing",
		`"Store at −5 °C" [1]`:                        "1found",
		`"lasts sixteen weeks" [1], "or years" [1]`:   "1missing",
		`"lasts sixteen weeks" [1][2]`:                "1found 2",
		`"lasts sixteen weeks" [2]`:                   "2missing",
		`"lasts two years", it says [1]`:              "1",
		`the workers' [1], a "pipe" of 5" [2]`:        "1 2",
		"「十六週間」[2]":                                   "2found",
		"規定は「十八週間」。[2]":                               "2missing",
		`規定は"十六週間"[2]`:                                "2found",
		"„Urlaub dauert“ [2] »sechzehn Wochen« [2]":   "2found",
		"«\u00a0Le conge\u0301 dure seize\u00a0» [2]": "2found",
		"« Faux « mot » dure seize » [2]":             "2missing",
		"« Le congé dure dix » [2]":                   "2missing",
	} {
		citations, sources := given.Check(answer)
		var got []string
		for i, c := range citations {
			got = append(got, fmt.Sprint(c.N, c.Quote))
			want.Equal(t, "its source", sources[i], record.Source{N: c.N, Passage: given[c.N].Name()})
		}
		want.Equal(t, answer, strings.Join(got, " "), wanted)
	}
}

func TestMark(t *testing.T) {
	parts, missing := Mark(`"two … four" [1], "Four five" [1], "six" [1], "one" [2]`, 1, "One two three four five.")
	want.Equal(t, "parts", parts, []string{"One ", "two", " three ", "four", "", " five", "."})
	want.Equal(t, "missing", missing, []string{"six"})
}

func TestCarriedPassagesGetOneNumberEach(t *testing.T) {
	source := func(n, passage int) record.Source {
		return record.Source{N: n, Passage: record.PassageName{Version: 1, N: passage}}
	}
	answer := func(body string, sources ...record.Source) *record.Entry {
		return &record.Entry{Message: record.Message{Body: body}, Annex: record.Annex{Sources: sources}}
	}
	a, b := answer("a [1]", source(1, 7)), answer("b [1, 2] [3] `x[1]` [9]", source(1, 8), source(2, 7), source(3, 9))
	carried := Carry(nil, []*record.Entry{a, b})
	want.Equal(t, "carried", carried, record.Sources{source(1, 7), source(3, 9), source(4, 8)})
	want.Equal(t, "texts", []string{Renumber(a, carried).Body, Renumber(b, carried).Body}, []string{"a [1]", "b [4, 1] [3] `x[1]` [9]"})
}

func TestMarkingKeepsThePassageWhole(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"a", "b", " ", `"`, "'", "「", "」", "週", "\u0301", "…", "[1]", "`", "\n", "-", "5", "\xff", "\u200d"}
		return strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		passage := text.Draw(t, "passage")
		if parts, _ := Mark(text.Draw(t, "answer")+`"`+passage+`" [1]`, 1, passage); strings.Join(parts, "") != passage {
			t.Fatalf("got %q", parts)
		}
	})
}
