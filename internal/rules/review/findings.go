package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Finding is one fault that a crow has found.
type Finding struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Severity string `json:"severity"` // serious or minor
	Problem  string `json:"problem"`
	Fix      string `json:"fix"`

	// A report adds these.
	Upheld *bool  `json:"upheld,omitempty"` // nil: nobody has judged it
	Reason string `json:"reason,omitempty"` // its judge's
	Code   []Line `json:"code,omitempty"`   // its line, and those around it
}

// Serious reports whether the finding can fail a review.
func (f Finding) Serious() bool { return f.Severity == "serious" }

// Dismissed reports whether its judge did not uphold it.
func (f Finding) Dismissed() bool { return f.Upheld != nil && !*f.Upheld }

// Place gives its path and line.
func (f Finding) Place() string { return fmt.Sprint(f.Path, ":", f.Line) }

// Findings gives those that a field of an answer's data holds.
func Findings(data json.RawMessage, field string) (findings []Finding) {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) == nil {
		_ = json.Unmarshal(object[field], &findings) // a line past any integer stays 0, which is in no part
	}
	return findings
}

// Claim puts a finding to its judge.
func (f Finding) Claim() string {
	return fmt.Sprintf("A finding on line %d of %s.\nProblem: %s\nProposed fix: %s", f.Line, f.Path, f.Problem, f.Fix)
}

// Check holds the findings in an answer's data against the part that it was given. The data keeps those
// that stand in it, each once, so that one wrong place does not cost the rest.
func (c Change) Check(data json.RawMessage, field string) (kept json.RawMessage, problems []string) {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil {
		return data, nil
	}
	placed := []Finding{}
	for _, f := range Findings(data, field) {
		f = Finding{Path: c.pathOf(f.Path), Line: f.Line, Severity: f.Severity, Problem: f.Problem, Fix: f.Fix}
		same := func(o Finding) bool { return o.Claim() == f.Claim() && o.Severity == f.Severity }
		if problem := c.misplaced(f); problem != "" {
			problems = append(problems, problem)
		} else if !slices.ContainsFunc(placed, same) {
			placed = append(placed, f)
		}
	}
	object[field], _ = json.Marshal(placed) // neither can fail
	kept, _ = json.Marshal(object)
	return kept, problems
}

// pathOf spells a path as the change does, where it was given with git's prefix or without its folders.
func (c Change) pathOf(written string) string {
	written = strings.TrimSpace(written)
	var near []string
	for _, file := range c {
		if file.Path == written {
			return written
		}
		if prefix, ends := strings.CutSuffix(written, file.Path); ends && slices.Contains([]string{"a/", "b/", "./", "/"}, prefix) || strings.HasSuffix(file.Path, "/"+written) {
			near = words.AppendNew(near, file.Path)
		}
	}
	if len(near) == 1 {
		return near[0]
	}
	return written
}

func (c Change) misplaced(f Finding) string {
	const longest = 300
	var paths, runs []string
	for _, file := range c {
		if paths = words.AppendNew(paths, file.Path); file.Path != f.Path {
			continue
		}
		first := file.Lines[0].N
		for i, line := range file.Lines {
			if line.N == f.Line {
				return ""
			}
			if next := file.Lines[min(i+1, len(file.Lines)-1)].N; i == len(file.Lines)-1 || next > line.N+1 {
				runs, first = append(runs, fmt.Sprintf("%d to %d", first, line.N)), next
			}
		}
	}
	if runs == nil {
		return fmt.Sprintf("A finding is in %q, which is not in this part. Give findings only for %s.", words.Clip(f.Path, longest), words.Clip(words.List(paths), longest))
	}
	return fmt.Sprintf("A finding is on line %d of %s, and this part has only its lines %s. Give the number that starts the line at fault.", f.Line, f.Path, words.Clip(words.List(runs), longest))
}

// Around gives a finding's line with its neighbours, as its part has them.
func (c Change) Around(part record.Part, f Finding) (code []Line) {
	const reach, most = 2, 12
	for _, file := range c.In(part) {
		at := slices.IndexFunc(file.Lines, func(line Line) bool { return line.N == f.Line && line.Mark != "-" })
		if at < 0 {
			at = slices.IndexFunc(file.Lines, func(line Line) bool { return line.N == f.Line })
		}
		if file.Path == f.Path && at >= 0 {
			near := slices.Clone(file.Lines[max(at-most/2, 0):min(at+most/2, len(file.Lines))])
			code = slices.DeleteFunc(near, func(line Line) bool { return line.N < f.Line-reach || line.N > f.Line+reach })
		}
	}
	return code
}
