package extract

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/files/extract/office"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/textfile"
)

// ErrNoTables is the error of Tables for a file of another kind.
var ErrNoTables = errors.New("it is not a CSV, TSV or XLSX file")

// Tables streams the tables of a CSV, TSV or XLSX file, as Passages reads them. It calls visit with
// each row that is not empty, in order, and with the name of its sheet, which a CSV file lacks.
//
// A row's Role says whether it is data, or a title or a header that a query leaves out. Its Table has
// the columns, and is another one wherever a new table starts. Table.Index places a cell among them.
//
// It stops at visit's first error, or when ctx ends, which is its only limit on time. A workbook's
// shared strings, up to 96 MiB, are held meanwhile, so callers should not read many at once.
func Tables(ctx context.Context, name string, data []byte, visit func(sheet string, row grid.Row) error) error {
	if office.IsZip(data) {
		err := office.Tables(ctx, data, visit)
		if errors.Is(err, office.ErrOtherKind) {
			return ErrNoTables
		}
		return err
	}
	if !isCSV(name) {
		return ErrNoTables
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	separator := table.Separator(text)
	for row := range csvRows(text) {
		row.Table.Separator = separator
		if err := cmp.Or(ctx.Err(), visit("", row)); err != nil {
			return err
		}
	}
	return nil
}

func csvRows(text string) iter.Seq[grid.Row] {
	return grid.Read(func(yield func(int, []grid.Cell) bool) {
		n := 0
		for texts := range table.Rows(text) {
			if n++; !yield(n, grid.Cells(texts)) {
				return
			}
		}
	})
}

func readRows(text string, doc *outline.Outline) {
	doc.Expect(min(4*len(text), outline.NamedRowBytes+len(text)*3/2))
	for row := range csvRows(text) {
		if doc.Row(row, ""); doc.Err() != nil {
			return
		}
	}
}
