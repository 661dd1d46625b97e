package reply

import (
	"fmt"
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestPlansAsModelsWriteThem(t *testing.T) {
	const steps = `[{"id":"a","crow":"@Hugin","task":"x","reviewer":"none","after":null},{"ID":2,"task":"y","after":"a","confirm":"true","revisions":"1","why":{}}]`
	for _, body := range []string{
		`PLAN {"steps":` + steps + `}`, "My plan {is} this.\n**PLAN:**\n```json\n" + `{ "steps": ` + steps + "}\n```\nGood luck!",
		`{"steps":` + steps + `}`, "PLAN " + steps, `{"plan":{"steps":` + steps + `}}`,
	} {
		got, err := Plan(body)
		want.Equal(t, body, []any{got, err}, []any{[]record.Step{{ID: "a", Crow: "Hugin", Task: "x"}, {ID: "2", Task: "y", After: []string{"a"}, Confirm: true, Revisions: new(1)}}, nil})
	}
	for body, reason := range map[string]string{
		"I would ask Hugin.": "no PLAN", `PLAN {"steps":[{"id":"a"`: "not sound JSON",
		`PLAN [{"id":"a","task":"x","depends_on":["b"]}]`:            `step "a" has the unknown key "depends_on"; use only id, crow, task, after`,
		`PLAN {"steps":[{"id":"a","task":"x"}],"edges":[["a","b"]]}`: `unknown key "edges"`,
		`PLAN [{"id":"a","task":"x","when":"b is bug"}]`:             `step "a" has "b is bug" as its "when"`,
	} {
		_, err := Plan(body)
		want.Holds(t, fmt.Sprint(err), reason)
	}
}
