package sqlstore

import "crows.example/crows/internal/rules/record"

// Workflows implements store.Workflows.
func (tx Tx) Workflows() ([]record.Workflow, error) {
	return All(tx, ReadDoc[record.Workflow], `SELECT doc FROM workflows ORDER BY name`)
}

// PutWorkflow implements store.Workflows.
func (tx Tx) PutWorkflow(w record.Workflow) error {
	doc, err := encode(w)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO workflows (name, doc) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET doc = excluded.doc`, nameKey(w.Name), doc)
}

// DeleteWorkflow implements store.Workflows.
func (tx Tx) DeleteWorkflow(name string) error {
	return tx.Exec(`DELETE FROM workflows WHERE name = $1`, nameKey(name))
}
