package server

import (
	"context"

	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/house"
)

// startFollower makes the follower of the folders that crows.yaml has at the time.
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
