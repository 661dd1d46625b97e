package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crows.example/crows/internal/config"
	"crows.example/crows/internal/nest/notice"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/turn/wait"
)

// notifier sends notices to the addresses that crows.yaml has at the time.
func (s *settings) notifier(cfg *config.Config, o Options) unattended.Notifier {
	return notice.Sender{
		Settings: func() []notice.Address { return s.connector.Current().Notify },
		Site:     cmp.Or(cfg.PublicURL, URL(cmp.Or(o.listening, cfg.Addr))),
		Before:   s.reload,
	}
}

// sendOff gives a command's notices a moment for their first try. What is left stays queued.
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
