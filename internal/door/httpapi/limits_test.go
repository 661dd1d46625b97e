package httpapi_test

import (
	"strings"
	"testing"

	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/mcpserver"
	"crows.example/crows/internal/testkit/sitetest"
)

func TestABodyOfTooManyValuesIsRefusedAtEveryDoor(t *testing.T) {
	s := sitetest.New(t, withConnector(t), func(s *sitetest.Setup) { s.MCP = mcpserver.Handler("test") })
	routes := []string{"POST nests/n/messages", "POST nests/n/plan", "POST asides", "PATCH nests/n", "PUT crows/Wren", "POST import", "POST /mcp", "POST /v1/chat/completions"}
	for _, body := range []string{
		`{"attachments":[` + strings.Repeat("{},", inflight.MaxValues) + "{}]}",
		"{" + strings.Repeat(`"a":0,`, inflight.MaxValues) + `"a":0}`,
	} {
		for _, route := range routes {
			s.Do(route, body).Want(413, "too_large", "send shorter lists")
		}
	}
	// What stands in a text is no value.
	s.Do("PUT crows/Wren", `{"prompt":"p","name":"`+strings.Repeat("{},", inflight.MaxValues)+`"}`).Want(422, "make them the same")
}
