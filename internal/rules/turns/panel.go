package turns

import (
	"slices"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/record"
)

// PanelOf gives what a conspiracy has to decide on.
func PanelOf(t record.Thread, request *record.Entry) (p ballot.Panel) {
	for _, crow := range request.Asked {
		var last, answer *record.Entry
		for _, turn := range t.Turns {
			if turn.Request != request.Seq || turn.Crow != crow || turn.State != record.Closed {
				continue
			}
			entry := t.Entry(turn.Answer)
			if last == nil || entry.Round >= last.Round {
				last = entry
			}
			if entry.Stall == "" && !entry.Erased && (answer == nil || entry.Round > answer.Round) {
				answer = entry
			}
		}
		if answer != nil {
			p.Answers = append(p.Answers, answer)
		}
		if last != nil && last.Stall != "" {
			p.Stalls = append(p.Stalls, last)
		}
	}
	return p
}

// StandingVerdict gives a request's newest verdict that is no stall, or nil.
func StandingVerdict(t record.Thread, request int64) *record.Entry {
	for _, turn := range slices.Backward(t.Turns) {
		if turn.Request == request && turn.Purpose == record.ToDecide && t.Answered(turn) {
			return t.Entry(turn.Answer)
		}
	}
	return nil
}

// Voters gives the crows that a conspiracy asked, each by the name that its answer has.
func Voters(t record.Thread, request *record.Entry) []string {
	voters := slices.Clone(request.Asked)
	for _, turn := range t.Turns {
		if turn.Request == request.Seq && turn.Purpose == record.ToAnswer && t.Answered(turn) {
			voters[slices.Index(request.Asked, turn.Crow)] = t.Entry(turn.Answer).Author
		}
	}
	return voters
}
