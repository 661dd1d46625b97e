package turns

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Unretried gives the first turn that has stalled and has had no other try.
func Unretried(t record.Thread) (record.Turn, bool) {
	for _, turn := range t.Turns {
		retry := turn
		retry.Retry++
		if t.Stalled(turn) && !slices.ContainsFunc(t.Turns, func(other record.Turn) bool { return sameDebt(other, retry) || overtakes(t, other, turn) }) {
			return turn, true
		}
	}
	return record.Turn{}, false
}
