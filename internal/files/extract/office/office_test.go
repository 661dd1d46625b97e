package office

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crows.example/crows/internal/files/extract/outline"
)

// pack gives a zip with a main part, and other parts that it links to, each named by its kind.
func pack(main, content string, others map[string]string) []byte {
	const link = `<Relationship Id="%[1]s" Type="x/%[1]s" Target="%s"/>`
	parts, linked := map[string]string{"_rels/.rels": fmt.Sprintf(link, "officeDocument", "/A/"+main), "a/" + main: content}, ""
	for kind, content := range others {
		parts["b/"+kind] = content
		linked += fmt.Sprintf(link, kind, "../b/"+kind)
	}
	const external = `<Relationship Id="web" Type="x/hyperlink" Target="https://Mill.example/rye" TargetMode="External"/>`
	parts["a/_rels/"+main+".rels"] = linked + external
	parts["b/_rels/slide.rels"] = external
	parts["b/_rels/sheet.rels"] = external + fmt.Sprintf(link, "vmlDrawing", "boxes")
	parts["b/boxes"] = others["boxes"]
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for name, content := range parts {
		part, _ := out.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = part.Write([]byte(content))
	}
	_ = out.Close()
	return data.Bytes()
}

func read(ctx context.Context, data []byte) (string, error) {
	doc := outline.New(ctx, 1<<20)
	_, err := Read(data, doc, func(_ string, data []byte, doc *outline.Outline) error {
		doc.Paragraph(string(data))
		return nil
	})
	return doc.Text(), err
}

func docx(body string) []byte {
	return pack("document.xml", body, map[string]string{
		"footnotes": `<footnote w:id="2"><p><r><t>Since May</t></r></p></footnote>`,
		"aFChunk":   "Pasted",
		"styles": `<style styleId="Gone"><rPr><strike/></rPr></style><style styleId="Up"><rPr><vertAlign val="superscript"/></rPr></style>
			<style styleId="Section"><pPr><numPr><numId val="2"/></numPr></pPr></style><style styleId="berschrift2"><name val="heading 2"/></style><style styleId="Ours"><basedOn val="berschrift2"/></style>
			<style styleId="Loop"><basedOn val="Loop"/></style><style styleId="T"><name val="toc 1"/></style>`,
		"numbering": `<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>
			<abstractNum abstractNumId="1"><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="Article %1"/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="decimalZero"/><pStyle val="Section"/><isLgl/><lvlText val="Section %1.%2"/></lvl>
			<lvl ilvl="2"><start val="1"/><lvlRestart val="0"/><lvlText val="[%3]"/></lvl></abstractNum><num numId="2"><abstractNumId val="1"/></num>
			<num numId="3"><abstractNumId val="1"/><lvlOverride ilvl="0"><startOverride val="49"/></lvlOverride></num>
			<num numId="4"><abstractNumId val="0"/><lvlOverride ilvl="0"><lvl ilvl="0"><start val="3"/><numFmt val="upperLetter"/><lvlText val="Annex %1"/></lvl></lvlOverride></num>`,
	})
}

func xlsx(sheet string) []byte {
	sheet, boxes, _ := strings.Cut(sheet, "<!-- boxes -->")
	return pack("workbook.xml", `<workbookPr date1904="1"/><sheet name="S" state="hidden" r:id="sheet"/>`, map[string]string{
		"sheet":         sheet,
		"styles":        `<fonts><font/><font><strike/></font><font><name val="Wingdings"/></font></fonts><cellXfs><xf/><xf numFmtId="14"/><xf fontId="1"/><xf fontId="2"/></cellXfs>`,
		"boxes":         boxes,
		"sharedStrings": `<si><r><t>鴉_x000D_</t></r><r><t>Crow</t></r><rPh><t>カラス</t></rPh></si><si><t>` + strings.Repeat("caw ", 2000) + `</t></si>`,
	})
}

func pptx(slide string) []byte {
	return pack("presentation.xml", `<sldId id="256" r:id="slide"/><section><sldId id="256"/></section>`, map[string]string{"slide": slide})
}

func clause(depth int) string { return numbered(1, depth) }

func numbered(list, depth int) string {
	return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr><t>Pay</t></p>`, depth, list)
}

// runs gives a paragraph of texts, each of which follows its properties.
func runs(propertiesAndTexts ...string) (xml string) {
	for pair := range slices.Chunk(propertiesAndTexts, 2) {
		xml += "<r><rPr>" + pair[0] + "</rPr><t>" + pair[1] + "</t></r>"
	}
	return "<p>" + xml + "</p>"
}

func math(xml string) string {
	return "<p><r><t>2</t></r><oMath>" + strings.NewReplacer("{", "<r><t>", "}", "</t></r>").Replace(xml) + "</oMath></p>"
}

func inField(form, code, result string) string {
	return `<r><fldChar fldCharType="begin"><ffData>` + form + `</ffData></fldChar></r><r><instrText>` + code + `</instrText></r>` + result + `<r><fldChar fldCharType="end"/></r>`
}

func shape(xml string) string {
	return "<sld><spTree><sp><txBody>" + xml + "</txBody></sp></spTree></sld>"
}

const up, down = `<vertAlign val="superscript"/>`, `<vertAlign val="subscript"/>`

var cases = []struct {
	pack      func(string) []byte
	xml, want string
}{
	{docx, `<p><moveFrom><t>Old</t></moveFrom><moveTo><t>New</t></moveTo><instrText>PAGE</instrText><footnoteReference w:id="2"/></p>`, "New [footnote: Since May]"},
	{docx, `<p><t>By</t><AlternateContent><Choice><txbxContent><p><t>Box</t></p></txbxContent></Choice><Fallback><t>Box</t></Fallback></AlternateContent></p>`, "By\nBox"},
	{docx, `<sdt><p><pPr><pStyle val="T"/></pPr><t>Pay 3</t></p><p><pPr><pStyle val="Ours"/></pPr><t>Pay</t></p></sdt><p><pPr><pStyle val="Loop"/></pPr><t>On</t></p>`, "## Pay\n\nOn"},
	{docx, clause(0) + clause(1) + clause(1) + clause(0) + clause(1), "3. Pay\n3(a) Pay\n3(b) Pay\n4. Pay\n4(a) Pay"},
	{docx, `<tbl><tr><tc><t>A</t></tc><tc><t>B</t></tc></tr><tr><trPr><del/></trPr><tc><t>Gone</t></tc></tr><tr><trPr><gridBefore val="1"/></trPr><tc><t>2</t></tc></tr></tbl>`, "A | B\nB: 2"},
	{xlsx, `<x:row><x:c t="s"><x:v>0</x:v></x:c><c t="inlineStr"><is><t>Day</t></is></c></x:row><row><c t="e"><v>#N/A</v></c><c s="1"><v>44633</v></c></row>`,
		"[sheet S, hidden]\n鴉 Crow | Day\n鴉 Crow: #N/A | Day: 2026-03-14"},
	{xlsx, `<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row><mergeCell ref="A1:XFC1048576"/>`, "[sheet S, hidden]\n1\n1 | 2"},
	{pptx, `<sld show="0"><spTree><sp><txBody><p><t>Body</t><br/><t>on</t></p></txBody></sp><sp><ph type="sldNum"/><txBody><p><t>7</t></p></txBody></sp>
		<sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><txBody><p><t>Title</t></p></txBody></sp></spTree></sld>`, "[slide 1, hidden]\nTitle\nBody\non"},

	{docx, runs("", "10", up, "1", up, "2", "", " and 2", `<rStyle val="Up"/>`, "n+1", "", " and 10", `<position val="6"/>`, "3", "", "5"), "10^12 and 2^(n+1) and 10^(3)5"},
	{docx, runs("", "CO", down, "2", "", ", 101", down, "2", "", ", log", down, "2", "", "8, 1", up, "st"), "CO2, 101_2, log_(2)8, 1st"},
	{docx, runs("<strike/>", "3", "<dstrike/>", "0", "", "60", `<rStyle val="Gone"/>`, " days", `<rStyle val="Gone"/><strike val="0"/>`, "!"), "[struck out: 30] 60 [struck out: days]!"},
	{docx, runs("", "5 ", `<rFonts ascii="Symbol"/>`, "m", "", "g ", `<rFonts hAnsi="Symbol"/>`, "\uf0b3"), "5 µg ≥"},
	{docx, `<p><r><sym font="Symbol" char="F02D"/><t>4</t><sym font="Wingdings 2" char="0052"/><sym font="Wingdings" char="F021"/><sym font="Ours" char="F022"/></r></p>`, "−4☑[symbol 21][symbol F022]"},
	{docx, "<p>" + inField(`<checkBox><default val="0"/><checked/></checkBox>`, "", "") + inField(`<checkBox><default val="1"/><checked val="0"/></checkBox>`, "", "") +
		inField(`<ddList><result val="1"/><listEntry val="Rye"/><listEntry val="Spelt"/></ddList>`, "", "") + inField("", `EQ \f(3,4)`, "") + inField("", `SYMBOL 109 \f "Symbol"`, "") + "</p>", `☑☐Spelt [equation: \f(3,4)] µ`},
	{docx, `<p><hyperlink r:id="web" anchor="b"><r><t>Or</t></r><r><t>der</t></r></hyperlink><t> or </t>` + inField("", ` HYPERLINK "mailto:a@mill.example" `, `<r><fldChar fldCharType="separate"/><t>ask</t></r>`) + `<t>.</t></p>`,
		"Order or ask. [link on “Order”: https://Mill.example/rye#b] [link on “ask”: mailto:a@mill.example]"},
	{docx, math(`<f><num>{3}</num><den>{4}</den></f>{+}<sSup><e>{1}{0}</e><sup>{3}</sup></sSup>{5}`), "2 3/4+10^3 5"},
	{docx, math(`{=}<f><num>{a+b}</num><den><rad><deg/><e>{2x}</e></rad></den></f><d><e>{1}</e><e>{2}</e></d>`), "2=(a+b)/(√(2x))(1|2)"},
	{docx, math(`<nary><naryPr><chr val="∑"/></naryPr><sub>{i=1}</sub><sup>{9}</sup><e><m><mr><e>{1}</e><e>{2}</e></mr><mr><e>{3}</e><e>{4}</e></mr></m></e></nary>`), "2∑_(i=1)^9 [1, 2; 3, 4]"},
	{docx, numbered(2, 0) + `<p><pPr><pStyle val="Section"/></pPr><t>Pay</t></p>` + numbered(2, 2) + numbered(3, 0) + numbered(3, 1) + numbered(3, 2) + numbered(3, 0),
		"Article IV Pay\nSection 4.01 Pay\n[1] Pay\nArticle XLIX Pay\nSection 49.01 Pay\n[2] Pay\nArticle L Pay"},
	{docx, clause(1) + numbered(4, 0) + clause(0), "3(a) Pay\nAnnex D Pay\n5. Pay"},
	{docx, `<altChunk r:id="aFChunk"/><p><OLEObject ProgID="Equation.3"/></p><altChunk r:id="lost"/>`,
		"Pasted\n\n[an equation in an old format, which is not read]\n\n[an embedded file is not read: it is missing, or too large]"},
	{xlsx, `<row r="1"><c s="2"><v>30</v></c><c s="3" t="str"><v>þ</v></c><c t="inlineStr"><is><r><t>10</t></r><r><rPr>` + up + `</rPr><t>3</t></r></is></c>
		<c s="2" t="inlineStr"><is><r><t>1</t></r><r><rPr/><t>2</t></r></is></c><c><v>4</v></c></row><hyperlink ref="A1" r:id="web"/><!-- boxes -->
		<v:shape><v:textbox>Paid<br></v:textbox><x:ClientData ObjectType="Checkbox"><x:Anchor>1, 0, 2, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape>`,
		"[sheet S, hidden]\n[struck out: 30] | ☑ | 10^3 | [struck out: 1] 2 | 4 [link: https://Mill.example/rye]\nRow 3 [box at B3: ☑ Paid]"},
	{pptx, shape(`<p><r><rPr strike="sngStrike"/><t>30</t></r><r><rPr strike="noStrike"/><t>10</t></r><r><rPr baseline="30000"/><t>3</t></r><r><rPr><sym typeface="Symbol"/></rPr><t> ` + "\uf06d" + `g</t></r></p>
		<p><pPr><buAutoNum type="alphaLcParenR" startAt="2"/></pPr><r><rPr><hlinkClick r:id="web"/></rPr><t>Order</t></r></p>`),
		"[slide 1]\n[struck out: 30] 10^3 µg\nb) Order [link on “Order”: https://Mill.example/rye]"},
}

func TestWhatOfficeWrites(t *testing.T) {
	for _, c := range cases {
		if got, err := read(t.Context(), c.pack(c.xml)); got != c.want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := pack("document.xml", strings.Repeat(" ", 0x0123), nil)
	bomb = bytes.ReplaceAll(bomb, []byte("\x23\x01\x00\x00\x23\x01\x00\x00"), []byte("\x23\x01\x00\x00\x00\x00\x00\x40"))
	for _, c := range []struct {
		data []byte
		want string
	}{
		{bomb, "unpacks to more than 32 MiB"},
		{pack("other.xml", "", nil), "not an Office file"},
		{docx(`<p><t>Cut`), "damaged"},
		{docx(`<p/>`), "has no text"},
		{docx(strings.Repeat("<p>", 300)), "too deeply nested"},
		{docx("<p>" + strings.Repeat("a", 5<<20) + "</p>"), "too large"},
		{xlsx(`<row><c t="s"><v>9</v></c></row>`), "damaged"},
		{xlsx(strings.Repeat(`<row><c t="s"><v>1</v></c></row>`, 200)), "more than 1 MiB of text"},
	} {
		if _, err := read(t.Context(), c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, docx(clause(0))); !errors.Is(err, context.Canceled) {
		t.Errorf("a caller that gave up: got %v", err)
	}
}

// A fuzzer seldom makes well-formed XML, so this nests the cases' own tags at random.
func TestAnyNestingOfTagsIsRead(t *testing.T) {
	var all strings.Builder
	for _, c := range cases {
		all.WriteString(c.xml)
	}
	tags := regexp.MustCompile(`<(\w+)([^>]*?)/?>`).FindAllStringSubmatch(all.String(), -1)
	var element func(t *rapid.T, depth int) string
	element = func(t *rapid.T, depth int) string {
		tag, inner := rapid.SampledFrom(tags).Draw(t, "tag"), rapid.SampledFrom([]string{"", "1", "Rye ", "\uf0fe"}).Draw(t, "text")
		for range rapid.IntRange(0, depth).Draw(t, "children") {
			inner += element(t, depth-1)
		}
		return "<" + tag[1] + tag[2] + ">" + inner + "</" + tag[1] + ">"
	}
	rapid.Check(t, func(t *rapid.T) {
		xml := element(t, 4) + element(t, 4)
		for _, data := range [][]byte{
			docx("<p>" + xml + "</p><tbl><tr><tc>" + xml + "</tc></tr></tbl><oMath>" + xml + "</oMath>"),
			xlsx(`<row><c t="inlineStr"><is>` + xml + "</is></c></row>" + xml), pptx(shape("<p>" + xml + "</p>")), pptx("<sld><spTree>" + xml + "</spTree></sld>"),
		} {
			if text, _ := read(t.Context(), data); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Fatalf("got %q", text)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.xml)
	}
	f.Fuzz(func(t *testing.T, xml string) {
		everywhere := map[string]string{"styles": xml, "numbering": xml, "comments": xml, "sharedStrings": xml, "sheet": xml, "drawing": xml}
		for _, data := range [][]byte{docx(xml), xlsx(xml), pptx(xml), pack("document.xml", xml, everywhere), pack("workbook.xml", xml, everywhere)} {
			if text, err := read(t.Context(), data); err == nil && text == "" {
				t.Error("got neither text nor an error")
			}
		}
	})
}
