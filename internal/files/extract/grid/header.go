package grid

import (
	"slices"
	"strings"
)

const (
	maxTiers = 5
	// A table of two columns with more rows than this is a list, and not labels with their values.
	maxLabels = 30
)

// finder finds headers as a person would: under any titles, in tiers, and anew where another table starts.
type finder struct {
	ahead          []Row // those that have a Table have their Role too
	last, lastData Row
}

// next takes the first of the rows ahead.
func (f *finder) next() Row {
	row := &f.ahead[0]
	if row.Table == nil && (f.last.Table == nil || row.afterGap || row.isMarked() && !f.last.isMarked()) {
		f.startTable()
	}
	if row.Table == nil {
		row.Table = f.last.Table
		standsApart := (row.afterGap || f.last.Role == Title) && len(row.Table.Columns) > 2
		if len(row.Cells) == 1 && (row.Cells[0].isWide() || standsApart || isRemark(row.Cells[0].Text)) {
			row.Role = Title
		} else if len(row.Cells) > 1 && sameTexts(row.Cells, row.Table.names) {
			row.Role = Header
		}
	}
	if f.last, f.ahead = *row, f.ahead[1:]; row.Role == Data {
		f.lastData = *row
	}
	return f.last
}

// isRemark reports whether a line is a comment, or the fence of a table that was copied from a chat.
func isRemark(text string) bool {
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "```")
}

// startTable gives the first rows ahead a new table, unless they go on with the last one.
func (f *finder) startTable() {
	rows := firstBlock(f.ahead)
	top := skipTitles(rows)
	if f.last.Table != nil && !f.isAnother(rows, top) {
		return
	}
	named, doubtful := hasHeader(rows[top:])
	// Labels with their values, above a wider table, are the details of an export.
	if after := firstBlock(f.ahead[len(rows):]); (!named || doubtful) && widest(rows) <= 2 && widest(after) > 2 {
		rows, top = f.ahead[:len(rows)+len(after)], len(rows)+skipTitles(after)
		named, doubtful = hasHeader(rows[top:])
	}
	end, data := top, top // of the names, and where the data starts
	var units []Cell
	if named {
		for end++; end-top < maxTiers && end < len(rows) && isLowerTier(rows[top], rows[end-1], rows[end]); {
			end++
		}
		for top > 0 && end-top < maxTiers && isUpperTier(rows[top-1], rows[top:end]) {
			top--
		}
		if data = end; isUnits(rows[end:]) {
			units, data = rows[end].Cells, end+1
		}
	}
	table := newTable(rows[top:end], units, rows[data:])
	table.Doubtful = doubtful && end-top == 1
	for i := range max(data, top+1) {
		rows[i].Table = table
		if i < top {
			rows[i].Role = Title
		} else if i < data {
			rows[i].Role = Header
		}
	}
}

// isAnother reports whether rows that follow a table start another, whose first row is at top.
func (f *finder) isAnother(rows []Row, top int) bool {
	first, table := rows[top], f.last.Table
	switch {
	case len(first.Cells) < 2 || sameTexts(first.Cells, table.names):
		return false
	case first.isMarked():
		return top == 0 || widest(rows[:top]) == 1
	case slices.ContainsFunc(rows[:top+1], func(r Row) bool { return len(r.Cells) > 1 && r.hasValues() }) || !namesColumns(rows[top:]):
		return false
	case len(table.names) == 0 || len(first.Cells) > len(table.Columns) || standsOut(rows[top:]):
		return true
	}
	// Its names stand where the last table had figures. One such word may only be a remark, so it needs
	// more: a title, another width, or rows enough.
	replaced := 0
	for _, cell := range first.Cells {
		if own, above := kindOf(cell.Text), kindOf(Covering(f.lastData.Cells, cell.First).Text); above.isFigure() && (!own.isFigure() || own == year && above != year) {
			replaced++
		}
	}
	below := rows[top+1:]
	return len(below) > 0 && len(first.Cells) >= widest(below)-1 &&
		(replaced > 1 || replaced == 1 && (top > 0 || len(below) > 1 || widest(rows) < len(table.names)))
}

// firstBlock gives the rows up to the first gap that follows two rows of several cells.
func firstBlock(rows []Row) []Row {
	full := 0
	for i, row := range rows {
		if row.afterGap && full >= 2 {
			return rows[:i]
		}
		if len(row.Cells) > 1 {
			full++
		}
	}
	return rows
}

// skipTitles gives where a table starts. Titles, details and upper tiers fill fewer cells than it does.
func skipTitles(rows []Row) (top int) {
	if widest(rows) == 1 { // a single column is named by the last words above its figures
		for i := len(rows) - 1; i > 0 && kindOf(rows[i].Cells[0].Text).isFigure(); i-- {
			top = i - 1
		}
		return top
	}
	above := 0 // the most cells in a row so far
	for i, row := range rows {
		width, below := len(row.Cells), rows[i+1:]
		widens := width > above && 2*countWider(below, above) >= len(below)
		switch {
		case row.isMarked():
			return i
		case i == 0:
		case widens && lacksOnlyCorner(rows[i-1], row) && (above > 1 || contrast(rows[i:]) <= 0) && !standsOut(rows[i:]):
			top = i - 1
		case widens && above == 1:
			top = i
		case len(below) == 0 || width < above || row.isLabelled() || row.hasValues(): // no header to prefer
		case widens && (width >= 2*above || rows[i-1].isLabelled() || isRemark(rows[i-1].Cells[0].Text) || standsOut(rows[i:])):
			top = i
		case (widens || rows[top].isLabelled() && len(below) >= i) && contrast(rows[i:]) > 0:
			top = i
		}
		above = max(above, width)
	}
	return top
}

// lacksOnlyCorner reports whether names is a header for row with an empty first cell: it names every other cell.
func lacksOnlyCorner(names, row Row) bool {
	return !row.afterGap && !names.hasWideCell() && (len(names.Cells) < 2 || names.Cells[0].Text != names.Cells[1].Text) &&
		slices.EqualFunc(names.Cells, row.Cells[1:], func(name, cell Cell) bool { return name.First == cell.First })
}

// hasHeader reports whether the first row names the columns, and whether that is in doubt.
func hasHeader(rows []Row) (named, doubtful bool) {
	first := rows[0]
	switch {
	case first.isMarked() || standsOut(rows) || first.countsUp():
		return true, false
	case first.isLabelled() || !namesColumns(rows):
		return false, false
	case widest(rows) > 2 || len(rows) > maxLabels || len(first.Cells) < widest(rows) || first.hasWideCell() || repeatsLabel(rows) || isUnits(rows[1:]):
		return true, false
	}
	// Under a name, values are of one kind. Beside labels, they are a name, a date, a sum and so on.
	left, leftShare := usualKind(rows[1:], first.Cells[0].First)
	right, share := usualKind(rows[1:], first.Cells[len(first.Cells)-1].First)
	if left.isFigure() && leftShare > 0.75 || right > wording && share > 0.75 && right != kindOf(first.Cells[len(first.Cells)-1].Text) {
		return true, false
	}
	named = share > 0.5 || right == missing
	return named, named
}

// repeatsLabel reports whether two rows in turn start alike, which labels do not.
func repeatsLabel(rows []Row) bool {
	for i := 2; i < len(rows); i++ {
		if rows[i].Cells[0].Text == rows[i-1].Cells[0].Text {
			return true
		}
	}
	return false
}

// namesColumns reports whether the first row can be names, by the kinds of its cells.
func namesColumns(rows []Row) bool {
	return rows[0].count(kind.isFigure) == 0 || contrast(rows) > 0 || len(rows) == 1 && rows[0].count(func(k kind) bool { return k == amount }) == 0
}

// contrast counts the cells of the first row that look like names for the figures under them, less
// those that look like one more figure.
func contrast(rows []Row) (n int) {
	const sample = 10
	for _, cell := range rows[0].Cells {
		own := kindOf(cell.Text)
		switch below, _ := usualKind(rows[1:min(len(rows), sample)], cell.First); {
		case own == amount || own.isFigure() && own == below:
			n--
		case own.isFigure() || own != missing && below.isFigure():
			n++
		}
	}
	return n
}

// standsOut reports whether the first row has an emphasis that the second lacks.
func standsOut(rows []Row) bool {
	return len(rows) > 1 && len(rows[0].Cells) > 1 && rows[0].emphasis() > rows[1].emphasis()
}

// isLowerTier reports whether a row divides a name in the tier above it among several columns.
func isLowerTier(top, upper, row Row) bool {
	divides := slices.ContainsFunc(row.Cells, func(c Cell) bool {
		over := Covering(upper.Cells, c.First)
		return c.First > upper.Cells[0].First && (over.Text == "" || over.First < c.First)
	})
	if !divides || row.afterGap || row.isMarked() {
		return divides && !row.afterGap
	}
	// Data starts under the first name, where a tier is empty or has that name again.
	corner := top.Cells[0]
	under := Covering(row.Cells, corner.First).Text
	return !row.hasValues() && (under == "" || under == Label(corner.Text) || !slices.ContainsFunc(upper.Cells, func(c Cell) bool { return !c.isWide() }))
}

// isUpperTier tells a row of groups from a title: it is merged or repeated over some of the columns, or
// the names under it are repeated or missing without it.
func isUpperTier(row Row, tiers []Row) bool {
	if tiers[0].afterGap || row.isLabelled() || row.hasValues() || len(row.Cells) == 1 && row.Cells[0].First <= tiers[0].Cells[0].First {
		return false
	}
	table, seen := newTable(tiers, nil, nil), map[string]bool{}
	for _, column := range table.Columns {
		seen[column.full] = true
	}
	repeats := len(row.Cells) > 1 && row.Cells[0].Text == row.Cells[1].Text
	return row.hasWideCell() || repeats || len(seen) < len(table.Columns) || slices.ContainsFunc(row.Cells, func(c Cell) bool { return table.Index(c.First) < 0 })
}

// isUnits reports whether the first row has only short words, each above an amount.
func isUnits(rows []Row) bool {
	const longestUnit = 16
	return len(rows) > 1 && !slices.ContainsFunc(rows[0].Cells, func(c Cell) bool {
		own := kindOf(c.Text)
		below, share := usualKind(rows[1:], c.First)
		return own.isFigure() || own == missing && c.Text != "-" || len(c.Text) > longestUnit || below != amount || share < 1
	})
}

func widest(rows []Row) (cells int) {
	for _, row := range rows {
		cells = max(cells, len(row.Cells))
	}
	return cells
}

func countWider(rows []Row, cells int) (n int) {
	for _, row := range rows {
		if len(row.Cells) > cells {
			n++
		}
	}
	return n
}

func sameTexts(a, b []Cell) bool {
	return slices.EqualFunc(a, b, func(a, b Cell) bool { return a.Text == b.Text && a.First == b.First })
}
