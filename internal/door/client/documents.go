package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"crows.example/crows"
	"crows.example/crows/internal/nest/tables"
)

// fileBytes is a body that is sent or received as it is, and not as JSON.
type fileBytes []byte

// PutDocument adds or replaces a document. folder names the synced folder that it comes from, or is "".
func (c *Client) PutDocument(ctx context.Context, nest string, file crows.Upload, folder string) (crows.Document, error) {
	return call[crows.Document](ctx, c, http.MethodPut, route("nests", nest, "documents", file.Name)+"?folder="+url.QueryEscape(folder), fileBytes(file.Data))
}

// Documents lists a nest's documents by path.
func (c *Client) Documents(ctx context.Context, nest string) ([]crows.Document, error) {
	return list[crows.Document](ctx, c, route("nests", nest, "documents"), "documents")
}

// Document gives a document's bytes.
func (c *Client) Document(ctx context.Context, nest, path string) ([]byte, error) {
	return call[fileBytes](ctx, c, http.MethodGet, route("nests", nest, "documents", path), nil)
}

// DeleteDocument removes a document.
func (c *Client) DeleteDocument(ctx context.Context, nest, path string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", nest, "documents", path), nil, nil)
}

// Passages searches a nest's documents, best first.
func (c *Client) Passages(ctx context.Context, nest, query string, limit int) ([]crows.Passage, error) {
	params := url.Values{"q": {query}}
	if limit != 0 {
		params.Set("limit", strconv.Itoa(limit))
	}
	return list[crows.Passage](ctx, c, route("nests", nest, "passages")+"?"+params.Encode(), "passages")
}

// Query runs one SELECT on the tables among a nest's documents.
func (c *Client) Query(ctx context.Context, nest, sql string) (tables.Result, error) {
	return call[tables.Result](ctx, c, http.MethodPost, route("nests", nest, "query"), map[string]string{"sql": sql})
}
