package mcpserver

import (
	"context"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/testkit/sitetest"
	"crows.example/crows/internal/testkit/want"
)

func TestSlowWorkGivesAnIDInTimeAndGoesOn(t *testing.T) {
	for tool, arguments := range map[string]object{
		"ask":          {"nest": "n", "text": "@Hugin go"},
		"conspire":     {"nest": "n", "text": "@Hugin go", "invited": 1},
		"run_workflow": {"nest": "n", "text": "go", "steps": []object{{"id": "a", "crow": "Hugin", "task": "Write."}}},
	} {
		t.Run(tool, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, finish := sitetest.New(t), make(chan struct{})
				s.Brain.Script("Hugin", sitetest.Pauses("Wal", finish, "nuts."))
				in, toServer := io.Pipe()
				fromServer, out := io.Pipe()
				var visits atomic.Int32
				go func() {
					defer out.Close()
					_ = Serve(t.Context(), "test", in, out, func(context.Context, bool) (Visit, error) {
						visits.Add(1)
						return Visit{Flock: local{s.Flock.View()}, Unattended: true, Leave: func() { visits.Add(-1) }}, nil
					})
				}()
				p := (&site{t: t}).connect(&mcp.IOTransport{Reader: fromServer, Writer: toServer}, oldProtocol)
				call := func(tool string, arguments object, limit time.Duration) string {
					ctx, cancel := context.WithTimeout(t.Context(), limit)
					defer cancel()
					defer synctest.Wait()
					return p.call(ctx, tool, arguments)
				}

				first := call(tool, arguments, time.Minute)
				id := object{"id": s.Log()[0].ID}
				want.Holds(t, first, "get_result", s.Log()[0].ID, "Hugin is", "!error")
				want.Equal(t, "visits that keep the turns going", visits.Load(), int32(1))
				want.Holds(t, call("get_result", id, time.Second), "no result") // giving up on it cancels nothing
				close(finish)
				want.Holds(t, call("get_result", id, time.Minute), "Walnuts.")
				want.Equal(t, "visits and calls", []int{int(visits.Load()), len(s.Brain.Calls())}, []int{0, 1})
				want.Holds(t, call("get_result", object{"id": "7"}, time.Minute), "error: ", "no id")
			})
		})
	}
}
