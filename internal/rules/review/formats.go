package review

import (
	"fmt"
	"net/url"
	"strings"

	"crows.example/crows/internal/rules/words"
)

const (
	// GitHub shows so many annotations of a level for one step, and drops the rest in silence.
	mostAnnotations = 10
	longestText     = 2000
)

var (
	inData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (f Finding) level() string {
	if f.Serious() {
		return "error"
	}
	return "warning"
}

func (f Finding) text() string {
	if words.Blank(f.Fix) {
		return words.Clip(f.Problem, longestText)
	}
	return words.Clip(f.Problem, longestText) + "\nFix: " + words.Clip(f.Fix, longestText)
}

// GitHub writes the findings that stand as the commands of GitHub Actions, one to a line. One notice
// has those that GitHub would drop, and others have what was not read.
func (r *Report) GitHub() string {
	var lines strings.Builder
	var more []string
	shown := map[string]int{}
	for _, f := range r.Findings {
		if shown[f.level()]++; shown[f.level()] > mostAnnotations {
			more = append(more, fmt.Sprintf("%s, %s: %s", f.Place(), f.Severity, words.OneLine(f.Problem)))
			continue
		}
		fmt.Fprintf(&lines, "::%s file=%s,line=%d,title=A %s finding::%s\n", f.level(), inProperty.Replace(f.Path), f.Line, f.Severity, inData.Replace(f.text()))
	}
	notice := func(title string, rows []string) {
		if rows != nil {
			fmt.Fprintf(&lines, "::notice title=%s (%d)::%s\n", title, len(rows), inData.Replace(strings.Join(rows, "\n")))
		}
	}
	notice("More findings", more)
	notice("Not checked", rowsOf(r.Unchecked))
	notice("Passed over", rowsOf(r.PassedOver))
	return lines.String()
}

func rowsOf(items []Left) (rows []string) {
	for _, item := range items {
		rows = append(rows, item.Name+": "+item.Reason)
	}
	return rows
}

type object = map[string]any

// SARIF gives the findings that stand as a log of SARIF 2.1.0, ready to be written as JSON.
func (r *Report) SARIF() any {
	results, notifications := []object{}, []object{}
	for _, f := range r.Findings {
		uri := strings.ReplaceAll((&url.URL{Path: f.Path}).EscapedPath(), ":", "%3A")
		place := object{"artifactLocation": object{"uri": uri}, "region": object{"startLine": f.Line}}
		results = append(results, object{"ruleId": f.Severity, "level": f.level(), "message": object{"text": f.text()}, "locations": []object{{"physicalLocation": place}}})
	}
	notify := func(level, label string, items []Left) {
		for _, row := range rowsOf(items) {
			notifications = append(notifications, object{"level": level, "message": object{"text": label + row}})
		}
	}
	notify("error", "Not checked: ", r.Unchecked)
	notify("note", "Passed over: ", r.PassedOver)
	rules := []object{
		{"id": "serious", "shortDescription": object{"text": "A fault that gives a wrong result, a crash, a loss or a way in"}},
		{"id": "minor", "shortDescription": object{"text": "A lesser fault"}},
	}
	return object{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": []object{{
		"tool":        object{"driver": object{"name": "Crows", "rules": rules}},
		"invocations": []object{{"executionSuccessful": r.Unchecked == nil, "toolExecutionNotifications": notifications}},
		"results":     results,
	}}}
}
