package library

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// maxRelevant is how many excerpts a prompt gets, however large its context.
const maxRelevant = 16

// Stocked reports whether the nest has documents.
func (l Reader) Stocked() (bool, error) {
	count, err := read(l, func(tx store.Tx) (int, error) { return tx.CountDocuments(l.room.ID) })
	return count > 0, err
}

// Paths gives the paths of the documents up to a version, or with 0 of all, and the highest of their versions.
func (l Reader) Paths(upTo int64) (paths []string, newest int64, err error) {
	err = l.library.Store.Read(l.ctx, func(tx store.Tx) (err error) {
		paths, newest, err = tx.DocumentPaths(l.room.Library(), upTo)
		return err
	})
	return paths, newest, err
}

// Places gives the At of each passage of a document's version.
func (l Reader) Places(version int64) ([]string, error) {
	return read(l, func(tx store.Tx) ([]string, error) { return tx.Places(l.room.Library(), version) })
}

// Gather finds what a turn asks of the nest's documents.
func (l Reader) Gather(wish prompt.Wish) (m prompt.Material, err error) {
	m.Listed = true
	m.Named, err = read(l, func(tx store.Tx) ([]record.Document, error) {
		return NamedDocuments(tx, l.room.ID, wish.Patterns, wish.Text)
	})
	if err == nil && len(m.Named) > 0 && len(wish.Rounds) > 0 {
		m.InNamed, err = l.bestIn(m.Named, strings.Join(wish.Rounds[0], "\n"))
	}
	for rounds := wish.Rounds; len(rounds) > 0 && len(m.Relevant) == 0 && err == nil; rounds = rounds[1:] {
		m.Relevant, err = l.bestOf(rounds[0])
	}
	return m, err
}

// bestOf takes the passages that bear on some queries from each in turn.
func (l Reader) bestOf(queries []string) ([]record.PassageName, error) {
	results := make([][]record.PassageName, len(queries))
	for i, query := range queries {
		var err error
		if results[i], err = l.spread(search.Query{Text: l.unaddressed(query)}, search.Relevant); err != nil {
			return nil, err
		}
	}
	return inTurn(results...), nil
}

// bestIn gives the passages of some documents that share most with a query. Their files' names are left
// out of it, since each of their passages is found by those.
func (l Reader) bestIn(docs []record.Document, query string) ([]record.PassageName, error) {
	query = words.Key(l.unaddressed(query))
	for _, doc := range docs {
		for _, name := range []string{doc.Path, path.Base(doc.Path)} {
			if strings.ContainsAny(name, "./") {
				query = strings.ReplaceAll(query, words.Key(name), " ")
			}
		}
	}
	docs = slices.SortedFunc(slices.Values(docs), func(a, b record.Document) int { return cmp.Compare(a.Version, b.Version) })
	return l.spread(search.Query{Text: query, Wants: func(r search.Range) bool {
		after, _ := slices.BinarySearchFunc(docs, r.High, func(doc record.Document, high int64) int { return cmp.Compare(doc.Version, high) })
		return after > 0 && r.Low < rangeOf(docs[after-1]).High
	}}, search.Shared)
}

func rangeOf(doc record.Document) search.Range {
	return search.Range{Low: doc.Version, High: doc.Version + 1 + int64(doc.Passages)}
}

// spread gives the passages that fit a query at least so well: in turn the next best, and the best of
// another document. Where a few documents fill the results, it searches again without those.
func (l Reader) spread(q search.Query, least search.Fit) ([]record.PassageName, error) {
	const searches = 4
	q.Limit = maxRelevant
	matches, err := l.rank(store.Passages, q)
	var (
		ranked, firsts []record.PassageName
		paths          []string // of firsts
	)
	for made := 1; err == nil; made++ {
		var found []record.Passage
		found, err = l.passagesOf(matches, least)
		for _, p := range found {
			if ranked = append(ranked, p.Name()); !slices.Contains(paths, p.Path) {
				firsts, paths = append(firsts, p.Name()), append(paths, p.Path)
			}
		}
		if err != nil || len(found) < maxRelevant || len(paths) >= maxRelevant/2 || made == searches {
			break
		}
		matches, err = l.rankWithout(q, paths)
	}
	return inTurn(ranked, firsts), store.Explain(err)
}

// rankWithout ranks the passages of all but some documents, by words alone.
func (l Reader) rankWithout(q search.Query, paths []string) ([]search.Match, error) {
	docs, err := read(l, func(tx store.Tx) ([]record.Document, error) { return documentsAt(tx, l.room.ID, paths) })
	if err != nil {
		return nil, err
	}
	wants := q.Wants
	q.Wants = func(r search.Range) bool {
		return (wants == nil || wants(r)) && !slices.ContainsFunc(docs, func(doc record.Document) bool { return rangeOf(doc).Has(r.Low) && rangeOf(doc).Has(r.High-1) })
	}
	return l.library.Store.Rank(l.ctx, l.room.ID, store.Passages, q)
}

// inTurn takes from each list in turn the first passage that it has not taken yet.
func inTurn(lists ...[]record.PassageName) (taken []record.PassageName) {
	for range maxRelevant {
		for _, list := range lists {
			if i := slices.IndexFunc(list, func(name record.PassageName) bool { return !slices.Contains(taken, name) }); i >= 0 && len(taken) < maxRelevant {
				taken = append(taken, list[i])
			}
		}
	}
	return taken
}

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
