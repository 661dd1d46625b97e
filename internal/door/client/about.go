package client

import (
	"context"
	"net/http"

	"crows.example/crows/internal/door/frame/wire"
)

// About gives what every crow is told about the team.
func (c *Client) About(ctx context.Context) (string, error) {
	about, err := call[wire.About](ctx, c, http.MethodGet, "/about", nil)
	return about.Text, err
}

// PutAbout replaces that.
func (c *Client) PutAbout(ctx context.Context, text string) error {
	return c.Do(ctx, http.MethodPut, "/about", wire.About{Text: text}, nil)
}
