package cli

import (
	"context"
	"errors"
	"fmt"

	"crows.example/crows/internal/files/folders"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/house"
)

func (d *doctor) checkUnattended(ctx context.Context, view *house.View) {
	for _, folder := range d.config.Folders {
		d.check(ctx, "folder "+folder.Path, func(ctx context.Context) (string, error) { return d.checkFolder(ctx, view, folder) })
	}
	nests, _ := view.Catalog.Nests(ctx) // the store has just answered
	for _, nest := range nests {
		report := func(kind, name, problem string) {
			if problem != "" {
				d.check(ctx, fmt.Sprintf("%s %s in %s", kind, name, nest.Name), func(context.Context) (string, error) { return "", errors.New(problem) })
			}
		}
		schedules, _ := view.Unattended.Schedules(ctx, nest.Name)
		for _, s := range schedules {
			if s.Problem == "" && s.PausedBecause != "" {
				s.Problem = "it has paused itself, since " + s.PausedBecause + "; mend the cause, and run `crows schedule resume`"
			}
			report("schedule", s.Name, s.Problem)
		}
		hooks, _ := view.Unattended.Hooks(ctx, nest.Name)
		for _, h := range hooks {
			report("hook", h.Name, h.Problem)
		}
	}
}

// checkFolder lists a folder itself, and asks a running server which of its files it could not take in.
func (d *doctor) checkFolder(ctx context.Context, view *house.View, folder follow.Folder) (string, error) {
	nest, err := view.Catalog.NestKnownAs(ctx, folder.Nest)
	if err != nil {
		return "", fmt.Errorf("its nest in crows.yaml needs mending: %w", err)
	}
	listing := folders.List(folder.Path)
	if len(listing.Failures) > 0 {
		return "", listing.Failures[0]
	}
	if c, _, _ := d.runningServer(ctx); c != nil { // its own check has said what is wrong with it
		statuses, _ := c.Folders(ctx, nest.Name)
		for _, s := range statuses {
			if s.Path == folder.Path && s.Failed > 0 {
				return "", fmt.Errorf("%s not read: %s", count(s.Failed, "file"), s.Errors[0])
			}
		}
	}
	return fmt.Sprintf("%s, for the nest %s", count(len(listing.Files), "file"), nest.Name), nil
}
