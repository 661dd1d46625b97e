package mcpserver

import (
	"io"
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows/internal/testkit/sitetest"
)

const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`

func mounted(t *testing.T, maxBodyBytes int) sitetest.Site {
	t.Helper()
	s := sitetest.New(t, func(s *sitetest.Setup) {
		s.MCP, s.Guardrails.MaxBodyBytes, s.Guardrails.MaxAttachmentBytes = Handler("test"), maxBodyBytes, 0
	})
	return s.With("Content-Type", "application/json").With("Accept", "application/json, text/event-stream")
}

func TestARequestIsBoundedByMaxBodyBytes(t *testing.T) {
	long := strings.Repeat(" ", 1<<20+100) + ping
	mounted(t, math.MaxInt).Do("POST /mcp", long).Want(200, `"result"`)
	mounted(t, 10).Do("POST /mcp", long).Want(413, "MaxBodyBytes")
}

func TestARequestThatNeverArrivesIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, sender := io.Pipe()
		defer sender.Close()
		mounted(t, 10).Do("POST /mcp", body).Want(400, "unreadable")
	})
}
