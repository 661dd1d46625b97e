package eval

import "math"

// z is the normal quantile for 95% intervals.
const z = 1.959963984540054

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// clear reports whether a difference's interval leaves out 0.
func (e Estimate) clear() bool { return e.Low > 0 || e.High < 0 }

// accuracy gives the mean of scores from 0 to 1, with Wilson's interval. Scores between the two
// vary less than right-or-wrong ones, so for them the interval errs on the wide side.
func accuracy(scores []float64) Estimate {
	n := float64(len(scores))
	var right float64
	for _, score := range scores {
		right += score
	}
	p := right / n
	centre := (right + z*z/2) / (n + z*z)
	half := z * math.Sqrt(n*p*(1-p)+z*z/4) / (n + z*z)
	return Estimate{p, max(0, min(p, centre-half)), min(1, max(p, centre+half))}
}

// difference gives the mean of a[i] - b[i], with Bonett and Price's interval for paired
// proportions: Wald's, after adding one win to each side. Without those two, a few questions on
// which the arms happen to agree would give an interval of no width. It is one of a table's
// comparisons, and is widened by Bonferroni's rule so that all of them hold together.
func difference(a, b []float64, comparisons int) Estimate {
	var sum, squares float64
	for i := range a {
		d := a[i] - b[i]
		sum += d
		squares += d * d
	}
	n := float64(len(a)) + 2
	centre := sum / n
	quantile := math.Sqrt2 * math.Erfinv(1-0.05/float64(comparisons))
	half := quantile * math.Sqrt(((squares+2)/n-centre*centre)/n)
	return Estimate{sum / float64(len(a)), max(-1, centre-half), min(1, centre+half)}
}
