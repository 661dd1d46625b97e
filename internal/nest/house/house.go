// Package house puts the parts under internal/nest together, for the root package and the doors.
package house

import (
	"context"
	"time"

	"crows.example/crows/internal/nest/about"
	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/approvals"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/nest/people"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/nest/trial"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/nest/watch"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/hub"
	"crows.example/crows/internal/turn/worker"
)

// House is what all who use one flock share.
type House struct {
	Workers *worker.Shared
	Poster  *posts.Poster
	Hub     *hub.Hub
	Ticker  unattended.Ticker
}

// View is all of Crows as one person sees it. Each part checks their rights itself.
type View struct {
	Who    string
	Since  time.Time
	Limits func() record.Limits

	About      about.View
	Approvals  approvals.View
	Asides     asides.View
	Catalog    catalog.View
	Library    library.View
	Log        messages.View
	People     people.View
	Posts      posts.View
	Reports    report.View
	Tables     tables.View
	Threads    thread.View
	Topics     topics.View
	Trials     trial.View
	Unattended unattended.View
	Watch      watch.View

	house *House
}

// View gives the house as a viewer sees it.
func (h *House) View(viewer *access.Viewer) *View {
	w := h.Workers
	watching := watch.View{Viewer: viewer, Hub: h.Hub, Alive: w.Alive}
	return &View{
		Who: viewer.Who, Since: viewer.Since, Limits: viewer.Limits, house: h,

		About:      about.View{Viewer: viewer},
		Approvals:  approvals.View{Viewer: viewer, Threads: w.Threads},
		Asides:     asides.View{Viewer: viewer, Poster: h.Poster, Watch: watching, Closer: h.AsideCloser()},
		Catalog:    catalog.View{Viewer: viewer, Threads: w.Threads},
		Library:    library.View{Viewer: viewer, Library: w.Library},
		Log:        messages.View{Viewer: viewer},
		People:     people.View{Viewer: viewer, Threads: w.Threads},
		Posts:      posts.View{Viewer: viewer, Poster: h.Poster, Watch: watching},
		Reports:    report.View{Viewer: viewer, Library: w.Library},
		Tables:     tables.View{Viewer: viewer, Keeper: w.Library.Tables},
		Threads:    thread.View{Viewer: viewer, Keeper: w.Threads, HasProvider: h.hasProvider},
		Topics:     topics.View{Viewer: viewer, Threads: w.Threads},
		Trials:     trial.View{Viewer: viewer, Workers: w},
		Unattended: unattended.View{Viewer: viewer, Poster: h.Poster, Ticker: &h.Ticker},
		Watch:      watching,
	}
}

// AsideCloser gives what removes the house's asides.
func (h *House) AsideCloser() asides.Closer {
	return asides.Closer{Store: h.Workers.Store, Threads: h.Workers.Threads, Log: h.Workers.Log}
}

func (h *House) hasProvider(name string) bool { return h.Workers.Settings().HasProvider(name) }

// SignIn gives the view of whoever holds a person's token.
func (v *View) SignIn(ctx context.Context, token string) (*View, error) {
	return v.as(v.People.SignIn(ctx, token))
}

// ResumeSession gives the view of whoever holds a browser's session.
func (v *View) ResumeSession(ctx context.Context, secret, ownerToken string) (*View, error) {
	return v.as(v.People.ResumeSession(ctx, secret, ownerToken))
}

func (v *View) as(viewer *access.Viewer, err error) (*View, error) {
	if err != nil {
		return nil, err
	}
	return v.house.View(viewer), nil
}
