package openaiapi_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	complete = "POST /v1/chat/completions"
	relay    = `RELAY {"crow":"Hugin","task":"draft the tagline"}`
)

// completion is what a client reads of a reply or a chunk.
type completion struct {
	ID, Object, Model string
	Choices           []struct {
		Message, Delta struct{ Role, Content string }
		Finish         string `json:"finish_reason"`
	}
	Usage map[string]int
	Error struct{ Message, Type, Code string }
}

func question(model string, stream bool) string {
	return fmt.Sprintf(`{"model":%q,"stream":%t,"messages":[{"role":"user","content":"A tagline? @Munin"}]}`, model, stream)
}

func fails(context.Context, crows.Call) (crows.Reply, error) {
	return crows.Reply{}, errors.New("bad key")
}

type script map[string][]crows.BrainFunc

func scripted(t *testing.T, steps script) sitetest.Site {
	t.Helper()
	s := sitetest.New(t, func(s *sitetest.Setup) { s.Plugs.Tools = sitetest.Tools{AutoApproved: true} })
	s.Do("POST nests", `{"name":"hands","members":["Hugin","Munin"],"handoffs":true}`).Want(201)
	s.Do("PUT crows/Soot", `{"prompt":"You write.","tools":["notes"]}`).Want(200)
	for crow, replies := range steps {
		s.Brain.Script(crow, replies...)
	}
	return s
}

// slowly lets a stream see each step's text before the step ends.
func slowly(step crows.BrainFunc) crows.BrainFunc {
	return func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		defer time.Sleep(100 * time.Millisecond) // synctest's time
		return step(ctx, call)
	}
}

func says(text string) crows.BrainFunc { return slowly(sitetest.Says(text)) }

// greetsThenRelays streams words that a relay then makes void.
func greetsThenRelays(crow string) crows.BrainFunc {
	return func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		resume := make(chan struct{})
		time.AfterFunc(100*time.Millisecond, func() { close(resume) })
		return sitetest.Pauses("Gladly, one moment.\n", resume, `RELAY {"crow":"`+crow+`","task":"go"}`)(ctx, call)
	}
}

func TestTheAnswerIsTheSameStreamedOrNot(t *testing.T) {
	for _, c := range []struct {
		name, model string
		script      script
		want        string
	}{
		{"a crow, whoever is mentioned", "crow:Hugin", script{"Hugin": {says("KIND: deliver\n\nBlack wings. \n\n")}}, "Black wings."},
		{"a name in another case", "Crow:hugin", nil, "I am Hugin."},
		{"after reasoning", "crow:Hugin", script{"Hugin": {says("<think>hm</think>Black wings.")}}, "Black wings."},
		{"after a claim", "crow:Hugin", script{"Hugin": {says("KIND: claim\nOn it, give me a moment."), says("Done.")}}, "Done."},
		{"after a tool", "crow:Soot", script{"Soot": {slowly(sitetest.UsesTool("Let me write that down."))}}, "I am Soot."},
		{"Quill's own", "nest:n", script{"Quill": {says("Hello.")}}, "Hello."},
		{"a relay", "nest:n", script{"Quill": {greetsThenRelays("Hugin")}}, "I am Hugin."},
		{"a handoff", "nest:hands", script{"Quill": {says(relay)}, "Hugin": {greetsThenRelays("Munin")}}, "I am Munin."},
		{"a murder", "nest:n", script{"Quill": {says(`RELAY {"crow":["Munin","Hugin"],"task":"go"}`)}, "Munin": {says("First.")}},
			"**Munin**\n\nFirst.\n\n**Hugin**\n\nI am Hugin."},
		{"a verdict", "conspiracy:n", script{"Quill": {says("They agree.")}, "Hugin": {says("Yes.")}}, "They agree.…"},
		{"a verdict despite a stall", "conspiracy:n", script{"Quill": {says("One view.")}, "Hugin": {fails}}, "One view.…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				whole := sitetest.JSON[completion](scripted(t, c.script).Do(complete, question(c.model, false)).Want(200))
				streamed, last := drain(t, scripted(t, c.script).Do(complete, question(c.model, true)).Events())
				for _, got := range []string{whole.Choices[0].Message.Content, streamed} {
					if start, open := strings.CutSuffix(c.want, "…"); got != c.want && (!open || !strings.HasPrefix(got, start)) {
						t.Errorf("got %q, want %q", got, c.want)
					}
				}
				if last != "[DONE]" {
					t.Errorf("the stream ended in %s", last)
				}
			})
		})
	}
}

func TestTheClientsMessagesAreTheWholeHistory(t *testing.T) {
	var picture bytes.Buffer
	s := sitetest.New(t)
	s.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	s.Do("POST nests/n/messages", `{"body":"a private note","kind":"say"}`).Want(201)
	s.Brain.Script("Quill", sitetest.Says(relay))
	got := sitetest.JSON[completion](s.Do(complete, `{"model":"nest:n","top_p":1,"tools":[],"n":1,"user":null,"messages":[
		{"role":"system","content":"Answer in Dutch."},
		{"role":"developer","content":[{"type":"text","text":"Be brief."}]},
		{"role":"user","content":"We sell bread.","name":"ada"},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1"}]},
		{"role":"tool","content":"rye and spelt","tool_call_id":"1"},
		{"role":"assistant","content":"Noted."},
		{"role":"user","content":[
			{"type":"image_url","image_url":{"url":"data:image/png;base64,`+base64.StdEncoding.EncodeToString(picture.Bytes())+`"}},
			{"type":"file","file":{"filename":"a.md","file_data":"data:text/markdown;base64,d2FsbnV0cw=="}}]}]}`).Want(200))

	if got.Object != "chat.completion" || got.Model != "nest:n" || got.Choices[0].Finish != "stop" || got.Usage["prompt_tokens"] != 20 || got.Usage["total_tokens"] != 24 {
		t.Errorf("got %+v", got)
	}
	call := s.Brain.Calls()[1]
	seen, images := call.System, 0
	for _, turn := range call.Chat {
		for _, part := range turn.Parts {
			if seen += part.Text; bytes.Equal(part.Image, picture.Bytes()) {
				images++
			}
		}
	}
	for _, phrase := range []string{"Answer in Dutch.", "Be brief.", "We sell bread.", "rye and spelt", "Noted.", "walnuts"} {
		if !strings.Contains(seen, phrase) {
			t.Errorf("Hugin did not see %q in %s", phrase, seen)
		}
	}
	if images != 1 || strings.Contains(seen, "private note") || len(s.Log()) != 1 {
		t.Errorf("Hugin saw %d images and %s, and the log has %d messages", images, seen, len(s.Log()))
	}
	s.Do("GET usage", nil).Want(200, `"calls":2`)
}

func TestAConversationMayEndWithTheAssistant(t *testing.T) {
	for answer, asks := range map[string]string{"Once upon a": "Continue your last message", " ": "Tell a story."} {
		s := sitetest.New(t)
		s.Do(complete, `{"model":"crow:Hugin","messages":[{"role":"user","content":"Tell a story."},{"role":"assistant","content":"`+answer+`"}]}`).Want(200)
		chat := s.Brain.Calls()[0].Chat
		continues := len(chat) == 3 && chat[1].Role == crows.Assistant && strings.Contains(chat[1].Text(), answer)
		if last := chat[len(chat)-1]; last.Role != crows.User || !strings.Contains(last.Text(), asks) || continues != (answer != " ") {
			t.Errorf("after %q, Hugin saw %+v", answer, chat)
		}
	}
}

func TestACutAnswerSaysLength(t *testing.T) {
	s := scripted(t, script{"Hugin": {func(context.Context, crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: "Black wi", Truncated: true}, nil
	}}})
	s.Do(complete, question("crow:Hugin", false)).Want(200, `"finish_reason":"length"`)
}

func TestAPersonGetsOnlyTheirModels(t *testing.T) {
	s := sitetest.New(t)
	ada := s.Person("ada", "n")
	var ids []string
	for _, m := range sitetest.JSON[struct{ Data []completion }](ada.Do("GET /v1/models", nil).Want(200)).Data {
		ids = append(ids, m.ID)
	}
	if want := []string{"nest:n", "conspiracy:n", "crow:Hugin", "crow:Munin", "crow:Quill", "workflow:decide", "workflow:read", "workflow:review", "workflow:rewrite", "workflow:write"}; !slices.Equal(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
	for _, model := range []string{"crow:Soot", "nest:general", "conspiracy:general"} {
		ada.Do(complete, question(model, false)).Want(404, "model_not_found")
		s.Do("GET /v1/models/"+model, nil).Want(200, model)
	}
	ada.Do(complete, question("crow:Hugin", false)).Want(200)
	s.Do("GET usage", nil).Want(200, `"by_person":[{"name":"ada","calls":1`)
	s.Person("bo").Do("GET /v1/models", nil).Want(200, `"data":[]`)
}

func TestErrorsHaveOpenAIsShape(t *testing.T) {
	s := scripted(t, script{"Munin": {fails, fails}, "Quill": {sitetest.Says(`RELAY {"crow":"Nobody"}`)}})
	saying := func(messages string) string { return `{"model":"crow:Hugin","messages":[` + messages + `]}` }
	for _, c := range []struct {
		site        sitetest.Site
		route, body string
		status      int
		code        string
		phrase      string
	}{
		{s.As(""), "GET /v1/models", "", 401, "unauthorized", "Bearer"},
		{s, "POST /v1/responses", "", 404, "not_found", "Chat Completions"},
		{s, "GET /v1/chat/completions", "", 405, "method_not_allowed", "POST"},
		{s, complete, `{"model":`, 400, "unreadable", "JSON"},
		{s, complete, `{"model":"crow:Hugin","messages":"hi"}`, 400, "unreadable", "messages cannot be a JSON string"},
		{s, complete, `{"messages":[]}`, 400, "invalid", "model"},
		{s, complete, `{"model":"crow:Hugin","n":2}`, 400, "invalid", "one choice"},
		{s, complete, question("crow:Nobody", true), 404, "model_not_found", "Nobody"},
		{s, complete, question("gpt-4o", false), 404, "model_not_found", "crow:NAME"},
		{s, complete, saying(`{"role":"system","content":"hi"}`), 400, "invalid", "user"},
		{s, complete, saying(`{"role":"assistant","content":""}`), 400, "invalid", "user"},
		{s, complete, saying(strings.Repeat("{},", 1_000_000) + "{}"), 413, "too_large", "shorter lists"},
		{s, complete, saying(`{"role":"user","content":[` + strings.Repeat("{},", 1_000_000) + "{}]}"), 413, "too_large", "shorter lists"},
		{s, complete, saying(`{"role":"user","content":" "}`), 400, "invalid", "blank"},
		{s, complete, saying(`{"role":"narrator","content":"hi"}`), 400, "invalid", "narrator"},
		{s, complete, saying(`{"role":"user","content":[{"type":"input_audio"}]}`), 400, "invalid", "input_audio"},
		{s, complete, saying(`{"role":"user","content":[{"type":"image_url","image_url":{"url":"http://127.0.0.1:1/a.png"}}]}`), 400, "invalid", "fetches nothing"},
		{s, complete, saying(`{"role":"user","content":"` + strings.Repeat("x", 300_000) + `"}`), 413, "too_large", "MaxBodyBytes"},
		{s, complete, saying(`{"role":"user","content":"` + strings.Repeat("word ", 40_000) + `"}`), 400, "too_long", "ContextTokens"},
		{s, complete, question("crow:Munin", false), 502, "model_error", "bad key"},
		{s, complete, question("crow:Munin", true), 502, "model_error", "bad key"},
		{s, complete, question("nest:n", false), 502, "unknown_crow", "Nobody"},
	} {
		reply := c.site.Do(c.route, c.body).Want(c.status)
		if got := sitetest.JSON[completion](reply).Error; got.Code != c.code || got.Type == "" || !strings.Contains(got.Message, c.phrase) {
			t.Errorf("%.100s: got %+v, want %s and %q", c.body, got, c.code, c.phrase)
		}
		if reply.Header.Get("X-Should-Retry") != "false" {
			t.Errorf("%.100s: the client would try again", c.body)
		}
	}
}
