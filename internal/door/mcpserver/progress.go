package mcpserver

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat keeps clients and proxies from giving up on a slow model.
const heartbeat = 10 * time.Second

// progress tells a client what is going on, if it asked to be told.
type progress struct {
	news chan string
	done chan struct{}
	last atomic.Value // the newest message
}

func startProgress(ctx context.Context, request *mcp.CallToolRequest) *progress {
	p := &progress{news: make(chan string, 64), done: make(chan struct{})}
	token := request.Params.GetProgressToken()
	if token == nil {
		close(p.done)
		return p
	}
	go func() {
		defer close(p.done)
		latest, more := "Waiting for the crows", true
		for count := 1.0; ; count++ {
			select {
			case latest, more = <-p.news:
			case <-time.After(heartbeat):
			}
			if !more {
				return
			}
			// A client that is gone ends the call by other means.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: latest})
		}
	}()
	return p
}

// report drops its message rather than wait for a slow client.
func (p *progress) report(message string) {
	p.last.Store(message)
	select {
	case p.news <- message:
	default:
	}
}

func (p *progress) lastNews() string {
	last, _ := p.last.Load().(string)
	return cmp.Or(last, "they are waiting for their turn")
}

// stop waits for the last notification, since none may follow the result.
func (p *progress) stop() {
	close(p.news)
	<-p.done
}
