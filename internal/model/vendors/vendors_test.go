package vendors

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"reflect"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
)

const (
	picture   = "cG5n" // "png"
	arguments = `{"path":"a.md"}`
)

var schema = map[string]any{"path": map[string]any{"type": "string"}}

var replySchema = map[string]any{"type": "object", "properties": schema, "required": []string{"path"}, "additionalProperties": false}

// server answers every request with one file from testdata.
type server struct {
	url      string
	requests chan request
}

type request struct {
	path, body string
	header     http.Header
}

func serve(t *testing.T, name string) server {
	stream, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	requests := make(chan request, 3)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.URL.Path, string(body), r.Header}
		w.Header().Set("Content-Type", map[string]string{".sse": "text/event-stream", ".json": "application/json"}[path.Ext(name)])
		_, _ = w.Write(stream)
	}))
	t.Cleanup(s.Close)
	return server{s.URL, requests}
}

// secondStep has a brain ask, with all that a call can hold, and then answer the stream's tool call.
func (s server) secondStep(t *testing.T, brain crows.Brain) (crows.Reply, request) {
	call := braintest.Ask("What is this?")
	call.Chat[0].Parts = append(call.Chat[0].Parts, crows.Part{Image: []byte("png"), ImageType: "image/png"})
	call.Effort, call.StreamReasoning, call.Temperature = "high", func(string) {}, new(0.5)
	call.Tools = []crows.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}}
	call.Schema = json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)
	reply := braintest.Answer(t, brain, call)
	<-s.requests
	braintest.Answer(t, brain, braintest.After(call, reply))
	return reply, <-s.requests
}

func wantSameRequest(t *testing.T, ours, theirs request) {
	t.Helper()
	braintest.WantJSON(t, ours.body, theirs.body)
	if ours.path != theirs.path {
		t.Errorf("posted to %s, and the SDK to %s", ours.path, theirs.path)
	}
	for _, name := range []string{"Authorization", "Content-Type", "Anthropic-Version"} {
		if ours.header.Get(name) != theirs.header.Get(name) {
			t.Errorf("%s is %q, and the SDK's %q", name, ours.header.Get(name), theirs.header.Get(name))
		}
	}
}

func wantSameReply(t *testing.T, ours, theirs crows.Reply) {
	t.Helper()
	ours.Opaque = nil // the next request shows it
	if !reflect.DeepEqual(ours, theirs) || ours.Text == "" || ours.CachedTokens == 0 || ours.CacheWriteTokens == 0 {
		t.Errorf("read %+v, and the SDK %+v", ours, theirs)
	}
}
