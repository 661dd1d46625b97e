package mcpserver

import (
	"strings"
	"testing"
)

func TestRunWorkflow(t *testing.T) {
	s := newSite(t)
	p, _ := s.overStdio()
	one := func(step object) []object {
		step["id"], step["task"] = "a", "Write."
		return []object{step}
	}
	for _, c := range []struct {
		arguments  object
		start, has string
	}{
		{object{"text": "Go", "steps": one(object{"crow": "Hugin"})}, "Walnuts.", "ANSWER"},
		{object{"workflow": "review", "files": []object{{"name": "a.go", "text": "package a"}}}, "**Not approved", "no JSON object"},
		{object{"text": "Go", "steps": one(object{"confirm": true})}, "## a: ", "unapproved: a"},
		{object{"text": "trip up", "fresh": true, "steps": one(object{"crow": "Munin"})}, "error: ", "a: Munin stalled (model_error)"},
		{object{"text": "Plan it"}, "error: ", "sound plan"},
		{object{"workflow": "rite"}, "error: ", "did you mean write"},
		{object{}, "error: ", "set workflow"},
	} {
		if got := p.call(t.Context(), "run_workflow", c.arguments); !strings.HasPrefix(got, c.start) || !strings.Contains(got, c.has) {
			t.Errorf("%v:\n got %s\nwant %s…%s", c.arguments, got, c.start, c.has)
		}
	}
	if got := p.call(t.Context(), "list_crows", nil); !strings.Contains(got, "## Workflows\n\n- decide") {
		t.Errorf("no workflows in %s", got)
	}
}

func TestAWorkflowReportsItsSteps(t *testing.T) {
	s := newSite(t)
	p, result := s.overHTTP(ownerToken, ""), make(chan string, 1)
	go func() {
		result <- p.call(t.Context(), "run_workflow", object{"text": "linger", "steps": []object{{"id": "a", "crow": "Hugin", "task": "Write."}}})
	}()
	if got := <-p.progress; got != "a: Hugin is writing" {
		t.Errorf("got the progress %q", got)
	}
	close(s.proceed)
	if got := <-result; !strings.HasPrefix(got, "Walnuts.") {
		t.Errorf("got %s", got)
	}
}
