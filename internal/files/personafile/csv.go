package personafile

import (
	"fmt"
	"strings"

	"crows.example/crows/internal/files/extract/table"
)

var columns = []table.Column{
	{Names: []string{"name", "act"}, Required: true},
	{Names: promptNames, Required: true},
	{Names: []string{"strengths"}},
	{Names: []string{"description"}},
	{Names: []string{"lens"}},
	{Names: []string{"provider"}},
	{Names: []string{"model"}},
	{Names: []string{"temperature"}},
	{Names: []string{"effort", "reasoning_effort"}},
	{Names: []string{"tools"}},
}

func readCSV(text string) ([]persona, error) {
	sheet, err := table.Read([]byte(text), columns...)
	if err != nil {
		return nil, err
	}
	if len(sheet.Rows) > maxPersonas {
		return nil, tooMany(len(sheet.Rows))
	}
	var personas []persona
	for _, row := range sheet.Rows {
		r := &record{}
		// Blank cells count too, or a row with only a description would pass for a subagent.
		for _, column := range columns {
			r.add(column.Names[0], scalar(row.Cells[column.Names[0]]))
		}
		p := readCrow(r, "")
		switch {
		case p.err != nil:
			p.err = fmt.Errorf("line %d: %w", row.Line, p.err)
		case p.Name == "":
			p.err = fmt.Errorf("line %d has no name; fill it in, or remove the row", row.Line)
		case p.Prompt == "":
			p.err = fmt.Errorf("line %d has no prompt; fill it in, or remove the row", row.Line)
		case len(sheet.Ignored) > 0:
			p.note("left out columns that mean nothing here: %s", excerpt(strings.Join(sheet.Ignored, ", "), 200))
			sheet.Ignored = nil // once is enough
		}
		personas = append(personas, p)
	}
	return personas, nil
}
