package web

import (
	"context"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/grant"
)

// The names of the tools.
const (
	FetchPage = "fetch_page"
	SearchWeb = "search_web"
)

// Tools gives the client's tools. Those that autoApprove does not list wait for the owner.
func (c *Client) Tools(autoApprove []string) []record.RunnableTool {
	tools := []record.RunnableTool{grant.Simple(FetchPage, "Read a web page or a document on the web, as passages that you can cite.", c.fetchPage,
		grant.Argument{Name: "url", Description: "The whole address."}, grant.At)}
	if c.searchURL != nil {
		tools = append(tools, grant.Simple(SearchWeb, "Search the web. Gives each page's address and a few of its words.", c.searchWeb,
			grant.Argument{Name: "query", Description: "The words to look for."}))
	}
	for i := range tools {
		tools[i].AutoApprove = slices.Contains(autoApprove, tools[i].Name)
	}
	return tools
}

func (c *Client) fetchPage(ctx context.Context, arguments []string) (record.ToolOutput, error) {
	page, err := c.Fetch(ctx, arguments[0])
	if err != nil {
		return record.ToolOutput{}, err
	}
	all := make([]record.Passage, len(page.Passages))
	for i, p := range page.Passages {
		all[i] = record.Passage{Path: page.URL, At: p.At, Text: p.Text, N: i + 1}
	}
	return grant.TextOf(all).Read(arguments[1])
}

func (c *Client) searchWeb(ctx context.Context, arguments []string) (record.ToolOutput, error) {
	results, err := c.Search(ctx, arguments[0])
	out := record.ToolOutput{Text: fmt.Sprintf("Pages found: %d.", len(results))}
	for _, r := range results {
		out.Passages = append(out.Passages, record.Passage{Path: r.URL, At: "search result", Text: words.Paragraphs(r.Title, r.Snippet)})
	}
	return out, err
}
