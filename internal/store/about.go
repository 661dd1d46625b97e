package store

import "crows.example/crows/internal/rules/record"

// Team holds what is told about the team. A part goes when its message is erased or its room deleted.
type Team interface {
	// About gives the parts in order. In a Write they hold until the end; any room is locked first.
	About() (record.About, error)
	// PutAbout replaces what About gave. The old text leaves the database's files.
	PutAbout(record.About) error
}
