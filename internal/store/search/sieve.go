package search

import "slices"

// sieve tells from the index which texts a query is for. It reads a scope's list only for a segment
// that holds other scopes too, and only once it is asked about one of that segment's texts.
type sieve struct {
	shelf   Shelf
	within  []Stretch
	scopes  []posting       // of each stretch, in each segment that has some of it
	members map[int][]int64 // by place in scopes
	err     error
}

func (s Shelf) sieve(q Query) (*sieve, error) {
	terms := make([]Term, len(q.Within))
	for i, stretch := range q.Within {
		terms[i] = scopeTerm(stretch.Scope)
	}
	scopes, err := s.lookUp(s.Segments, terms)
	scopes = slices.DeleteFunc(scopes, func(p posting) bool { return p.segment.Low >= q.Within[p.term].Before })
	return &sieve{shelf: s, within: q.Within, scopes: scopes, members: map[int][]int64{}}, err
}

func (s *sieve) takesAnyOf(segment *Segment) bool {
	return len(s.within) == 0 || slices.ContainsFunc(s.scopes, func(p posting) bool { return *p.segment == *segment })
}

func (s *sieve) takes(n int64) bool {
	for i, p := range s.scopes {
		if p.segment.Has(n) && n < s.within[p.term].Before && (p.count == p.segment.Texts || s.isMember(i, n)) {
			return true
		}
	}
	return len(s.within) == 0
}

func (s *sieve) isMember(i int, n int64) bool {
	if s.members[i] == nil && s.err == nil {
		s.err = s.shelf.readLists(s.scopes[i : i+1])
		s.members[i] = s.scopes[i].numbers()
	}
	_, found := slices.BinarySearch(s.members[i], n)
	return found
}
