package openaiapi_test

import (
	"context"
	"encoding/json"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

// drain gives the rest of a stream's text, and its last event's data.
func drain(t *testing.T, events iter.Seq[sitetest.Event]) (text, last string) {
	t.Helper()
	for event := range events {
		text, last = text+contentOf(t, event), event.Data
	}
	return text, last
}

func contentOf(t *testing.T, event sitetest.Event) string {
	t.Helper()
	var chunk completion
	if event.Comment == "" && event.Data != "[DONE]" {
		if err := json.Unmarshal([]byte(event.Data), &chunk); err != nil {
			t.Fatal(err)
		}
	}
	if len(chunk.Choices) == 0 {
		return ""
	}
	return chunk.Choices[0].Delta.Content
}

func TestTextLeavesBeforeTheAnswerIsWhole(t *testing.T) {
	for _, model := range []string{"crow:Hugin", "nest:n"} {
		synctest.Test(t, func(t *testing.T) {
			resume, start := make(chan struct{}), time.Now()
			s := scripted(t, script{"Quill": {sitetest.Says(relay)}, "Hugin": {sitetest.Pauses("KIND: deliver\nBlack wings, ", resume, "bright ideas.")}})
			events := s.Do(complete, question(model, true)).Events()
			var first string
			for event := range events {
				if first = contentOf(t, event); first != "" || time.Since(start) > time.Second {
					break
				}
			}
			close(resume)
			if rest, _ := drain(t, events); first != "Black wings," || rest != " bright ideas." {
				t.Errorf("%s sent %q and then %q", model, first, rest)
			}
		})
	}
}

func TestToolsWithoutSetUpLeaveAStreamWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		looks := slowly(func(_ context.Context, call crows.Call) (crows.Reply, error) {
			call.Stream("KIND: deliver\nLet me look.")
			return crows.Reply{Text: "Let me look.", ToolCalls: []crows.ToolCall{{Name: "list_documents"}}}, nil
		})
		s := scripted(t, script{"Quill": {sitetest.Says(relay)}, "Hugin": {looks, says("There is one.")}})
		s.Do("PUT nests/n/documents/a.md", "Rye.").Want(200)
		if text, last := drain(t, s.Do(complete, question("nest:n", true)).Events()); text != "Let me look.\n\nThere is one." || last != "[DONE]" {
			t.Errorf("it sent %q, and last %s", text, last)
		}
	})
}

func TestCopiedPassagesThatHaveStreamedStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const copies = "It is rye. [1]\n\nSources:\n<passage number=\"[1]\" path=\"a.md\">\nRye.\n</passage>"
		s := scripted(t, script{"Quill": {sitetest.Says(`RELAY {"crow":"Hugin","task":"Read a.md"}`)}, "Hugin": {says(copies)}})
		s.Do("PUT nests/n/documents/a.md", "Rye.").Want(200)
		if text, last := drain(t, s.Do(complete, question("nest:n", true)).Events()); !strings.HasPrefix(text, copies) || last != "[DONE]" {
			t.Errorf("it sent %q, and last %s", text, last)
		}
	})
}

func TestAStreamsChunks(t *testing.T) {
	s := sitetest.New(t)
	text := s.Do(complete, `{"model":"crow:Hugin","stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":"hi"}]}`).Want(200).Text()
	for _, phrase := range []string{
		`"object":"chat.completion.chunk"`, `"delta":{"role":"assistant","content":""},"finish_reason":null`, `"delta":{},"finish_reason":"stop"`,
		`"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}`, "data: [DONE]\n\n",
	} {
		var found bool
		if _, text, found = strings.Cut(text, phrase); !found {
			t.Fatalf("%s is missing, or out of order", phrase)
		}
	}
}

func TestAStreamThatCannotEndWellEndsInAnError(t *testing.T) {
	breaks := func(kind crows.FaultKind) crows.BrainFunc {
		return slowly(func(_ context.Context, call crows.Call) (crows.Reply, error) {
			call.Stream("KIND: deliver\nBlack wings, ")
			return crows.Reply{}, &crows.Fault{Kind: kind, Message: "the line dropped"}
		})
	}
	for _, c := range []struct {
		name       string
		steps      []crows.BrainFunc
		text, last string
	}{
		{"a second try says something else", []crows.BrainFunc{breaks(crows.FaultPassing), says("White wings, and more words.")}, "Black wings,", `"code":"answer_changed"`},
		{"there is no second try", []crows.BrainFunc{breaks(crows.FaultFinal)}, "Black wings,", `"code":"model_error"`},
		{"but a second try may go on from the first", []crows.BrainFunc{breaks(crows.FaultPassing), says("Black wings, again.")}, "Black wings, again.", "[DONE]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				text, last := drain(t, scripted(t, script{"Hugin": c.steps}).Do(complete, question("crow:Hugin", true)).Events())
				if text != c.text || !strings.Contains(last, c.last) {
					t.Errorf("got %q and %s, want %q and %s", text, last, c.text, c.last)
				}
			})
		})
	}
}

func TestASilentStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, heard := scripted(t, script{"Hugin": {sitetest.Pauses("", nil, "")}}), time.Now()
		var last sitetest.Event
		for last = range s.Do(complete, question("crow:Hugin", true)).Events() {
			if time.Since(heard) > 15*time.Second {
				t.Fatalf("it was silent for %s", time.Since(heard))
			}
			heard = time.Now()
		}
		if !strings.Contains(last.Data, `"code":"timeout"`) {
			t.Errorf("it ended in %+v", last)
		}
	})
}

func TestHangingUpCancels(t *testing.T) {
	for _, stream := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			cancelled := make(chan time.Time, 1)
			s := scripted(t, script{"Hugin": {func(ctx context.Context, _ crows.Call) (crows.Reply, error) {
				<-ctx.Done()
				cancelled <- time.Now()
				return crows.Reply{}, ctx.Err()
			}}})
			hangUp := time.Now().Add(5 * time.Second)
			ctx, cancel := context.WithDeadline(t.Context(), hangUp)
			defer cancel()
			if reply, err := s.Send(ctx, complete, question("crow:Hugin", stream)); err == nil {
				drain(t, reply.Events())
			}
			if at := <-cancelled; !at.Equal(hangUp) {
				t.Errorf("stream %t: the call went on for %s", stream, at.Sub(hangUp))
			}
		})
	}
}

func TestACompletionEndsAtOnceWithItsRight(t *testing.T) {
	for name, end := range map[string]func(sitetest.Site){
		"token revoked": func(s sitetest.Site) { s.Do("DELETE people/ada", nil).Want(204) },
		"shown out":     func(s sitetest.Site) { s.Do("PATCH nests/n", `{"people":[]}`).Want(200) },
	} {
		for _, model := range []string{"crow:Hugin", "nest:n"} {
			t.Run(name+"/"+model, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					resume := make(chan struct{})
					s := scripted(t, script{"Quill": {sitetest.Says(relay)}, "Hugin": {sitetest.Pauses("KIND: deliver\nBlack wings, ", resume, "secret ideas.")}})
					events := s.Person("ada", "n").Do(complete, question(model, true)).Events()
					end(s)
					synctest.Wait()
					close(resume)
					if text, last := drain(t, events); strings.Contains(text, "secret") || !strings.Contains(last, `"error"`) {
						t.Errorf("the stream went on with %q, and ended in %s", text, last)
					}
				})
			})
		}
	}
}
