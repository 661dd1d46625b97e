package workflow

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Joining is a step whose items' drafts are to be one file.
type Joining struct {
	Step   record.Step
	Drafts []record.Message // the last of each item, in order
	Parts  []record.Part    // likewise, unless its items are a list's
	Seen   []record.Message // the drafts of other steps that its items saw
}

// Joinings gives the steps that join and that have a draft for every item. An erased draft counts as
// a flawed one, so that no file has a gap without saying so.
func (r Run) Joinings() (all []Joining) {
	for _, step := range r.request.Steps {
		if !step.Join || r.state(step.ID) != Done && r.state(step.ID) != NotApproved {
			continue
		}
		j := Joining{Step: step}
		for _, draft := range r.drafts(step.ID) {
			m := draft.Message
			if m.Erased {
				m.Flaws = []record.Flaw{{Kind: record.FlawFile, Detail: "The answer for this item was erased."}}
			}
			j.Drafts = append(j.Drafts, m)
		}
		if Material(r.request.Steps, step) != "" {
			for _, item := range r.items(step) {
				j.Parts = append(j.Parts, item.Part)
			}
		}
		for _, id := range inputs(r.request.Steps, step) {
			j.Seen = append(j.Seen, words.Each(r.drafts(id), func(draft *record.Entry) record.Message { return draft.Message })...)
		}
		all = append(all, j)
	}
	return all
}

// Joins reports whether a file of a closing message may hold a draft's text.
func Joins(request, draft *record.Entry) bool {
	return draft.Kind == record.Deliver && draft.Review == "" && slices.ContainsFunc(request.Steps, func(s record.Step) bool { return s.Join && s.ID == draft.Step })
}

// tableRule is what a Markdown table starts with once its header is off.
var tableRule = regexp.MustCompile(`^\|[-|: ]*-[-|: ]*\r?\n`)

// Join gives the drafts of a step's items as one, with their sources numbered through and each one's
// flaws under it. If it is given the items' parts, it closes up what was cut apart.
func Join(step record.Step, drafts []record.Message, parts []record.Part) (joined record.Message) {
	var texts []string
	numbers, between := map[record.Citation]int{}, "\n\n"
	for i, draft := range drafts {
		text := strings.Trim(contentOf(step.File, draft.Body), "\r\n")
		if kind := words.Ending(step.File); kind == "csv" || kind == "tsv" {
			if between = "\n"; i > 0 { // each repeats the header
				header, _, _ := strings.Cut(texts[0], "\n")
				if text = strings.TrimPrefix(text, header+"\n"); strings.HasPrefix(header, "|") {
					text = tableRule.ReplaceAllString(text, "")
				}
			}
		}
		if len(numbers)+len(draft.Citations) > cite.MaxNumber {
			text, draft.Citations = cite.Placed(text, draft.Citations), nil
		}
		changed := map[int]int{}
		for _, c := range draft.Citations {
			key := record.Citation{Path: c.Path, At: c.At, Query: c.Query}
			if numbers[key] == 0 {
				numbers[key] = len(numbers) + 1
				joined.Citations = append(joined.Citations, record.Citation{N: numbers[key], Path: c.Path, At: c.At, Query: c.Query})
			}
			if numbers[key] != c.N {
				changed[c.N] = numbers[key]
			}
		}
		text = cite.ReplaceNumbers(text, changed)
		within := ""
		if 0 < i && i < len(parts) && drafts[i-1].Flaws == nil {
			within = parts[i].Within
		}
		if last := len(texts) - 1; i > 0 {
			texts = append(texts[:last], seam(texts[last], text, within, between)...)
		} else {
			texts = []string{text}
		}
		if draft.Flaws != nil {
			texts = append(texts, between, "> **Flawed, "+Label(step.ID, draft.Item)+":** "+record.FlawsText(draft.Flaws, " "))
		}
		joined.ID, joined.Author, joined.Kind, joined.Step, joined.Round = draft.ID, draft.Author, draft.Kind, draft.Step, draft.Round
	}
	joined.Body = strings.Join(texts, "")
	return joined
}

// seam gives the pieces in which one text is written after another. It closes up what a cut has parted.
func seam(before, text, within, between string) []string {
	closing := strings.LastIndexByte(before, '\n') + 1
	opening, code, _ := strings.Cut(text, "\n")
	switch {
	case within == record.WithinCode && strings.HasPrefix(before[closing:], "```") && strings.HasPrefix(opening, "```"):
		return []string{before[:closing], code}
	case within == record.WithinProse, continuesTable(before, text):
		return []string{before, "\n", text}
	default:
		return []string{before, between, text}
	}
}

// continuesTable reports whether a text starts with more rows of the Markdown table that another ends in,
// as when a table is longer than a section.
func continuesTable(before, text string) bool {
	_, second, _ := strings.Cut(text+"\n", "\n")
	return strings.HasPrefix(before[strings.LastIndexByte(before, '\n')+1:], "|") && strings.HasPrefix(text, "|") && !tableRule.MatchString(second)
}

// contentOf gives what an item's draft adds to a file. A section of prose keeps its blocks of code with
// their fences, even if it is nothing else.
func contentOf(file, draft string) string {
	switch f, fenced := markdown.FenceAt(draft, 0); {
	case !inspect.IsProse(file):
		return inspect.Content(file, draft)
	case fenced && (f.Info == "markdown" || f.Info == "md"):
		return markdown.Unfenced(draft)
	default:
		return withFencesClosed(draft)
	}
}

// withFencesClosed closes a block of code that a draft leaves open, or all later drafts would be part of it.
// Tildes are left alone, since they also underline headings.
func withFencesClosed(draft string) string {
	for f := range markdown.Fences(draft) {
		switch {
		case f.Closed || f.Mark[0] != '`':
		case words.Blank(f.Code):
			return draft[:f.Start]
		default:
			return draft + "\n" + f.Mark
		}
	}
	return draft
}
