package search

import (
	"errors"
	"slices"
)

// ErrMoved means that an index's segments were replaced while it was being read. Read it anew.
var ErrMoved = errors.New("the search index changed while it was being read")

// Index is the search index of one nest's messages, or of its passages.
type Index struct {
	Segments []Segment // in order of Low
	Stale    []Range   // texts that have changed or gone since their segment was built
	Source
}

// Source is where an index and its texts are kept. Each method gives those that exist, in any order.
type Source interface {
	Blocks(numbers []int64) (map[int64][]byte, error)
	Texts(numbers []int64) ([]Text, error)
}

// End gives the number from which on no text is indexed.
func (s Index) End() (end int64) {
	for _, segment := range s.Segments {
		end = max(end, segment.High)
	}
	return end
}

func (s Index) isStale(n int64) bool {
	return slices.ContainsFunc(s.Stale, func(r Range) bool { return r.Has(n) })
}

func (s Index) blocks(numbers []int64) (map[int64][]byte, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	blocks, err := s.Blocks(numbers)
	if err == nil && len(blocks) < len(numbers) {
		err = ErrMoved
	}
	return blocks, err
}

// posting is a term's entry in one segment.
type posting struct {
	entry

	segment *Segment
	term    int // its place among those looked up
}

func (p posting) numbers() []int64 {
	numbers := make([]int64, 0, p.count)
	for n := range p.segment.read(p.list) {
		numbers = append(numbers, n)
	}
	return numbers
}

// lookUp gives the terms' entries in those of the segments that have them.
func (s Index) lookUp(segments []Segment, terms []Term) ([]posting, error) {
	segments = slices.DeleteFunc(slices.Clone(segments), func(s Segment) bool { return s.Buckets == 0 })
	var numbers []int64
	for _, segment := range segments {
		for _, term := range terms {
			numbers = append(numbers, segment.Blocks.Low+bucketOf(term, segment.Buckets))
		}
	}
	buckets, err := s.blocks(numbers)
	if err != nil {
		return nil, err
	}
	var found []posting
	for i, segment := range segments {
		for t, term := range terms {
			if e := segment.find(buckets[segment.Blocks.Low+bucketOf(term, segment.Buckets)], term); e.count > 0 {
				found = append(found, posting{e, &segments[i], t})
			}
		}
	}
	return found, nil
}

// readLists gives the postings their long lists.
func (s Index) readLists(postings []posting) error {
	var numbers []int64
	for _, p := range postings {
		if p.list == nil {
			numbers = append(numbers, p.block)
		}
	}
	lists, err := s.blocks(numbers)
	for i, p := range postings {
		if p.list == nil {
			postings[i].list = lists[p.block]
		}
	}
	return err
}

// scopeFilter tells from the index which texts a query is for. It reads a scope's list only for a segment
// that holds other scopes too, and only once it is asked about one of that segment's texts.
type scopeFilter struct {
	index   Index
	within  []Prefix
	scopes  []posting       // of each prefix, in each segment that has some of it
	members map[int][]int64 // by place in scopes
	err     error
}

func (s Index) newScopeFilter(q Query) (*scopeFilter, error) {
	terms := make([]Term, len(q.Within))
	for i, prefix := range q.Within {
		terms[i] = scopeTerm(prefix.Scope)
	}
	scopes, err := s.lookUp(s.Segments, terms)
	scopes = slices.DeleteFunc(scopes, func(p posting) bool { return p.segment.Low >= q.Within[p.term].Before })
	return &scopeFilter{index: s, within: q.Within, scopes: scopes, members: map[int][]int64{}}, err
}

func (s *scopeFilter) takesAnyOf(segment *Segment) bool {
	return len(s.within) == 0 || slices.ContainsFunc(s.scopes, func(p posting) bool { return *p.segment == *segment })
}

func (s *scopeFilter) takes(n int64) bool {
	for i, p := range s.scopes {
		if p.segment.Has(n) && n < s.within[p.term].Before && (p.count == p.segment.Texts || s.isMember(i, n)) {
			return true
		}
	}
	return len(s.within) == 0
}

func (s *scopeFilter) isMember(i int, n int64) bool {
	if s.members[i] == nil && s.err == nil {
		s.err = s.index.readLists(s.scopes[i : i+1])
		s.members[i] = s.scopes[i].numbers()
	}
	_, found := slices.BinarySearch(s.members[i], n)
	return found
}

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
