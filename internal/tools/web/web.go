// Package web fetches pages and searches for them on a model's behalf, and so keeps away from the
// network that the server stands in. Its errors are for the model to read.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"crows.example/crows/internal/turn/plug"
)

const (
	maxBodyBytes = 20 << 20 // once unpacked
	timeLimit    = 30 * time.Second
)

// Config says where a Client may go.
type Config struct {
	Allow     []string // each a host:port that need not be public, as an address would spell it
	SearchURL string   // a SearXNG, which need not be public either; without it, there is no search_web
	PDF       plug.PDF // without it, PDFs are refused
}

// Client is safe for concurrent use, and keeps no connection or cookie.
type Client struct {
	pages, searches *http.Client
	searchURL       *url.URL
	pdf             plug.PDF
	limit           time.Duration
}

// New checks a configuration. It connects to nothing.
func New(config Config) (*Client, error) {
	for _, allowed := range config.Allow {
		host, port, _ := net.SplitHostPort(allowed)
		if _, err := strconv.ParseUint(port, 10, 16); host == "" || err != nil {
			return nil, fmt.Errorf("web.allow lists %q; write a host and a port, such as wiki.internal:443", allowed)
		}
	}
	c := &Client{pages: guarded(config.Allow), pdf: config.PDF, limit: timeLimit}
	if config.SearchURL == "" {
		return c, nil
	}
	address, err := parse(config.SearchURL)
	if err != nil {
		return nil, fmt.Errorf("web.search_url: %w", err)
	}
	c.searchURL, c.searches = address, guarded(append([]string{hostPort(address)}, config.Allow...))
	return c, nil
}

func parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("give a whole address, which starts with https:// or http://")
	}
	return u, nil
}

func hostPort(u *url.URL) string {
	usual := map[string]string{"http": "80", "https": "443"}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usual[u.Scheme]))
}

// download is a whole answer.
type download struct {
	from        *url.URL // after redirects
	contentType string
	body        []byte
}

// badStatus is an answer that is not a success.
type badStatus int

func (s badStatus) Error() string {
	return fmt.Sprintf("it answers %d %s", int(s), http.StatusText(int(s)))
}

func (c *Client) get(ctx context.Context, client *http.Client, address *url.URL, accept string) (download, error) {
	timed, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	got, err := get(timed, client, address, accept)
	if err != nil && timed.Err() != nil && ctx.Err() == nil {
		return got, fmt.Errorf("it takes more than %s to answer", c.limit)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return got, refused
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return got, failed.Err // without the address, which may hold a key
	}
	return got, err
}

func get(ctx context.Context, client *http.Client, address *url.URL, accept string) (download, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return download{}, err
	}
	request.Header = http.Header{"User-Agent": {"Crows"}, "Accept": {accept}, "Accept-Language": {"*"}} // SearXNG's limiter wants all three
	response, err := client.Do(request)
	if err != nil {
		return download{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return download{}, badStatus(response.StatusCode)
	}
	tooLarge := fmt.Errorf("it is larger than %d MiB", maxBodyBytes>>20)
	if response.ContentLength > maxBodyBytes {
		return download{}, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return download{}, tooLarge
	}
	return download{response.Request.URL, response.Header.Get("Content-Type"), body}, err
}
