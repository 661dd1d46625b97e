// Package turns is the turn machine. A relay, a claim, a murder, a round, a verdict, a handoff and a
// workflow's step are all one step: a turn ends in one message, and Opens says which turns that message opens.
// Everything here is a pure function of the thread, and runs inside the commit.
package turns

import (
	"math"
	"slices"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// Opens gives the turns that a message opens. closed is the turn that ended in it, or nil for a
// person's message.
func Opens(t record.Thread, message *record.Entry, closed *record.Turn, maxCalls int) []record.Turn {
	if message.Kind == record.Request {
		if closed != nil && t.Room.Hidden != nil && t.Room.Hidden.RouteOnly {
			return nil
		}
		return firstTurns(t, message, maxCalls)
	}
	if closed == nil {
		return nil
	}
	switch request := t.Entry(closed.Request); {
	case closed.Step != "":
		return workflow.Of(t, request).Opens(maxCalls)
	case closed.Purpose != record.ToAnswer:
		return nil
	case request.Mode == record.Conspiracy:
		return afterRound(t, request)
	case message.Kind == record.Claim:
		return []record.Turn{Again(t, *closed, record.ToFinish, closed.Work.Choice)}
	default:
		return nil
	}
}

// firstTurns gives the turns that a request opens. A workflow owes its closing from the start, so
// that cancelling and retrying treat that like any other turn, and no workflow can end without one.
func firstTurns(t record.Thread, request *record.Entry, maxCalls int) []record.Turn {
	switch {
	case len(request.Steps) > 0:
		return append(workflow.Of(t, request).Opens(maxCalls), record.Turn{Request: request.Seq, Crow: record.Quill, Purpose: record.ToClose})
	case request.Mode == record.AsWorkflow:
		return []record.Turn{{Request: request.Seq, Crow: record.Quill, Purpose: record.ToPlan}}
	case request.Rounds > 1:
		return roundOf(request, 1)
	default:
		return roundOf(request, 0)
	}
}

// roundOf gives one turn to each crow that a request asks.
func roundOf(request *record.Entry, round int) []record.Turn {
	turns := make([]record.Turn, len(request.Asked))
	for i, crow := range request.Asked {
		turns[i] = record.Turn{Request: request.Seq, Crow: crow, Purpose: record.ToAnswer, Round: round}
	}
	return turns
}

// afterRound gives what follows a conspiracy's round once its last lens is in: another round, or
// the verdict.
func afterRound(t record.Thread, request *record.Entry) []record.Turn {
	round, decided := 0, false
	var verdict *record.Turn // the newest
	for i, turn := range t.Turns {
		switch {
		case turn.Request != request.Seq:
		case turn.Purpose == record.ToDecide:
			verdict = &t.Turns[i]
			decided = decided || turn.State == record.Open || t.Answered(turn)
		case turn.State != record.Closed:
			return nil
		default:
			round = max(round, turn.Round)
		}
	}
	answers, decide := answersOf(t, request, round), record.Turn{Request: request.Seq, Crow: record.Quill, Purpose: record.ToDecide}
	switch {
	case 0 < round && round < request.Rounds && !decided && len(answers) > 0 && !unanimous(request, answers):
		return roundOf(request, round+1)
	case request.Verdict == "":
		return nil
	case verdict == nil:
		return []record.Turn{decide}
	case verdict.State == record.Closed && slices.ContainsFunc(PanelOf(t, request).Answers, func(a *record.Entry) bool { return a.Seq > verdict.Answer }):
		decide.Retry = verdict.Retry + 1 // a retry has added answers since
		return []record.Turn{decide}
	default:
		return nil
	}
}

// answersOf gives what the lenses of one round said, stalls aside.
func answersOf(t record.Thread, request *record.Entry, round int) []*record.Entry {
	var answers []*record.Entry
	for _, turn := range t.Turns {
		if turn.Request == request.Seq && turn.Purpose == record.ToAnswer && turn.Round == round && t.Answered(turn) {
			answers = append(answers, t.Entry(turn.Answer))
		}
	}
	return answers
}

func unanimous(request *record.Entry, answers []*record.Entry) bool {
	tally := ballot.Count(ballot.Of(answers))
	return len(tally) == 1 && len(tally[0].Crows) == len(request.Asked)
}

// Ready reports whether a held turn can go to a worker: it needs a model, and waits for no other turn.
func Ready(t record.Thread, turn record.Turn) bool {
	if turn.Purpose == record.ToConfirm || turn.Purpose == record.ToClose {
		return false
	}
	return turn.Step != "" || !slices.ContainsFunc(t.Turns, func(other record.Turn) bool {
		return other.Request == turn.Request && other.State != record.Closed && stage(t, other) < stage(t, turn)
	})
}

// Closing gives the turn that closes a workflow. It is due once all the other turns have ended.
func Closing(t record.Thread) (n int, due bool) {
	for _, turn := range t.Turns {
		switch {
		case turn.State == record.Closed:
		case turn.Purpose != record.ToClose:
			return 0, false
		default:
			n, due = turn.N, true
		}
	}
	return n, due
}

// stage orders the turns of one request. Turns of the same stage run together.
func stage(t record.Thread, turn record.Turn) int {
	switch request := t.Entry(turn.Request); {
	case turn.Purpose == record.ToDecide:
		return math.MaxInt
	case request.Mode == record.Murder:
		return slices.Index(request.Asked, turn.Crow)
	default:
		return turn.Round
	}
}

// Relays counts the requests that crows made.
func Relays(t record.Thread) (n int) {
	for _, entry := range t.Entries[1:] {
		if entry.Kind == record.Request {
			n++
		}
	}
	return n
}
