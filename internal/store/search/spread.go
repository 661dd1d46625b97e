package search

// shares is the share of a message's score that goes to each of those around it, from four before it
// to four after: an answer follows its question.
var shares = [...]float64{0.1, 0.1, 0.3, 0.3, 1, 0.6, 0.4, 0.2, 0.2}

// Spread ranks messages, given best first, with their neighbours, since an answer seldom repeats the words of its
// question. Scores are squared, so that many weak matches do not outweigh a strong one, and what falls
// far behind the best is left out.
func Spread(matches []Match) []Match {
	const farBehind = 0.15
	scores := map[int64]float64{}
	for _, m := range matches {
		if m.Score < farBehind*matches[0].Score {
			break
		}
		for i, share := range shares {
			scores[m.N+int64(i-len(shares)/2)] += share * m.Score * m.Score
		}
	}
	var spread []Match
	for n, score := range scores {
		if n > 0 {
			spread = append(spread, Match{N: n, Score: score})
		}
	}
	return best(spread, len(spread))
}
