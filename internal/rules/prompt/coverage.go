package prompt

import "crows.example/crows/internal/rules/record"

// shown gives the passages that the sheet and the tool steps after it show, by their documents'
// versions. Each says whether it is certain not to have been cut.
func (s *Sheet) shown() map[int64]map[int]bool {
	shown := map[int64]map[int]bool{}
	add := func(sources record.Sources, uncut bool) {
		for _, source := range sources {
			name := source.Passage
			if name.IsOutside() {
				continue
			}
			if shown[name.Version] == nil {
				shown[name.Version] = map[int]bool{}
			}
			shown[name.Version][name.N] = shown[name.Version][name.N] || uncut
		}
	}
	add(s.Layout.Passages, true)
	for use := range record.Uses(s.steps[:min(s.Layout.Steps, len(s.steps))]) {
		add(use.Sources, s.Layout.ResultCap == 0 || resultTokens(use, 0) <= s.Layout.ResultCap)
		if use.Query != nil { // a result is a part of its tables
			for _, version := range use.Query.Read {
				add(record.Sources{{Passage: record.PassageName{Version: version}}}, false)
			}
		}
	}
	return shown
}

// sequels gives, for each document that the sheet shows from its start without a gap, the passage that
// would come next. Where there is no such passage, the document was shown whole.
func (s *Sheet) sequels() (names []record.PassageName) {
	for version, passages := range s.shown() {
		n := 1
		for passages[n] {
			n++
		}
		if n > len(passages) {
			names = append(names, record.PassageName{Version: version, N: n})
		}
	}
	return names
}

// Coverage says how much of the nest's documents the sheet shows, or gives nil if it tells of none.
func (s *Sheet) Coverage() *record.Coverage {
	if s.Layout.Listing.Count == 0 {
		return nil
	}
	coverage := &record.Coverage{Documents: s.Layout.Listing.Count, Excerpted: len(s.shown())}
	for _, name := range s.sequels() {
		_, goesOn := s.passages[name]
		if _, exists := s.passages[record.PassageName{Version: name.Version, N: 1}]; exists && !goesOn {
			coverage.Whole, coverage.Excerpted = coverage.Whole+1, coverage.Excerpted-1
		}
	}
	return coverage
}
