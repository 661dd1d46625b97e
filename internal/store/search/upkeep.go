package search

import "slices"

const (
	// Segments are joined where that makes one of growth times the largest, so that a text is indexed
	// only a few times and an index has only a few segments. Light ones are always joined, unless
	// their texts are many: each has to be read again, however short it is.
	growth      = 3
	lightWeight = 512 << 10
	lightTexts  = 1000
)

// Due gives the range whose segments should be built anew next, if any: one that holds a stale text,
// or else one of segments that are worth joining. The segments are in order of Low.
func Due(segments []Segment, stale []Range) (due Range, ok bool) {
	for _, r := range stale {
		if len(Within(segments, r)) > 0 {
			return widen(segments, r), true
		}
	}
	most := 1
	for i, first := range segments {
		run, texts, sum, largest := first.Range, 0, 0, 0
		for n, s := range segments[i:] {
			run, texts, sum, largest = run.join(s.Range), texts+s.Texts, sum+s.Weight, max(largest, s.Weight)
			if sum > maxWeight {
				break
			}
			if n >= most && (sum <= lightWeight && texts <= lightTexts || sum >= growth*largest || sum > maxWeight/2 && sum >= largest*3/2) {
				due, most = run, n+1
			}
		}
	}
	return widen(segments, due), most > 1
}

// Within gives the segments that meet a range.
func Within(segments []Segment, r Range) []Segment {
	return slices.DeleteFunc(slices.Clone(segments), func(s Segment) bool { return !s.Meets(r) })
}

// widen makes a range end where no segment goes on. Segments overlap where a document was still
// being written while those around it were joined.
func widen(segments []Segment, r Range) Range {
	for was := (Range{}); r != was; {
		was = r
		for _, s := range Within(segments, r) {
			r = r.join(s.Range)
		}
	}
	return r
}
