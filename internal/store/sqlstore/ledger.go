package sqlstore

import (
	"crypto/sha256"
	"encoding/json"
	"errors"

	"crows.example/crows/internal/store"
)

// AddCall implements store.Ledger. System texts are kept by room, so that they go when it goes.
func (tx Tx) AddCall(c store.Call) error {
	system := []byte(c.System)
	sum := sha256.Sum256(system)
	hash := sum[:16]
	if err := tx.Exec(`INSERT INTO prompts (room, hash, text) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, c.Room, hash, system); err != nil {
		return err
	}
	output, outputErr := encode(c.Output)
	facts, factsErr := encode(c.Facts)
	if err := errors.Join(outputErr, factsErr); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO calls (thread, n, epoch, number, prompt, facts, output)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		KeyOf(c.Room, c.Root), c.N, c.Epoch, c.Number, hash, facts, output)
}

// SaveCall implements store.Ledger.
func (tx Tx) SaveCall(c store.Call) error {
	output, outputErr := encode(c.Output)
	facts, factsErr := encode(c.Facts)
	if err := errors.Join(outputErr, factsErr); err != nil {
		return err
	}
	return tx.Exec(`UPDATE calls SET facts = $5, output = $6 WHERE thread = $1 AND n = $2 AND epoch = $3 AND number = $4`,
		KeyOf(c.Room, c.Root), c.N, c.Epoch, c.Number, facts, output)
}

// Calls implements store.Ledger.
func (tx Tx) Calls(room, root int64) ([]store.Call, error) {
	return All(tx, func(row Row, c *store.Call) error {
		var system, facts, output []byte
		if err := row.Scan(&c.N, &c.Epoch, &c.Number, &system, &facts, &output); err != nil {
			return err
		}
		c.Room, c.Root, c.System = room, root, string(system)
		return errors.Join(json.Unmarshal(facts, &c.Facts), json.Unmarshal(output, &c.Output))
	}, `SELECT n, epoch, number, text, facts, output FROM calls JOIN prompts ON room = $2 AND hash = prompt
		WHERE thread = $1 ORDER BY n, epoch, number`, KeyOf(room, root), room)
}

// LockBudget implements store.Ledger.
func (tx Tx) LockBudget() error { return tx.Lock(`locks WHERE name = 'budget'`) }

// AddSpend implements store.Ledger.
func (tx Tx) AddSpend(s store.Spend) error {
	return tx.Exec(`INSERT INTO spends (day, nest, crow, person, calls, input_tokens, output_tokens, cost, reserved_tokens, reserved_cost, unpriced)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (day, nest, crow, person) DO UPDATE SET
			calls = spends.calls + excluded.calls,
			unpriced = spends.unpriced + excluded.unpriced,
			input_tokens = spends.input_tokens + excluded.input_tokens,
			output_tokens = spends.output_tokens + excluded.output_tokens,
			cost = spends.cost + excluded.cost,
			reserved_tokens = spends.reserved_tokens + excluded.reserved_tokens,
			reserved_cost = spends.reserved_cost + excluded.reserved_cost`,
		s.Day, s.Nest, s.Crow, s.Person, s.Calls, s.InputTokens, s.OutputTokens, s.Cost, s.ReservedTokens, s.ReservedCost, s.Unpriced)
}

// Spends implements store.Ledger.
func (tx Tx) Spends(since string) ([]store.Spend, error) {
	return All(tx, func(row Row, s *store.Spend) error {
		return row.Scan(&s.Day, &s.Nest, &s.Crow, &s.Person,
			&s.Calls, &s.InputTokens, &s.OutputTokens, &s.Cost, &s.ReservedTokens, &s.ReservedCost, &s.Unpriced)
	}, `SELECT day, nest, crow, person, calls, input_tokens, output_tokens, cost, reserved_tokens, reserved_cost, unpriced
		FROM spends WHERE day >= $1 ORDER BY day, nest, crow, person`, since)
}
