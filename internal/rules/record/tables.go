package record

import (
	"path"
	"slices"
	"strings"
)

// IsTable reports whether a file of this name holds tables.
func IsTable(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(path.Ext(name)))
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
	Result PassageName `json:"result"` // as Outside names it, by its content
}
