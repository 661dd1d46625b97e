package library

import (
	"errors"
	"slices"

	"crows.example/crows/internal/rules/paths"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// maxPatterns is how many globs and inexact paths one post may list, each of which is tried on every document.
const maxPatterns = 100

// NamedDocuments gives the documents that a post's Documents match and those that its text names, in
// that order.
func NamedDocuments(tx store.Tx, room int64, patterns []string, text string) ([]record.Document, error) {
	if len(patterns) == 0 && !paths.MayName(text) {
		return nil, nil
	}
	all, _, err := tx.DocumentPaths(room, 0)
	if err != nil {
		return nil, err
	}
	return documentsAt(tx, room, paths.Named(all, patterns, text))
}

// documentsAt gives the documents at these paths, and skips a path that has none.
func documentsAt(tx store.Tx, room int64, paths []string) (docs []record.Document, _ error) {
	for _, path := range paths {
		switch doc, err := tx.Document(room, path); {
		case err == nil:
			docs = append(docs, doc)
		case !errors.Is(err, store.ErrNotFound):
			return nil, err
		}
	}
	return docs, nil
}

// CheckPatterns refuses a post's Documents unless each matches a document, since its crow would answer
// without what the person takes it to have read.
func CheckPatterns(tx store.Tx, room *record.Room, patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	all, _, err := tx.DocumentPaths(room.ID, 0)
	if err != nil {
		return err
	}
	listed := len(patterns)
	patterns = slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { _, exact := slices.BinarySearch(all, p); return exact })
	if len(patterns) > maxPatterns || listed > len(all)+maxPatterns || slices.ContainsFunc(patterns, func(p string) bool { return len(p) > maxPathBytes }) {
		return refusal.New(refusal.TooLarge, "documents takes each document's exact path once, and at most %d other paths of %d bytes each; name a folder, or use a glob such as legal/*", maxPatterns, maxPathBytes)
	}
	if len(all) == 0 {
		return refusal.New(refusal.Invalid, "the nest %s has no documents to name; add them first, or attach the files", room.Name)
	}
	for _, pattern := range patterns {
		if len(paths.Match(all, pattern)) == 0 {
			return refusal.New(refusal.Invalid, "no document of the nest %s matches %q; did you mean %s?", room.Name, words.Brief(pattern), paths.Nearest(all, pattern))
		}
	}
	return nil
}
