package braintest

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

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

// cutsLongReplies has each server hold its connection, so a brain that read on would never return.
func (d Dialect) cutsLongReplies(t *testing.T) {
	const room = 100 * 10 * 4 // Ask's limit, ten times over, in bytes
	long := strings.Repeat("鴉", room)
	for name, c := range map[string]struct {
		script Script
		read   int
	}{
		"text":                        {Script{Pieces: strings.SplitAfter(strings.Repeat("caw ", room), " ")}, room},
		"one piece":                   {Script{Pieces: []string{long}}, room - 1},
		"reasoning":                   {Script{Reasoning: long, Pieces: []string{"caw"}}, room - 1},
		"reasoning and text together": {Script{Reasoning: strings.Repeat("m", room/2), Pieces: []string{strings.Repeat("c", room/2+1)}}, room},
		"arguments":                   {Script{Calls: []crows.ToolCall{{ID: "a", Name: "write", Arguments: `{"text":"` + long + `"}`}}}, 0},
	} {
		frames := d.Frames(c.script)
		hungUp := make(chan struct{})
		call, shown := Ask("Well?"), ""
		call.Stream = func(text string) { shown += text }
		reply := Answer(t, d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			send(w, r, strings.Join(frames[:len(frames)-1], ""))
			<-r.Context().Done()
			close(hungUp)
		}), call)
		<-hungUp
		if read := reply.Reasoning + reply.Text; !reply.Truncated || len(read) != c.read || !utf8.ValidString(read) || shown != reply.Text || reply.ToolCalls != nil {
			t.Errorf("%s: read %d bytes and %d calls, showed %d bytes, truncated: %t", name, len(read), len(reply.ToolCalls), len(shown), reply.Truncated)
		}
	}
	if reply := Answer(t, d.Serve(t, Sends(d.Whole(long))), Ask("Well?")); !reply.Truncated || len(reply.Text) != room-1 {
		t.Errorf("not streamed: read %d bytes, truncated: %t", len(reply.Text), reply.Truncated)
	}
	if reply := Answer(t, d.Serve(t, Sends(d.Says(strings.Repeat("c", room)))), Ask("Well?")); reply.Truncated {
		t.Error("a reply that just fits was cut")
	}
}

func (d Dialect) cutsManyCalls(t *testing.T) {
	var script Script
	for i := range 2000 {
		script.Calls = append(script.Calls, crows.ToolCall{ID: fmt.Sprint("id", i), Name: "list", Arguments: "{}"})
	}
	reply := Answer(t, d.Serve(t, Sends(d.stream(script))), Ask("Well?"))
	if !reply.Truncated || len(reply.ToolCalls) != 128 || reply.ToolCalls[127] != script.Calls[127] {
		t.Errorf("read %d calls, truncated: %t", len(reply.ToolCalls), reply.Truncated)
	}
}

func (d Dialect) refusesCrowdedEvents(t *testing.T) {
	crowd := `{"choices":[` + strings.Repeat("{},", 100_000) + "{}]}"
	for _, body := range []string{crowd, "data: " + crowd + "\n\n"} {
		_, err := d.Serve(t, Sends(body)).Think(t.Context(), Ask("Well?"))
		WantFault(t, err, crows.FaultFinal, "far past its limit")
	}
}
