package web

import (
	"context"
	"fmt"
	"mime"
	"path"
	"strings"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/extract/textfile"
)

// extensions tell the readers what a server says its text is, whatever the address ends in.
var extensions = map[string]string{
	"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv",
}

// Page is a page or a document on the web.
type Page struct {
	URL      string // where it was found, after redirects and without any password
	Passages []extract.Passage
}

// Fetch reads what is at an address. It may be far more than a model's context holds.
func (c *Client) Fetch(ctx context.Context, address string) (Page, error) {
	page, err := c.fetch(ctx, strings.TrimSpace(address))
	if err != nil {
		return Page{}, fmt.Errorf("cannot fetch the page: %w", err)
	}
	return page, nil
}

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
