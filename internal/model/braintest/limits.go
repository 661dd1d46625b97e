package braintest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"crows.example/crows"
)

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
