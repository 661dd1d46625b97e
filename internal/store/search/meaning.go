package search

import (
	"encoding/binary"
	"math"
	"slices"
)

// Pack gives an embedding as it is stored: the factor that makes its length 1, and a byte for each number.
func Pack(vector []float32) []byte {
	var largest, squares float64
	for _, x := range vector {
		largest = max(largest, math.Abs(float64(x)))
	}
	packed := make([]byte, 4+len(vector))
	if largest == 0 || math.IsInf(largest, 0) || math.IsNaN(largest) {
		return packed
	}
	for i, x := range vector {
		rounded := math.Round(float64(x) / largest * math.MaxInt8)
		packed[4+i], squares = byte(int8(rounded)), squares+rounded*rounded
	}
	binary.LittleEndian.PutUint32(packed, math.Float32bits(float32(1/math.Sqrt(squares))))
	return packed
}

func cosine(a, b []byte) float64 {
	factor := func(packed []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(packed))) }
	dot, others := 0, b[4:len(a)]
	for i, x := range a[4:] {
		dot += int(int8(x)) * int(int8(others[i]))
	}
	return float64(dot) * factor(a) * factor(b)
}

// Nearest keeps the embeddings nearest to one, of any number that are shown to it.
type Nearest struct {
	to           []byte
	top          *top
	seen         float64
	sum, squares float64
}

// NewNearest starts on a packed embedding.
func NewNearest(to []byte, limit int) *Nearest { return &Nearest{to: to, top: newTop(limit)} }

// Add shows it a text's packed embedding. One of another size is passed over.
func (near *Nearest) Add(n int64, packed []byte) {
	if len(packed) != len(near.to) {
		return
	}
	m := Match{N: n, Score: cosine(near.to, packed)}
	near.seen, near.sum, near.squares = near.seen+1, near.sum+m.Score, near.squares+m.Score*m.Score
	if m.Score > 0 && near.top.takes(m) {
		near.top.add(m)
	}
}

// Matches gives the nearest first. Each model has its own idea of near, so a fit says how far a text
// stands out from the others: one that bears does so more than the best of so many would by chance.
func (near *Nearest) Matches() []Match {
	const few, nearAmongFew, margin = 8, 0.5, 1
	matches := near.top.matches()
	for i, m := range matches {
		others := near.seen - 1
		mean := (near.sum - m.Score) / others
		spread := math.Sqrt(max((near.squares-m.Score*m.Score)/others-mean*mean, 1e-6))
		switch standing := (m.Score - mean) / spread; {
		case others < few && m.Score >= nearAmongFew, others >= few && standing >= math.Sqrt(2*math.Log(others))+margin:
			matches[i].Fit = Relevant
		case others >= few && standing >= 2:
			matches[i].Fit = Shared
		}
	}
	return matches
}

// Blend says how two rankings are fused.
type Blend struct {
	damping float64 // the larger, the less a first rank counts beside a later one
	meaning float64 // its share, where that of words is 1
}

// Only the first few passages are read, so there a clear match of words leads, also where a model does
// not know the language. Dozens of messages are recalled, and those are more often put in other words.
var (
	ForPassages = Blend{damping: 2, meaning: 0.5}
	ForMessages = Blend{damping: 20, meaning: 0.8}
)

// Fuse makes one ranking of those by words and by meaning, by their ranks, as their scores do not compare.
func (b Blend) Fuse(byWords, byMeaning []Match) []Match {
	if len(byMeaning) == 0 {
		return byWords
	}
	var fused []Match
	add := func(matches []Match, share float64) {
		rank := 0
		for i, m := range matches {
			if m.Score < matches[rank].Score { // equals share a rank
				rank = i
			}
			at := slices.IndexFunc(fused, func(f Match) bool { return f.N == m.N })
			if at < 0 {
				at, fused = len(fused), append(fused, Match{N: m.N})
			}
			fused[at].Score, fused[at].Fit = fused[at].Score+share/(b.damping+float64(rank)), max(fused[at].Fit, m.Fit)
		}
	}
	add(byWords, 1)
	add(byMeaning, b.meaning)
	return best(fused, len(fused))
}
