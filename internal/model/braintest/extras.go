package braintest

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// Refusing gives a brain whose server answers 400 with a complaint to any request that holds these
// words, and this stream to the others. Its function gives the requests since it was last called.
func (d Dialect) Refusing(t *testing.T, words, complaint, stream string) (brain Brain, requests func() []string) {
	var mu sync.Mutex
	var seen []string
	brain = d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		seen = append(seen, string(body))
		mu.Unlock()
		if strings.Contains(string(body), words) {
			http.Error(w, `{"error":{"message":`+Quote(complaint)+`}}`, http.StatusBadRequest)
		} else {
			send(w, r, stream)
		}
	})
	return brain, func() []string {
		mu.Lock()
		defer mu.Unlock()
		since := seen
		seen = nil
		return since
	}
}

// After gives the call that follows a reply's tool calls.
func After(call crows.Call, reply crows.Reply) crows.Call {
	asked, told := crows.ChatTurn{Role: crows.Assistant, ToolCalls: reply.ToolCalls, Opaque: reply.Opaque}, crows.ChatTurn{Role: crows.User}
	if reply.Text != "" {
		asked.Parts = []crows.Part{{Text: reply.Text}}
	}
	for _, c := range reply.ToolCalls {
		told.ToolResults = append(told.ToolResults, crows.ToolResult{ID: c.ID, Text: "ok"})
	}
	call.Chat = append(slices.Clone(call.Chat), asked, told)
	return call
}

func (d Dialect) sendsEffort(t *testing.T) {
	brain, requests := d.Refusing(t, `"high"`, "This model does not support the effort parameter.", d.Says("ok"))
	for _, c := range []struct{ model, effort, sent string }{
		{"m", "", "[]"},
		{"m", "high", "[high ]"},
		{"m", "high", "[]"},
		{"m", "medium", "[medium]"},
		{"another", "high", "[high ]"},
	} {
		call := Ask("Well?")
		call.Model, call.Effort = c.model, c.effort
		Answer(t, brain, call)
		sent := words.Each(requests(), func(body string) string { return gjson.Get(body, d.EffortPath).Str })
		if fmt.Sprint(sent) != c.sent {
			t.Errorf("%+v: sent the efforts %q", c, sent)
		}
	}

	brain, requests = d.Refusing(t, "Well?", "No effort will help.", "")
	call := Ask("Well?")
	call.Effort = "high"
	for range 2 {
		_, err := brain.Think(t.Context(), call)
		WantFault(t, err, crows.FaultFinal, "No effort will help")
		if n := len(requests()); n != 2 {
			t.Errorf("a refusal that was not about the effort took %d requests", n)
		}
	}
}

func (d Dialect) sendsHeaders(t *testing.T) {
	const token, title = "gateway-0123456789", "The Rookery Team"
	headers := map[string]string{"cf-aig-authorization": "Bearer " + token, "X-Team": "blue", "X-Title": title}
	bodies := make(chan string, 1)
	brain := d.WithHeaders(d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			if r.Header.Get(name) != value || r.Header.Get("Authorization") != "Bearer "+Key {
				t.Errorf("%s got the headers %v", r.URL.Path, r.Header)
			}
		}
		send(w, r, <-bodies)
	}), headers)

	bodies <- d.Says(title+" has a blue ", token[:9], token[9:])
	call, shown := Ask("Well?"), ""
	call.Stream = func(text string) { shown += text }
	if got, want := Answer(t, brain, call).Text, title+" has a blue [key]"; got != want || shown != want {
		t.Errorf("got %q and streamed %q, want %q", got, shown, want)
	}
	bodies <- `{"error":{"message":"` + token + ` is not for team blue"}}`
	_, err := brain.Models(t.Context())
	WantFault(t, err, crows.FaultPassing, "[key] is not for team [key]")
}
