package tabular

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/numfmt"
)

// dump writes a table's rows, with quotes around its texts.
func dump(table *Table) string {
	var rows []string
	for row := range table.Rows {
		var cells []string
		for _, c := range table.Columns {
			if text, isText := c.Value(row).(string); isText {
				cells = append(cells, "'"+text+"'")
			} else {
				cells = append(cells, Show(c.Value(row)))
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, " ")
}

func check(t *testing.T, name string, data []byte, want, told string) {
	t.Helper()
	tables, err := Read(t.Context(), name, data)
	if err != nil || len(tables) != 1 {
		t.Fatalf("%d tables: %v", len(tables), err)
	}
	notes := strings.Join(tables[0].Notes, " ")
	if got := dump(tables[0]); got != want || !strings.Contains(notes, told) || told == "" && notes != "" {
		t.Errorf("got  %s (%s)\nwant %s (%s)", got, notes, want, told)
	}
}

func TestAColumnHasWhatAPersonMeans(t *testing.T) {
	for _, c := range []struct{ cells, want, told string }{
		{"$1,200.50|($200)|-$3|$-4|5-", "1200.5 -200 -3 -4 -5", ""},
		{"1.200,50 €|99,5 €|1.200 €|7,- €", "1200.5 99.5 1200 7", ""},
		{"1 234,5|1'234.5|12,34,567|−2|.5|1e3", "1234.5 1234.5 1234567 -2 0.5 1000", ""},
		{"١٢٣٫٥|１２", "123.5 12", ""},
		{"12%|7,5 %|1.125%", "0.12 0.075 0.01125", ""},
		{"1|NA|n/a|null||2", "1     2", ""},
		{"NA|DE|null", "'NA' 'DE' 'null'", ""},
		{"00123|456", "'00123' '456'", ""},
		{"12345678901234567890|12345678901234567891", "'12345678901234567890' '12345678901234567891'", ""},
		{"1.234|2.500|7", "'1.234' '2.500' '7'", `"V" is ambiguous`},
		{"1.234|2.5", "1.234 2.5", ""},
		{"1.234|2.500.000", "1234 2500000", ""},
		{"$1,200|$3,400", "1200 3400", ""},
		{"1|2|pending|4", "1 2  4", `NULL in row 4`},
		{"1|2|3A|4", "'1' '2' '3A' '4'", "stays text"},
		{"1|2|about 3|4", "1 2  4", `NULL in row 4`},
		{"Nord|nord.|\u00e9|e\u0301", "'Nord' 'nord.' '\u00e9' '\u00e9'", `both "Nord" and, in row 3, "nord."`},
		{"$5|€6", "5 6", "mixes $ and €"},
		{"03/04/2026|25/04/2026", "'2026-04-03' '2026-04-25'", ""},
		{"03/04/2026|4/25/26 1:05 PM", "'2026-03-04' '2026-04-25 13:05:00'", ""},
		{"03/04/2026|05/06/2026", "'03/04/2026' '05/06/2026'", `"V" is ambiguous`},
		{"03.04.2026|n/a", "'2026-04-03' ", ""},
		{"3 March 2026|Mar 4, 2026|5. März 2026|2026年3月6日|07-Mar-26|2026/3/8", "'2026-03-03' '2026-03-04' '2026-03-05' '2026-03-06' '2026-03-07' '2026-03-08'", ""},
		{"1.2.10|1.3.11", "'1.2.10' '1.3.11'", ""},
	} {
		t.Run(c.cells, func(t *testing.T) {
			text := "Name;Kind;V\n"
			for cell := range strings.SplitSeq(c.cells, "|") {
				text += "a;b;" + cell + "\n"
			}
			want := "'a','b'," + strings.Join(splitValues(c.want), " 'a','b',")
			check(t, "t.csv", []byte(text), want, c.told)
		})
	}
}

// splitValues cuts at the spaces outside quotes.
func splitValues(text string) (values []string) {
	quoted, from := false, 0
	for i, r := range text {
		if quoted = quoted != (r == '\''); r == ' ' && !quoted {
			values, from = append(values, text[from:i]), i+1
		}
	}
	return append(values, text[from:])
}

func TestWhatIsNoDataIsLeftOutAndTold(t *testing.T) {
	for name, c := range map[string]struct{ text, want, told string }{
		"subtotals":               {"R,S,N\nN,a,1\nN,b,2\nN Total,,3\nS,c,5\nSubtotal,,5\nGrand Total,,8\n", "'N','a',1 'N','b',2 'S','c',5", "rows 4, 6 and 7"},
		"a total without a word":  {"R,N\na,1\nb,2\n,3\n", "'a',1 'b',2", "row 4"},
		"in another language":     {"R,S,N\na,x,1\nb,y,2\nYekûn,,3\n", "'a','x',1 'b','y',2", "row 4"},
		"a total on top":          {"R,N\nTotal,7\na,3\nb,4\n", "'a',3 'b',4", "row 2"},
		"a total among years":     {"Year,N\n2024,3\n2025,4\nTotal,7\n", "2024,3 2025,4", "row 4"},
		"a total out of date":     {"R,N\na,30\nb,40\nTotal,71\n", "'a',30 'b',40", "row 4"},
		"a firm called Total":     {"Firm,Land,N\nShell,UK,3\nBP,UK,4\nTotal,FR,5\n", "'Shell','UK',3 'BP','UK',4 'Total','FR',5", "Kept as data: row 4"},
		"a shop with that word":   {"Shop,N\nAldi,3\nTotal Wine,9\nLidl,4\n", "'Aldi',3 'Total Wine',9 'Lidl',4", ""},
		"a category":              {"Who,Mark,N\na,Good,4\nb,Average,4\nc,Average,1\nd,Average,9\ne,Poor,7\n", "'a','Good',4 'b','Average',4 'c','Average',1 'd','Average',9 'e','Poor',7", "Kept as data"},
		"a sum by chance":         {"R,N\na,1\nb,2\nc,3\n", "'a',1 'b',2 'c',3", ""},
		"a last row with a blank": {"R,S,N\na,x,1\nb,y,2\na,,3\n", "'a','x',1 'b','y',2 'a',,3", ""},
		"a title and a note":      {"Sales\n\nR,N\na,1\nb,5\nSource: the till\n", "'a',1 'b',5", "titles or notes: row 1. Left out as notes under the table: row 6"},
		"days as numbers":         {"R,Day\na,46035\nb,46148\n", "'a',46035 'b',46148", "may hold dates"},
		"commas imply points":     {"R,N,M\na,\"1,200\",1.250\nb,\"3,400\",2.125\n", "'a',1200,1.25 'b',3400,2.125", ""},
		"semicolons imply none":   {"R;N\n\"a\nb\nc\nd\";1.200\ne;3.400\n", "'a\nb\nc\nd','1.200' 'e','3.400'", "ambiguous"},
		"a neighbour decides":     {"R;N;M\na;1.200;1,5\nb;3.400;2,5\n", "'a',1200,1.5 'b',3400,2.5", ""},
	} {
		t.Run(name, func(t *testing.T) { check(t, "t.csv", []byte(c.text), c.want, c.told) })
	}
}

func TestAWorkbooksNumbersHaveNoLocale(t *testing.T) {
	text, number := grid.Cell{Text: "1.234"}, grid.Cell{Text: "1,2", Exact: "1.234"}
	for cell, want := range map[grid.Cell]string{
		text: "1.234", number: exact + "1.234", {Text: "00123", Exact: "123"}: "00123", {Text: "3/4/26", Exact: "2026-03-04"}: "2026-03-04",
		{Text: "5", Exact: "5", Repeated: true}: "", {Text: "2026", Exact: "2026", Repeated: true}: exact + "2026", {Text: "North", Repeated: true}: "North",
	} {
		if got := textOf(cell, 1); got != want {
			t.Errorf("%+v is %q; want %q", cell, got, want)
		}
	}
	if n, ok := readNumber(textOf(number, 1)); !ok || n.with(',') != 1.234 {
		t.Errorf("it is %+v", n)
	}
}

func TestAWorkbooksFormatsGiveItsColumnsTheirUnits(t *testing.T) {
	data, err := os.ReadFile("../extract/testdata/orders.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	tables, err := Read(t.Context(), "orders.xlsx", data)
	if err != nil {
		t.Fatal(err)
	}
	units := ""
	for _, c := range tables[1].Columns {
		units += c.Name + "=" + c.Unit + " "
	}
	if want := "Supplier= Delivery= Net=€ Discount=% Paid= "; units != want {
		t.Errorf("got %q; want %q", units, want)
	}
	for format, want := range map[string]string{
		`"€"#,##0`: "€", `[$CHF] 0.00`: "CHF", `$#,##0;($#,##0)`: "$", `0.0" kg";(0.0" kg")`: "kg", `#,##0" m²"`: "m²", `0"°C"`: "°C", `"$"0,"k"`: "$",
		"General": "", "#,##0.00": "", "0.00E+00": "", "# ?/?": "", `0,"k"`: "", `0,,"M"`: "", `"INV-"0`: "", `"No. "0"a"`: "",
	} {
		for _, n := range []float64{12345.25, -12345.25} {
			cell := grid.Cell{Text: numfmt.Parse(format).Show(n, false), Exact: Show(n)}
			if got := unitOf(cell); got != want {
				t.Errorf("%s is in %q; want %q", cell.Text, got, want)
			}
		}
	}
}

func TestAnAmountReadsTheSameInEveryLocale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cents := rapid.Int64Range(0, 1e13).Draw(t, "cents")
		style := rapid.SampledFrom([][2]string{{",", "."}, {".", ","}, {"\u202f", ","}, {"’", "."}, {"", ","}}).Draw(t, "style")
		whole := strconv.FormatInt(cents/100, 10)
		for i := len(whole) - 3; i > 0; i -= 3 {
			whole = whole[:i] + style[0] + whole[i:]
		}
		text := fmt.Sprintf(rapid.SampledFrom([]string{"-%s", "(%s)", "-$%s", "EUR -%s", "−%s kr"}).Draw(t, "form"), fmt.Sprintf("%s%s%02d", whole, style[1], cents%100))
		if n, ok := readNumber(text); !ok || n.twoWay || n.value != -float64(cents)/100 {
			t.Fatalf("%q is %+v, %v", text, n, ok)
		}
	})
}

func TestAnyCellsMakeColumnsOfOneLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{";", ";", "\n", "\n", "1", "234", ".", ",", "/", "-", "(", ")", "%", "e", "Total", "May", " ", ":", "€", "2026"})).Draw(t, "pieces")
		tables, _ := Read(t.Context(), "t.csv", []byte(strings.Join(pieces, "")))
		for _, table := range tables {
			for _, c := range table.Columns {
				if len(c.numbers)+len(c.texts.ends) != table.Rows {
					t.Fatalf("%q has not %d rows", c.Name, table.Rows)
				}
			}
		}
	})
}
