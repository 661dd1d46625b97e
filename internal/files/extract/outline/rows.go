package outline

import (
	"iter"

	"crows.example/crows/internal/files/extract/grid"
)

// NamedRowBytes is how much text is written with a name before each cell. That makes a sheet several
// times its size, so after it the names stand once at the top of each passage.
const NamedRowBytes = 8 << 20

// maxHeadingBytes bounds those names. The rows of a wider table keep a name before each cell.
const maxHeadingBytes = 8 << 10

// batch is the last passage of rows under a line of names.
type batch struct {
	table   *grid.Table
	heading string
	end     int // of its text
}

// Table adds a table whose rows have no numbers that a person could look up.
func (o *Outline) Table(rows iter.Seq2[int, []grid.Cell]) {
	if o.Markdown {
		o.markdownTable(rows)
		return
	}
	for row := range grid.Read(rows) {
		if o.Item(row.Text()); o.Err() != nil {
			return
		}
	}
}

// Row adds a row of a sheet, and after it the notes on its cells.
func (o *Outline) Row(row grid.Row, notes string) {
	b := block{unit: "row", first: row.N, last: row.N}
	if o.batch.table != row.Table && o.text.Len() > NamedRowBytes {
		o.batch = batch{table: row.Table, heading: row.Table.Heading()}
	}
	if heading := o.batch.heading; o.batch.table == row.Table && len(heading) <= maxHeadingBytes {
		if values := row.Values() + notes; len(values) <= max(longPassage, 2*len(heading)) {
			o.addToBatch(b, values)
			return
		}
	}
	b.text = row.Text() + notes
	o.add(b, true, false)
}

// addToBatch ends a passage only once the names are at most a third of it, which bounds the text's size.
func (o *Outline) addToBatch(b block, values string) {
	heading := o.batch.heading
	if o.batch.end != o.text.Len() || o.spans[len(o.spans)-1].size >= max(longPassage-len(values), 3*len(heading)) {
		start := o.text.Len() + 1
		if heading != "" {
			o.write("\n", heading)
		}
		o.start(span{place: o.place, block: b, start: start})
	}
	if o.write("\n", values) {
		last := &o.spans[len(o.spans)-1]
		last.end, last.last, last.size = o.text.Len(), b.last, o.text.Len()-last.start
		o.batch.end, o.growing, o.afterItem, o.afterMark = last.end, false, true, false
	}
}
