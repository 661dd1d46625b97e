package client

import (
	"context"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/unattended"
)

// Hook is a hook with its URL.
type Hook = wire.AddressedHook

// Schedules lists a nest's schedules.
func (c *Client) Schedules(ctx context.Context, nest string) ([]unattended.Schedule, error) {
	return list[unattended.Schedule](ctx, c, route("nests", nest, "schedules"), "schedules")
}

// Schedule gives one schedule.
func (c *Client) Schedule(ctx context.Context, nest, name string) (unattended.Schedule, error) {
	return call[unattended.Schedule](ctx, c, http.MethodGet, route("nests", nest, "schedules", name), nil)
}

// PutSchedule creates or replaces a schedule.
func (c *Client) PutSchedule(ctx context.Context, nest string, s unattended.Schedule) (unattended.Schedule, error) {
	form := map[string]any{"cron": s.Cron, "timezone": s.Timezone, "paused": s.Paused, "changes": s.Changes, "post": s.Post}
	return call[unattended.Schedule](ctx, c, http.MethodPut, route("nests", nest, "schedules", s.Name), form)
}

// PauseSchedule pauses or resumes a schedule.
func (c *Client) PauseSchedule(ctx context.Context, nest, name string, paused bool) (unattended.Schedule, error) {
	return call[unattended.Schedule](ctx, c, http.MethodPatch, route("nests", nest, "schedules", name), map[string]bool{"paused": paused})
}

// RunSchedule posts for a schedule now.
func (c *Client) RunSchedule(ctx context.Context, nest, name string) (crows.Thread, error) {
	return call[crows.Thread](ctx, c, http.MethodPost, route("nests", nest, "schedules", name, "run"), nil)
}

// DeleteSchedule removes a schedule.
func (c *Client) DeleteSchedule(ctx context.Context, nest, name string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", nest, "schedules", name), nil, nil)
}

// Hooks lists a nest's hooks.
func (c *Client) Hooks(ctx context.Context, nest string) ([]Hook, error) {
	return list[Hook](ctx, c, route("nests", nest, "hooks"), "hooks")
}

// PutHook creates a hook, which then has its secret, or replaces what it does.
func (c *Client) PutHook(ctx context.Context, nest string, h unattended.Hook) (Hook, error) {
	form := map[string]any{"post": h.Post, "events": append([]string{}, h.Events...), "answers": h.Answers}
	return call[Hook](ctx, c, http.MethodPut, route("nests", nest, "hooks", h.Name), form)
}

// DeleteHook removes a hook.
func (c *Client) DeleteHook(ctx context.Context, nest, name string) error {
	return c.Do(ctx, http.MethodDelete, route("nests", nest, "hooks", name), nil, nil)
}

// Folders lists the folders that the server follows for a nest.
func (c *Client) Folders(ctx context.Context, nest string) ([]follow.Status, error) {
	return list[follow.Status](ctx, c, route("nests", nest, "folders"), "folders")
}
