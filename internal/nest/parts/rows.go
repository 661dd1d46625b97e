package parts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// row is a row of data, with its columns' names.
type row struct {
	at            string
	names, values []string
}

func (r row) text() string {
	var lines []string
	for i, value := range r.values {
		if value != "" {
			lines = append(lines, r.names[i]+": "+value)
		}
	}
	return strings.Join(lines, "\n")
}

var errEnough = errors.New("no more rows are wanted")

// readRows gives a file's first rows of data. A file that is no table has none.
func readRows(ctx context.Context, name string, data []byte, most int) (rows []row, _ error) {
	var table *grid.Table
	var names []string
	err := extract.Tables(ctx, name, data, func(sheet string, read grid.Row) error {
		if read.Role != grid.Data {
			return nil
		}
		if table != read.Table {
			table, names = read.Table, nil
			for i, column := range table.Columns {
				names = append(names, cmp.Or(column.FullName(), fmt.Sprint("column ", i+1)))
			}
		}
		r := row{at: strings.TrimPrefix(fmt.Sprint(sheet, ", row ", read.N), ", "), names: slices.Clip(names), values: make([]string, len(names))}
		for _, cell := range read.Cells {
			if i := table.Index(cell.First); i >= 0 {
				r.values[i] = strings.TrimSpace(r.values[i] + " " + cell.Text)
			} else {
				r.names, r.values = append(r.names, fmt.Sprint("column ", cell.First+1)), append(r.values, cell.Text)
			}
		}
		if rows = append(rows, r); len(rows) == most {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) || errors.Is(err, extract.ErrNoTables) {
		return rows, nil
	}
	return rows, err
}

// rows gives the rows of the attached tables or, where there is none, of the documents that are tables.
func (m Material) rows(ctx context.Context, tx store.Tx) (parts []record.Part, _ error) {
	add := func(file record.Part, data []byte) error {
		rows, err := readRows(ctx, file.Name, data, maxParts+1)
		if err != nil {
			return cmp.Or(ctx.Err(), refusal.New(refusal.BadAttachment, "cannot read the rows of %s: %v", file.Name, err))
		}
		for i, r := range rows {
			file.At, file.Row, file.Tokens = r.at, i+1, prompt.Tokens(r.text())
			parts = append(parts, file)
		}
		if len(parts) > maxParts {
			return errTooMany
		}
		return nil
	}
	for n, file := range m.Files {
		if err := add(record.Part{File: n, Name: file.Name}, file.Data); err != nil {
			return nil, err
		}
	}
	if parts != nil {
		return parts, nil
	}
	for _, doc := range m.Documents {
		if !record.IsTable(doc.Path) {
			continue
		}
		data, err := tx.DocumentData(m.Library, doc)
		if err == nil {
			err = add(record.Part{Version: doc.Version, Name: doc.Path}, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}
