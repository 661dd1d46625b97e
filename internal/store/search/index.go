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
