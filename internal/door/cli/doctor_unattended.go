package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/files/folders"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/notice"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/server"
)

func (d *doctor) checkUnattended(ctx context.Context) {
	for _, folder := range d.config.Folders {
		d.check(ctx, "folder "+folder.Path, func(ctx context.Context) (string, error) { return d.checkFolder(ctx, folder) })
	}
	for _, nest := range d.nests {
		schedules, _ := d.view.Unattended.Schedules(ctx, nest.Name) // the store has just answered
		for _, s := range schedules {
			if what := "schedule " + s.Name + " in " + nest.Name; s.Problem != "" {
				d.fail(ctx, what, "%s", s.Problem)
			} else if s.PausedBecause != "" {
				d.fail(ctx, what, "it has paused itself, since %s; mend the cause, and run `crows schedule resume`", s.PausedBecause)
			}
		}
		hooks, _ := d.view.Unattended.Hooks(ctx, nest.Name)
		for _, h := range hooks {
			if h.Problem != "" {
				d.fail(ctx, "hook "+h.Name+" in "+nest.Name, "%s", h.Problem)
			}
		}
	}
}

// checkFolder lists a folder itself, and asks a running server which of its files it could not take in.
func (d *doctor) checkFolder(ctx context.Context, folder follow.Folder) (string, error) {
	nest, err := d.view.Catalog.NestKnownAs(ctx, folder.Nest)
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

func (d *doctor) checkNotices(ctx context.Context) {
	for _, address := range d.config.Notify {
		d.check(ctx, "notices to "+address.Name(), func(ctx context.Context) (string, error) { return d.checkAddress(ctx, address) })
	}
	unsent, _ := d.view.Unattended.UnsentNotices(ctx) // the store has just answered
	failed := slices.DeleteFunc(unsent, func(n unattended.UnsentNotice) bool { return n.Failures == 0 })
	for len(failed) > 0 {
		newest, all := failed[0], len(failed)
		failed = slices.DeleteFunc(failed, func(n unattended.UnsentNotice) bool { return n.Address == newest.Address })
		d.fail(ctx, "notices to "+newest.Address, "%s not sent, the newest since %s: %s",
			count(all-len(failed), "notice"), newest.QueuedAt.Local().Format(display.TimeLayout), newest.Error)
	}
}

func (d *doctor) checkAddress(ctx context.Context, a notice.Address) (string, error) {
	for _, name := range a.Nests {
		if _, err := d.view.Catalog.NestKnownAs(ctx, name); err != nil {
			return "", fmt.Errorf("its nests in crows.yaml need mending: %w", err)
		}
	}
	if err := a.Check(); err != nil {
		return "", err
	}
	found := fmt.Sprintf("for %s, in %s",
		cmp.Or(strings.Join(words.Each(a.On, func(on unattended.Occasion) string { return string(on) }), ", "), "every occasion"), cmp.Or(strings.Join(a.Nests, ", "), "every nest"))
	if len(a.From) > 0 {
		found += ", from " + strings.Join(a.From, ", ")
	}
	if a.Format == notice.JSON && len(a.Key) == 0 {
		found += "; unsigned, since it has no secret"
	}
	if !d.notify {
		return found + "; --notify sends a test", nil
	}
	thread := crows.Thread{Settled: true, Replies: []crows.Message{},
		Message: crows.Message{Author: crows.Owner, Kind: crows.Say, Body: "This is a test from crows doctor.", CreatedAt: time.Now().UTC()}}
	test := unattended.Notice{ID: "msg_" + rand.Text(), Type: notice.Test, Thread: thread}
	return found + "; it took a test", a.Send(ctx, test, cmp.Or(d.config.PublicURL, server.URL(d.config.Addr)))
}
