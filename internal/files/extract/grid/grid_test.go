package grid

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// read takes rows parted by / and cells by commas. A cell < is merged with the one before it, and one
// that starts with * is bold.
func read(sheet string) []Row {
	return slices.Collect(Read(func(yield func(int, []Cell) bool) {
		for n, line := range strings.Split(sheet, "/") {
			var cells []Cell
			for _, cell := range Cells(strings.Split(line, ",")) {
				if cell.Text == "<" && len(cells) > 0 {
					cells[len(cells)-1].Last = cell.Last
					continue
				}
				if text, bold := strings.CutPrefix(cell.Text, "*"); bold {
					cell.Text, cell.Emphasis = text, Bold
				}
				cells = append(cells, cell)
			}
			if !yield(n+1, cells) {
				return
			}
		}
	}))
}

func TestHeadersAreFoundAsAPersonWould(t *testing.T) {
	const salt = "Item: Salt | Mill: Bay | Kilos: 15"
	for _, c := range []struct{ name, sheet, roles, last string }{
		{"two titles", "Bakery/Stock in May/Item,Mill,Kilos/Salt,Bay,15", "TTHD", salt},
		{"a title in two cells", "Stock,May/Item,Mill,Kilos/Salt,Bay,15", "THD", salt},
		{"a merged title", "Stock,<,</Item,Mill,Kilos/Salt,Bay,15", "THD", salt},
		{"a title in the middle", ",Stock/Item,Mill,Kilos/Salt,Bay,15", "THD", salt},
		{"details", "Account,Giro/Balance,120/Item,Mill,Kilos/Salt,Bay,15", "TTHD", salt},
		{"details and a gap", "Account,Giro/Holder,Ada/Balance,120//Item,Mill,Kilos/Salt,Bay,15", "TTTHD", salt},
		{"titles over words", "Staff/May/Name,Town,Role/Ada,Oslo,Cook", "TTHD", "Name: Ada | Town: Oslo | Role: Cook"},
		{"titles over two columns", "Stock/May/Item,Kilos/Salt,15", "TTHD", "Item: Salt | Kilos: 15"},
		{"titles over one column", "Stock/Kilos/3/15", "THDD", "Kilos: 15"},
		{"titles over no header", "Stock/Rye,North,3/Salt,Bay,15", "TDD", "Salt | Bay | 15"},
		{"every other row empty", "Item,Mill,Kilos//Rye,North,3//Oats,Hill,//Salt,Bay,15", "HDDD", salt},
		{"the header again", "Item,Mill,Kilos/Rye,North,3/Item,Mill,Kilos/Salt,Bay,15", "HDHD", salt},
		{"a note below", "Item,Mill,Kilos/Salt,Bay,15//Counted by Ada", "HDT", "Counted by Ada"},
		{"a total after a gap", "Item,Mill,Kilos/Salt,Bay,15//*Total,,*15", "HDD", "Item: Total | Kilos: 15"},
		{"another table", "Day,In,Out/Mon,1,2//Stock/Item,Mill,Kilos/Salt,Bay,15", "HDTHD", salt},
		{"another table of the same shape", "Item,Kilos/Rye,3//Town,Shops/Oslo,1/Ayr,2", "HDHDD", "Town: Ayr | Shops: 2"},
		{"rows without their figures", "Item,Mill,In,Out/Rye,North,3,4//Oats,Hill/Salt,Bay", "HDDD", "Item: Salt | Mill: Bay"},
		{"a missing figure after a gap", "Item,Mill,Kilos/Rye,North,3//Oats,Hill,ask/Salt,Bay,15", "HDDD", salt},
		{"three merged tiers", "Shop,Bread,<,<,</,Spring,<,Autumn,</,Plan,Sold,Plan,Sold/Quay,,2,3", "HHHD", "Shop: Quay | Bread Spring Sold: 2 | Bread Autumn Plan: 3"},
		{"three tiers without merges", "Shop,Bread,,,,Cake/,Spring,,Autumn,,Spring/,Plan,Sold,Plan,Sold,Plan,Sold/Quay,1,2,3,4,5,6/Hill,,,,7,,8", "HHHDD", "Shop: Hill | Bread Autumn Sold: 7 | Cake Spring Sold: 8"},
		{"a narrow lower tier", "Shop,Town,Sales,,Note/,,Plan,Sold/Quay,Oslo,1,2,ok", "HHD", "Shop: Quay | Town: Oslo | Sales Plan: 1 | Sales Sold: 2 | Note: ok"},
		{"years as a tier", ",2025,,2026/Shop,In,Out,In,Out/Quay,1,2,3,4", "HHD", "Shop: Quay | 2025 In: 1 | 2025 Out: 2 | 2026 In: 3 | 2026 Out: 4"},
		{"units", "Item,Weight,Price/,kg,-/Salt,15,2", "HHD", "Item: Salt | Weight (kg): 15 | Price: 2"},
		{"units of two columns", "Item,Weight/,kg/Rye,3/Salt,15", "HHDD", "Item: Salt | Weight (kg): 15"},
		{"a fence", "```csv/Item,Kilos/Salt,15/```", "THDT", "```"},
		{"a comment with a comma", "# Made by Ada, in May/Name,Town,Role/Ada,Oslo,Cook", "THD", "Name: Ada | Town: Oslo | Role: Cook"},
		{"an empty corner over words", ",Mon,Tue/Quay,shut,shut/Hill,9,10", "HDD", "Hill | Mon: 9 | Tue: 10"},
		{"an empty corner over names", ",Rye,Rye/Shop,In,Out/Hill,9,10", "HHD", "Shop: Hill | Rye In: 9 | Rye Out: 10"},
		{"a title over the second of two columns", ",Stock/Item,Kilos/Rye,3/Salt,15", "THDD", "Item: Salt | Kilos: 15"},
		{"two labels in each row", "*Tenant,Ada,*Town,Oslo/*Rent,950,*Rooms,3", "DD", "Rent | 950 | Rooms | 3"},
		{"days as names", "Name,1,2,3,4/Ada,8,8,0,6", "HD", "Name: Ada | 1: 8 | 2: 8 | 3: 0 | 4: 6"},
		{"dates as names", "Item,31.01.2026,28.02.2026/Salt,3,4", "HD", "Item: Salt | 31.01.2026: 3 | 28.02.2026: 4"},
		{"bold numbers as names", "*Bolt,*10,*50/M4,2,3", "HD", "Bolt: M4 | 10: 2 | 50: 3"},
		{"dates as data", "2026-01-01,Rye,North/2026-01-02,Salt,Bay", "DD", "2026-01-02 | Salt | Bay"},
		{"labels", "Tenant,Ada King/Rent,950/Start,2026-01-01/Town,Oslo", "DDDD", "Town | Oslo"},
		{"labels with colons", "Tenant:,Ada/Rent:,950", "DD", "Rent: | 950"},
		{"bold labels", "*Tenant,Ada/*Rent,950", "DD", "Rent | 950"},
		{"pairs of words", "Tenant,Ada/Town,Oslo", "HD", "Town | Oslo"},
		{"pairs of words under bold names", "*Name,*Town/Ada,Oslo", "HD", "Name: Ada | Town: Oslo"},
		{"a long list of pairs", "Name,Town" + strings.Repeat("/Ada,Oslo/Bo,Ayr", 20), "H" + strings.Repeat("D", 40), "Name: Bo | Town: Ayr"},
	} {
		rows, roles := read(c.sheet), ""
		for _, row := range rows {
			roles += string("DTH"[row.Role])
		}
		if last := rows[len(rows)-1].Text(); roles != c.roles || last != c.last {
			t.Errorf("%s: got %s and %q, want %s and %q", c.name, roles, last, c.roles, c.last)
		}
	}
}

func TestEveryCellIsGivenOnceAndInOrder(t *testing.T) {
	piece := rapid.SampledFrom([]string{"/", "/", ",", ",", ",<,", ",*Rye,", ",Salt,", ",Day:,", ",12,", ",2026,", ",-,"})
	rapid.Check(t, func(t *rapid.T) {
		sheet := strings.Join(rapid.SliceOfN(piece, 0, 200).Draw(t, "pieces"), "")
		var got []string
		for _, row := range read(sheet) {
			for _, cell := range row.Cells {
				if got = append(got, cell.Text); !strings.Contains(row.Text(), cell.Text) || !strings.Contains(row.Values(), cell.Text) {
					t.Fatalf("%q and %q should have %q", row.Text(), row.Values(), cell.Text)
				}
			}
		}
		plain := strings.NewReplacer("/", "", ",", "", "<", "", "*", "")
		if plain.Replace(strings.Join(got, "")) != plain.Replace(sheet) {
			t.Fatalf("got %q", got)
		}
	})
}
