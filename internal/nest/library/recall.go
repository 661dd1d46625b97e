package library

import (
	"cmp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

const (
	recallMatches = 48 // messages that lend their score to those around them
	mostRecalled  = 96
)

// Recall gives the messages below a seq that bear most on a text, best first.
func (l Reader) Recall(text string, before int64) ([]record.Entry, error) {
	if l.room.Hidden != nil {
		return nil, nil
	}
	q := search.Query{Text: l.unaddressed(text), Limit: recallMatches}
	q.Also = slices.DeleteFunc(slices.Clone(l.sight.Also), func(seq int64) bool { return seq >= before })
	for _, prefix := range l.sight.Prefixes {
		q.Within = append(q.Within, search.Prefix{Scope: record.TopicNumber(prefix.Topic), Before: min(before, prefix.Before)})
	}
	matches, err := l.rank(store.Messages, q)
	if err != nil {
		return nil, err
	}
	matches = search.Spread(slices.DeleteFunc(matches, func(m search.Match) bool { return m.Fit == search.Slight }))
	best := slices.DeleteFunc(search.Numbers(matches), func(seq int64) bool { return seq >= before })
	best = best[:min(len(best), mostRecalled)]
	found, err := l.Entries(best...)
	slices.SortFunc(found, func(a, b record.Entry) int { return cmp.Compare(slices.Index(best, a.Seq), slices.Index(best, b.Seq)) })
	return found, err
}

// unaddressed gives a request without the mentions that only say who is to answer it.
func (l Reader) unaddressed(request string) string {
	names := words.Terms(record.Quill + " all " + l.crow)
	return strings.Join(slices.DeleteFunc(strings.Fields(request), func(field string) bool {
		return field[0] == '@' && !slices.ContainsFunc(words.Terms(field), func(term string) bool { return !slices.Contains(names, term) })
	}), " ")
}
