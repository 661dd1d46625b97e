package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func scores(right, wrong int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, right), make([]float64, wrong))
}

func near(a, b Estimate) bool {
	return max(math.Abs(a.Value-b.Value), math.Abs(a.Low-b.Low), math.Abs(a.High-b.High)) < 0.0001
}

func (e Estimate) holds(x float64) bool { return e.Low <= x && x <= e.High }

func TestAccuracyIsWilsons(t *testing.T) {
	for _, c := range []struct {
		right, wrong int
		want         Estimate
	}{
		{50, 50, Estimate{0.5, 0.4038, 0.5962}},
		{0, 20, Estimate{0, 0, 0.1611}},
		{10, 0, Estimate{1, 0.7225, 1}},
	} {
		if got := accuracy(scores(c.right, c.wrong)); !near(got, c.want) {
			t.Errorf("%d right, %d wrong: got %v, want %v", c.right, c.wrong, got, c.want)
		}
	}
}

func TestAFewQuestionsSettleNothing(t *testing.T) {
	if got := difference(scores(5, 0), scores(5, 0), 1); !near(got, Estimate{0, -0.3960, 0.3960}) {
		t.Errorf("five agreements gave %v", got)
	}
	if got := difference(scores(3, 0), scores(0, 3), 1); got.clear() {
		t.Errorf("three wins gave %v", got)
	}
}

func TestIntervalsHoldTheTruthNineteenTimesInTwenty(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Pairs of scores, equally likely, that mostly agree and include ties.
	pairs := [][2]float64{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 0}, {1, 0}, {0, 1}, {0.5, 0}, {0.5, 0.5}}
	const runs, trueAccuracy, trueDifference = 2000, 0.6, 0.15
	for _, n := range []int{10, 40, 200} {
		var accuracies, differences float64
		for range runs {
			a, b := make([]float64, n), make([]float64, n)
			for i := range a {
				pair := pairs[random.IntN(len(pairs))]
				a[i], b[i] = pair[0], pair[1]
			}
			if accuracy(a).holds(trueAccuracy) {
				accuracies++
			}
			if difference(a, b, 1).holds(trueDifference) {
				differences++
			}
		}
		if min(accuracies, differences)/runs < 0.935 || max(accuracies, differences)/runs > 0.99 {
			t.Errorf("of %d runs of %d questions, %v accuracies and %v differences held the truth", runs, n, accuracies, differences)
		}
	}
}

func TestEqualArmsAreSeldomCalledDifferent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const runs = 1000
	fooled := 0
	for range runs {
		var r Report
		for _, arm := range Arms {
			score := Score{Arm: string(arm)}
			for range 100 {
				score.scores = append(score.scores, float64(random.IntN(2)))
			}
			r.Scores = append(r.Scores, score)
		}
		r.addDifferences()
		if slices.ContainsFunc(r.Differences, func(d Difference) bool { return d.Difference.clear() }) {
			fooled++
		}
	}
	if t.Log(fooled, "of", runs); fooled > runs*6/100 {
		t.Error("too many reports found a clear difference between equal arms")
	}
}

func TestAVoteIsScored(t *testing.T) {
	q := Question{Answers: []string{"1000"}}
	for _, c := range []struct {
		answers []string
		score   float64
		winners int
	}{
		{[]string{"$1,000", "7", "1000."}, 1, 1},
		{[]string{"7", "7", "1000"}, 0, 1},
		{[]string{"", "", "1000"}, 1, 1},
		{[]string{"7", "", "1000"}, 0.5, 2},
		{[]string{"7", "7", "8", "8", "1000"}, 0, 2},
		{[]string{"", ""}, 0, 0},
	} {
		var votes []vote
		for _, answer := range c.answers {
			votes = append(votes, vote{Answer: answer})
		}
		if score, winners := q.decide(votes); score != c.score || winners != c.winners {
			t.Errorf("%q scored %v with %d winners", c.answers, score, winners)
		}
	}
}
