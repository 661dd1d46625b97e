package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

const prices = "\n\n| Loaf | Price |\n|---|---|\n| Rye | 4.80 |\n| Spelt | 12.50 |\n"

func TestAResultIsPreviewedRevisedAndPrinted(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	s.brain.says("Hugin", firstPost+prices, finalPost+prices)
	s.brain.says("Munin", prices)
	b := s.open("/nests/general")
	s.post("general", crows.Post{Body: "A launch post", Steps: []crows.Step{
		{ID: "post", Crow: "Hugin", Task: "Write the post.", File: "post.docx"},
		{ID: "prices", Crow: "Munin", Task: "List the prices.", File: "prices.xlsx"},
	}})
	b.click("Preview prices.xlsx")
	b.see(".paper td", "12.50")
	b.press("Escape")
	b.gone("dialog")
	b.click("Preview post.docx")
	b.see(".paper h2", "Rye, at midnight")
	b.inspect(axe, "file-preview")
	b.press("Escape")
	b.gone("dialog")

	b.clickOn("all('.flow-result button').find((one) => one.textContent === 'Revise')")
	b.fill("What should change?", "Say how it tastes.")
	b.inspect(axe, "file-revise")
	b.clickOn("all('dialog button.primary')[0]")
	b.see(".flow-result", "dark, sour rye")
	b.check("!seen('.flow-result', 'very good') && all('.flow-result .file').length === 2")
	b.inspect(axe, "file-result")
	b.click("2 versions")
	b.see(".version blockquote", "Say how it tastes.")
	b.see(".version del", "very good")
	b.inspect(axe, "file-versions")
	b.press("Escape")
	b.gone("dialog")

	b.clickOn("all('.flow-result button').find((one) => one.textContent === 'Download as')")
	b.see(".kinds a", "Word")
	b.check("(await (await fetch(all('.kinds a')[0].href)).text()).startsWith('PK')")
	b.inspect(axe, "file-kinds")
	b.run("window.print = () => (window.printed = true)")
	b.clickOn("all('.kinds button')[0]")
	b.until("window.printed")
	b.onPaper()
	b.check("document.body.innerText.includes('sour rye') && !document.body.innerText.includes('A launch post')")
	b.photograph("file-printed")
	b.run("dispatchEvent(new Event('afterprint'))")
	b.check("document.body.innerText.includes('A launch post') && !all('textarea, button.small:not(.fold)').some((one) => one.checkVisibility())")
	b.photograph("log-printed")
}

func TestAFileThatWasSavedBeforeAStopIsStillOffered(t *testing.T) {
	s := startSite(t)
	_, err := s.flock.PutCrow(t.Context(), crows.Crow{Name: "Hugin", Prompt: "You write.", Tools: []string{"files"}})
	must(t, err)
	b := s.open("/nests/general")
	for _, post := range []crows.Post{{Body: "@Hugin A memo"}, {Body: "A memo", Steps: []crows.Step{{ID: "memo", Crow: "Hugin", Task: "Write it."}}}} {
		name := fmt.Sprintf("memo%d.docx", len(post.Steps))
		s.brain.add("Hugin", line{named: "save_file", tool: `{"name":"` + name + `","content":"## Rye"}`})
		s.brain.pauses("Hugin", "I saved "+name, "")
		s.post("general", post)
		b.see("main", "I saved "+name)
		b.click("Stop")
		b.see("main", []string{"Stopped by owner", "The workflow was stopped"}[len(post.Steps)])
		b.photograph("stopped-" + name)
		b.click("Preview " + name)
		b.see(".paper", "Rye")
		b.press("Escape")
		b.gone("dialog")
	}
}

func (b *tab) onPaper() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	must(b.t, err)
}
