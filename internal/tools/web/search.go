package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"crows.example/crows/internal/rules/words"
)

const maxResults, maxTitle, maxSnippet, maxURLBytes = 10, 200, 500, 2000

// Result is a page that a search found.
type Result struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"content"`
}

// Search gives the ten best results, or fewer.
func (c *Client) Search(ctx context.Context, query string) ([]Result, error) {
	results, err := c.search(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("cannot search the web: %w", err)
	}
	return results, nil
}

func (c *Client) search(ctx context.Context, query string) ([]Result, error) {
	switch {
	case c.searchURL == nil:
		return nil, errors.New("web.search_url names no SearXNG")
	case words.Blank(query):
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
