package builtin

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/tools/grant"
)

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
