package search

import "slices"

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
