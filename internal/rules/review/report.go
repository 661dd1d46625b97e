package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// FileName is that of the report which a review's closing message carries.
const FileName = "review.md"

// Report is what came of a review. It is the data of its closing message.
type Report struct {
	Findings   []Finding `json:"findings"`            // that stand, by path and line
	Dismissed  []Finding `json:"dismissed,omitempty"` // serious ones that their judge did not uphold
	Unchecked  []Left    `json:"unchecked,omitempty"` // parts and judgements that stayed flawed
	PassedOver []Left    `json:"passed_over,omitempty"`
	Files      int       `json:"files"` // how many were read
}

// Left is something that a review does not vouch for.
type Left struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// NewReport gives the report of a change in which nothing has been found yet.
func NewReport(c Change) *Report {
	r, read := &Report{Findings: []Finding{}}, map[string]bool{}
	for _, file := range c {
		if file.PassedOver == "" {
			read[file.Path] = true
		} else if left := (Left{file.Path, file.PassedOver}); !slices.Contains(r.PassedOver, left) {
			r.PassedOver = append(r.PassedOver, left)
		}
	}
	r.Files = len(read)
	return r
}

// ReportOf gives the report of a closing message, or nil if it has none.
func ReportOf(closing record.Message) *Report {
	var r Report
	if closing.Outcome == nil || json.Unmarshal(closing.Data, &r) != nil || r.Findings == nil {
		return nil
	}
	return &r
}

// Add files a finding by its judgement.
func (r *Report) Add(f Finding) {
	list := &r.Findings
	if f.Dismissed() {
		list = &r.Dismissed
	}
	at, _ := slices.BinarySearchFunc(*list, f, func(a, b Finding) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, -1) })
	*list = slices.Insert(*list, at, f)
}

// Passes reports whether no serious finding stands, and nothing stayed unchecked.
func (r *Report) Passes() bool {
	return r.Unchecked == nil && !slices.ContainsFunc(r.Findings, Finding.Serious)
}

// Verdict says in a line how the review came out.
func (r *Report) Verdict() string {
	serious, verdict := 0, "Approved"
	for _, f := range r.Findings {
		if f.Serious() {
			serious++
		}
	}
	if !r.Passes() {
		verdict = "Not approved"
	}
	verdict += fmt.Sprintf(". Files read: %d. Findings: %d serious, %d minor.", r.Files, serious, len(r.Findings)-serious)
	if r.Unchecked != nil {
		verdict += " Not all of it could be checked."
	}
	return verdict
}

// Markdown writes the report for people, with the findings by file.
func (r *Report) Markdown() string {
	texts := []string{"**" + r.Verdict() + "**"}
	for i, f := range r.Findings {
		if i == 0 || f.Path != r.Findings[i-1].Path {
			texts = append(texts, "## "+codeSpan(f.Path))
		}
		code := numbered(f.Code)
		fence := max("```", ticksFor(code))
		texts = append(texts, fmt.Sprintf("**Line %d, %s:** %s", f.Line, f.Severity, inline(f.Problem)), fence+"\n"+code+"\n"+fence, labelled("Fix: ", f.Fix), labelled("Upheld: ", f.Reason))
	}
	var dismissed []Left
	for _, f := range r.Dismissed {
		dismissed = append(dismissed, Left{f.Place(), f.Problem})
		if f.Reason != "" {
			dismissed[len(dismissed)-1].Reason += " Its judge said: " + f.Reason
		}
	}
	return words.Paragraphs(append(texts, listed("Not checked", r.Unchecked), listed("Not upheld", dismissed), listed("Passed over", r.PassedOver))...)
}

func labelled(label, text string) string {
	if words.Blank(text) {
		return ""
	}
	return label + inline(text)
}

func listed(heading string, items []Left) string {
	if items == nil {
		return ""
	}
	rows := []string{"## " + heading, ""}
	for _, item := range items {
		rows = append(rows, "- "+codeSpan(item.Name)+": "+inline(item.Reason))
	}
	return strings.Join(rows, "\n")
}

var (
	ticks        = regexp.MustCompile("`+")
	codeOrMarkup = regexp.MustCompile("`[^`]+`|[`<\\[*_\\\\]")
)

// inline keeps a model's words on one line and, but for their spans of code, free of markup: a report is
// posted where a link or an image would be followed, and the change's author may have chosen the words.
func inline(text string) string {
	return codeOrMarkup.ReplaceAllStringFunc(words.OneLine(text), func(match string) string {
		if len(match) > 1 {
			return codeSpan(match[1 : len(match)-1])
		}
		return `\` + match
	})
}

func codeSpan(text string) string {
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticksFor(text) + text + ticksFor(text)
}

// ticksFor gives more backticks than a text has in a row.
func ticksFor(text string) string {
	return slices.Max(append(ticks.FindAllString(text, -1), "")) + "`"
}
