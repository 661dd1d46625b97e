package review

import (
	"encoding/json"
	"strings"
	"testing"

	"crows.example/crows/internal/testkit/want"
)

func awkward() *Report {
	r := NewReport(nil)
	r.Add(Finding{Path: "a, b:c%.go", Line: 7, Severity: "serious", Problem: "100% wrong\r\n::error::forged ![x](http://a.example) in `v[0]`", Fix: "Swap.", Code: []Line{{N: 7, Mark: "+", Text: "```"}}})
	r.Add(Finding{Path: "z.go", Line: 1, Severity: "serious", Problem: "invented", Upheld: new(false)})
	return r
}

func TestAnnotationsAreEscapedAndNoneIsLost(t *testing.T) {
	r := awkward()
	want.Equal(t, "the annotation", r.GitHub(), "::error file=a%2C b%3Ac%25.go,line=7,title=A serious finding::100%25 wrong%0D%0A::error::forged ![x](http://a.example) in `v[0]`%0AFix: Swap.\n")
	for n := 12; n > 0; n-- {
		r.Add(Finding{Path: "m.go", Line: n, Severity: "minor", Problem: "p"})
	}
	lines := strings.Split(r.GitHub(), "\n")
	want.Equal(t, "past the tenth warning", lines[11:], []string{"::notice title=More findings (2)::m.go:11, minor: p%0Am.go:12, minor: p", ""})
}

func TestAModelsWordsStayTextInTheReport(t *testing.T) {
	want.Equal(t, "the report", awkward().Markdown(), "**Not approved. Files read: 0. Findings: 1 serious, 0 minor.**\n\n## `a, b:c%.go`\n\n"+
		"**Line 7, serious:** 100% wrong ::error::forged !\\[x](http://a.example) in `v[0]`\n\n````\n7 + ```\n````\n\nFix: Swap.\n\n## Not upheld\n\n- `z.go:1`: invented")
}

func TestSARIFHasWhatStandsAndSaysWhatWasNotChecked(t *testing.T) {
	r := awkward()
	r.Unchecked = []Left{{"b.go", "no JSON"}}
	log, err := json.Marshal(r.SARIF())
	for _, part := range []string{`"uri":"a,%20b%3Ac%25.go"`, `"startLine":7`, `"executionSuccessful":false`, "Not checked: b.go"} {
		if err != nil || !strings.Contains(string(log), part) || strings.Contains(string(log), "invented") {
			t.Errorf("wanted %s in %s (%v)", part, log, err)
		}
	}
}
