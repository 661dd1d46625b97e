package httpapi_test

import (
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

const greeting = `{"inputs":{"who":null,"tone":"warm"},"steps":[{"id":"hi","crow":"Hugin","task":"Greet {who}, {tone}."}]}`

func TestASavedWorkflowRuns(t *testing.T) {
	s := sitetest.New(t)
	s.Do("PUT workflows/greet?dry_run=true", greeting).Want(200, `"name":"greet"`)
	wantProblem(t, s.Do("GET workflows/greet", nil), 404, "not_found")
	saved := s.Do("PUT workflows/greet", greeting).Want(200, `"who":null`).Text()
	wantEqual(t, "sent back", s.Do("PUT workflows/GREET", saved).Want(200).Text(), saved)
	s.Do("GET workflows", nil).Want(200, `"name":"greet"`, `"name":"review"`)

	post := crows.Post{Body: "go", Workflow: "greet"}
	wantProblem(t, s.Do("POST nests/n/messages", post), 422, "invalid", "who")
	post.Inputs = map[string]string{"who": "Ada"}
	s.Do("POST nests/n/plan", post).Want(200, `"task":"Greet Ada, warm."`, `"max_calls":1`)
	wantEqual(t, "replies", shape(ask(s, post).Replies), "Hugin:deliver Quill:deliver ")
	s.Do("POST nests/n/plan", `{"mode":"workflow"}`).Want(200, `"asked":["Quill"]`)

	s.Do("DELETE workflows/greet", nil).Want(204)
	wantProblem(t, s.Do("DELETE workflows/greet", nil), 404, "not_found")
}

func TestARefusalNamesTheStepAndItsField(t *testing.T) {
	s := sitetest.New(t)
	const first = `{"id":"a","task":"A."},`
	wantProblem(t, s.Do("PUT workflows/w", `{"steps":[`+first+`{"id":"b","task":"B.","after":["c"]}]}`), 422, "invalid", `"step":2,"field":"after"`)
	wantProblem(t, s.Do("PUT workflows/w?dry_run=true", `{"steps":[`+first+`{"id":"b"}]}`), 422, "invalid", `"step":2,"field":"task"`)
	wantProblem(t, s.Do("POST nests/n/plan", `{"steps":[`+first+`{"id":"b","task":"B.","reviewer":"Zed"}]}`), 422, "unknown_crow", `"step":2,"field":"reviewer"`)
	wantProblem(t, s.Do("PUT workflows/w", `{"name":"other","steps":[]}`), 422, "invalid", "other")
}

func TestWhoeverPostedConfirms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owner := sitetest.New(t)
		bo, ada := owner.Person("bo"), owner.Person("ada", "n")
		thread := threadOf(ada.Do("POST nests/n/messages", crows.Post{Body: "go", Steps: []crows.Step{{ID: "a", Crow: "Hugin", Task: "A.", Confirm: true}}}).Want(201))
		waiting := func() string {
			synctest.Wait()
			return "POST approvals/" + sitetest.JSON[struct{ Approvals []crows.Approval }](ada.Do("GET approvals", nil).Want(200, `"step":"a"`)).Approvals[0].ID
		}
		first := waiting()
		bo.Do("GET approvals", nil).Want(200, `"approvals":[]`)
		wantProblem(t, bo.Do(first, `{"allow":true}`), 403, "forbidden")
		ada.Do(first, `{"allow":false,"note":"Shorter."}`).Want(204)
		ada.Do(waiting(), `{"allow":true}`).Want(204)
		ada.Do("GET nests/n/messages/"+thread.Message.ID+"?wait=1m", nil).Want(200, `"body":"Shorter."`, `"round":2`, `"outcome":{"a":"done"}`)
	})
}
