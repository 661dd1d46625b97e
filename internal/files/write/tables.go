package write

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/markdown"
	"crows.example/crows/internal/rules/cite"
	syntax "crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// sheet is a table under its header. Its rows may differ in length.
type sheet struct {
	name string
	rows [][]string
}

// tables gives the tables that the content holds. It has none where Text is CSV, or prose.
func (c Content) tables() []sheet {
	text := plainLines(c.Text)
	switch data := cmp.Or(string(c.Data), syntax.Unfenced(text)); {
	case c.Rows != nil:
		return []sheet{{rows: c.Rows}}
	case json.Valid([]byte(data)) && gjson.Parse(data).Type == gjson.JSON:
		return dataSheets(gjson.Parse(data))
	}
	var sheets []sheet
	tree, heading := markdown.Parse(text), ""
	_ = ast.Walk(tree.Root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			heading = tree.Text(node)
		case *ast.FencedCodeBlock:
			if kind := strings.ToLower(string(node.Language(tree.Source))); kind == "csv" || kind == "tsv" {
				sheets = append(sheets, sheet{heading, slices.Collect(table.Rows(tree.Text(node)))})
			}
		case *extast.Table:
			sheets = append(sheets, sheet{heading, cellsOf(tree, node)})
		default:
			return ast.WalkContinue, nil
		}
		return ast.WalkSkipChildren, nil
	})
	return sheets
}

func cellsOf(tree markdown.Tree, table ast.Node) (rows [][]string) {
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			text := tree.Text(cell)
			for link := cell.FirstChild(); link != nil; link = link.NextSibling() {
				if address := tree.Address(link); link.Kind() == ast.KindLink && address != "" && address != tree.Text(link) {
					text += " (" + address + ")"
				}
			}
			cells = append(cells, text)
		}
		rows = append(rows, cells)
	}
	return rows
}

// dataSheets gives a sheet for each list of records in the data, and after them one for its other fields.
func dataSheets(data gjson.Result) (sheets []sheet) {
	if data.IsArray() {
		return []sheet{{rows: recordRows(data.Array())}}
	}
	var names, values []string
	for name, value := range data.ForEach {
		if isRecords(value) {
			sheets = append(sheets, sheet{name.Str, recordRows(value.Array())})
		} else {
			names, values = append(names, name.Str), append(values, cellOf(value))
		}
	}
	if names != nil || sheets == nil {
		sheets = append(sheets, sheet{rows: [][]string{names, values}})
	}
	return sheets
}

func isRecords(value gjson.Result) bool { return value.IsArray() && value.Get("0").Type == gjson.JSON }

// recordRows puts objects under their keys. A list is a row as it is.
func recordRows(records []gjson.Result) [][]string {
	const mostKeys = 256 // past them, each record could be as wide as all together
	rows, columns := [][]string{nil}, map[string]int{}
	for _, record := range records {
		var row []string
		for key, value := range record.ForEach {
			at, known := columns[key.Str]
			switch {
			case !record.IsObject():
				at = len(row)
			case !known && len(columns) == mostKeys:
				at = max(len(row), mostKeys)
			case !known:
				at, columns[key.Str], rows[0] = len(rows[0]), len(rows[0]), append(rows[0], key.Str)
			}
			row = append(row, make([]string, max(at+1-len(row), 0))...)
			row[at] = cellOf(value)
		}
		rows = append(rows, row)
	}
	if rows[0] == nil {
		return rows[1:]
	}
	return rows
}

func cellOf(value gjson.Result) string {
	if !value.IsArray() {
		return value.String()
	}
	return strings.Join(words.Each(value.Array(), gjson.Result.String), "; ")
}

// looseRows reads CSV, where most rows have as many cells as each other. Of prose, each line is a cell.
func looseRows(text string) [][]string {
	text = strings.TrimSpace(plainLines(text))
	rows, filled, widths := slices.Collect(table.Rows(text)), 0, map[int]int{}
	for _, row := range rows {
		if len(row) > 1 || !words.Blank(row[0]) {
			filled++
			widths[len(row)]++
		}
	}
	for width, count := range widths {
		if (count > 1 || width == 1) && 2*count > filled || width > 1 && widths[1] == 0 && !strings.HasSuffix(text, ".") {
			return rows
		}
	}
	rows = nil
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, []string{line})
	}
	return rows
}

// separated gives a CSV or TSV file. Text that is one already stays as it is, unless a cell must change.
func (c Content) separated(kind string) (string, error) {
	separator, rows, asWritten := ',', [][]string(nil), false
	if kind == "tsv" {
		separator = '\t'
	}
	for i, s := range c.tables() {
		if i > 0 {
			rows = append(rows, nil)
		}
		rows = append(rows, s.rows...)
	}
	if text := plainLines(c.Text); rows == nil {
		own := table.Separator(text)
		if rows, asWritten = slices.Collect(table.Rows(text)), (own == '\t') == (kind == "tsv"); asWritten {
			separator = own
		}
	}
	var out strings.Builder
	w := csv.NewWriter(&capped{&out, 4 * maxText})
	w.Comma = separator
	for _, row := range rows {
		safe := words.Each(row, func(cell string) string { return noFormula(cite.InCell(cell, c.Citations)) })
		asWritten = asWritten && slices.Equal(safe, row)
		if err := w.Write(safe); err != nil {
			return "", err
		}
	}
	if w.Flush(); asWritten {
		return c.Text, nil
	}
	return out.String(), w.Error()
}

var (
	cellFormula = regexp.MustCompile(`^[\s\pZ"]*[-+=@＝＋－＠]`)
	// What a spreadsheet reads as a number or as a dash, and so cannot run.
	signed = regexp.MustCompile(`^\s*(?:-+|[-+] ?\p{Sc}?[\d.,]*\d(?:[eE][-+]?\d+)? ?[%\p{Sc}]?)\s*$`)
	// A spreadsheet in another country may cut the row at another separator, inside this cell.
	innerFormula = regexp.MustCompile(`([,;\t\r\n]"?)(=|[-+@]\w+[(|])`)
)

// noFormula puts an apostrophe before whatever a spreadsheet would run.
func noFormula(cell string) string {
	if !strings.ContainsAny(cell, "-+=@＝＋－＠") {
		return cell
	}
	if cellFormula.MatchString(cell) && !signed.MatchString(cell) {
		cell = "'" + cell
	}
	return innerFormula.ReplaceAllString(cell, "$1'$2")
}
