package workflow

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func TestWhatIsUnsoundNamesTheStepAndTheFix(t *testing.T) {
	type steps = []record.Step
	sorted := func(each string, when map[string]any) steps {
		return steps{{ID: "sort", Task: "x", Fields: fields.Fields{{Name: "kind", Spec: `["bug","idea"]`}, {Name: "size", Spec: `"number"`}}}, {ID: "b", Task: "x", Each: each, When: when}}
	}
	for says, unsound := range map[string]steps{
		`step "b" waits for sort.kind to be "bugs", which it never is; use one of bug, idea`: sorted("", map[string]any{"sort.kind": []any{"Idea", "bugs"}}),
		`step "b" needs a field of sort in when, and "knd" is none; did you mean sort.kind?`: sorted("", map[string]any{"sort.knd": "bug"}),
		`step "b" has "srt.kind" in when, which is no step; did you mean "sort"?`:            sorted("", map[string]any{"srt.kind": "bug"}),
		`step "b" waits for the number sort.size to be "> 5"; give a number`:                 sorted("", map[string]any{"sort.size": "> 5"}),
		`step "b" has "kind" in when, which names no step; write it as STEP.kind`:            sorted("", map[string]any{"kind": "bug"}),
		`step "b" has no value for "sort.kind" in when`:                                      sorted("", map[string]any{"sort.kind": map[string]any{"not": "bug"}}),
		`step "b" has "sort.kind" in each, which is no list`:                                 sorted("sort.kind", nil),
		`step "a" has unsound fields: the field "n" is "int", which is no kind`:              {{ID: "a", Task: "x", Fields: fields.Fields{{Name: "n", Spec: `"int"`}}}},
		`step "b" waits for itself (b → c → b)`:                                              {{ID: "a", Task: "x", After: []string{"b"}}, {ID: "b", Task: "x", Each: "c"}, {ID: "c", Task: "x", After: []string{"B"}}},
		`step "b" has "fact" in after, which is no step; did you mean "facts"?`:              {{ID: "facts", Task: "x"}, {ID: "b", Task: "x", After: []string{"fact"}}},
		`step "A" has the id of an earlier step`:                                             {{ID: "a", Task: "x"}, {ID: "A", Task: "x"}},
		`step 1 has no id`:                                                                   {{Task: "x"}},
		`step "a" has no task`:                                                               {{ID: "a", Task: " "}},
		`step "a" has -1 revisions`:                                                          {{ID: "a", Task: "x", Revisions: new(-1)}},
		`has the reviewer Hugn, who is not a member of the nest; did you mean Hugin?`:        {{ID: "a", Task: "x", Reviewer: "Hugn"}},
		"MaxSteps is 3": slices.Repeat(steps{{ID: "a", Task: "x"}}, 4),
		"needs steps":   nil,
	} {
		_, err := Prepare(unsound, Setting{Members: []record.Crow{{Name: "Hugin"}}, MaxSteps: 3})
		want.Holds(t, fmt.Sprint(err), says)
	}
	for _, name := range []string{"../x", "a/../../x", "/etc/x", `a\..\x`, "C:x", "a/", ".", "a\nb"} {
		want.Equal(t, name, SafePath(name), false)
	}
}

func TestAGraphIsSoundExactlyIfItHasNoCircle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 6).Draw(t, "steps")
		steps, reaches := make([]record.Step, n), make([][6]bool, n)
		for i := range steps {
			steps[i] = record.Step{ID: fmt.Sprint(i), Task: "x"}
			for _, j := range rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 2).Draw(t, "after") {
				steps[i].After, reaches[i][j] = append(steps[i].After, fmt.Sprint(j)), true
			}
		}
		circle := false
		for via := range n {
			for i := range n {
				for j := range n {
					reaches[i][j] = reaches[i][j] || reaches[i][via] && reaches[via][j]
				}
				circle = circle || reaches[i][i]
			}
		}
		if _, err := Check(steps, 50); (err != nil) != circle {
			t.Fatalf("%+v: %v", steps, err)
		}
	})
}

func TestListsAsModelsWriteThem(t *testing.T) {
	for answer, items := range map[string][]string{
		"Three:\n\n1. a\n  - sub\n2. b\n\n   more\n3) c\n\nThat is all.": {"a\n  - sub", "b\n\n   more", "c"},
		"```markdown\n- a\r\n- b\r\n```":                                 {"a", "b"},
		"## One\n* a\nwrapped\n## Two\n* b\n\n---\n":                     {"a\nwrapped", "b"},
		"- a\n  ```\n- in code\n  ```\n- b":                              {"a\n  ```\n- in code\n  ```", "b"},
		"**Bold** and no list\n-5 degrees":                               {"**Bold** and no list\n-5 degrees"},
		"":                                                               {""},
		"```json\n[\"a\", {\"b\": 1}]\n```":                              {"a", `{"b": 1}`},
		`{"why": "x", "all": ["a", "b"]}`:                                {"a", "b"},
		"Here:\n```json\n[\"a\", \"b\"]\n```\nEnjoy.":                    {"a", "b"},
		"[]":            nil,
		"It is so [1].": {"It is so [1]."},
		"Two:\n\n**1. A**\n- pro\n\n**2. B**\n- con":               {"**1. A**\n- pro", "**2. B**\n- con"},
		"## Option 1: A\n- pro\n## Option 2: B":                    {"## Option 1: A\n- pro", "## Option 2: B"},
		"**A**\nCheap.\n\n**B**\nDear.":                            {"**A**\nCheap.", "**B**\nDear."},
		"1. A\n- pro\n\n- con\n2. B\n- pro\n\nThat is all.":        {"A\n- pro\n\n- con", "B\n- pro"},
		"# Ways\n### 1. A\n\nCheap.\n### 2. B\n- pro\n### Sum\nA.": {"A\n\nCheap.", "B\n- pro"},
	} {
		want.Equal(t, answer, ListItems(answer), items)
	}
}

func TestInputsCannotBlowUpTheSteps(t *testing.T) {
	steps, fits := Fill([]record.Step{{Task: strings.Repeat("{a}", 1000)}}, map[string]string{"a": strings.Repeat("x", 1000)}, 10_000)
	want.Equal(t, "fits, and is bounded", []bool{fits, len(steps[0].Task) < 20_000}, []bool{false, true})
}
