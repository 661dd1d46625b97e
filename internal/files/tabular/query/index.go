package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/tabular"
)

type indexKey struct {
	column *tabular.Column
	// loose has the text "7" and the number 7 as one value, as a comparison may take them.
	loose bool
}

// value is a text, or else a number. No value is the least number, since it sorts first.
type value struct {
	text   string
	number float64
}

// index is a table's rows in the order of one column, and within that in the file's. It lasts for one query.
type index struct {
	rows   []int32
	groups map[value]int32
	spans  []struct{ from, to int32 } // of rows, for each group
}

func looseValue(text string) value {
	if digits := strings.TrimSpace(text); digits != "" && digits[0] <= '9' {
		if n, err := strconv.ParseFloat(digits, 64); err == nil {
			return value{number: n}
		}
	}
	return value{text: text}
}

func (k indexKey) valueAt(row int) value {
	switch c := k.column; {
	case c.IsNumeric() && !math.IsNaN(c.Number(row)):
		return value{number: c.Number(row)}
	case c.IsNumeric() || c.Text(row) == "":
		return value{number: math.Inf(-1)}
	case k.loose:
		return looseValue(c.Text(row))
	default:
		return value{text: c.Text(row)}
	}
}

// index gives an index, or nil if the query has no memory left for it.
func (s *session) index(key indexKey, rows int) *index {
	const perRow, perGroup = 8, 96
	if x := s.indexes[key]; x != nil || !s.take(perRow*int64(rows)) {
		return x
	}
	x, groupOf := &index{rows: make([]int32, rows), groups: map[value]int32{}}, make([]int32, rows)
	var values []value
	var sizes []int32
	for row := range rows {
		v := key.valueAt(row)
		group, known := x.groups[v]
		if !known {
			if !s.take(perGroup) {
				return nil
			}
			group = int32(len(values))
			x.groups[v], values, sizes = group, append(values, v), append(sizes, 0)
		}
		groupOf[row] = group
		sizes[group]++
	}
	if !key.loose {
		slices.SortFunc(values, func(a, b value) int { return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.number, b.number)) })
	}
	x.spans = make([]struct{ from, to int32 }, len(values))
	from := int32(0)
	for _, v := range values {
		group := x.groups[v]
		x.spans[group].from, x.spans[group].to, from = from, from, from+sizes[group]
	}
	for row, group := range groupOf {
		x.rows[x.spans[group].to] = int32(row)
		x.spans[group].to++
	}
	s.indexes[key] = x
	return x
}

// looseOf gives a value of SQLite's as a loose index has it. NULL equals nothing.
func looseOf(sought any) value {
	switch sought := sought.(type) {
	case int64:
		return value{number: float64(sought)}
	case float64:
		return value{number: sought}
	case string:
		return looseValue(sought)
	}
	return value{number: math.NaN()}
}

func (x *index) find(v value) []int32 {
	if group, known := x.groups[v]; known {
		return x.rows[x.spans[group].from:x.spans[group].to]
	}
	return nil
}

// scan gives the rows that an index would find.
func (k indexKey) scan(v value, rows int) (found []int32) {
	for row := range rows {
		if v.text != "" && !k.column.IsNumeric() && k.column.Text(row) == v.text || v.text == "" && k.valueAt(row) == v {
			found = append(found, int32(row))
		}
	}
	return found
}
