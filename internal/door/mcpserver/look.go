package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

const (
	defaultMatches, maxMatches = 20, 100
	maxMatchBytes              = 4000
)

var errNoNest = errors.New("you are in no nest; the owner can make one, or add you to one, with crows nest")

var listCrowsTool = mcp.Tool{
	Name:        "list_crows",
	Title:       "List the crows",
	Description: "List the nests that you can ask in, each one's crows with their strengths, and the saved workflows.",
	Annotations: onlyReads,
}

type listCrowsInput struct {
	Nest string `json:"nest,omitempty" jsonschema:"only this nest"`
}

func listCrows(ctx context.Context, c call, in listCrowsInput) (_ string, err error) {
	nests := []crows.Nest{{Name: in.Nest}}
	if in.Nest == "" {
		if nests, err = c.Nests(ctx); err != nil {
			return "", err
		}
	}
	if len(nests) == 0 {
		return "", errNoNest
	}
	var text strings.Builder
	for _, nest := range nests {
		members, err := c.Members(ctx, nest.Name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "## Nest %s\n\n", nest.Name)
		for _, member := range members {
			fmt.Fprintf(&text, "- %s\n", strings.TrimSuffix(member.Name+": "+strings.Join(member.Strengths, ", "), ": "))
		}
		text.WriteString("\n")
	}
	workflows := ""
	if in.Nest == "" {
		workflows, err = c.listWorkflows(ctx)
	}
	return strings.TrimSpace(text.String() + workflows), err
}

var searchTool = mcp.Tool{
	Name:        "search",
	Title:       "Search the nests",
	Description: "Find the newest messages that hold every word of a query. Case and punctuation are ignored.",
	Annotations: onlyReads,
}

type searchInput struct {
	Query string `json:"query" jsonschema:"the words to find"`
	Nest  string `json:"nest,omitempty" jsonschema:"only this nest"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most messages to give: 20 by default, at most 100"`
}

func search(ctx context.Context, c call, in searchInput) (string, error) {
	if in.Limit < 0 || in.Limit > maxMatches {
		return "", fmt.Errorf("limit is %d; set it between 1 and %d", in.Limit, maxMatches)
	}
	matches, err := c.Search(ctx, in.Query, in.Nest, cmp.Or(in.Limit, defaultMatches))
	if err != nil {
		return "", err
	}
	var parts []string
	for _, m := range matches {
		if len(m.Body) > maxMatchBytes {
			m.Body = fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(m.Body[:maxMatchBytes], ""), len(m.Body)-maxMatchBytes)
		}
		parts = append(parts, fmt.Sprintf("## %s in %s, %s\n\n%s", m.Author, m.Nest, m.CreatedAt.UTC().Format(time.RFC3339), m.Body))
	}
	return cmp.Or(strings.Join(parts, "\n\n"), "No message holds all of those words."), nil
}

var searchDocumentsTool = mcp.Tool{
	Name:        "search_documents",
	Title:       "Search a nest's documents",
	Description: "Find the passages of a nest's documents that match a question or some words, best first, each with its file and its place there.",
	Annotations: onlyReads,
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
