package crows

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/tools/grant"
)

// builtIn gives the tool servers that every flock has, for a turn in a room. None needs an approval,
// since they reach only what the room's people can.
func (c *core) builtIn(room *record.Room, person string) map[string]grant.Server {
	library := func(ctx context.Context) nestLog {
		return nestLog{ctx: ctx, store: c.store, flock: c, person: person, room: room}.library()
	}
	server := func(tools ...RunnableTool) grant.Server {
		for i := range tools {
			tools[i].AutoApprove = true
		}
		s := grant.Fixed(tools...)
		s.BuiltIn = true
		return s
	}
	return map[string]grant.Server{
		"documents": server(
			grant.Simple("search_documents", "Search this room's documents. Gives passages that you can cite, best first.",
				func(ctx context.Context, arguments []string) (ToolOutput, error) {
					return library(ctx).searchDocuments(arguments[0])
				}, grant.Argument{Name: "query", Description: "The words to look for."}),
			grant.Simple("read_document", "Read part of one of this room's documents, as passages that you can cite.",
				func(ctx context.Context, arguments []string) (ToolOutput, error) {
					return library(ctx).readDocument(arguments[0], arguments[1])
				}, grant.Argument{Name: "path", Description: "Its path, as its passages give it."}, grant.At)),
		"files": server(
			grant.Simple("save_file", "Attach a text file to your answer. Saving under the same name replaces it.", saveFile,
				grant.Argument{Name: "name", Description: "Its name, such as plan.md."}, grant.Argument{Name: "content", Description: "All of its text."})),
	}
}

func (l nestLog) searchDocuments(query string) (ToolOutput, error) {
	if words.Blank(query) {
		return ToolOutput{}, errors.New("the query is blank; give some words to look for")
	}
	found, err := l.SearchPassages(query, passagesFound)
	return ToolOutput{Text: fmt.Sprintf("Passages found: %d.", len(found)), Passages: found}, err
}

func (l nestLog) readDocument(path, at string) (ToolOutput, error) {
	all, err := transact(l.ctx, l.store.Read, func(tx store.Tx) ([]Passage, error) {
		doc, err := tx.Document(l.room.ID, documentPath(words.Storable(path)))
		if errors.Is(err, store.ErrNotFound) {
			return nil, refuse(CodeNotFound, "there is no document %q; use a path that search_documents gives", words.Brief(path))
		} else if err != nil {
			return nil, err
		}
		return tx.DocumentPassages(l.room.ID, doc, 1, math.MaxInt32)
	})
	if err != nil {
		return ToolOutput{}, err
	}
	return grant.Read(all, at)
}

func saveFile(_ context.Context, arguments []string) (ToolOutput, error) {
	return ToolOutput{Text: "Saved. It is attached to your answer, which need not repeat it.", Files: map[string][]byte{arguments[0]: []byte(arguments[1])}}, nil
}

// readSaved checks a tool's files as those of a post are, together with the turn's earlier ones.
func (w *worker) readSaved(ctx context.Context, given map[string][]byte) ([]record.File, error) {
	var uploads []Upload
	for _, name := range slices.Sorted(maps.Keys(given)) {
		uploads = append(uploads, Upload{Name: name, Data: given[name]})
	}
	files, err := w.door.readFiles(ctx, uploads)
	if err != nil {
		return nil, err
	}
	all, size := record.MergeFiles(w.turn.Work.Files, files), 0
	for _, file := range all {
		size += file.Size
	}
	switch limit := w.limits().MaxAttachmentBytes; {
	case size > limit:
		return nil, fmt.Errorf("nothing was saved: the answer's files would have %d bytes, and MaxAttachmentBytes is %d; save less", size, limit)
	case len(all) > maxAttachments:
		return nil, fmt.Errorf("nothing was saved: an answer takes %d files; save fewer", maxAttachments)
	}
	return all, nil
}
