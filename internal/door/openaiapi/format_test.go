package openaiapi_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
)

func TestAResponseFormatGivesBareJSON(t *testing.T) {
	const (
		schema    = `{"type":"json_schema","json_schema":{"name":"a","schema":{"type":"object","properties":{"kind":{"enum":["bug"]}}}}}`
		recursive = `{"type":"json_schema","json_schema":{"name":"a","schema":{"type":"object","properties":{"next":{"$ref":"#"}}}}}`
		bug       = `"content":"{\"kind\":\"bug\"}"`
	)
	for _, c := range []struct {
		format  string
		replies []string
		want    []string
	}{
		{schema, []string{`{"kind": "moan"}`, "Here:\n```json\n{\"kind\": \"Bug\", \"more\": 1}\n```"}, []string{bug}},
		{`{"type":"json_object"}`, []string{"A bug.", `It is {"kind": "bug"}.`}, []string{bug}},
		{recursive, []string{`So: {"kind": "bug"}`}, []string{bug}},
		{schema, []string{`{"kind":"moan"}`, `{"kind":"moan"}`}, []string{`"content":"{\"kind\":\"moan\"}"`, `"flaws":[{"kind":"fields"`}},
		{schema, []string{"No.", "No."}, []string{`No.\n\nCrows found flaws`}},
	} {
		for _, stream := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				steps := script{}
				for _, reply := range c.replies {
					steps["Hugin"] = append(steps["Hugin"], says(reply))
				}
				s := scripted(t, steps)
				s.Do(complete, strings.Replace(question("crow:Hugin", stream), "{", `{"response_format":`+c.format+",", 1)).Want(200, c.want...)
				if calls := len(s.Brain.Calls()); calls != len(c.replies) {
					t.Errorf("%v, streamed %t: %d calls", c.replies, stream, calls)
				}
			})
		}
	}
	scripted(t, nil).Do(complete, strings.Replace(question("crow:Hugin", false), "{", `{"response_format":{"type":"xml"},`, 1)).Want(400, "json_schema")
}

func TestOnlyAReplyThatHasStreamedDoesNotGoBack(t *testing.T) {
	const wrong, right = `It "lasts two whole years" [1].`, `It "lasts sixteen weeks" [1].`
	for _, c := range []struct {
		model, want string
		stream      bool
	}{{"nest:n", "Crows found flaws", true}, {"nest:n", "sixteen weeks", false}, {"workflow:ask@n", "sixteen weeks", true}} {
		synctest.Test(t, func(t *testing.T) {
			s := scripted(t, script{"Quill": {says(`RELAY {"crow":"Hugin","task":"How long is leave?"}`)}, "Hugin": {says(wrong), says(right)}})
			if _, err := s.Flock.View().Library.PutDocument(t.Context(), "n", crows.Upload{Name: "leave.md", Data: []byte("Leave lasts sixteen weeks.")}, ""); err != nil {
				t.Fatal(err)
			}
			s.Do("PUT workflows/ask", `{"steps":[{"id":"a","crow":"Hugin","task":"Answer."}]}`).Want(200)
			s.Do(complete, fmt.Sprintf(`{"model":%q,"stream":%t,"messages":[{"role":"user","content":"How long is leave?"}]}`, c.model, c.stream)).Want(200, c.want)
		})
	}
}
