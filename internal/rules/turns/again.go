package turns

import (
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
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

// Retries gives a new turn for each stall that has none yet. An erased or edited request cannot be answered.
func Retries(t record.Thread) []record.Turn {
	var retries []record.Turn
	for _, turn := range t.Turns {
		if awaitsRetry(t, turn) && !t.Root().Erased && t.Root().Until == 0 && !t.Entry(turn.Request).Erased {
			retry := nextTry(turn)
			// Rankings that could be read were paid for, and need not be asked for again.
			retry.Work.Rankings = slices.DeleteFunc(slices.Clone(turn.Work.Rankings), func(r record.Ranking) bool { return r.Order == nil })
			retry.Work.Choice, retry.Work.Item, retry.Work.Folds = turn.Work.Choice, turn.Work.Item, turn.Work.Folds
			retries = append(retries, retry)
		}
	}
	return retries
}

// Unretried gives the first turn that has stalled and has had no other try.
func Unretried(t record.Thread) (record.Turn, bool) {
	if i := slices.IndexFunc(t.Turns, func(turn record.Turn) bool { return awaitsRetry(t, turn) }); i >= 0 {
		return t.Turns[i], true
	}
	return record.Turn{}, false
}

// awaitsRetry reports whether a turn has stalled, and no later one takes its place. For a direct
// request any later turn does, such as one that asks another model.
func awaitsRetry(t record.Thread, turn record.Turn) bool {
	if request := t.Entry(turn.Request); !t.Stalled(turn) || turn.Step != "" && !request.Erased && workflow.Of(t, request).Overtaken(turn) {
		return false
	}
	return !slices.ContainsFunc(t.Turns, func(later record.Turn) bool {
		return sameDebt(later, nextTry(turn)) || later.N > turn.N && later.Request == turn.Request && t.Entry(turn.Request).Mode == record.Direct
	})
}

func nextTry(turn record.Turn) record.Turn {
	return record.Turn{Request: turn.Request, Crow: turn.Crow, Purpose: turn.Purpose, Step: turn.Step, Item: turn.Item, Round: turn.Round, Retry: turn.Retry + 1}
}

func sameDebt(a, b record.Turn) bool {
	return a.Request == b.Request && a.Step == b.Step && a.Item == b.Item && a.Crow == b.Crow && a.Purpose == b.Purpose && a.Round == b.Round && a.Retry == b.Retry
}

// ToolsInDoubt gives the tools that an earlier try at a turn's work called with an unknown outcome.
// The turn's model knows nothing of those calls, so only a person can say whether to make them again.
func ToolsInDoubt(t record.Thread, turn record.Turn) (tools []string) {
	for _, try := range t.Turns {
		if try.State != record.Closed || try.Request != turn.Request || try.Step != turn.Step || try.Item != turn.Item || try.Crow != turn.Crow {
			continue
		}
		for use := range record.Uses(try.Work.Steps) {
			if use.MayHaveRun() {
				tools = append(tools, use.Tool)
			}
		}
	}
	return tools
}
