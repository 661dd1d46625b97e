package turns

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Standing gives the newest turn that answered a direct request, or nil. A claim or a stall is no answer.
func Standing(t record.Thread, request *record.Entry) *record.Turn {
	if request.Mode != record.Direct {
		return nil
	}
	for i, turn := range slices.Backward(t.Turns) {
		if turn.Request == request.Seq && t.Answered(turn) && t.Entry(turn.Answer).Kind != record.Claim {
			return &t.Turns[i]
		}
	}
	return nil
}

// Again gives a new turn for a closed one's request and crow.
func Again(t record.Thread, closed record.Turn, purpose record.Purpose, choice record.Choice) record.Turn {
	return Another(t, record.Turn{Request: closed.Request, Crow: closed.Crow, Purpose: purpose, Work: record.Work{Choice: choice}})
}

// Another gives a turn the first Retry number that is free.
func Another(t record.Thread, turn record.Turn) record.Turn {
	for slices.ContainsFunc(t.Turns, func(other record.Turn) bool { return sameDebt(other, turn) }) {
		turn.Retry++
	}
	return turn
}
