package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

var (
	planStart  = regexp.MustCompile(`(?:^|[^\pL\pN])(?i:plan)` + relayGap + `(?i:json)?\s*[{\[]`)
	stepsStart = regexp.MustCompile(`\{\s*"(?i:steps)"\s*:|\[\s*\{`)
)

// Plan gives the steps of a reply that holds PLAN and an object, wherever that stands, or else only
// such an object or its list. Whether they are sound is for package workflow to say.
func Plan(body string) ([]record.Step, error) {
	starts := words.Each(planStart.FindAllStringIndex(body, -1), func(at []int) int { return at[1] - 1 })
	if at := stepsStart.FindStringIndex(body); at != nil {
		starts = append(starts, at[0])
	}
	err := errors.New(`the reply has no PLAN {"steps": […]}`)
	for _, start := range starts {
		var written json.RawMessage
		if broken := json.NewDecoder(strings.NewReader(body[start:])).Decode(&written); broken != nil {
			err = fmt.Errorf("the plan is not sound JSON (%w)", broken)
			continue
		}
		plan := gjson.ParseBytes(written)
		list, others := plan, []string(nil)
		for key, value := range plan.Map() {
			if strings.EqualFold(key, "steps") {
				list = value
			} else if !saysNothing(value) {
				others = append(others, key)
			}
		}
		switch {
		case !list.IsArray() || !list.Get("0").IsObject():
		case others != nil:
			return nil, fmt.Errorf(`the plan has the unknown key %q; give it only "steps"`, words.Brief(slices.Min(others)))
		default:
			return stepsOf(list.Array())
		}
	}
	return nil, err
}

func stepsOf(written []gjson.Result) ([]record.Step, error) {
	steps := make([]record.Step, len(written))
	for i, object := range written {
		step, values := &steps[i], map[string]gjson.Result{}
		for key, value := range object.Map() {
			if !saysNothing(value) {
				values[strings.ToLower(key)] = value
			}
		}
		name := cmp.Or(words.Brief(values["id"].String()), strconv.Itoa(i+1))
		var keys []string
		for key, into := range step.Keys() {
			if value, has := values[key]; has && readLoosely(value, into) != nil {
				return nil, fmt.Errorf("step %q has %s as its %q, which cannot be read; write it as the rules show", name, words.Brief(value.Raw), key)
			}
			delete(values, key)
			keys = append(keys, key)
		}
		if unknown := slices.Sorted(maps.Keys(values)); len(unknown) > 0 {
			return nil, fmt.Errorf("step %q has the unknown key %q; use only %s", name, words.Brief(unknown[0]), strings.Join(keys, ", "))
		}
		step.ID, step.Crow, step.Reviewer = cmp.Or(step.ID, name), BareName(step.Crow), BareName(step.Reviewer)
	}
	return steps, nil
}

// saysNothing reports whether a value is one of the ways in which a model leaves a field empty.
func saysNothing(value gjson.Result) bool {
	word := strings.Trim(strings.ToLower(value.Raw), "[]{}\" \t\r\n")
	return slices.Contains([]string{"", "none", "null", "false", "n/a"}, word)
}

// readLoosely takes a number for a text and a text for a number, and one value for a list or a list for one.
func readLoosely(value gjson.Result, into any) (err error) {
	var texts []string
	for _, item := range value.Array() {
		texts = append(texts, strings.TrimSpace(item.String()))
	}
	switch into := into.(type) {
	case *string:
		*into = strings.Join(texts, "\n")
	case *[]string:
		*into = texts
	case *bool:
		*into, err = strconv.ParseBool(texts[0])
	case **int:
		*into = new(int)
		**into, err = strconv.Atoi(texts[0])
	default:
		err = json.Unmarshal([]byte(value.Raw), into)
	}
	return err
}
