package write

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
	"testing"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
)

var leave = []record.Citation{{N: 12, Path: "hr/leave.md", At: "Parental"}, {N: 2, Path: "hr/pay.md"}}

func made(t *testing.T, name string, c Content) record.File {
	t.Helper()
	file, err := File(name, c)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// parts gives the parts of an Office file, and fails on XML that is not well formed.
func parts(t *testing.T, file record.File) map[string]string {
	t.Helper()
	in, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, f := range in.File {
		r, _ := f.Open()
		data, _ := io.ReadAll(r)
		all[f.Name] = string(data)
		for decoder := xml.NewDecoder(bytes.NewReader(data)); path.Ext(f.Name) != ".png"; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%s: %v", f.Name, err)
			}
		}
	}
	return all
}

func readBack(t *testing.T, file record.File) string {
	t.Helper()
	read, err := new(extract.Reader).Read(t.Context(), file.Name, file.Data)
	if err != nil {
		t.Fatal(err)
	}
	return read.Text
}

// has fails unless a text holds each of some others. One that starts with "!" must be absent.
func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, w := range wanted {
		if w, absent := strings.CutPrefix(w, "!"); strings.Contains(text, w) == absent {
			t.Errorf("%q: absent should be %t in\n%s", w, absent, text)
		}
	}
}

func TestCellsAreNumbersAndDatesWhereAPersonMeansThem(t *testing.T) {
	for cells, want := range map[string]string{
		"12.50": "12.5 0.00", "-3": "-3 0", "1,234.5": "1234.5 #,##0.0", "12%": "0.12 0%", "-$5": `-5 "$"0`, "5 €": `5 0" €"`,
		"1.234|12,5": "1234 #,##0", "2.5|12,5": "2.5 0.0", "0.30000000000000004": "0.30000000000000004 ", "1e+21": "1e+21 ",
		"2026-03-04": `46085 yyyy\-mm\-dd`, "2026-03-04 12:00": `46085.5 yyyy\-mm\-dd hh:mm`,
		"(€45.00)": `-45 "€"0.00;("€"0.00)`, "+3 %": `0.03 +0" "%;-0" "%`, "1 200,50 EUR": `1200.5 #,##0.00" EUR"`, "4 March 2026": `46085 yyyy\-mm\-dd`,
		"04.03.2026": `46085 yyyy\-mm\-dd`, "03/04/2026|03/25/2026": `46085 yyyy\-mm\-dd`, "04/03/2026|25/03/2026": `46085 yyyy\-mm\-dd`,
		"(1)": " ", "1.": " ", "555 123 456": " ", "192.168.100.200": " ", "1,250%": " ", "1.2.10": " ", "10-12": " ", "ISO 9001": " ",
		"00123": " ", "45678|01234": " ", "4111111111111111": " ", "+3225550100": " ", "03/04/2026": " ", "1e5": " ", "2026-13-01": " ",
	} {
		var c column
		for cell := range strings.SplitSeq(cells, "|") {
			c.see(cell)
		}
		first, _, _ := strings.Cut(cells, "|")
		if number, format := c.value(first); number+" "+format != want {
			t.Errorf("%s gives %q and %q, want %q", cells, number, format, want)
		}
	}
}

func TestAWorkbookIsMadeOfWhateverHoldsATable(t *testing.T) {
	for name, c := range map[string]Content{
		"rows":      {Rows: [][]string{{"Item", "Price"}, {"Rye [12]", "12.5"}, {"=1+1", "-3"}}},
		"CSV":       {Text: "\uFEFFItem;Price\r\nRye [12];12,5\r\n=1+1;-3\r\n"},
		"Markdown":  {Text: "Here it is.\n\n## Prices: all\n\n| Item | Price |\n|-|-|\n| **Rye** [12] | 12.5 |\n| =1+1 | -3 |\n"},
		"a fence":   {Text: "Here, then.\n\n```csv\nItem,Price\nRye [12],12.5\n=1+1,-3\n```\nEnjoy."},
		"some data": {Data: []byte(`{"all": [{"Item": "Rye [12]", "Price": 12.5}, {"Price": -3, "Item": "=1+1"}]}`)},
	} {
		t.Run(name, func(t *testing.T) {
			c.Citations = leave
			file := made(t, "prices.XLSX", c)
			has(t, parts(t, file)["xl/worksheets/sheet1.xml"], "<v>12.5</v>", "<v>-3</v>", `state="frozen"`, "!<f>")
			has(t, readBack(t, file), "Rye [hr/leave.md, Parental]", "=1+1", "Price: -3")
		})
	}
}

func TestACellNamesASourceOnceForTheSentencesInARowThatCiteIt(t *testing.T) {
	places := strings.NewReplacer("LEAVE", "[hr/leave.md, Parental]", "PAY", "[hr/pay.md]")
	for cell, want := range map[string]string{
		"It is long [12]. It is paid [12]. Ask early [12].": "It is long. It is paid. Ask early LEAVE.",
		"Long. [12] Paid. [12]":                             "Long. Paid. LEAVE",
		"Long [12][2]; paid [2, 12]":                        "Long; paid PAYLEAVE",
		"Long [12]. Paid [2]. In full [2]. Ask [12].":       "Long LEAVE. Paid. In full PAY. Ask LEAVE.",
		"[2] says less than [2] did":                        "PAY says less than PAY did",
	} {
		c := Content{Rows: [][]string{{"Answer", "More"}, {cell, "Yes [12]."}}, Citations: leave}
		preview, _ := Preview("a.xlsx", c)
		for _, text := range []string{readBack(t, made(t, "a.xlsx", c)), string(made(t, "a.csv", c).Data), preview} {
			has(t, text, places.Replace(want), places.Replace("Yes LEAVE."))
		}
	}
}

func TestNoCellOfACSVFileIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"a, b\r\n-3,-\r\n":                   "a, b\r\n-3,-\r\n",
		"a;b\n=1+1;-3,5\n@x;\" +A1\"\n":      "a;b\n'=1+1;-3,5\n'@x;'+A1\n",
		"a,b\n-2+3,x;=cmd()\n":               "a,b\n'-2+3,x;'=cmd()\n",
		"| a | b |\n|-|-|\n| =1 | x [2] |\n": "a,b\n'=1,x [hr/pay.md]\n",
	} {
		if got := string(made(t, "a.csv", Content{Text: text, Citations: leave}).Data); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWhatCannotBeMadeIsRefused(t *testing.T) {
	for name, c := range map[string]Content{"talk.PPTX": {Text: "a"}, "long.xlsx": {Rows: [][]string{{strings.Repeat("a", maxCell+1)}}}} {
		if _, err := File(name, c); err == nil || !strings.Contains(err.Error(), "ask for") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
