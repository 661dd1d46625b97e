package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/notice"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/turn/wait"
)

// settings follows crows.yaml. The file is looked at before each request and each turn, so a change
// holds for the very next thing that happens, and an idle server does nothing.
type settings struct {
	connector *config.Connector
	tools     *toolbox
	log       *slog.Logger
	flock     atomic.Pointer[crows.Flock] // nil while it starts, which may already take up turns
}

func (s *settings) reload() {
	if flock := s.flock.Load(); flock != nil {
		s.connector.Reload(flock.Configure, s.log)
		s.tools.follow(s.connector.Current().MCPServers)
	}
}

func (s *settings) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.reload()
		next.ServeHTTP(w, r)
	})
}

// notifier sends notices to the addresses that crows.yaml has at the time.
func (s *settings) notifier(cfg *config.Config, o Options) unattended.Notifier {
	return notice.Sender{
		Settings: func() []notice.Address { return s.connector.Current().Notify },
		Site:     cmp.Or(cfg.PublicURL, URL(cmp.Or(o.listening, cfg.Addr))),
		Before:   s.reload,
	}
}

// sendOff waits a moment for a command's notices to be tried once. Those that are left stay queued.
func (s *Site) sendOff() {
	ctx, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	untried := func(n unattended.UnsentNotice) bool { return n.Failures == 0 }
	for {
		unsent, _ := s.Flock.View().Unattended.UnsentNotices(ctx) // if the store fails, none can be sent
		if !slices.ContainsFunc(unsent, untried) || wait.For(ctx, 10*time.Millisecond) != nil {
			return
		}
	}
}

// startFollower sets up the following of folders. It reads their list from crows.yaml anew each time.
func (s *Site) startFollower(live *settings, view *house.View) {
	s.follower = &follow.Follower{Catalog: view.Catalog, Library: view.Library, Log: s.log, Folders: func() []follow.Folder {
		live.reload()
		return live.connector.Current().Folders
	}}
	close(s.following)
}

// readFolders waits for the follower, since a tick that was missed is taken up while the flock starts.
func (s *Site) readFolders(ctx context.Context, room int64) error {
	select {
	case <-s.following:
		return s.follower.Read(ctx, room)
	case <-ctx.Done():
		return ctx.Err()
	}
}
