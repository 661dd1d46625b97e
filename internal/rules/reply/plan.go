package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/record"
)

var (
	planStart  = regexp.MustCompile(`(?:^|[^\pL\pN])(?i:plan)` + relayGap + `(?i:json)?\s*[{\[]`)
	stepsStart = regexp.MustCompile(`\{\s*"(?i:steps)"\s*:|\[\s*\{`)
)

// loose is a value that a model may write as a string, a number, a boolean or a list of those.
type loose []string

func (l *loose) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		switch item.(type) {
		case string, float64, bool:
			if text := strings.TrimSpace(fmt.Sprint(item)); text != "" {
				*l = append(*l, text)
			}
		}
	}
	return nil
}

// option gives the value, or "" for the ways in which a model says that there is none.
func (l loose) option() string {
	text := strings.Join(l, " ")
	if slices.Contains([]string{"none", "null", "false", "n/a"}, strings.ToLower(text)) {
		return ""
	}
	return text
}

type writtenStep struct{ ID, Crow, Task, After, Each, Reviewer, Revisions, Confirm, File loose }

// Plan gives the steps of a reply that holds PLAN and an object, wherever that stands, or else only
// such an object or its list. Whether they are sound is for package workflow to say.
func Plan(body string) ([]record.Step, error) {
	var starts []int
	for _, at := range planStart.FindAllStringIndex(body, -1) {
		starts = append(starts, at[1]-1)
	}
	if at := stepsStart.FindStringIndex(body); at != nil {
		starts = append(starts, at[0])
	}
	err := errors.New(`the reply has no PLAN {"steps": […]}`)
	for _, start := range starts {
		var plan struct{ Steps []writtenStep }
		var into any = &plan
		if body[start] == '[' {
			into = &plan.Steps
		}
		if broken := json.NewDecoder(strings.NewReader(body[start:])).Decode(into); broken != nil {
			err = fmt.Errorf("the plan is not sound JSON (%w)", broken)
		} else if len(plan.Steps) > 0 {
			return stepsOf(plan.Steps), nil
		}
	}
	return nil, err
}

func stepsOf(written []writtenStep) []record.Step {
	steps := make([]record.Step, len(written))
	for i, w := range written {
		steps[i] = record.Step{
			ID: cmp.Or(w.ID.option(), strconv.Itoa(i+1)), Crow: BareName(w.Crow.option()), Task: strings.Join(w.Task, "\n"),
			Each: w.Each.option(), Reviewer: BareName(w.Reviewer.option()), Confirm: w.Confirm.option() == "true", File: w.File.option(),
		}
		if w.After.option() != "" {
			steps[i].After = w.After
		}
		if n, err := strconv.Atoi(w.Revisions.option()); err == nil {
			steps[i].Revisions = &n
		}
	}
	return steps
}
