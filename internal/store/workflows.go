package store

import "crows.example/crows/internal/rules/record"

// Workflows holds saved workflows, by words.Key of their names.
type Workflows interface {
	// Workflows gives them all, in the order of their keys.
	Workflows() ([]record.Workflow, error)
	PutWorkflow(record.Workflow) error
	DeleteWorkflow(name string) error
}
