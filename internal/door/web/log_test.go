package web_test

import (
	"encoding/json"
	"testing"

	"crows.example/crows"
)

func TestAPageOfTheLogBringsAllOfAWorkflowThatItBegins(t *testing.T) {
	s := newSite(t, "")
	thread, err := s.flock.Post(t.Context(), "general", crows.Post{Body: "caw", Steps: []crows.Step{{ID: "a", Task: "Caw."}, {ID: "b", Task: "Caw."}}})
	must(t, err)
	_, err = s.flock.Wait(t.Context(), "general", thread.Message.ID)
	must(t, err)
	var page struct {
		Messages []crows.Message
		High     int
	}
	must(t, json.Unmarshal(s.do("GET", "/page/nests/general/log?upto=2", "", asOwner).Body.Bytes(), &page))
	if page.High != 4 || len(page.Messages) != 4 {
		t.Errorf("got %+v, want the request, two drafts and the closing", page)
	}
}
