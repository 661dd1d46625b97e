package extract

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/testkit/want"
)

func dataRows(t *testing.T, name string, data []byte) (rows []string, err error) {
	err = Tables(t.Context(), name, data, func(sheet string, row grid.Row) error {
		if row.Role == grid.Data {
			for _, cell := range row.Cells {
				sheet += fmt.Sprintf(" %s=%s(%s)", row.Table.Columns[row.Table.Index(cell.First)].Name, cell.Text, cell.Exact)
			}
			rows = append(rows, sheet)
		}
		return nil
	})
	return rows, err
}

func TestTablesGivesDataUnderItsColumns(t *testing.T) {
	rows, err := dataRows(t, "a.CSV", []byte("\ufeffTakings\r\nMarch\r\n\r\nShop ;Day;Amount\r\nQuay;;1,5\r\n;;\r\n"))
	want.Equal(t, "a CSV file", fmt.Sprint(rows, err), "[ Shop=Quay() Amount=1,5()] <nil>")

	rows, _ = dataRows(t, "orders.xlsx", must(os.ReadFile("testdata/orders.xlsx")))
	want.Equal(t, "a workbook", rows[:2], []string{
		"Years Region=East() 2025=3(3) 2026=4(4)",
		"Orders Supplier=Stonewheel() Delivery=2026-03-14(2026-03-14) Net=1,200.50 €(1200.5) Discount=25%(0.25) Paid=TRUE()",
	})

	for _, name := range []string{"handbook.docx", "../tables.go"} {
		_, err = dataRows(t, name, must(os.ReadFile("testdata/"+name)))
		want.Equal(t, name, errors.Is(err, ErrNoTables), true)
	}
}

func TestTablesStopsAtTheFirstError(t *testing.T) {
	for name, data := range map[string][]byte{"a.csv": []byte("a,b\n1,2"), "a.xlsx": must(os.ReadFile("testdata/orders.xlsx"))} {
		calls := 0
		err := Tables(t.Context(), name, data, func(string, grid.Row) error { calls++; return os.ErrClosed })
		if calls != 1 || !errors.Is(err, os.ErrClosed) {
			t.Errorf("%s: got %d calls, %v", name, calls, err)
		}
	}
}

func TestALargeSheetNamesItsColumnsOnceInEachPassage(t *testing.T) {
	const rows = 150_000
	first, second := strings.Repeat("a", 70), strings.Repeat("b", 70)
	_, passages, err := Passages(t.Context(), "a.csv", []byte(first+",c,"+second+"\n"+strings.Repeat("Rye,,12\n", rows)), nil)
	size, found := 0, 0
	for _, p := range passages {
		if size, found = size+len(p.Text), found+strings.Count(p.Text, "Rye"); !strings.Contains(p.Text, second) || len(p.Text) > 1100 {
			t.Fatalf("%s is %q", p.At, p.Text)
		}
	}
	if err != nil || found != rows || size > outline.NamedRowBytes+rows*12 {
		t.Fatalf("got %d rows in %d bytes, %v", found, size, err)
	}
	last := passages[len(passages)-1]
	if !strings.HasPrefix(last.Text, first+"|c|"+second+"\nRye||12") || !strings.HasSuffix(last.At, "-150001") {
		t.Errorf("%s is %q", last.At, last.Text)
	}
}
