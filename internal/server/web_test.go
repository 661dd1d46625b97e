package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/want"
)

func TestTheWebToolsFollowTheFileAndArePassedOverForAServer(t *testing.T) {
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><h1>Rye</h1><p>Rye needs a sour dough.</p>")
	}))
	t.Cleanup(pages.Close)
	s, model := openEdited(t), modeltest.New(t)
	bare := "base_url: " + model.URL + "\nmodel: m\n"
	s.write(bare)
	s.want(200, "PUT /api/v1/crows/Hugin", `{"prompt":"Read.","tools":["web"]}`)
	fetch := func(settings string) crows.Message {
		s.write(bare + settings)
		model.Script(modeltest.Anyone, modeltest.Reply{Tool: "fetch_page", Arguments: `{"url":"` + pages.URL + `/rye"}`}, modeltest.Reply{Text: `It "needs a sour dough" [1].`})
		return s.ask("@Hugin read")()
	}

	refused := fetch("web: {auto_approve: [fetch_page]}")
	want.Equal(t, "an address that is not public", []any{refused.Tools[0].State, len(refused.Citations)}, []any{"failed", 0})
	allowed := fetch("web: {auto_approve: [fetch_page], allow: ['" + pages.Listener.Addr().String() + "']}")
	want.Equal(t, "citations", allowed.Citations, []crows.Citation{{N: 1, Path: pages.URL + "/rye", At: "Rye", Quote: record.QuoteFound}})
	s.want(200, "GET /api/v1/nests/general/messages/"+allowed.ID+"/citations/1", "")

	s.write(bare + "mcpServers:\n  web: {command: no-such-tool-server}")
	s.want(200, "GET /api/v1/me", "")
	offered, err := s.Flock.View().Trials.OfferedTools(t.Context(), "web")
	want.Holds(t, fmt.Sprint(len(offered), err), "0 the tool server web is not available")
}
