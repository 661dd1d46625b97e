package openaiapi_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

func TestAWorkflowIsAModel(t *testing.T) {
	says := sitetest.Says
	s := scripted(t, script{
		"Hugin": {says("dull"), says("bright"), says("dull"), says("bright"), fails},
		"Munin": {says("REVIEW: revise"), says("REVIEW: approve"), says("REVIEW: revise"), says("Still no.\nREVIEW: revise")},
	})
	s.Do("PUT workflows/tag", `{"inputs":{"topic":null,"tone":"dry"},"steps":[{"id":"a","crow":"Hugin","task":"On {topic}, {tone}.","reviewer":"Munin","revisions":1}]}`).Want(200)
	s.Do("GET /v1/models", nil).Want(200, `"workflow:tag"`, `"workflow:review"`)

	streamed := s.Do(complete, question("workflow:tag@n", true)).Want(200, `"content":"bright"`, "[DONE]").Text()
	if strings.Contains(streamed, "dull") {
		t.Errorf("a draft that was revised was sent: %s", streamed)
	}
	s.Do(complete, `{"model":"workflow:tag","metadata":{"tone":"warm","user":7},"messages":[{"role":"user","content":"rye"}]}`).Want(200, "bright", "Still no.", "unapproved: a")
	if chat := s.Brain.Calls()[4].Chat; !strings.Contains(s.Brain.Calls()[4].System+chat[len(chat)-1].Text(), "On rye, warm.") {
		t.Errorf("the inputs are not in %+v", chat)
	}
	s.Do(complete, question("workflow:tag", false)).Want(502, "model_error", "in the step a")
	s.Person("ada", "n").Do(complete, question("workflow:tag@hands", false)).Want(404, "model_not_found")
}

func TestAWorkflowFindsItsNestAndItsFile(t *testing.T) {
	s := scripted(t, nil)
	s.Do("PUT crows/Wren", `{"prompt":"You sing."}`).Want(200)
	s.Do("POST nests", `{"name":"solo","members":["Wren"]}`).Want(201)
	s.Do("PUT workflows/read", `{"steps":[{"id":"a","crow":"Wren","task":"Read.","each":"attachments"}]}`).Want(200)
	s.Do(complete, question("workflow:read", false)).Want(200, "I am Wren.")
	tell := func(_ context.Context, call crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: fmt.Sprint("told ", strings.Count(call.Chat[0].Text(), "Mind the tests"), " of ", strings.Count(call.Chat[0].Text(), "diff --git"))}, nil
	}
	s.Brain.Script("Wren", tell, tell)
	fenced := "Mind the tests:\n```diff\ndiff --git a/a b/a\n+a\ndiff --git a/b b/b\n+b\n```"
	s.Do(complete, fmt.Sprintf(`{"model":"workflow:read","messages":[{"role":"user","content":%q}]}`, fenced)).Want(200, `#1: Wren answered (a)\n\ntold 1 of 1`, `#2: Wren answered (b)\n\ntold 1 of 1`)
	s.Brain.Script("Wren", tell)
	s.Do(complete, fmt.Sprintf(`{"model":"workflow:rewrite@solo","messages":[{"role":"user","content":%q}]}`, fenced)).Want(200, `"told 2 of 2"`)
	long := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("The dough rests.\n\n", 9000)))
	s.Do(complete, `{"model":"nest:solo","messages":[{"role":"user","content":[{"type":"text","text":"@Wren go"},{"type":"file","file":{"filename":"a.txt","file_data":"data:text/plain;base64,`+long+`"}}]}]}`).
		Want(400, "model calls for", "workflow:rewrite")
	s.Do("PUT workflows/two", `{"inputs":{"a":null,"b":null},"steps":[{"id":"a","task":"{a} {b}"}]}`).Want(200)
	s.Do(complete, question("workflow:two", false)).Want(400, "a and b", "metadata")
}

func TestAChatClientsChoreCostsOneCall(t *testing.T) {
	const chat = "\n### Chat History:\n<chat_history>\nUSER: Ship it?\n</chat_history>"
	s := scripted(t, nil)
	calls := func(model, text string, stream bool) int {
		before := len(s.Brain.Calls())
		s.Do(complete, fmt.Sprintf(`{"model":%q,"stream":%t,"messages":[{"role":"user","content":%q}]}`, model, stream, text)).Want(200, model)
		return len(s.Brain.Calls()) - before
	}
	for i, model := range []string{"conspiracy:n", "workflow:write", "workflow:review", "nest:n"} {
		if n := calls(model, "### Task:\nGive this chat a title."+chat, i%2 == 0); n != 1 {
			t.Errorf("%s: a title took %d calls", model, n)
		}
	}
	for _, question := range []string{"### Task:\nAnswer from these files.\n<context>" + chat + "</context>", "What do you make of this?" + chat} {
		if n := calls("conspiracy:n", question, false); n != 3 {
			t.Errorf("%q took %d calls", question, n)
		}
	}
}
