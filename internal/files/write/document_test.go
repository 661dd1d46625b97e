package write

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crows.example/crows/internal/files/chart"
	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/hostile"
)

const report = "# Leave in 2026\n\nIt is **sixteen weeks** [12], at *full pay* [2, 12]; 2*3*4 is ~~25~~ `24`. See [the law](https://example.com/a?b=1&c=2) [1]. <script>alert(1)</script>\n\n" +
	"## Steps\n\n1. Tell us early [2]\n   - by mail\n   - [x] or in person\n2. Plan the cover\n\n   With your team.\n\nThen:\n\n1. Go\n\n" +
	"| Office | Weeks | Cost | Note |\n|---|---|---|---|\n| Ghent | 16 | €1,200.50 | Paid in full, and may be split into two parts within the first year [12] |\n| Oslo | 49 | €980.00 | a<br>b |\n\n" +
	"![Weeks by office](chart.png) ![far](https://example.com/x.png)\n\n> A quotation that stands apart.\n\n```go\nfunc main() {\n\tleave(16)\n}\n```\n\n---\n\n" +
	"## الإجازة\n\nمدة الإجازة **ستة عشر** أسبوعًا (حسب ISO 9001) في مكتب Ghent [12].\n\n- البند الأول\n- البند الثاني\n\n| المكتب | الأسابيع |\n|---|---|\n| غنت | 16 |\n\nThe word שלום עולם means peace.\n"

func pngFile() []record.File {
	picture := image.NewRGBA(image.Rect(0, 0, 900, 240))
	for i, height := range []int{80, 220, 140} {
		draw.Draw(picture, image.Rect(60+280*i, 240-height, 260+280*i, 240), image.NewUniform(color.RGBA{40, 90, 160, 255}), image.Point{}, draw.Src)
	}
	var data bytes.Buffer
	_ = png.Encode(&data, picture)
	return []record.File{{Attachment: record.Attachment{Name: "chart.png"}, Data: data.Bytes()}}
}

func TestSourcesGoAlongNumberedFromOne(t *testing.T) {
	c := Content{Text: report, Citations: leave, Pictures: pngFile(), Flaws: []record.Flaw{{Detail: "The quotation “<b>” is not in [12]. Copy it."}}}
	has(t, string(made(t, "a.txt", c).Data), flawsHeading+".\n- The quotation “<b>” is not in [hr/leave.md, Parental].\n\n", "Sources:\n[1] hr/leave.md")
	has(t, string(made(t, "a.md", c).Data), "weeks** [1], at *full pay* [2][1]", "[1?]", "- [1] hr/leave.md, Parental\n- [2] hr/pay.md\n", `“\<b>” is not in \[hr/leave.md`)
	has(t, string(made(t, "a.html", c).Data), `weeks</strong><sup><a href="#source-1">[1]`, `id="source-2">[2] <bdi>hr/pay.md`, "2*3*4", `<td align="right">16`,
		`<img alt="Weeks by office" src="data:image/png`, `<p dir="rtl">`, "“&lt;b&gt;” is not in [hr/leave.md, Parental].<", "!<script", `!src="http`, "!⁅")
	word := made(t, "a.docx", c)
	has(t, readBack(t, word), "[footnote: hr/leave.md, Parental]", "[footnote: hr/pay.md]", "2*3*4", "2. Plan the cover", "1. Go", "Weeks by office", flawsHeading, "!⁅", "!footer")
	has(t, parts(t, word)["word/document.xml"], "<w:tblHeader/>", "<w:bidiVisual/>", "NOTEREF", `<w:r>`+openText+`ISO 9001</w:t>`, `<w:rtl/></w:rPr>`+openText+`שלום עולם</w:t>`)
	if word.Text != report {
		t.Errorf("its source is %q", word.Text)
	}
}

func TestAModelsOwnListOfSourcesGivesWay(t *testing.T) {
	const said, listed = "It is long [12].\n\n", "It is long [1].\n\n## Sources\n\n- [1] hr/leave.md, Parental\n"
	for own, stays := range map[string]bool{
		"---\n\n### Quellen\n\n- [12] leave.md\n": false, "**Sources:**\n[12] hr/leave.md, Parental": false, "[^12]: hr/leave.md": false,
		"Sources:\n[12] hr/leave.md\n[2] hr/pay.md": true, "[12] hr/leave.md is out of date, and should be written again": true, "[12] is old": true,
	} {
		if got := string(made(t, "a.md", Content{Text: said + own, Citations: leave}).Data); (got != listed) != stays {
			t.Errorf("%q gives %q", own, got)
		}
	}
}

func TestHTMLThatAModelWroteIsMadeInert(t *testing.T) {
	page := made(t, "a.html", Content{Citations: leave, Text: `<!DOCTYPE html><html><head><script>alert(1)</script><link rel=stylesheet href=//x.example></head>
<body onload="x()"><h1>Leave</h1>

    <p>Sixteen weeks [12] <a href="javascript:x()">here</a><img src="//x.example/a.png"></p></body></html>`})
	has(t, string(page.Data), "<h1>Leave</h1>", `weeks<sup>`, "hr/leave.md", "!alert", "!x.example", "!x()")
}

func TestDataIsWrittenAsSections(t *testing.T) {
	c := Content{Text: "{}", Data: []byte(`{"summary": "Fine.", "risks": ["rain"], "costs": [{"item": "a|b", "sum": 3}]}`)}
	has(t, string(made(t, "a.html", c).Data), "<h2>summary</h2>", "<li>rain</li>", "<td>a|b</td>")
}

// The order of each element's children in ECMA-376, which Word holds a file to and LibreOffice does not.
var schemaOrder = map[string]string{
	"pPr":   "pStyle keepNext keepLines widowControl numPr pBdr shd tabs bidi spacing ind contextualSpacing jc outlineLvl rPr",
	"rPr":   "rStyle rFonts b bCs i iCs strike noProof color sz szCs u shd vertAlign rtl",
	"tblPr": "tblStyle bidiVisual tblW jc tblInd tblBorders tblLayout tblCellMar tblLook",
	"tbl":   "tblPr tblGrid tr", "tr": "trPr tc", "tc": "tcPr p", "tcPr": "tcW shd", "numPr": "ilvl numId", "numbering": "abstractNum num",
	"style": "name basedOn next qFormat pPr rPr tblPr tblStylePr", "lvl": "start numFmt lvlText lvlJc pPr", "sectPr": "footerReference pgSz pgMar",
	"worksheet": "sheetPr sheetViews sheetFormatPr cols sheetData printOptions pageSetup", "styleSheet": "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles",
}

type element struct {
	XMLName  xml.Name
	Children []element `xml:",any"`
}

func (e element) checkOrder(t *testing.T) {
	order, last := strings.Fields(schemaOrder[e.XMLName.Local]), 0
	for _, child := range e.Children {
		at := slices.Index(order, child.XMLName.Local)
		if len(order) > 0 && at < last {
			t.Fatalf("%s is out of place in %s", child.XMLName.Local, e.XMLName.Local)
		}
		last = at
		child.checkOrder(t)
	}
}

// checkOffice holds a file to what Office demands: order, a type for each part, and no name of a thing that is not there.
func checkOffice(t *testing.T, file record.File) {
	t.Helper()
	all := parts(t, file)
	for name, text := range all {
		var root element
		if xml.Unmarshal([]byte(text), &root) == nil {
			root.checkOrder(t)
		}
		if !strings.HasSuffix(name, ".rels") && name != "[Content_Types].xml" {
			has(t, all["[Content_Types].xml"], `PartName="/`+name+`"`)
		}
	}
	for pattern, defined := range map[string][2]string{
		`Style w:val="(\w+)"`: {"word/styles.xml", `w:styleId="%s"`}, `numId w:val="(\d+)"`: {"word/numbering.xml", `w:numId="%s"`},
		`"(rId\d+)"`: {"word/_rels/document.xml.rels", `Id="%s"`}, `footnoteReference w:id="(\d+)"`: {"word/footnotes.xml", `w:id="%s"`},
	} {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(all["word/document.xml"], -1) {
			has(t, all[defined[0]], fmt.Sprintf(defined[1], m[1]))
		}
	}
}

func TestOurOwnReadersGiveBackTheText(t *testing.T) {
	stems := []string{"rye", "größe", "面包", "خبز", "לחם", "a&b", "<i>", "x_y", "🍞", `"q"`, "=SUM"}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		var said, inTables []string
		phrase := func() (text string) {
			for range 1 + random.IntN(4) {
				said = append(said, fmt.Sprintf("%s%dz", stems[random.IntN(len(stems))], len(said)))
				text += fmt.Sprintf([]string{"%s ", "%s ", "**%s** ", "`%s` ", "%s [12] ", "[%s](https://example.com) "}[random.IntN(6)], said[len(said)-1])
			}
			return text
		}
		text := ""
		for _, kind := range random.Perm(7) {
			shape, before := []string{"@", "## @", "- @\n  1. @\n- @", "> @\n>\n> - @", "3. @\n\n   @", "```\n@\n@\n```", "| a | b |\n|-|-|\n| @ | @ |\n| @ | 5 | @ |"}[kind], len(said)
			text += regexp.MustCompile("@").ReplaceAllStringFunc(shape, func(string) string { return phrase() }) + "\n\n"
			if shape[0] == '|' {
				inTables = said[before:]
			}
		}
		for name, want := range map[string][]string{"a.docx": said, "a.html": said, "a.md": said, "a.xlsx": inTables, "a.csv": inTables} {
			file := made(t, name, Content{Text: text, Citations: leave})
			if file.Type != textType {
				checkOffice(t, file)
			}
			_, read, err := extract.Passages(t.Context(), name, file.Data, nil)
			if err != nil {
				t.Fatal(err)
			}
			rest := fmt.Sprint(read)
			for _, word := range want {
				var found bool
				if _, rest, found = strings.Cut(rest, word); !found {
					t.Fatalf("seed %d: %s lacks %q, or has it out of order:\n%v\nfrom\n%s", seed, name, word, read, text)
				}
			}
		}
	}
}

func TestHostileTextGivesASoundFile(t *testing.T) {
	texts := hostile.Markdown(2000)
	texts["odd"] = "\x00\x1b\uFFFE\xff ⁅1⁆ &#8261;9&#8262;\n\n-\n- - a\n\n|a|\n|-|\n\n|b|\n|-|\n"
	for _, text := range texts {
		for _, name := range []string{"a.docx", "a.xlsx"} {
			checkOffice(t, made(t, name, Content{Text: text, Citations: leave}))
		}
	}
}

func TestATextOfTooManyMarksIsRefused(t *testing.T) {
	for _, text := range []string{strings.Repeat("【2】", maxBrackets+1), strings.Repeat("a", maxCitingText) + "[2]"} {
		_, err := File("a.md", Content{Text: text, Citations: leave})
		has(t, fmt.Sprint(err), "with sources", "split it")
		made(t, "a.md", Content{Text: text})
	}
}

func BenchmarkHostileText(b *testing.B) {
	texts := hostile.Markdown(256 << 10)
	texts["marks"] = strings.Repeat("a [1-30] ", 256<<10/9)
	texts["unclosed formulas"] = strings.Repeat(`\[a \(b $x$ `, 256<<10/12)
	texts["report"] = strings.Repeat("Parental leave lasts sixteen weeks at full pay, and may be split in two [12].\n\n", 256<<10/79)
	for shape, text := range texts {
		b.Run(shape, func(b *testing.B) {
			for b.Loop() {
				for _, name := range []string{"a.docx", "a.html", "a.xlsx"} {
					_, _ = File(name, Content{Text: text, Citations: leave})
				}
			}
		})
	}
}

func TestLibreOfficeOpensEveryKind(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil || testing.Short() {
		t.Skip("it needs LibreOffice, and some seconds")
	}
	dir := t.ArtifactDir() // go test -artifacts keeps the pages
	args := []string{"-env:UserInstallation=file://" + t.TempDir(), "--headless", "--convert-to", "pdf", "--outdir", dir}
	kinds := []string{"docx", "xlsx", "html"}
	for _, kind := range kinds {
		name := filepath.Join(dir, kind+"."+kind)
		if err := os.WriteFile(name, made(t, name, Content{Text: report, Citations: leave, Pictures: pngFile()}).Data, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, name)
	}
	out, err := exec.CommandContext(t.Context(), "soffice", args...).CombinedOutput()
	for _, kind := range kinds {
		if _, missing := os.Stat(filepath.Join(dir, kind+".pdf")); err != nil || missing != nil {
			t.Errorf("%s: %v %v\n%s", kind, err, missing, out)
		}
	}
}

func TestAChartGoesIntoADocumentWithItsWords(t *testing.T) {
	drawn, err := chart.New(chart.Bar, "売上", []string{"Region", "Sum"}, [][]any{{"North", 1.0}})
	if err != nil {
		t.Fatal(err)
	}
	c := Content{Text: "See it.", Pictures: []record.File{{Attachment: record.Attachment{Name: "c.svg", Type: record.ChartType, Alt: drawn.Alt()}, Data: drawn.SVG()}}}
	has(t, string(made(t, "a.html", c).Data), `Sum: 1 at North." src="data:image/svg+xml;`)
	word := parts(t, made(t, "a.docx", c))
	has(t, word["word/document.xml"], "svgBlip", "1 at North")
	has(t, word["word/media/image2.svg"], "売上", "!prefers-color-scheme")
}

func TestTeXReadsAsMathsInWord(t *testing.T) {
	word := made(t, "a.docx", Content{Text: `So $x^2 < \frac{a}{b}$ and $\sqrt{y_1}$, for $5 or $6; $\binom{n}{k}$.`})
	has(t, parts(t, word)["word/document.xml"], `"superscript"/></w:rPr>`+openText+"2<", `"subscript"/></w:rPr>`+openText+"1<")
	has(t, strings.ReplaceAll(readBack(t, word), " ", ""), "x^2<a/b", "√(y", "for$5or$6", `$\binom{n}{k}$`, "!frac")
}

func TestALinkThatLeadsNowhereReadsAsProse(t *testing.T) {
	const text = "See [the *plan*](docs/plan.md#dates), [below](#costs) and handlers[i](event)."
	const prose = "See the plan (docs/plan.md#dates), below and handlers[i](event)."
	c := Content{Text: text + " [a](b/<i>&amp;)"}
	has(t, readBack(t, made(t, "a.docx", c)), prose)
	has(t, string(made(t, "a.csv", Content{Text: "| a |\n|-|\n| " + text + " |"}).Data), prose)
	preview, _ := Preview("a.docx", c)
	for _, page := range []string{string(made(t, "a.html", c).Data), preview} {
		has(t, page, strings.Replace(prose, "the plan", "the <em>plan</em>", 1), "a (b/&lt;i&gt;&amp;amp;)")
	}
}

func TestAnAddressThatIsTooLongForWordIsWrittenOut(t *testing.T) {
	address := "https://example.com/" + strings.Repeat("a", 2000)
	word := parts(t, made(t, "a.docx", Content{Text: "See [it](" + address + ")."}))
	has(t, word["word/document.xml"], "See it ("+address+").", "!w:hyperlink")
}

func TestBlocksOfCodeStayApartInWord(t *testing.T) {
	const first, second = "```\nmake\n```\n", "```\nmake install\n```\n"
	for _, text := range []string{first + second, "> ```\n> make\n> ```\n\n" + second} {
		word := made(t, "a.docx", Content{Text: text})
		checkOffice(t, word)
		has(t, extract.AsWritten(t.Context(), word.Name, word.Data), first+"\n"+strings.TrimSpace(second))
	}
}
