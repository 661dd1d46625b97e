package tables

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/rules/words"
)

const (
	sqlText   = `'(?:[^']|'')*'`
	sqlColumn = `"[^"]+"|\x60[^\x60]+\x60|\[[^\]]+\]|[\pL_][\pL\pN_]*`
	nameEnds  = "\"`[]"
)

var (
	textPattern = regexp.MustCompile(sqlText)
	// Its groups are a column and the texts that it is compared with. Any other text matches too, so that nothing is found inside one.
	comparison = regexp.MustCompile(sqlText + `|(?i)(` + sqlColumn + `)(?:\s*(?:==?|!=|<>)|\s+(?:not\s+)?in\s*\()\s*(` + sqlText + `(?:\s*,\s*` + sqlText + `)*)`)
	// Its groups are a column, and the year or the month that it is to equal.
	period      = regexp.MustCompile(sqlText + `|(` + sqlColumn + `)\s*==?\s*('\d{4}(?:-\d\d)?'|\d{4}\b)`)
	changesCase = regexp.MustCompile(`(?i)\b(?:lower|upper)\s*\(`)
)

// RunForCrow runs a crow's query, and mends two comparisons that would silently match no row: of a text with a
// value in another case, and of a date with a year or a month. The citation shows the query as it was run.
func (s Set) RunForCrow(ctx context.Context, sql string, keep query.Keep) (Answer, error) {
	sql, read := words.Storable(sql), map[string]*tabular.Table{}
	a, err := s.run(ctx, sql, keep, read)
	if err != nil || changesCase.MatchString(sql) {
		return a, err
	}
	tables := slices.Collect(maps.Values(read))
	if mended := respelled(withPeriods(sql, tables), tables); mended != sql {
		return s.Run(ctx, mended, keep)
	}
	return a, nil
}

func withPeriods(sql string, tables []*tabular.Table) string {
	return period.ReplaceAllStringFunc(sql, func(found string) string {
		groups := period.FindStringSubmatch(found)
		if !slices.ContainsFunc(tables, func(t *tabular.Table) bool {
			return columnOf(t, strings.Trim(groups[1], nameEnds), tabular.Date) != nil
		}) {
			return found
		}
		return groups[1] + " LIKE '" + strings.Trim(groups[2], "'") + "%'"
	})
}

// columnOf gives a table's column of a name and a type, or nil.
func columnOf(t *tabular.Table, name string, kind tabular.Type) *tabular.Column {
	for _, c := range t.Columns {
		if c.Type == kind && strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

func respelled(sql string, tables []*tabular.Table) string {
	left := 50 // each text may cost a pass over a column
	return comparison.ReplaceAllStringFunc(sql, func(found string) string {
		groups := comparison.FindStringSubmatch(found)
		column, texts := strings.Trim(groups[1], nameEnds), groups[2]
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
		c := columnOf(t, column, tabular.Text)
		for row := 0; c != nil && row < t.Rows; row++ {
			if text := c.Text(row); strings.EqualFold(text, value) {
				if text == value || found != value && found != text {
					return value
				}
				found = text
			}
		}
	}
	return found
}
