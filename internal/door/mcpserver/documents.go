package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

var searchDocumentsTool = mcp.Tool{
	Name:        "search_documents",
	Title:       "Search a nest's documents",
	Description: "Find the passages of a nest's documents that match a question or some words, best first, each with its file and its place there.",
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
}

type searchDocumentsInput struct {
	Query string `json:"query" jsonschema:"a question, or the words to look for"`
	Nest  string `json:"nest,omitempty" jsonschema:"by default general, or your only one"`
	Limit int    `json:"limit,omitempty" jsonschema:"how many passages; 10 by default"`
}

func searchDocuments(ctx context.Context, c call, in searchDocumentsInput) (string, error) {
	nest, err := c.chooseNest(ctx, in.Nest)
	if err != nil {
		return "", err
	}
	found, err := c.Passages(ctx, nest, in.Query, in.Limit)
	parts := words.Each(found, func(p crows.Passage) string { return "## " + cite.Place(p.Path, p.At) + "\n\n" + p.Text })
	return cmp.Or(strings.Join(parts, "\n\n"), fmt.Sprintf("No passage of the documents of %s matches.", nest)), err
}
