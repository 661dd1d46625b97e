// Package builtin has the tools that every flock has.
package builtin

import (
	"context"
	"errors"

	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/tools/grant"
)

// Situation is what decides the tools that a crow gets with no set-up.
type Situation struct {
	Documents bool // its nest has some
	Files     bool // its prompt shows one
	Tables    bool // its turn has one
	// Attaches says that files which it saves would reach the person who asked, as its own answer's.
	Attaches bool
}

// Unasked gives the servers that every crow but Quill is offered in a situation.
func Unasked(in Situation) (servers []string) {
	for name, offered := range map[string]bool{
		"documents": in.Documents,
		"tables":    in.Tables,
		"files":     in.Attaches && (in.Documents || in.Files || in.Tables),
	} {
		if offered {
			servers = append(servers, name)
		}
	}
	return servers
}

// Servers gives the tool servers that every flock has, for a turn in a room. None needs an approval,
// since they reach only what the room's people can.
func Servers(lib *library.Library, room *record.Room, person string, seen record.Tables) map[string]grant.Server {
	documents := func(ctx context.Context) library.Reader { return lib.Reader(ctx, room, person).Lender() }
	server := func(tools ...record.RunnableTool) grant.Server {
		for i := range tools {
			tools[i].AutoApprove = true
		}
		s := grant.Fixed(tools...)
		s.BuiltIn = true
		return s
	}
	return map[string]grant.Server{
		"documents": server(
			grant.Simple("search_documents", "Search this room's documents on a subject. Gives the best few passages, which you can cite.",
				func(ctx context.Context, arguments []string) (record.ToolOutput, error) {
					return documents(ctx).SearchDocuments(arguments[0])
				}, grant.Argument{Name: "query", Description: "The words to look for."}),
			grant.Simple("find_text", "Find every document that holds some exact words, with counts and places.",
				func(ctx context.Context, arguments []string) (record.ToolOutput, error) {
					return documents(ctx).FindText(arguments[0])
				}, grant.Argument{Name: "text", Description: "A word or a phrase, in any case."}),
			grant.Simple("list_documents", "List the paths of this room's documents.",
				func(ctx context.Context, arguments []string) (record.ToolOutput, error) {
					return documents(ctx).ListDocuments(arguments[0])
				}, grant.Argument{Name: "match", Description: "A folder, a glob such as *.pdf, or part of a name. By default, all.", Optional: true}),
			grant.Simple("read_document", "Read part of one of this room's documents, as passages that you can cite.",
				func(ctx context.Context, arguments []string) (record.ToolOutput, error) {
					return documents(ctx).ReadDocument(arguments[0], arguments[1])
				}, grant.Argument{Name: "path", Description: "Its path, or its file's name."}, grant.At)),
		"tables": server(tableTools(func(ctx context.Context) (tables.Set, error) { return lib.Tables.Open(ctx, room, seen) })...),
		"files":  server(fileTools()...),
	}
}

// fileTools only say what is wished. The turn's worker makes the file, as it has the sources and charts.
func fileTools() []record.RunnableTool {
	const done = "Saved. It is attached to your answer, which need not repeat it."
	return []record.RunnableTool{
		grant.Simple("save_file", "Attach a file to your answer, where one is asked for. Code makes .docx and .html from Markdown, and .xlsx from CSV.",
			func(_ context.Context, arguments []string) (record.ToolOutput, error) {
				return record.ToolOutput{Text: done, Edit: &record.Edit{Name: arguments[0], New: arguments[1]}}, nil
			}, grant.Argument{Name: "name", Description: "Its name, such as plan.docx."}, grant.Argument{Name: "content", Description: "All of its text."}),
		grant.Simple("edit_file", "Attach the next version of a file that you see, with one place changed.",
			func(_ context.Context, arguments []string) (record.ToolOutput, error) {
				if arguments[1] == "" {
					return record.ToolOutput{}, errors.New("old is empty; to add text, give the words before it as old, and them with the addition as new")
				}
				return record.ToolOutput{Text: done, Edit: &record.Edit{Name: arguments[0], Old: arguments[1], New: arguments[2]}}, nil
			}, grant.Argument{Name: "name", Description: "Its name."}, grant.Argument{Name: "old", Description: "Words that stand in it exactly once."},
			grant.Argument{Name: "new", Description: "What takes their place."}),
	}
}
