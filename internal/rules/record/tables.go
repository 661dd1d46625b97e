package record

import (
	"slices"

	"crows.example/crows/internal/rules/words"
)

// ChartType is the type of a chart. Only code makes such a file: an SVG file that comes from anybody is text.
const ChartType = "image/svg+xml"

// IsTable reports whether a file of this name holds tables.
func IsTable(name string) bool {
	return slices.Contains([]string{"csv", "tsv", "xlsx"}, words.Ending(name))
}

// TableFile names a file of tables: a document by its version, or a message's N-th attachment, from 0.
type TableFile struct {
	Version int64 `json:"version,omitempty"`
	Seq     int64 `json:"seq,omitempty"`
	N       int   `json:"n,omitempty"`
}

// Tables stands for the tables that a turn has. It holds nothing of them, not even their names.
type Tables struct {
	Attached []TableFile `json:"attached,omitempty"` // newest first
	Below    int64       `json:"below,omitempty"`    // the nest's documents of a lower version
}

// Query stands for a result, which is worked out again wherever it is shown. So no row is ever stored,
// and none outlives its table.
type Query struct {
	SQL    string      `json:"sql"`
	Tables Tables      `json:"tables"`
	Read   []int64     `json:"read,omitempty"` // the versions of the documents that it names
	Result PassageName `json:"result"`         // as Outside names it, by its content
}

// TableLayout says what a prompt had of its turn's tables.
type TableLayout struct {
	Tables

	First  []int64 `json:"first,omitempty"`   // the versions of the documents that were told of first
	Tokens int     `json:"tokens,omitempty"`  // that telling of them may take
	Only   []int64 `json:"only,omitempty"`    // the messages whose tables were only told of, and not shown as text
	NoRows bool    `json:"no_rows,omitempty"` // their first rows were left out
}

// Any reports whether the turn has a table.
func (t Tables) Any() bool { return len(t.Attached) > 0 || t.Below > 0 }

// TablesTold is what a crow is told of its tables.
type TablesTold struct {
	Text    string
	Columns []string // of the tables in it
	Rows    []int    // how many each has
	Values  []string // of their columns of categories
	Files   []string // their files' names
}

// Queries gives the queries that the thread's tools have run.
func (t Thread) Queries() (all []Query) {
	for _, turn := range t.Turns {
		for use := range Uses(turn.Work.Steps) {
			if use.Query != nil {
				all = append(all, *use.Query)
			}
		}
	}
	return all
}
