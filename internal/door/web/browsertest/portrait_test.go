package browsertest

import (
	"testing"

	"crows.example/crows"
)

// Its marks count the documents in the order of their names.
const briefing = `# Opening at night: a briefing

**We can open on Friday 9 April, if the second oven has come.** The lease lets us “trade at any hour” [1], and the permit is granted [2].

| Asked [3] | People | Would come weekly |
|---|--:|--:|
| Nurses | 120 | 74 |
| Cab drivers | 85 | 41 |

## Risks

- One oven bakes 180 loaves a night, and we expect to sell 260 [4].
- No deliveries before six [2], so flour must come a day ahead.

## To decide

Order the second oven by 12 March: it takes four weeks [4].`

// TestPortrait draws the picture that the README shows; scripts/screenshot runs it.
func TestPortrait(t *testing.T) {
	s := startSite(t)
	stageBakery(s)
	s.putDocument("lease.md", "# Opening hours\n\nThe tenant may trade at any hour.")
	s.putDocument("permit.md", "# Conditions\n\nNight trade is granted from 9 April, with no deliveries before six.")
	s.putDocument("survey.md", "# Results\n\nOf 120 nurses, 74 would come weekly; of 85 cab drivers, 41.")
	s.putDocument("two-ovens.md", "# Capacity\n\nOne bakes 180 loaves a night, of the 260 that we expect to sell. A second takes four weeks to come.")
	s.brain.says("Munin", "The lease and the permit allow it.")
	s.brain.says("Hugin", briefing)
	s.brain.says("Soot", "Each figure is in its source.\n\nREVIEW: approve")
	s.ask(crows.Post{Body: "A one-page briefing for the partners: can we open at night?", Documents: []string{"*.md"}, Steps: []crows.Step{
		{ID: "research", Crow: "Munin", Task: "Gather the facts."},
		{ID: "draft", Crow: "Hugin", Task: "Write the briefing.", After: []string{"research"}, Reviewer: "Soot", File: "briefing.docx"},
	}})
	b := s.open("/nests/general")
	b.resize(1480, 930)
	b.see(".cited", "Quotation found")
	b.click("Preview briefing.docx")
	b.see(".paper .listed-sources", "[1] lease.md")
	b.run("document.activeElement.blur(), seen('article', 'for the partners').scrollIntoView()")
	b.check("seen('.flow-result').getBoundingClientRect().right <= seen('dialog').getBoundingClientRect().left")
	b.run("frame().then(frame).then(() => seen('button', 'Jump to the latest')?.remove())") // it would cover a line
	b.photograph("portrait")
}
