package browsertest

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"crows.example/crows"
)

func TestDocumentsAreDroppedSearchedOpenedAndDeleted(t *testing.T) {
	s, axe, folder := startSite(t), axeSource(t), t.TempDir()
	must(t, os.CopyFS(folder, fstest.MapFS{
		"wiki/hr/100% leave?.md": {Data: []byte("# Leave\n\nParental leave lasts <b>sixteen</b> weeks.")},
		"wiki/ovens.txt":         {Data: []byte("Ovens are cleaned on Mondays.")},
		"wiki/broken.docx":       {Data: []byte("No Word file.")},
		"wiki/.env":              {Data: []byte("KEY=1")},
	}))
	b := s.open("/nests/general")
	b.click("Add documents")
	b.see("main", "No documents yet.")
	s.stop()
	b.drop(400, folder+"/wiki")
	b.see(".adder", "3 files to go")
	s.start()
	b.see(".adder", "2 added.")
	b.until("!seen('main', 'No documents yet') && !seen('body', 'cannot be reached') && !seen('body', 'Connection lost')")
	b.see(".adder .problem", "wiki/broken.docx")
	b.see(".documents", "wiki/ovens.txt")
	b.inspect(axe, "documents")

	b.fill("Search the documents", "parental")
	b.see(".result mark", "Parental")
	b.click("wiki/hr/100% leave?.md, ")
	b.see("dialog .aimed", "<b>sixteen</b>")
	b.press("Escape")

	b.press("Ctrl+k")
	b.see("dialog[open]", "")
	b.fill("Search", "ovens mondays")
	b.see("dialog .result", "wiki/ovens.txt")
	b.press("Enter")
	b.see("dialog .aimed", "cleaned on Mondays")
	b.press("Escape")

	b.click("Delete wiki/ovens.txt")
	b.click("Delete")
	b.see("main", "1 document,")
}

func TestACitationOpensItsPassageAndAMissingQuotationIsFlagged(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	filler := strings.Repeat("## Ovens\n\nThey get cleaned on Mondays, by whoever comes first.\n\n## Flour\n\nIt comes on Tuesdays.\n\n", 6)
	handbook := crows.Upload{Name: "hr/handbook.md", Data: []byte(filler + "## Leave\n\nParental leave lasts sixteen weeks, at full pay.\n\n" + filler)}
	_, err := s.flock.PutDocument(t.Context(), "general", handbook, "")
	must(t, err)
	sound, flawed := "It \"lasts sixteen weeks\" [1], unlike `row[1]`.", `It "lasts two years" [1], says [77].`
	s.brain.says("Hugin", sound, flawed, flawed) // it is sent back once
	s.ask(crows.Post{Body: "@Hugin parental leave?"})
	s.ask(crows.Post{Body: "@Hugin parental leave?"})

	b := s.open("/nests/general")
	b.see(".cited .missing", "Quotation not in this source")
	b.check("all('.prose .cite').length === 2")
	b.inspect(axe, "citations")
	b.clickOn("seen('.cite.found')")
	b.see("dialog .aimed mark", "lasts sixteen weeks")
	b.inspect(axe, "cited-passage")
	b.click("Show earlier passages")
	b.until("all('dialog .passage').length === 25")
	b.press("Escape")
	b.clickOn("seen('.cited .missing')")
	b.see("dialog .problem", "lasts two years")
	b.photograph("missing-quotation")
	b.press("Escape")
	b.act("two years", "Trace")
	b.see("dialog .cited", "[1] hr/handbook.md")
	b.press("Escape")

	must(t, s.flock.DeleteDocument(t.Context(), "general", handbook.Name))
	b.see(".cited .lost", "Replaced or deleted since")
	b.check("!seen('.cite.found')")
	b.clickOn("seen('.cite.lost')")
	b.see(".toast", "replaced or deleted")
}

func TestAnAbridgedQuotationShowsWhatItLeftOut(t *testing.T) {
	s := startSite(t)
	_, err := s.flock.PutDocument(t.Context(), "general", crows.Upload{Name: "leave.md", Data: []byte("Parental leave is paid, but never in the first year, at the full rate.")}, "")
	must(t, err)
	s.brain.says("Hugin", `"Parental leave is paid … at the full rate"【1†L1】.`)
	s.ask(crows.Post{Body: "@Hugin parental leave?"})

	b := s.open("/nests/general")
	b.see(".cited .abridged", "Quotation abridged")
	b.clickOn("seen('.cite.abridged')")
	b.see("dialog .notice", "but never in the first year")
	b.photograph("abridged-quotation")
}
