package ballot

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"crows.example/crows/internal/rules/record"
)

var (
	rankingLabel = regexp.MustCompile("(?i)ranking[ \\t*_`]*[:：]")
	capitals     = regexp.MustCompile(`\b[A-Z]{1,2}\b`)
)

// Letter gives the label of the i-th answer, from 0: A to Z, then AA.
func Letter(i int) string {
	const letters = 26
	if i < letters {
		return string(rune('A' + i))
	}
	return Letter(i/letters-1) + Letter(i%letters)
}

// Place gives the place among n answers of the one with this label, or -1.
func Place(letter string, n int) int {
	for i := range n {
		if Letter(i) == letter {
			return i
		}
	}
	return -1
}

// ReadRanking gives the order, best first, in which a reply puts n lettered answers. It gives nil
// unless the reply ranks them all.
func ReadRanking(text string, n int) []int {
	labels := rankingLabel.FindAllStringIndex(text, -1)
	if labels != nil {
		text = text[labels[len(labels)-1][1]:]
	}
	var order []int
	for _, letter := range capitals.FindAllString(text, -1) {
		switch i := Place(letter, n); {
		case i < 0:
		case !slices.Contains(order, i):
			order = append(order, i)
		case labels == nil: // prose that discusses the answers is not in order of merit
			return nil
		}
	}
	if len(order) != n {
		return nil
	}
	return order
}

// Borda scores each crow's answer, highest first: a point for every answer that a judge put below
// it. Nobody judges their own, so a missing ranking would favour its author; scores are therefore
// scaled to a full panel, and an answer that nobody judged gets the middle score.
func Borda(crows []string, rankings []record.Ranking) []record.Points {
	panel := float64(len(crows) - 1)
	scores := make([]record.Points, len(crows))
	for i, crow := range crows {
		points, judges := 0, 0
		for _, r := range rankings {
			if place := slices.Index(r.Order, crow); place >= 0 {
				points, judges = points+len(r.Order)-1-place, judges+1
			}
		}
		mean := (panel - 1) / 2
		if judges > 0 {
			mean = float64(points) / float64(judges)
		}
		scores[i] = record.Points{Crow: crow, Points: math.Round(max(mean, 0)*panel*100) / 100}
	}
	slices.SortFunc(scores, func(a, b record.Points) int {
		return cmp.Or(cmp.Compare(b.Points, a.Points), cmp.Compare(a.Crow, b.Crow))
	})
	return scores
}
