package extract

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// shown gives a document's passages, each after its place in angle brackets, or else the error.
func shown(t *testing.T, name string, data []byte) string {
	t.Helper()
	_, passages, err := Passages(t.Context(), name, data, pdfOf("Rye", "", "Spelt"))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, p := range passages {
		lines = append(lines, fmt.Sprintf("<%s> %s", p.At, p.Text))
	}
	return strings.Join(lines, "\n")
}

// LibreOffice wrote these files, and openpyxl the uncalculated one.
func TestOfficeFilesAreReadAsTheyAreShown(t *testing.T) {
	const orders = `<Years, rows 1-2> Region | 2025 | 2026
Region: East | 2025: 3 | 2026: 4
<Orders, rows 1-6> Spring orders
Supplier | Delivery | Price | Paid
Supplier | Delivery | Net | Discount | Paid
Supplier: Stonewheel | Delivery: 2026-03-14 | Price Net: 1,200.50 € | Price Discount: 25% | Paid: TRUE [note: Back door]
Supplier: Stonewheel | Delivery: 2026-04-01 | Price Net: 2,401.00 € | Price Discount: 10% | Paid: FALSE
<Orders, rows 9-10> Flour | Mill
Rye | North
<Orders> Draft`
	for name, want := range map[string]string{
		"orders.xlsx":       orders,
		"uncalculated.xlsx": strings.Replace(orders, "2,401.00 €", "=C5*2", 1),
		"handbook.docx": `<paragraph 1> Read this first.
<Benefits > Leave> # Benefits

## Leave

Parental leave lasts sixteen weeks. [comment: Agreed in May]

1. Ask early
2. Hand over
- Bring cake
<Travel> # Travel

Country | City | Hotel
Country: Portugal | City: Lisbon | Hotel: 140 euros
Country: Portugal | City: Porto | Hotel: 110 euros
Country: Norway | City: Oslo | Hotel: (Season | Rate) (Season: Winter | Rate: 90)

[picture: A map of the offices]
<header> Bakery handbook
<footer> Internal use`,
		"plans.pptx": `<slide 1> Ovens
Site | Oven
Site: Harbour | Oven: Gas
Site: Harbour | Oven: Wood
Loaves
Loaves | May: 300 | June: 420
<slide 2> Annex
The lease ends in October
[picture: The annex from the street]

Notes: Mention the roof`,
	} {
		if got := shown(t, "misnamed.bin", must(os.ReadFile("testdata/"+name))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestAnOfficeFileIsAttachedAsItsText(t *testing.T) {
	file, err := (&Reader{}).Read(t.Context(), "plans.pptx", must(os.ReadFile("testdata/plans.pptx")))
	if err != nil || !strings.HasSuffix(file.Type, ".presentation") || !strings.Contains(file.Text, "420\n\n[slide 2]\nAnnex\n") {
		t.Errorf("got %s %q, %v", file.Type, file.Text, err)
	}
}

var texts = []struct{ name, data, want string }{
	{"empty.py", "", ""},
	{"a.pdf", "%PDF-1.7", "<page 1> Rye\n<page 3> Spelt"},
	{"a.go", "\ufeff\r\nfunc a() {\r\n\r\n\treturn\r\n}\r\n", "<lines 2-5> func a() {\n\n\treturn\n}"},
	{"end.go", strings.Repeat("x", 300) + "\n\na()\n\nb()\n", "<lines 1-5> " + strings.Repeat("x", 300) + "\n\na()\n\nb()"},
	{"a.MD", "Intro\n\n# Pay #\n```sh\n# not one\n\n```\nLeave\n---\nLong.", "<line 1> Intro\n<Pay, lines 3-7> # Pay #\n\n```sh\n# not one\n\n```\n<Pay > Leave, lines 8-10> Leave\n---\n\nLong."},
	{"a.md", "| City | Rate |\n|---|--:|\n| A\\|B | 9 |\nEnd", "<lines 1-4> | City | Rate |\n\nCity: A|B | Rate: 9\n\nEnd"},
	{"a.csv", "Prices, all\n\nFlour;Price\n\"Rye;\ndark\";1,5\n;\nSpelt;2,5;x\n\"open;3", "<rows 1-7> Prices, all\nFlour | Price\nFlour: Rye; dark | Price: 1,5\nFlour: Spelt | Price: 2,5 | x\nFlour: \"open;3"},
	{"a.csv", "Details,,Values\nMill,Town,2026\nRye,Oslo,3", "<rows 1-3> Details | Values\nMill | Town | 2026\nMill: Rye | Town: Oslo | 2026: 3"},
	{"a.csv", ",Mon,Tue\nQuay,shut,open", "<rows 1-2> Mon | Tue\nQuay | Mon: shut | Tue: open"},
	{"a.csv", "Name,Phone\nAda,555 1\n\nBob,none\nCy,555 9", "<rows 1-5> Name | Phone\nName: Ada | Phone: 555 1\nName: Bob | Phone: none\nName: Cy | Phone: 555 9"},
	{"a.csv", "Name,,Role\nAda,King,Chief\nBob,Li,Cook", "<rows 1-3> Name | Role\nName: Ada | King | Role: Chief\nName: Bob | Li | Role: Cook"},
	{"a.csv", ",Price\nRye,low\nSpelt,high", "<rows 1-3> Price\nRye | Price: low\nSpelt | Price: high"},
	{"a.md", "Bolts | 10 | 50\n---|---|---\nM4 | 1.2 | 1.1", "<lines 1-3> Bolts | 10 | 50\n\nBolts: M4 | 10: 1.2 | 50: 1.1"},
	{"a.html", `<table><tr><th>Bolts<th>10<tr><td>M4<td>10<sup>2</sup></table>`, "<paragraphs 1-2> Bolts | 10\nBolts: M4 | 10: 10^2"},
	{"a.html", `<div aria-hidden=true><main>10<sup>6</sup><p hidden=until-found>Rye<p role=tabpanel hidden>Spelt</main></div>Cookies`, "<paragraphs 1-3> 10^6\n\nRye\n\nSpelt"},
	{"a.tsv", "Rye\t1\nSpelt\t2\n", "<rows 1-2> Rye | 1\nSpelt | 2"},
	{"a.csv", "sep=;\nDate:;today\nA;B\n1;2", "<rows 1-3> Date: | today\nA | B\nA: 1 | B: 2"},
	{"old.htm", "<meta charset=windows-1252><title>Caf\xe9</title><p>One<p>Two<br>lines", "<Café> # Café\n\nOne\n\nTwo\nlines"},
	{"page", `<!DOCTYPE html><style>p{}</style><nav>Shop</nav><div class="top-menu"><a href=/>Home</a></div><h1>Lunch</h1>
		<ul class=menu><li>So<b>up</b> &amp; bread<li><img alt="A pie"></ul><p hidden>No</p><script>if (a<b) go()</script><footer>Open daily</footer>`,
		"<Lunch> # Lunch\n\n- Soup & bread\n- [picture: A pie]\n\nOpen daily"},
	{"a.html", `<header>Site</header><article><header>By us</header><ol start=3><li>Mix</ol><pre>a
  b</pre></article><aside>Ad</aside>`, "<paragraphs 1-3> By us\n\n3. Mix\n\na\n  b"},
	{"a.html", `<table><tr><th>Site<th>Mon<th>Tue<tr><td rowspan=2>Quay<td colspan=2>shut<tr><td>9<td>10</table>`,
		"<paragraphs 1-3> Site | Mon | Tue\nSite: Quay | Mon to Tue: shut\nSite: Quay | Mon: 9 | Tue: 10"},
	{"a.html", `<table><tr><th>Born<td>May<tr><th>Town<td>Oslo</table>`, "<paragraphs 1-2> Born | May\nTown | Oslo"},
	{"a.html", `<table><tr><td><h2>News</h2>Rye is back</table>`, "<News> ## News\n\nRye is back"},
	{"a.html", `<style>p{color:red}.a,span.old{text-decoration:underline line-through}.up{vertical-align:super}</style>
		<s>1</s>2<span class="x old">3</span>4<b style="text-decoration-line: line-through">5</b><del>6</del> 10<i class=up>7</i> 11<sub>2</sub> <font face=Symbol>m</font>g`,
		"<paragraph 1> [struck out: 1] 2 [struck out: 3] 4 [struck out: 5] 10^7 11_2 µg"},
	{"a.html", `<ol type=I><li value=4><input type=checkbox checked>Nuts<li><input type=checkbox><a href="https://a.example/m">Milk</a> <a href=/x>more</a></ol>`,
		"<paragraphs 1-2> IV. ☑ Nuts\nV. ☐ Milk more [link on “Milk”: https://a.example/m]"},
	{"a.html", `1<math><mfrac><mn>3</mn><mn>4</mn></mfrac><mo>+</mo><msup><mn>10</mn><mn>3</mn></msup><annotation>\frac34</annotation></math>`, "<paragraph 1> 1 3/4+10^3"},
	{"a.md", "![Map](data:image/png;base64," + strings.Repeat("QUJD", 900) + "==) Here", "<line 1> ![Map](data:image/png;base64,…) Here"},
	{"a.ipynb", `{"cells": [{"cell_type": "markdown", "source": ["# Rye\n", "It sold."]}, {"cell_type": "code", "source": []}, {"cell_type": "code", "source": "sales.plot()", "outputs": [
		{"text": ["10%\r99%\r\u001b[1mdone\u001b[0m\n"]}, {"data": {"image/png": "QUJD", "text/plain": ["<Figure>"]}}, {"ename": "KeyError", "evalue": "'x'"},
		{"data": {"text/html": "<table><tr><th>Day<th>Sold<tr><td>Mon<td>3</table>", "text/plain": "Day Sold"}}]}]}`,
		"<cell 1 > Rye, lines 1-2> # Rye\n\nIt sold.\n<cell 3> sales.plot()\n\nOutput:\ndone\n\nOutput:\n[picture] <Figure>\n\nOutput:\nKeyError: 'x'\n\nDay | Sold\nDay: Mon | Sold: 3"},
	{"a.eml", "Subject: =?iso-8859-1?q?Caf=E9?=\r\nFrom: a@mill.example\r\nReceived: far\r\nContent-Type: text/plain; charset=koi8-r\r\nContent-Transfer-Encoding: Quoted-Printable\r\n\r\n1=\r\n2 =D2=CF=D6=D8",
		"<Café> # Café\n\nFrom: a@mill.example\n\n12 рожь"},
	{"a.EML", multipart("mixed",
		multipart("alternative", "\nPay 3060", "Content-Type: text/html\nContent-Transfer-Encoding: base64\n\nUGF5IDxzPjMw\nPC9zPjYw"),
		"Content-Type: application/pdf; name=a.pdf\n\n%PDF-1.7", "Content-Type: image/png; name=logo.png\n\nQUJD",
		"Content-Disposition: attachment; filename*=utf-8''%C3%A9.xls\n\n\x00", "Content-Type: message/rfc822\n\nSubject: Old\n\nRye"),
		"<paragraphs 1-5> Pay [struck out: 30] 60\n\n[attachment: a.pdf]\n[attachment: logo.png]\n[attachment: é.xls]\n[attachment: message.eml]\n<a.pdf > page 1> Rye\n<a.pdf > page 3> Spelt\n" +
			"<é.xls> [attachment é.xls is not read: it is not text, a PDF, or a DOCX, XLSX or PPTX file; save it as XLSX or CSV]\n<message.eml > Old> # Old\n\nRye"},
	{"cut.eml", "Content-Transfer-Encoding: base64\n\nUnllUnl", "<paragraphs 1-2> Rye\n\n[a part of this mail is damaged or cut short, and is not read whole]"},
	{"a.mbox", "From a@b Mon May 4 2026\nSubject: A\n\nFrom here on\n\nFrom - Tue May 5 2026\nSubject: B\n\nRye", "<message 1 > A> # A\n\nFrom here on\n<message 2 > B> # B\n\nRye"},
}

func multipart(kind string, parts ...string) string {
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%[1]s\n\n--%[1]s\n%s\n--%[1]s--\n", kind, strings.Join(parts, "\n--"+kind+"\n"))
}

func TestFilesInsideADocumentAreReadByTheirType(t *testing.T) {
	const link = `<Relationship Id="%s" Type="x/%[1]s" Target="/%s"/>`
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"[Content_Types].xml":     `<Default Extension="dat" ContentType="multipart/related"/>`,
		"_rels/.rels":             fmt.Sprintf(link, "officeDocument", "document.xml"),
		"_rels/document.xml.rels": fmt.Sprintf(link, "a", "chunk.dat") + fmt.Sprintf(link, "b", "orders.xlsx") + fmt.Sprintf(link, "c", "old.rtf"),
		"document.xml":            `<altChunk r:id="a"/><p><OLEObject r:id="b"/></p><altChunk r:id="c"/>`,
		"chunk.dat":               multipart("related", "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"+strings.Repeat(" ", 5000)+"<h1>Pay</h1>10<sup>3</sup>"),
		"orders.xlsx":             string(must(os.ReadFile("testdata/orders.xlsx"))),
		"old.rtf":                 `{\rtf1 Rye}`,
	} {
		must(io.WriteString(must(out.Create(name)), content))
	}
	_ = out.Close()
	got := shown(t, "a.docx", data.Bytes())
	for _, want := range []string{"<Pay> # Pay\n\n10^3\n", "<embedded orders.xlsx > Years, rows 1-2> Region", "[an embedded file is not read: "} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestMailsInsideMailsEnd(t *testing.T) {
	if got := shown(t, "a.eml", []byte(strings.Repeat("Content-Type: message/rfc822\n\n", 1000))); !strings.Contains(got, "inside too many other files") {
		t.Errorf("got %.500q", got)
	}
}

func TestAMailIsAttachedAsItsText(t *testing.T) {
	file, err := (&Reader{}).Read(t.Context(), "a.eml", []byte("Content-Transfer-Encoding: base64\n\nUnll"))
	if err != nil || file.Type != textType || file.Text != "Rye" {
		t.Errorf("got %s %q, %v", file.Type, file.Text, err)
	}
}

func TestEveryPassageOfLongStruckTextSaysSo(t *testing.T) {
	_, passages, err := Passages(t.Context(), "a.html", []byte("<s>"+strings.Repeat("Notice is thirty days. ", 200)), nil)
	if len(passages) < 4 {
		t.Fatalf("got %d passages, %v", len(passages), err)
	}
	for _, p := range passages {
		if !strings.HasPrefix(p.Text, "[struck out: ") || !strings.HasSuffix(p.Text, "]") {
			t.Errorf("a passage is %q", p.Text)
		}
	}
}

func TestTextIsCutByItsStructure(t *testing.T) {
	for _, c := range texts {
		if got := shown(t, c.name, []byte(c.data)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestADocumentsRefusalNamesTheFix(t *testing.T) {
	asPNG, _, _ := pictures(t)
	for _, c := range []struct{ name, data, want string }{
		{"scan.png", asPNG, "run OCR"},
		{"a.md", "PK\x03\x04\x00", "damaged"},
		{"a.docx", "404 Not Found", "not the kind of file that its name says"},
		{"a.rtf", `{\rtf1 Rye}`, "save it as DOCX"},
		{"a.csv", "cr\xe8me", "line 1 is not UTF-8"},
		{"hr/~$leave.docx", "Ada", "lock file"},
		{"a.ipynb", `{"cells": [`, "open it in Jupyter"},
		{"a.eml", "Dear all", "not a mail"},
		{"a.msg", "\xD0\xCF\x11\xE0\x00", "as EML"},
		{"app.html", "<script>draw()</script>", "scripts draw it"},
		{"a.html", strings.Repeat("<a id href alt>", 250_001), "split it"},
	} {
		if got := shown(t, c.name, []byte(c.data)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200q, want %q", c.name, got, c.want)
		}
	}
}

func TestLongTextIsCutBetweenSentencesInAnyScript(t *testing.T) {
	for _, sentence := range []string{"Crows remember faces, e.g. yours. ", "カラスは顔を覚える。", "कौवे चेहरे याद रखते हैं। ", "هل تتذكر الغربان الوجوه؟ "} {
		_, passages, _ := Passages(t.Context(), "a.txt", []byte(strings.Repeat(sentence, 200)), nil)
		for _, p := range passages {
			if strings.TrimSpace(strings.ReplaceAll(p.Text, strings.TrimSpace(sentence), "")) != "" {
				t.Errorf("a passage is %q", p.Text)
			}
		}
		if len(passages) < 5 || len(passages) > 10 {
			t.Errorf("%s: got %d passages", sentence, len(passages))
		}
	}
}

func TestPassagesHoldAllOfATextAtTheLinesThatTheyName(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", "\n\n", "  ", "Rye. ", "鴉", strings.Repeat("caw ", 90), strings.Repeat("é", 700)})
	packed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "pieces"), "")
		_, passages, err := Passages(t.Context(), "a.txt", []byte(text), nil)
		lines, all := strings.Split(text, "\n"), ""
		for _, p := range passages {
			var first, last int
			_, _ = fmt.Sscanf(strings.TrimLeft(p.At, "lines "), "%d-%d", &first, &last)
			if !strings.Contains(packed(strings.Join(lines[first-1:max(first, last)], "")), packed(p.Text)) || utf8.RuneCountInString(packed(p.Text)) > 1100 {
				t.Fatalf("%s is %q", p.At, p.Text)
			}
			all += packed(p.Text)
		}
		if err != nil || all != packed(text) {
			t.Fatalf("got %q, %v", all, err)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, c := range texts {
		f.Add(c.data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, name := range []string{"a.txt", "a.md", "a.csv", "a.html", "a.eml", "a.ipynb"} {
			_, passages, _ := Passages(t.Context(), name, []byte(data), nil)
			for _, p := range passages {
				if p.At == "" || strings.TrimSpace(p.Text) == "" || !utf8.ValidString(p.At+p.Text) {
					t.Errorf("%s: got %q", name, p)
				}
			}
		}
	})
}
