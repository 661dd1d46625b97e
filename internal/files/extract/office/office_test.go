package office

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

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
	parts["a/_rels/"+main+".rels"] = linked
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
	_, err := Read(data, doc)
	return doc.Text(), err
}

func docx(body string) []byte {
	return pack("document.xml", body, map[string]string{
		"footnotes": `<footnote w:id="2"><p><r><t>Since May</t></r></p></footnote>`,
		"styles": `<style styleId="berschrift2"><name val="heading 2"/></style><style styleId="Ours"><basedOn val="berschrift2"/></style>
			<style styleId="Loop"><basedOn val="Loop"/></style><style styleId="T"><name val="toc 1"/></style>`,
		"numbering": `<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>`,
	})
}

func xlsx(sheet string) []byte {
	return pack("workbook.xml", `<workbookPr date1904="1"/><sheet name="S" state="hidden" r:id="sheet"/>`, map[string]string{
		"sheet":         sheet,
		"styles":        `<cellXfs><xf/><xf numFmtId="14"/></cellXfs>`,
		"sharedStrings": `<si><r><t>鴉_x000D_</t></r><r><t>Crow</t></r><rPh><t>カラス</t></rPh></si><si><t>` + strings.Repeat("caw ", 2000) + `</t></si>`,
	})
}

func pptx(slide string) []byte {
	return pack("presentation.xml", `<sldId id="256" r:id="slide"/><section><sldId id="256"/></section>`, map[string]string{"slide": slide})
}

func clause(depth int) string {
	return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="1"/></numPr></pPr><t>Pay</t></p>`, depth)
}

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
	{pptx, `<sld show="0"><spTree><sp><p><t>Body</t><br/><t>on</t></p></sp><sp><ph type="sldNum"/><p><t>7</t></p></sp>
		<sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><p><t>Title</t></p></sp></spTree></sld>`, "[slide 1, hidden]\nTitle\nBody\non"},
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
