package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/extract/textfile"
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
	page, err := c.fetch(ctx, strings.TrimSpace(arguments[0]))
	if err != nil {
		return record.ToolOutput{}, fmt.Errorf("cannot fetch the page: %w", err)
	}
	all := make([]record.Passage, len(page.Passages))
	for i, p := range page.Passages {
		all[i] = record.Passage{Path: page.URL, At: p.At, Text: p.Text, N: i + 1}
	}
	return grant.TextOf(all).Read(arguments[1])
}

func (c *Client) searchWeb(ctx context.Context, arguments []string) (record.ToolOutput, error) {
	results, err := c.search(ctx, arguments[0])
	if err != nil {
		return record.ToolOutput{}, fmt.Errorf("cannot search the web: %w", err)
	}
	out := record.ToolOutput{Text: fmt.Sprintf("Pages found: %d.", len(results))}
	for _, r := range results {
		out.Passages = append(out.Passages, record.Passage{Path: r.URL, At: "search result", Text: words.Paragraphs(r.Title, r.Snippet)})
	}
	return out, nil
}

// extensions tell the readers what a server says its text is, whatever the address ends in.
var extensions = map[string]string{
	"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv",
}

// Page is a page or a document on the web.
type Page struct {
	URL      string // where it was found, after redirects and without any password
	Passages []extract.Passage
}

// fetch reads what is at an address. It may be far more than a model's context holds.
func (c *Client) fetch(ctx context.Context, address string) (Page, error) {
	u, err := parse(address)
	if err != nil {
		return Page{}, err
	}
	got, err := c.get(ctx, c.pages, u, "text/html, text/markdown, */*;q=0.8")
	if err != nil {
		return Page{}, err
	}
	mediaType, parameters, _ := mime.ParseMediaType(got.contentType)
	if label := parameters["charset"]; label != "" && strings.HasPrefix(mediaType, "text/") {
		got.body = textfile.ToUTF8(got.body, label)
	}
	_, passages, err := extract.Passages(ctx, path.Base(got.from.Path)+extensions[mediaType], got.body, c.pdf)
	got.from.User = nil
	return Page{URL: got.from.String(), Passages: passages}, err
}

const maxResults, maxTitle, maxSnippet, maxURLBytes = 10, 200, 500, 2000

// Result is a page that a search found.
type Result struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"content"`
}

// search gives the ten best results, or fewer.
func (c *Client) search(ctx context.Context, query string) ([]Result, error) {
	if words.Blank(query) {
		return nil, errors.New("the query is empty")
	}
	address := *c.searchURL // the instance's root, or its /search
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/search") + "/search"
	parameters := address.Query()
	parameters.Set("q", query)
	parameters.Set("format", "json")
	address.RawQuery = parameters.Encode()

	got, err := c.get(ctx, c.searches, &address, "application/json, text/html;q=0.1") // its limiter insists on HTML
	switch {
	case errors.Is(err, badStatus(http.StatusForbidden)):
		return nil, fmt.Errorf("%w; add json to search.formats in SearXNG's settings.yml", err)
	case errors.Is(err, badStatus(http.StatusTooManyRequests)):
		return nil, fmt.Errorf("%w; list this machine under pass_ip in SearXNG's limiter.toml, or turn server.limiter off", err)
	case err != nil:
		return nil, err
	}
	var answer struct {
		Results *[3 * maxResults]Result `json:"results"` // an array drops the rest unread
		// Wikipedia answers here alone. The id is the article's address.
		Infoboxes [2]struct{ ID, Infobox, Content string } `json:"infoboxes"`
		Failed    [1][2]string                             `json:"unresponsive_engines"`
	}
	if json.Unmarshal(got.body, &answer) != nil || answer.Results == nil {
		return nil, errors.New("web.search_url does not answer as a SearXNG does; check the address")
	}
	var found, results []Result
	for _, box := range answer.Infoboxes {
		found = append(found, Result{box.ID, box.Infobox, box.Content})
	}
	for _, r := range append(found, answer.Results[:]...) {
		if _, err := parse(r.URL); err == nil && len(r.URL) <= maxURLBytes && len(results) < maxResults {
			results = append(results, Result{r.URL, words.Clip(words.OneLine(r.Title), maxTitle), words.Clip(words.OneLine(r.Snippet), maxSnippet)})
		}
	}
	if engine := answer.Failed[0]; len(results) == 0 && engine[0] != "" {
		return nil, fmt.Errorf("SearXNG's engines failed (%s); try again later", words.Clip(engine[0]+": "+engine[1], maxTitle))
	}
	return results, nil
}
