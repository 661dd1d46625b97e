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
		"- a\n\n    more [1]":                                  "1",
		"[1](https://example.com/a) [2](really)":               "2",
		`"lasts sixteen weeks" [1]`:                            "1found",
		`“Lasts  sixteen weeks.” [1]`:                          "1found",
		`**"it's paid at 100%"**. ([1])`:                       "1found",
		`"leave … weeks [...] $1,500.50" [1]`:                  "1abridged",
		`"lasts sixteen weeks…" [1]`:                           "1abridged",
		`"[it] lasts sixteen weeks" [1]`:                       "1abridged",
		`\[a \\[2pt] [1] \] \(\pi [1]\) [2]`:                   "2",
		`\[a [1] \[b [2] \] \(c [3] \(d [2] \)`:                "1 3",
		"[1-3]":                                                "1 2 3",
		"a[^1] b【2†L4-L9】 [３]":                                 "1 2 3",
		`{"a": [1, 2], "b": "It \"lasts sixteen weeks\" [3]"}`: "3missing",
		`"the so-called "first" child" [1]`:                    "1found",
		`"a made-up "first" child" [1]`:                        "1missing",
		`“a made-up “first” child” [1]`:                        "1missing",
		`'it's paid at' [1]`:                                   "1found",
		`‘it’s not paid’ [1]`:                                  "1missing",
		`"weeks ... parental leave" [1]`:                       "1missing",
		`"see the policy for R&D" [3]`:                         "3found",
		`"[p]arental leave" [1]`:                               "1found",
		`"lasts two years"<sup>[1]</sup>`:                      "1missing",
		`"lasts two years" [[1]]`:                              "1missing",
		`"lasts two years" \[1\]`:                              "1missing",
		`“lasts two years“ [1]`:                                "1missing",
		`"leave lasts six" [1]`:                                "1missing",
		`"leave lasts weeks" [1]`:                              "1missing",
		`"up to $1,500" [1]`:                                   "1missing",
		`"up to €1,500.50" [1]`:                                "1missing",
		`"Store at 5 °C" [1]`:                                  "1missing",
		`"Store at −5 °C" [1]`:                                 "1found",
		`"lasts sixteen weeks" [1], "or two years" [1]`:        "1missing",
		`"lasts sixteen weeks" [1][2]`:                         "1found 2",
		`"lasts sixteen weeks" [2]`:                            "2missing",
		`"lasts two years", it says [1]`:                       "1missing",
		`the workers' [1], a "pipe" of 5" [2]`:                 "1 2",
		"「十六週間」[2]":                                            "2found",
		"規定は「休業は十八週間」。[2]":                                     "2missing",
		`規定は"十六週間"[2]`:                                         "2found",
		"„Urlaub dauert“ [2] »sechzehn Wochen« [2]":            "2found",
		"«\u00a0Le conge\u0301 dure seize\u00a0» [2]":          "2found",
		"« Faux « mot » dure seize » [2]":                      "2missing",
		"« Le congé dure dix » [2]":                            "2missing",
	} {
		reading := given.Read(Texts(answer), Context{})
		citations, sources := reading.Citations, reading.Sources
		var got []string
		for i, c := range citations {
			got = append(got, fmt.Sprint(c.N, c.Quote))
			want.Equal(t, "its source", sources[i], record.Source{N: c.N, Passage: given[c.N].Name()})
		}
		want.Equal(t, answer, strings.Join(got, " "), wanted)
	}
}

func TestShow(t *testing.T) {
	shown := Show(record.Message{
		Body:      `"two … four" [1], "Four five" [1], "six or seven" [1]. "one" [2]`,
		Citations: []record.Citation{{N: 1, Quote: record.QuoteMissing}},
	}, 1, "One two three four five.")
	want.Equal(t, "parts", shown.Parts, []string{"One ", "two", " three ", "four", "", " five", "."})
	want.Equal(t, "missing", shown.Missing, []string{"six or seven"})
}

func TestAnAbridgedQuotationShowsWhatItLeftOut(t *testing.T) {
	const passage = "Leave is paid, but never in the first year, at the full rate."
	for name, body := range map[string]string{
		"":      `"Leave is paid … at the full rate" [1].`,
		"a.csv": "q,a\nPay?," + `"""Leave is paid … at the full rate"" [1]"`,
		"a.yml": "Here:\n```yaml\na: >\n  \"Leave is paid … at the full rate\" [1]\n```",
	} {
		shown := Show(record.Message{Body: body, Attachments: []record.Attachment{{Name: name}}}, 1, passage)
		want.Equal(t, body, shown.LeftOut, []string{"but never in the first year"})
	}
}

func TestRenumberingKeepsTheFormOfAMark(t *testing.T) {
	got := ReplaceNumbers("a [1-3] [^2] 【2†L2】 $x[2]$\n```json\n{\"a\": [2], \"b\": \"so [2]\"}\n```", map[int]int{2: 9})
	want.Equal(t, "text", got, "a [1, 9, 3] [^9] 【9†L2】 $x[2]$\n```json\n{\"a\": [2], \"b\": \"so [9]\"}\n```")
}

func TestCarriedPassagesGetOneNumberEach(t *testing.T) {
	source := func(n, passage int) record.Source {
		return record.Source{N: n, Passage: record.PassageName{Version: 1, N: passage}}
	}
	answer := func(body string, sources ...record.Source) *record.Entry {
		return &record.Entry{Message: record.Message{Body: body}, ForPrompts: record.ForPrompts{Sources: sources}}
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
		if parts := Show(record.Message{Body: text.Draw(t, "answer") + `"` + passage + `" [1]`}, 1, passage).Parts; strings.Join(parts, "") != passage {
			t.Fatalf("got %q", parts)
		}
	})
}
