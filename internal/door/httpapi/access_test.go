package httpapi_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/sitetest"
)

// right is what a stranger (a person outside nest n) and a member of it get. 0 is the owner's status.
type right struct{ stranger, member int }

var (
	signedIn   = right{}
	inTheNest  = right{stranger: 404}
	ownersNest = right{stranger: 404, member: 403}
	ownerOnly  = right{stranger: 403, member: 403}
)

// access has a row for every route. {id} is a message of the owner's, and {url} a model server.
var access = []struct {
	route string
	right right
	owner int
	name  string // for {name}
	query string
	body  string
}{
	{route: "GET me", right: signedIn, owner: 200},
	{route: "GET openapi.json", right: signedIn, owner: 200},
	{route: "GET nests", right: signedIn, owner: 200},
	{route: "GET workflows", right: signedIn, owner: 200},
	{route: "GET workflows/{name}", right: signedIn, owner: 200, name: "write"},
	{route: "GET search", right: signedIn, owner: 200, query: "?q=walnut"},

	{route: "GET nests/{nest}", right: inTheNest, owner: 200},
	{route: "GET marks", right: signedIn, owner: 200},
	{route: "PUT nests/{nest}/mark", right: inTheNest, owner: 204, body: `{"seq":1}`},
	{route: "GET nests/{nest}/members", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/messages", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/events", right: inTheNest, owner: 200},
	{route: "POST nests/{nest}/plan", right: inTheNest, owner: 200, body: `{"body":"hi","kind":"say"}`},
	{route: "POST nests/{nest}/messages", right: inTheNest, owner: 201, query: "?wait=1m", body: `{"body":"@all hi","verdict":"vote"}`},
	{route: "GET nests/{nest}/messages/{id}", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/messages/{id}/trace", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/messages/{id}/attachments/{n}", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/messages/{id}/as/{kind}", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/messages/{id}/citations/{n}", right: inTheNest, owner: 404}, // it cites nothing
	{route: "PUT nests/{nest}/messages/{id}/pin", right: inTheNest, owner: 200},
	{route: "PUT nests/{nest}/documents/{path}", right: inTheNest, owner: 200, body: "Walnuts keep."},
	{route: "GET nests/{nest}/documents", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/documents/{path}", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/passages", right: inTheNest, owner: 200, query: "?q=walnut"},
	{route: "GET nests/{nest}/passages/{path}", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/tables/{path}", right: inTheNest, owner: 404}, // it is no table
	{route: "POST nests/{nest}/query", right: inTheNest, owner: 200, body: `{"sql":"SELECT 1"}`},
	{route: "DELETE nests/{nest}/documents/{path}", right: right{stranger: 404, member: 204}, owner: 404},
	{route: "POST nests/{nest}/topics", right: inTheNest, owner: 201, body: `{"title":"The walnut plan"}`},
	{route: "GET nests/{nest}/topics", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/topics/{id}", right: inTheNest, owner: 404},
	{route: "PATCH nests/{nest}/topics/{id}", right: inTheNest, owner: 404, body: `{"title":"x"}`},
	{route: "DELETE nests/{nest}/topics/{id}", right: inTheNest, owner: 404},
	{route: "GET nests/{nest}/messages/{id}/reasoning", right: inTheNest, owner: 200},
	{route: "GET nests/{nest}/pins", right: inTheNest, owner: 200},
	{route: "DELETE nests/{nest}/messages/{id}/pin", right: inTheNest, owner: 200},

	{route: "GET /v1/models", right: signedIn, owner: 200},
	{route: "GET /v1/models/nest:n", right: inTheNest, owner: 200},
	{route: "POST /v1/chat/completions", right: inTheNest, owner: 200, body: `{"model":"nest:n","messages":[{"role":"user","content":"hi"}]}`},
	{route: "POST /mcp", right: signedIn, owner: 200},
	{route: "GET /metrics", right: ownerOnly, owner: 200},

	{route: "GET crows", right: ownerOnly, owner: 200},
	{route: "PUT crows/{name}", right: ownerOnly, owner: 200, name: "Wren", body: `{"prompt":"You sing."}`},
	{route: "POST crows", right: ownerOnly, owner: 201, body: `{"name":"Lark","prompt":"You rise."}`},
	{route: "PATCH crows/{name}", right: ownerOnly, owner: 200, name: "Wren", body: `{"lens":"song"}`},
	{route: "POST crows/{name}/rename", right: ownerOnly, owner: 200, name: "Lark", body: `{"name":"Tern"}`},
	{route: "GET crows/{name}", right: ownerOnly, owner: 200, name: "Wren"},
	{route: "DELETE crows/{name}", right: ownerOnly, owner: 204, name: "Wren"},
	{route: "PUT workflows/{name}", right: ownerOnly, owner: 200, name: "greet", body: greeting},
	{route: "DELETE workflows/{name}", right: ownerOnly, owner: 204, name: "greet"},
	{route: "POST workflows/{name}/restore", right: ownerOnly, owner: 200, name: "write"},
	{route: "GET dependents", right: ownerOnly, owner: 200, query: "?crow=Hugin"},
	{route: "PUT about", right: ownerOnly, owner: 200, body: `{"text":"We bake."}`},
	{route: "GET about", right: ownerOnly, owner: 200},
	{route: "POST prompt-preview", right: ownerOnly, owner: 200, body: `{"crow":{"name":"Wren","prompt":"You sing."}}`},
	{route: "POST import", right: ownerOnly, owner: 200, body: `{"files":[{"name":"wren.md","data":"WW91IHNpbmcu"}]}`},
	{route: "POST import/sift", right: ownerOnly, owner: 200, body: `{"files":[{"name":"team/wren.md","size":9}]}`},
	{route: "POST nests", right: ownerOnly, owner: 201, body: `{"name":"other"}`},
	{route: "GET usage", right: ownerOnly, owner: 200},
	{route: "POST asides", right: ownerOnly, owner: 200, body: `{"crow":"Hugin","post":{"body":"hi"}}`},
	{route: "GET approvals", right: signedIn, owner: 200},
	{route: "POST approvals/{id}", right: ownerOnly, owner: 404, body: `{"allow":true}`},
	{route: "POST people", right: ownerOnly, owner: 201, body: `{"name":"cy"}`},
	{route: "PATCH people/{name}", right: ownerOnly, owner: 204, name: "cy", body: `{"remove_nests":["n"]}`},
	{route: "GET tools", right: ownerOnly, owner: 200},
	{route: "GET people", right: ownerOnly, owner: 200},
	{route: "POST people/{name}/token", right: ownerOnly, owner: 200, name: "cy"},
	{route: "DELETE people/{name}", right: ownerOnly, owner: 204, name: "cy"},
	{route: "POST providers/models", right: ownerOnly, owner: 200, body: `{"base_url":"{url}"}`},
	{route: "POST providers/test", right: ownerOnly, owner: 204, body: `{"base_url":"{url}","model":"m"}`},
	{route: "PUT providers/default", right: ownerOnly, owner: 204, body: `{"base_url":"{url}","model":"m"}`},
	{route: "POST providers", right: ownerOnly, owner: 204, body: `{"name":"b","base_url":"{url}","model":"m"}`},
	{route: "PATCH providers/{name}", right: ownerOnly, owner: 204, name: "b", body: `{"model":"n"}`},
	{route: "DELETE providers/{name}", right: ownerOnly, owner: 204, name: "b"},
	{route: "GET limits", right: ownerOnly, owner: 200},
	{route: "PATCH limits", right: ownerOnly, owner: 204, body: `{"guardrails":{"max_hops":"2"}}`},
	{route: "GET providers", right: ownerOnly, owner: 200},

	{route: "GET nests/{nest}/folders", right: ownersNest, owner: 200},
	{route: "POST nests/{nest}/messages/{id}/remember", right: ownersNest, owner: 200, body: `{"text":"We sing."}`},
	{route: "POST nests/{nest}/messages/{id}/cancel", right: ownersNest, owner: 200},
	{route: "POST nests/{nest}/messages/{id}/again", right: ownersNest, owner: 422},
	{route: "POST nests/{nest}/messages/{id}/revise", right: ownersNest, owner: 422, body: `{"note":"Shorter."}`}, // it is no draft
	{route: "POST nests/{nest}/messages/{id}/retry", right: ownersNest, owner: 200},
	{route: "POST nests/{nest}/messages/{id}/keep", right: ownersNest, owner: 200},
	{route: "DELETE nests/{nest}/messages/{id}", right: ownersNest, owner: 200},
	{route: "PATCH nests/{nest}", right: ownersNest, owner: 200, body: `{"brief":"We bake."}`},
	{route: "DELETE nests/{nest}", right: ownersNest, owner: 204},
}

func TestEveryRouteHasARow(t *testing.T) {
	var rows []string
	for _, row := range access {
		rows = append(rows, row.route)
	}
	for route := range parse(t, sitetest.New(t, withConnector(t)).Do("GET openapi.json", nil).Text()).operations() {
		if !slices.Contains(rows, route) {
			t.Errorf("%s has no row in the access table", route)
		}
	}
}

func TestAccess(t *testing.T) {
	mounted := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	owner := sitetest.New(t, withConnector(t), func(s *sitetest.Setup) { s.MCP, s.Metrics = mounted, mounted })
	stranger, member := owner.Person("bo"), owner.Person("ada", "n")
	model := modeltest.New(t)
	document := sitetest.JSON[document](owner.Do("GET openapi.json", nil))
	id := ask(owner, crows.Post{Body: "@Hugin the walnut plan", Attachments: []crows.Upload{{Name: "a.md", Data: []byte("walnut")}}}).Message.ID

	for _, row := range access {
		fill := strings.NewReplacer("{path}", "a/b.md", "{nest}", "n", "{id}", id, "{n}", "0", "{kind}", "md", "{name}", row.name, "{url}", model.URL)
		for _, caller := range []struct {
			who  string
			site sitetest.Site
			want int
		}{
			{"nobody", owner.As(""), 401},
			{"a wrong token", owner.As("wrong"), 401},
			{"a stranger", stranger, cmp.Or(row.right.stranger, row.owner)},
			{"a member", member, cmp.Or(row.right.member, row.owner)},
			{"the owner", owner, row.owner},
		} {
			reply := caller.site.Do(fill.Replace(row.route)+row.query, fill.Replace(row.body))
			if reply.StatusCode != caller.want {
				t.Errorf("%s by %s: got %d, want %d", row.route, caller.who, reply.StatusCode, caller.want)
			}
			if reply.Header.Get("Content-Type") == "text/event-stream" {
				reply.Body.Close()
				continue
			}
			if caller.who == "a stranger" && strings.Contains(reply.Text(), "walnut") {
				t.Errorf("%s shows a stranger %s", row.route, reply.Text())
			}
			if err := document.check(row.route, reply); err != nil {
				t.Errorf("%s by %s breaks the document: %v\n%s", row.route, caller.who, err, reply.Text())
			}
		}
	}
}

func TestAPersonActsUnderTheirOwnName(t *testing.T) {
	owner := sitetest.New(t)
	ada := owner.Person("ada", "n")
	ada.Do("GET me", nil).Want(200, `"name":"ada"`, `"owner":false`, `"max_rounds":3`)
	posted := ask(ada, crows.Post{Body: "a slip", Kind: crows.Say}).Message
	ada.Do("DELETE nests/n/messages/"+posted.ID, nil).Want(200)
	if log := owner.Log(); log[0].Author != "ada" || !log[0].Erased {
		t.Errorf("got %+v, want ada's message, erased", log[0])
	}
	owner.Do("DELETE people/ADA", nil).Want(204)
	wantProblem(t, ada.Do("GET me", nil), 401, "unauthorized")
}
