package browsertest

import (
	"fmt"
	"testing"

	"crows.example/crows"
)

func TestAChartItsQueryAndItsTableOpen(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	table, regions := "Takings\n\nRegion,Day,Amount,Note\n", []string{"北海道", "الجنوب", "Île-de-France", "Москва", "<b>West</b>", "उत्तर प्रदेश"}
	for i := range 150 {
		table += fmt.Sprintf("%s,2026-03-%02d,%d.5,as the till had it\n", regions[i%6], 1+i%28, (i%6+1)*i)
	}
	_, err := s.flock.PutDocument(t.Context(), "general", crows.Upload{Name: "books/sales.csv", Data: []byte(table)}, "")
	must(t, err)
	s.brain.add("Hugin", line{named: "draw_chart", tool: `{"sql": "SELECT Region, sum(Amount) AS Takings FROM sales GROUP BY 1", "kind": "bar", "title": "Takings by region, 売上"}` + "\n" +
		`{"sql": "SELECT Day, sum(Amount) AS Takings, max(Amount) AS Largest FROM sales GROUP BY 1", "kind": "line", "title": "By day"}`}, line{text: "Hokkaido took 1,812.5 [1]."})
	s.ask(crows.Post{Body: "@Hugin how did we do?"})

	b := s.open("/nests/general")
	b.until("all('.chart img').length === 2 && all('.chart img').every((img) => img.naturalWidth > 0)")
	b.check("all('.chart img')[0].alt.includes('1812.5 at 北海道')")
	b.inspect(axe, "chart")
	b.clickOn("all('.cited-source')[0]")
	b.see("dialog .query", "GROUP BY 1")
	b.see("dialog td", "<b>West</b>")
	b.inspect(axe, "result")

	b.goTo("/documents/general")
	b.click("books/sales.csv")
	b.see("dialog .notice", "row 1")
	b.check("all('dialog tbody tr').length === 100")
	b.click("Show more")
	b.until("all('dialog tbody tr').length === 150")
	b.click("Amount")
	b.see("dialog [aria-sort=ascending]", "Amount")
	b.click("Amount")
	b.until("all('dialog td.figure')[0].textContent === '894.5'")
	b.inspect(axe, "grid")
}
