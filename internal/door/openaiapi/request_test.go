package openaiapi

import (
	"strings"
	"testing"

	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/asides"
)

// FuzzRequest holds that any body is either refused as the client's fault or gives a post.
func FuzzRequest(f *testing.F) {
	f.Add(`{"model":"m","messages":[{"role":"system","content":null},{"role":"user","content":"hi"}]}`)
	f.Add(`{"model":"m","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:;base64,aGk="}}]}]}`)
	f.Add(`{"model":"m","messages":[null,{"role":"user","content":[null,7]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var aside asides.Aside
		request, err := parse([]byte(body))
		if err == nil {
			err = request.fill(&aside)
		}
		if err != nil && problem.Of(err).Status >= 500 || err == nil && strings.TrimSpace(aside.Post.Body) == "" {
			t.Errorf("got %+v and %v", aside, err)
		}
	})
}
