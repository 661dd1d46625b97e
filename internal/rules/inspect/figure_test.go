package inspect

import (
	"strings"
	"testing"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestAFigureStandsInItsResult(t *testing.T) {
	turn := Turn{Context: cite.Context{Request: []string{"Which took more than 750?"}, Counts: []int{20000}}, Sources: cite.Given{
		1: {Path: "sales.csv", Query: "SELECT * FROM sales WHERE n > 333", Text: "Region | Sum | Share\nNorth | 1234567.891 | 0.1234\nSouth | -3778 | 45.678"},
		2: {Path: "notes.md", Text: "Words."},
	}}
	for body, figures := range map[string]string{
		"North took $1,234,567.89, or 1.234.568 €, or 1 234 567,9 [1].":               "",
		"It took 1.2 million, 1,2 Mio., 1235k or 123万 [1].":                           "",
		"That is 12%, or 12.3 percent; South fell by 3,778, about 3,800, or 46% [1].": "",
		"Of 20,000 rows, 7 passed 750 and 333 in Q3 2025 [1].":                        "",
		"On 2026-03-25, March 25, 25 March and the 25th at 14:30 [1].":                "",
		"11. North [1]\n12. South [1]":                                                "",
		"It took 999 [1][2]. It took 998. See `997` [1].":                             "",
		"North took 1,234,576.89 [1].":                                                "1,234,576.89",
		"It took 1.3 million, 13% or 5% [1].":                                         "1.3 million 13% 5%",
		"South took 45,678 [1].":                                                      "",
		"South took 3,000 or $2025 [1].":                                              "3,000 2025",
		"Sums [1]:\n\n| n | Sum |\n|---|---|\n| 11 | 3,778 |\n| 12 | 4,100 |":         "4,100",
		"| Region | Sum |\n|---|---|\n| South | 3,779 |\n\nSource: [1]":               "3,779",
		"South took 36,234.\n\nSource: [1]":                                           "36,234",
		"- North: 1,234,568\n- South: 27.5\n\nSource: [1] sales.csv":                  "27.5",
		"It took 997 [2]. South took 998.\n\n[1]":                                     "998",
		"South took 3,778, mostly the 2,130 of May.\n\n[1] sales.csv":                 "2,130",
		"It took 999.\n\n**Sources:**\n- [1] sales.csv":                               "999",
		"It took 999.\n\n**Sources:**\n- [1] sales.csv\n- [2] notes.md":               "",
		"It took 999.\n\nSources:\n[2] notes.md\n[1] sales.csv":                       "",
		"It took 999.\n\n[1] These are the sums.\n\nThat is all.":                     "",
		"It took 999.\n\nSource: [1]\n\nSource: [2]":                                  "",
		"It took 999.\n\nSource: [1]\n\nPerhaps 998.":                                 "999",
		"| Region | Sum |\n|---|---|\n| 4100 | South [1] |":                           "4100",
	} {
		want.Equal(t, body, flawedFigures(body, turn), figures)
	}
}

func TestAFigureThatCitesTheWrongResultIsToldTheRightOne(t *testing.T) {
	turn := Turn{Sources: cite.Given{1: {Query: "SELECT a", Text: "3778"}, 2: {Query: "SELECT b", Text: "1234567"}}}
	want.Equal(t, "flaws", Reply("It took 1.2 million [1].", turn).Flaws,
		[]record.Flaw{{Kind: record.FlawFigure, Detail: "The figure 1.2 million is not in [1], but in [2]. Cite that, if it is the same thing."}})
}

func TestAComputedAnswerIsHeldToItsResultWithOrWithoutAMark(t *testing.T) {
	turn := Turn{Sources: cite.Given{1: {Path: "sales.csv", Query: "SELECT * FROM sales", Text: "Region | Sum\nSouth | 3778"}}}
	turn.Computed = true
	for body, figures := range map[string]string{
		"South took 3,778.":                                          "",
		"South took 3,779, yes, 3,779.":                              "3,779",
		"| n | Sum |\n|---|---|\n| 11 | 3,778 |\n| 12 | 4,100 |":     "4,100",
		"| Stores |\n|---|\n| 42 |":                                  "42",
		"11. South took 3,778.\n12. North took `997`, or maybe 998.": "998",
	} {
		want.Equal(t, body, flawedFigures(body, turn), figures)
		want.Equal(t, body+" with a mark", flawedFigures(body+"\n\nSource: [1]", turn), figures)
	}
	turn.Sources[2] = record.Passage{Path: "notes.md", Text: "Words."}
	want.Equal(t, "beside a document", flawedFigures("South took 3,779.", turn), "")
}

func flawedFigures(body string, turn Turn) string {
	var figures []string
	for _, flaw := range Reply(body, turn).Flaws {
		if figure, _, _ := strings.Cut(strings.TrimPrefix(flaw.Detail, "The figure "), " is not"); flaw.Kind == record.FlawFigure {
			figures = append(figures, figure)
		}
	}
	return strings.Join(figures, " ")
}
