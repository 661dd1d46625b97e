package library

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/paths"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
	"crows.example/crows/internal/tools/grant"
)

// SearchDocuments is the tool search_documents.
func (l Reader) SearchDocuments(query string) (record.ToolOutput, error) {
	if words.Blank(query) {
		return record.ToolOutput{}, errors.New("the query is blank; give some words to look for")
	}
	found, err := l.SearchPassages(query, passagesFound)
	return record.ToolOutput{Text: fmt.Sprintf("Passages found: %d.", len(found)), Passages: found}, err
}

// ReadDocument is the tool read_document. It loads only the passages that it gives.
func (l Reader) ReadDocument(path, at string) (record.ToolOutput, error) {
	var (
		out     record.ToolOutput
		problem error // for the model, and no failure of the store
	)
	err := l.library.Store.Read(l.ctx, func(tx store.Tx) error {
		doc, err := documentMeant(tx, l.room.ID, documentPath(words.Storable(path)))
		if err != nil {
			return err
		}
		out, problem = grant.Text{
			Count: doc.Passages,
			From:  func(n, limit int) ([]record.Passage, error) { return tx.DocumentPassages(l.room.ID, doc, n, limit) },
			Where: func(fits func(string) bool, limit int) ([]record.Passage, error) {
				return tx.PassagesAt(l.room.ID, doc, fits, limit)
			},
		}.Read(at)
		return nil
	})
	return out, cmp.Or(store.Explain(err), problem)
}

// documentMeant gives the document of a path, or the only one that has it as its file's name.
func documentMeant(tx store.Tx, room int64, path string) (record.Document, error) {
	const mostNamed = 8
	doc, err := tx.Document(room, path)
	if !errors.Is(err, store.ErrNotFound) {
		return doc, err
	}
	all, _, err := tx.DocumentPaths(room, 0)
	switch meant := paths.Meant(all, path); {
	case err != nil:
		return doc, err
	case len(all) == 0:
		return doc, refusal.New(refusal.NotFound, "there is no document %q: this room has none", words.Brief(path))
	case len(meant) == 0:
		return doc, refusal.New(refusal.NotFound, "there is no document %q; the nearest is %s", words.Brief(path), paths.Nearest(all, path))
	case len(meant) > 1:
		return doc, refusal.New(refusal.Invalid, "%d documents have that name; give a whole path, such as %s", len(meant), strings.Join(meant[:min(len(meant), mostNamed)], " or "))
	default:
		return tx.Document(room, meant[0])
	}
}

// ListDocuments is the tool list_documents.
func (l Reader) ListDocuments(match string) (record.ToolOutput, error) {
	all, newest, err := l.Paths(0)
	match = words.Clip(words.Storable(strings.TrimSpace(match)), maxPathBytes)
	listing := record.Listing{Count: len(paths.Like(all, match)), Newest: newest, Match: match}
	text := fmt.Sprintf("Documents: %d.", len(all))
	if listing.Count < len(all) {
		text = fmt.Sprintf("Documents whose paths match: %d of %d.", listing.Count, len(all))
	}
	return record.ToolOutput{Text: text, Listing: listing}, store.Explain(err)
}

const (
	longestPhrase = 1000 // bytes
	placesGiven   = 3    // for each document
	readAtOnce    = 512  // passages
)

// FindText is the tool find_text. Its finds are in order of their counts, and its passages are the ones
// that they name: each document's first, then each one's second, and so on.
func (l Reader) FindText(text string) (record.ToolOutput, error) {
	phrase := search.PhraseOf(words.Storable(text))
	if len(phrase) == 0 || len(text) > longestPhrase {
		return record.ToolOutput{}, errors.New("give a word or a few, exactly as they would stand in a document")
	}
	holders, err := l.holdersOf(phrase)
	if err != nil {
		return record.ToolOutput{}, store.Explain(err)
	}
	slices.SortFunc(holders, func(a, b holder) int {
		return cmp.Or(b.Times-a.Times, strings.Compare(a.first[0].Path, b.first[0].Path))
	})
	var out record.ToolOutput
	times := 0
	for _, h := range holders {
		out.Finds, times = append(out.Finds, h.Find), times+h.Times
	}
	for i := range placesGiven {
		for _, h := range holders {
			if i < len(h.first) {
				out.Passages = append(out.Passages, h.first[i])
			}
		}
	}
	if out.Text = fmt.Sprintf("Every document was searched. Documents that hold those words: %d. Times in all: %d.", len(holders), times); times == 0 {
		out.Text = "No document holds those exact words. search_documents also finds other forms of them."
	}
	return out, nil
}

// holder is a find with the passages that it names.
type holder struct {
	record.Find

	first []record.Passage
}

// holdersOf reads only the passages that the index suspects, and a few at a time.
func (l Reader) holdersOf(phrase search.Phrase) (holders []holder, err error) {
	numbers, err := l.library.Store.MayHold(l.ctx, l.room.ID, strings.Join(phrase, " "))
	for ; len(numbers) > 0 && err == nil; numbers = numbers[min(len(numbers), readAtOnce):] {
		var batch []record.Passage // and one more, in which the last may go on
		batch, err = read(l, func(tx store.Tx) ([]record.Passage, error) {
			return tx.Passages(l.room.ID, numbers[:min(len(numbers), readAtOnce+1)]...)
		})
		for i, p := range batch {
			following := ""
			if i+1 < len(batch) && batch[i+1].Version == p.Version && batch[i+1].N == p.N+1 {
				following = batch[i+1].Text
			}
			times := phrase.Count(p.Text, following)
			if times == 0 || len(numbers) > readAtOnce && p.Name().Number() == numbers[readAtOnce] {
				continue
			}
			if len(holders) == 0 || holders[len(holders)-1].first[0].Version != p.Version {
				holders = append(holders, holder{})
			}
			h := &holders[len(holders)-1]
			if h.Times, h.Passages = h.Times+times, h.Passages+1; len(h.first) < placesGiven {
				h.first, h.First = append(h.first, p), append(h.First, p.Name())
			}
		}
	}
	return holders, err
}

// Tables describes a prompt's tables, leaving out any that no longer exists.
func (l Reader) Tables(layout record.TableLayout) (record.TablesTold, error) {
	set, err := l.library.Tables.Open(l.ctx, l.room, layout.Tables)
	if err != nil {
		return record.TablesTold{}, err
	}
	return set.Tell(l.ctx, layout)
}

// Result gives the result that has a name, if a query of the thread gave it and still does.
func (l Reader) Result(name record.PassageName) (a tables.Answer, found bool, err error) {
	i := slices.IndexFunc(l.queries, func(q record.Query) bool { return q.Result == name })
	if i < 0 {
		return a, false, nil
	}
	return l.library.Tables.Recall(l.ctx, l.room, l.queries[i])
}
