package tables

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
)

const sqlText = `'(?:[^']|'')*'`

var (
	textPattern = regexp.MustCompile(sqlText)
	// Its groups are a column and the texts that it is compared with. Any other text matches too, so that nothing is found inside one.
	comparison  = regexp.MustCompile(sqlText + `|(?i)("[^"]+"|[\pL_][\pL\pN_]*)(?:\s*(?:==?|!=|<>)|\s+(?:not\s+)?in\s*\()\s*(` + sqlText + `(?:\s*,\s*` + sqlText + `)*)`)
	changesCase = regexp.MustCompile(`(?i)\b(?:lower|upper)\s*\(`)
)

// RunForCrow runs a crow's query. A crow sees only some of a table's values, and one that it writes in the wrong
// case would silently match no row. Such a value gets the table's spelling, which the citation then shows.
func (s Set) RunForCrow(ctx context.Context, sql string, keep query.Keep) (Answer, error) {
	a, err := s.Run(ctx, sql, keep)
	if err != nil || changesCase.MatchString(sql) {
		return a, err
	}
	var tables []*tabular.Table
	for _, about := range a.about {
		_, _, table, err := s.find(ctx, about.Name)
		if err != nil {
			return Answer{}, err
		}
		tables = append(tables, table)
	}
	if mended := respelled(sql, tables); mended != sql {
		return s.Run(ctx, mended, keep)
	}
	return a, nil
}

func respelled(sql string, tables []*tabular.Table) string {
	left := 50 // each text may cost a pass over a column
	return comparison.ReplaceAllStringFunc(sql, func(found string) string {
		groups := comparison.FindStringSubmatch(found)
		column, texts := strings.Trim(groups[1], `"`), groups[2]
		return strings.TrimSuffix(found, texts) + textPattern.ReplaceAllStringFunc(texts, func(text string) string {
			if left--; left < 0 {
				return text
			}
			value := spelling(tables, column, strings.ReplaceAll(text[1:len(text)-1], "''", "'"))
			return "'" + strings.ReplaceAll(value, "'", "''") + "'"
		})
	})
}

// spelling gives the one way in which the columns of a name write a value, whatever its case. With none or several, it gives the value.
func spelling(tables []*tabular.Table, column, value string) string {
	found := value
	for _, t := range tables {
		i := slices.IndexFunc(t.Columns, func(c *tabular.Column) bool { return c.Type == tabular.Text && strings.EqualFold(c.Name, column) })
		for row := 0; i >= 0 && row < t.Rows; row++ {
			if text := t.Columns[i].Text(row); strings.EqualFold(text, value) {
				if text == value || found != value && found != text {
					return value
				}
				found = text
			}
		}
	}
	return found
}
