package server

import (
	"log/slog"
	"net/http"
	"sync/atomic"

	"crows.example/crows"
	"crows.example/crows/internal/config"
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
