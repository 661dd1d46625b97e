package mcpserver

import (
	"context"

	"crows.example/crows"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
)

// local is a flock in this process.
type local struct{ view *house.View }

func (l local) Nests(ctx context.Context) ([]crows.Nest, error) {
	return l.view.Catalog.Nests(ctx)
}

func (l local) Members(ctx context.Context, nest string) ([]catalog.Member, error) {
	return l.view.Catalog.Members(ctx, nest)
}

func (l local) Workflows(ctx context.Context) ([]record.Workflow, error) {
	return l.view.Catalog.Workflows(ctx)
}

func (l local) Search(ctx context.Context, query, nest string, limit int) ([]crows.Message, error) {
	return l.view.Log.Search(ctx, query, nest, limit)
}

func (l local) Passages(ctx context.Context, nest, query string, limit int) ([]crows.Passage, error) {
	return l.view.Library.Passages(ctx, nest, query, limit)
}

func (l local) Post(ctx context.Context, nest string, post crows.Post) (crows.Thread, error) {
	return l.view.Posts.Post(ctx, nest, post)
}

func (l local) Thread(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Threads.Thread(ctx, nest, id)
}

func (l local) Wait(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Watch.Wait(ctx, nest, id)
}

func (l local) Cancel(ctx context.Context, nest, id string) (crows.Thread, error) {
	return l.view.Threads.Cancel(ctx, nest, id)
}

func (l local) Decide(ctx context.Context, id string, d crows.Decision) error {
	return l.view.Approvals.Decide(ctx, id, d)
}

func (l local) Follow(ctx context.Context, nest string, after int64, watch func(crows.Event) error) error {
	events, err := l.view.Watch.Subscribe(ctx, nest, after)
	if err != nil {
		return err
	}
	defer events.Close()
	for {
		event, err := events.Next(ctx)
		if err == nil {
			err = watch(event)
		}
		if err != nil {
			return err
		}
	}
}
