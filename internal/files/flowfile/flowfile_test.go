package flowfile_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"crows.example/crows/internal/files/flowfile"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
)

func read(t *testing.T, text string) flowfile.File {
	t.Helper()
	file, err := flowfile.Read("/bakery/tasks.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return file
}

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, _ := json.Marshal(value); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEverySpellingReadsAlike(t *testing.T) {
	const clean = "inputs:\n  n: 007\n  who:\nsteps:\n  - id: 1\n    task: No\n  - id: b\n    task: Bake 🍞/x\n    after: [1]\n    revisions: 0\n    confirm: true\n"
	for name, text := range map[string]string{
		"clean":   clean,
		"windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs":    strings.ReplaceAll(clean, "\n  ", "\n\t"),
		"fenced":  "```yaml\n" + clean + "```\n",
		"loose":   strings.NewReplacer("steps", "Steps", "task", "TASK", "[1]", "1,", "true", "yes").Replace(clean) + "  -\n",
		"json": "{\n\t" + `"inputs":{"n":"007","who":null},"built_in":true,"steps":[{"id":"1","task":"No","after":null},
			{"id":"b","task":"Bake \ud83c\udf5e\/x","after":["1"],"revisions":0,"confirm":true}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			wantJSON(t, read(t, text).Workflow, `{"name":"tasks","inputs":{"n":"007","who":null},"steps":[{"id":"1","task":"No"},`+
				`{"id":"b","task":"Bake 🍞/x","after":["1"],"revisions":0,"confirm":true}]}`)
		})
	}
}

func TestCrewAI(t *testing.T) {
	file := read(t, `
shared: &shared
  agent: head_baker
weigh:
  <<: *shared
  description: >
    Weigh {flour-type} for {{guests}}, as {"grams": 1} or { spaced }.
  expected_output: >
  async_execution: true
steps:
  description: Knead.
  context: []
  markdown: true
  guardrail: check_dough
prove:
  description: Prove.
  expected_output:
    hours: a number
  guardrails: [Under ten words]
  human_input: True
bake:
  description: Bake.
  context: prove
  output_file: /out\{day}.md
  create_directory: true
  cache: false
`)
	wantJSON(t, file.Workflow, `{"name":"bakery","inputs":{"day":null,"flour-type":null,"guests":null},"steps":[`+
		`{"id":"weigh","crow":"head_baker","task":"Weigh {flour-type} for {{guests}}, as {\"grams\": 1} or { spaced }."},`+
		`{"id":"steps","task":"Knead.\n\nWrite it in Markdown."},`+
		`{"id":"prove","task":"Prove.\n\nExpected output: hours: a number\n\nIt must meet this: [Under ten words]","after":["weigh","steps"],"confirm":true},`+
		`{"id":"bake","task":"Bake.","after":["prove"],"file":"out/{day}.md"}]}`)
	wantJSON(t, file.Notes, `["left out what means nothing here: async_execution, guardrail"]`)

	wantJSON(t, read(t, `{"z":{"description":"Z."},"a":{"description":"A."}}`).Steps, `[{"id":"z","task":"Z."},{"id":"a","task":"A.","after":["z"]}]`)
	wantJSON(t, read(t, "tasks:\n- {name: z, description: Z., agent: x}\n- {description: A.}").Steps, `[{"id":"z","crow":"x","task":"Z."},{"id":"task_2","task":"A.","after":["z"]}]`)
}

func TestAgentsAreMatchedToCrows(t *testing.T) {
	steps := []record.Step{{Crow: "head_baker"}, {Crow: "taster", Reviewer: "any"}, {Crow: "a b"}, {}}
	flowfile.UseNames(steps, []byte("taster:\n  name: Old Tom\n  role: Tastes"))
	flowfile.Recast(steps, []string{"Head Baker", "old-tom", "a_b", "a-b", "🐦"})
	wantJSON(t, steps, `[{"crow":"Head Baker"},{"crow":"old-tom","reviewer":"any"},{"crow":"a b"},{}]`)
}

func TestTasksAreNamedAfterTheirProject(t *testing.T) {
	for path, want := range map[string]string{
		"/x/rye/tasks.yaml": "rye", "/x/rye/config/tasks.yml": "rye", "/x/rye-shop/src/rye/config/tasks.yaml": "rye-shop",
		"/x/flow/src/flow/crews/poems/config/tasks.yaml": "poems", "/x/rye/config/night.yaml": "rye-night", "/home/src/rye/tasks.yaml": "rye",
	} {
		if file, err := flowfile.Read(filepath.FromSlash(path), []byte("a: {description: A.}")); err != nil || file.Name != want {
			t.Errorf("%s: got %q, %v, want %s", path, file.Name, err, want)
		}
	}
}

func TestPersonasAreNoWorkflows(t *testing.T) {
	for _, text := range []string{
		"baker: {role: Bakes, goal: Bread, description: A baker}", "- {name: Jay, prompt: Hi, description: A jay}", "{name: Jay, prompt: Hi, steps: [a]}",
		`{"spec":"chara_card_v2","data":{"description":"A jay"}}`, "a: {role: Bakes}\nb: {description: Unfinished}",
		"{name: Jay, personality: Bold, book: {description: Lore}}", "just words", "[]", "", "a: &a {<<: *a}",
	} {
		if is, _ := flowfile.Recognize("a.yaml", []byte(text)); is {
			t.Errorf("took for a workflow: %s", text)
		}
	}
	if is, agents := flowfile.Recognize("crew.yml", []byte("agents: {a: {role: Bakes}}\ntasks: {b: {description: Bake.}}")); !is || !agents {
		t.Errorf("a file of both: workflow %t, agents %t", is, agents)
	}
}

func TestAFaultNamesItsLineAndStep(t *testing.T) {
	for text, want := range map[string]string{
		"steps:\n- id: a\n  task: A\n  reviwer: Soot":     `line 4: step "a" has the unknown field "reviwer"; use id, crow, task`,
		"steps:\n- id: a\n  task: A\n  id: b":             `line 4: step 1 has id twice`,
		"steps:\n- id: a\n  task: {topic}":                `line 3: step "a" needs a text as its task; put the value in quotes`,
		"steps:\n- {id: a, confirm: maybe}":               `has "maybe" as its confirm; write true or false`,
		"steps:\n- {id: a, revisions: two}":               `write a whole number`,
		"steps:\n- write it":                              `line 2: step 1 has no fields`,
		"steps:\n  a: {task: A}":                          `the steps are no list`,
		"inputs:\n- a: b\nsteps: []":                      `takes no dash`,
		"steps: []\n---\nsteps: []":                       `line 3 starts a second document`,
		"a: {description: A}\nb: {agent: x}":              `line 2: task "b" has no description`,
		"a:\n  description: A\n  output_file: {topic}.md": `put single quotes around`,
		"{\"steps\": [\n{\"id\": \"a\" \"task\": 1}]}":    `not valid JSON (line 2`,
		"name: x": `it holds no workflow`,
		"steps:\n" + strings.Repeat("- {id: a}\n", 501):           `at most 500`,
		strings.Repeat("#", flowfile.MaxBytes+1):                  `too large`,
		"a: &a " + strings.Repeat("x", 1<<20) + "\nsteps:" + many: `repeats too much`,
	} {
		if _, err := flowfile.Read("w.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

var many = strings.Repeat("\n- {task: *a}", 3)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	pieces := []string{"rye", " ", "\n", "\n", "\t", "\r", ": ", "#", "- ", "{x}", "[", ",", "'", `"`, `\`, "null", "1", "~", "<<", "|", "&a", "é🍞", "\u00a0", "\u2028", "\x1b", "```", "---", "?"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for i := range 500 {
		id := fmt.Sprint(strings.TrimSpace(text()), i)
		w := record.Workflow{Name: "w", Description: text(), Inputs: map[string]*string{text() + "a": new(text()), "empty": new(""), "<<": nil}, Steps: []record.Step{
			{ID: id, Crow: text(), Task: text(), File: text(), Confirm: true, Revisions: new(0)},
			{ID: "b", Task: text(), After: []string{id}, Each: id, Reviewer: text(), When: map[string]any{id + ".n": []any{text(), true, 3}}},
			{ID: "c", Task: "x", Fields: fields.Fields{{Name: "z", Spec: `"text"`}, {Name: "a, b", Spec: `["yes","1"]`}, {Name: "n", Spec: `{"type":"integer","minimum":1}`}}},
		}}
		if written := string(flowfile.Write(w)); !reflect.DeepEqual(read(t, written).Workflow, w) {
			t.Fatalf("it reads back changed:\n%s", written)
		}
	}
}
