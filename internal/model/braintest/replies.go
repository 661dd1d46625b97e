package braintest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crows.example/crows"
)

func (d Dialect) streams(t *testing.T) {
	frames, shown := d.Frames(Script{Reasoning: "hmm", Pieces: []string{"Black ", "wings."}}), make(chan string, 3)
	brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		send(w, r, strings.Join(frames[:len(frames)-1], ""))
		if got := <-shown + <-shown + <-shown; got != "(hmm)Black wings." {
			t.Errorf("streamed %q", got)
		}
		send(w, r, frames[len(frames)-1])
	})
	call := Ask("Well?")
	call.Stream = func(text string) { shown <- text }
	call.StreamReasoning = func(text string) { shown <- "(" + text + ")" }
	want := crows.Reply{Text: "Black wings.", Reasoning: "hmm", InputTokens: 700, CachedTokens: 200, CacheWriteTokens: 100, OutputTokens: 300}
	if got := Answer(t, brain, call); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func (d Dialect) readsEveryFraming(t *testing.T) {
	text := "größer 鴉 " + strings.Repeat("caw ", 20_000) + `"error"` // one line of over 64 KB
	plain, call := d.Says(text), Ask("Well?")
	call.MaxTokens = 4096
	for name, body := range map[string]string{
		"plain":                    plain,
		"CRLF":                     strings.ReplaceAll(plain, "\n", "\r\n"),
		"no space after the colon": strings.ReplaceAll(plain, "data: ", "data:"),
		"no final blank line":      strings.TrimSpace(plain),
		"a byte order mark":        "\ufeff" + plain,
		"keep-alives":              "\n\n" + d.KeepAlive + strings.Join(d.Frames(Script{Pieces: []string{text}}), d.KeepAlive),
		"an unknown event":         "event: news\ndata: {\"type\":\"news\",\"error\":null}\n\n" + plain,
		"an empty event":           "data:\n\n" + plain,
		"not streamed":             "\n\n" + d.Whole(text),
	} {
		if reply, err := d.Serve(t, Sends(body)).Think(t.Context(), call); err != nil || reply.Text != text {
			t.Errorf("%s: got %.40q, %v", name, reply.Text, err)
		}
	}
}

func (d Dialect) ignoresCuts(t *testing.T) {
	body := d.stream(Script{Reasoning: "hm", Pieces: []string{"größer ", "鴉"}, Calls: []crows.ToolCall{{ID: "a", Name: "read", Arguments: `{"n":1}`}}})
	want := Answer(t, d.Serve(t, Sends(body)), Ask("Well?"))
	for _, size := range []int{1, 2, 7, 100} {
		brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			for piece := range slices.Chunk([]byte(body), size) {
				send(w, r, string(piece))
			}
		})
		if got := Answer(t, brain, Ask("Well?")); !reflect.DeepEqual(got, want) {
			t.Errorf("in pieces of %d bytes: got %+v, want %+v", size, got, want)
		}
	}
}

func (d Dialect) readsEndings(t *testing.T) {
	for _, pieces := range [][]string{{"the who"}, nil} {
		reply := Answer(t, d.Serve(t, Sends(d.stream(Script{Pieces: pieces, Truncated: true}))), Ask("Well?"))
		if !reply.Truncated || reply.Text != strings.Join(pieces, "") {
			t.Errorf("at the limit: got %+v", reply)
		}
	}
	reply, err := d.Serve(t, Sends(d.stream(Script{Refused: true}))).Think(t.Context(), Ask("Well?"))
	WantFault(t, err, crows.FaultRefused)
	if reply.InputTokens != 700 {
		t.Errorf("a refusal is billed too, but counted %d tokens", reply.InputTokens)
	}
}

func (d Dialect) readsToolCalls(t *testing.T) {
	read, list := crows.ToolCall{ID: "a", Name: "read", Arguments: `{"path":"größer.md"}`}, crows.ToolCall{ID: "b", Name: "list"}
	for name, c := range map[string]struct {
		script Script
		want   []crows.ToolCall
	}{
		"two, one without arguments": {Script{Calls: []crows.ToolCall{read, list}}, []crows.ToolCall{read, {ID: "b", Name: "list", Arguments: "{}"}}},
		"one id twice":               {Script{Calls: []crows.ToolCall{read, {ID: "a", Name: "list"}}}, []crows.ToolCall{read, {Name: "list", Arguments: "{}"}}},
		"{} before the arguments":    {Script{Calls: []crows.ToolCall{{ID: "a", Name: "read", Arguments: "{}" + read.Arguments}}}, []crows.ToolCall{read}},
		"cut in its arguments":       {Script{Calls: []crows.ToolCall{read, {ID: "b", Name: "write", Arguments: `{"te`}}, Truncated: true}, []crows.ToolCall{read}},
		"cut before its arguments":   {Script{Calls: []crows.ToolCall{read, list}, Truncated: true}, []crows.ToolCall{read}},
	} {
		if got := Answer(t, d.Serve(t, Sends(d.stream(c.script))), Ask("Well?")).ToolCalls; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func (d Dialect) refusesHalves(t *testing.T) {
	half := d.unfinished("the who")
	for name, handler := range map[string]http.HandlerFunc{
		"a clean end":               Sends(half),
		"an end inside an event":    Sends(half + `data: {"cho`),
		"an error event":            Sends(half + d.Overloaded),
		"an error before the end":   Sends(half + d.Overloaded + strings.TrimPrefix(d.Says("the who"), half)),
		"a lost event":              Sends(half + "data: {oops}\n\n" + strings.TrimPrefix(d.Says("the who"), half)),
		"an end marker alone":       Sends(half + "data: [DONE]\n\n"),
		"a connection that is lost": func(w http.ResponseWriter, r *http.Request) { send(w, r, half); panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := d.Serve(t, handler).Think(t.Context(), Ask("Well?"))
			WantFault(t, err, crows.FaultPassing)
			if reply.Text != "the who" {
				t.Errorf("the text that was seen is %q", reply.Text)
			}
		})
	}
}

// sortsErrors shows that a brain hands every error over; package fault has the whole table.
func (d Dialect) sortsErrors(t *testing.T) {
	seeing := Ask("What is this?")
	seeing.Chat[0].Parts = append(seeing.Chat[0].Parts, crows.Part{Image: []byte("png"), ImageType: "image/png"})
	for _, c := range []struct {
		status int
		body   string
		kind   crows.FaultKind
		says   string
	}{
		{429, `{"error":{"message":"slow down"}}`, crows.FaultPassing, "slow down"},
		{502, `<html><title>Bad Gateway</title></html>`, crows.FaultPassing, "Bad Gateway"},
		{401, `{"error":{"message":"Incorrect API key: ` + Key + `"}}`, crows.FaultFinal, "Incorrect API key"},
		{400, `[{"error":{"message":"prompt is too long"}}]`, crows.FaultOverflow, "context_tokens"},
		{400, `{"error":"this model takes no image input"}`, crows.FaultNoImages, "no image"},
		{200, `{"error":{"code":402,"message":"no credit"}}`, crows.FaultFinal, "no credit"},
		{200, "event: error\ndata: {\"message\":\"greater than the context length\"}\n\n", crows.FaultOverflow, "context"},
		{200, "error: {\"code\":400,\"message\":\"exceeds the available context size\"}\n\n", crows.FaultOverflow, "context"},
		{200, `<!doctype html><p>Welcome`, crows.FaultFinal, "base URL"},
		{200, `{"status":"ok"}`, crows.FaultFinal, "base URL"},
		{200, ``, crows.FaultPassing, "broke off"},
	} {
		t.Run(c.says, func(t *testing.T) {
			var calls atomic.Int32
			_, err := d.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
				calls.Add(1)
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}).Think(t.Context(), seeing)
			WantFault(t, err, c.kind, c.says)
			fault, _ := errors.AsType[*crows.Fault](err)
			if calls.Load() != 1 || c.status != 200 && fault.RetryAfter != 2*time.Second {
				t.Errorf("made %d calls, and would wait %s", calls.Load(), fault.RetryAfter)
			}
		})
	}
}

func (d Dialect) timesOut(t *testing.T) {
	for _, start := range []string{"", d.unfinished("the who")} {
		origin := listen(t, func(w http.ResponseWriter, r *http.Request) {
			send(w, r, start)
			for ticks := time.Tick(time.Millisecond); r.Context().Err() == nil; <-ticks {
				send(w, r, d.KeepAlive)
			}
		})
		_, err := d.New(origin, Key, 20*time.Millisecond).Think(t.Context(), Ask("Well?"))
		WantFault(t, err, crows.FaultPassing, "sent nothing", "idle_timeout")
	}
}

func (d Dialect) waitsForSilentThought(t *testing.T) {
	if d.BeginsThinking == "" {
		t.Skip("this format does not announce thinking")
	}
	origin := listen(t, func(w http.ResponseWriter, r *http.Request) {
		send(w, r, d.unfinished("Let me think.")+d.BeginsThinking)
		<-r.Context().Done()
	})
	_, err := d.New(origin, Key, 100*time.Millisecond).Think(t.Context(), Ask("Well?"))
	WantFault(t, err, crows.FaultPassing, "sent nothing for 500ms")
}

func (d Dialect) hangsUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hungUp := make(chan struct{})
	brain := d.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		send(w, r, d.unfinished("the who"))
		<-r.Context().Done()
		close(hungUp)
	})
	call := Ask("Well?")
	call.Stream = func(string) { cancel() }
	if _, err := brain.Think(ctx, call); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	<-hungUp
}
