package test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

var fruits = []string{"quinces", "damsons", "kumquats"}

func decide(verdict crows.Verdict, rounds int, choices ...string) crows.Post {
	return crows.Post{Body: "Which?", Mode: crows.Conspiracy, Verdict: verdict, Rounds: &rounds, Choices: choices, Fresh: true}
}

func TestAVoteIsCountedWithoutACall(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "ANSWER: 1,000", "ANSWER: 7", "**Answer:** $1000.00.")
	verdict := lastReply(r.run(decide(crows.Vote, 1)))
	equal(t, "tally", verdict.Tally, []crows.Votes{{Answer: "1,000", Crows: []string{"Hugin", "Soot"}}, {Answer: "7", Crows: []string{"Munin"}}})
	holds(t, verdict.Body, "wins, with 2 of 3")

	r.answers(three, "ANSWER: YES.", "ANSWER: no", errors.New("down"))
	holds(t, lastReply(r.run(decide(crows.Vote, 1))).Body, "tie", "Abstaining: Soot", "Soot (model_error)")

	r.answers(three, "ANSWER: YES.", "ANSWER: maybe", "no idea")
	verdict = lastReply(r.run(decide(crows.Vote, 1, "yes", "no")))
	equal(t, "tally with choices", verdict.Tally, []crows.Votes{{Answer: "yes", Crows: []string{"Hugin"}}})
	holds(t, verdict.Body, "Abstaining: Munin and Soot")
}

func TestAMergeIsBlindAndCanBeRetriedAlone(t *testing.T) {
	r := newRig(t, three)
	r.answers(three, "Hugin here: quinces", "damsons", "kumquats")
	r.brain.script("Quill", errors.New("down"), "Answer A is right, and [B] is not; see `x[C]`.")
	thread := r.run(decide(crows.Merge, 1))
	equal(t, "the verdict", lastReply(thread).Stall, crows.StallModelError)

	verdict, merge := lastReply(r.retry(thread.Message)), r.brain.last().text()
	equal(t, "calls", len(r.brain.heard()), 5)
	holds(t, merge, "!Hugin", "!Munin", "!Soot")
	order := []int{0, 1, 2}
	slices.SortFunc(order, func(a, b int) int { return strings.Index(merge, fruits[a]) - strings.Index(merge, fruits[b]) })
	holds(t, verdict.Body, three[order[0]]+" is right, and "+three[order[1]]+" is not; see `x[C]`.", three[order[2]]+" said:", fruits[order[2]])
	equal(t, "refers to", verdict.RefersTo, thread.Message.ID)
}

// favouring ranks the two answers that it is shown by the order of fruits.
func favouring(_ context.Context, call crows.Call) (crows.Reply, error) {
	text := call.Chat[len(call.Chat)-1].Text()
	shown := slices.DeleteFunc(slices.Clone(fruits), func(fruit string) bool { return !strings.Contains(text, fruit) })
	if strings.Index(text, shown[0]) < strings.Index(text, shown[1]) {
		return crows.Reply{Text: "RANKING: A, B"}, nil
	}
	return crows.Reply{Text: "**Ranking:** B > A"}, nil
}

func TestRankingsAreBlindAndSurviveARetry(t *testing.T) {
	r := newRig(t, three)
	for i, name := range three {
		r.brain.script(name, fruits[i], crows.BrainFunc(favouring))
	}
	r.brain.script("Munin", "damsons", "I cannot rank these.")
	r.brain.script("Quill", errors.New("down"), "[A], [B] and [C] differ.")
	thread := r.retry(r.run(decide(crows.Rank, 1)).Message)

	equal(t, "ranking", lastReply(thread).Ranking, []record.Points{{Crow: "Hugin", Points: 2}, {Crow: "Munin", Points: 1}, {Crow: "Soot"}})
	holds(t, lastReply(thread).Body, "No ranking could be read from Munin")
	equal(t, "messages", len(thread.Replies), 5)
	equal(t, "Hugin's calls", len(r.brain.heard("Hugin")), 2)
	holds(t, r.brain.heard("Hugin")[1].text(), "!quinces", "damsons", "kumquats", "!Munin", "!Soot")
}

func TestRounds(t *testing.T) {
	r := newRig(t, three, oneSlot)
	for i, name := range three {
		r.brain.script(name, "early "+fruits[i]+"\nANSWER: "+fruits[i], "late word\nANSWER: quinces")
	}
	thread := r.run(decide(crows.Vote, 3))
	var rounds []int
	for _, reply := range thread.Replies {
		rounds = append(rounds, reply.Round)
	}
	equal(t, "rounds until the vote is unanimous", rounds, []int{1, 1, 1, 2, 2, 2, 0})
	for _, call := range r.brain.heard()[3:] {
		holds(t, call.prompt, "early quinces", "early damsons", "early kumquats", "!late word")
	}
	equal(t, "tally", lastReply(thread).Tally, []crows.Votes{{Answer: "quinces", Crows: three}})
}

func TestADebateWithNoAnswerGoesOnAfterARetry(t *testing.T) {
	r := newRig(t, three[:2])
	r.answers(three, &crows.Fault{Kind: crows.FaultRefused}, errors.New("down"))
	thread := r.run(decide(crows.Merge, 2))
	equal(t, "replies", sortedShape(thread), "Hugin refused, Munin model_error, Quill refused")

	r.answers([]string{"Hugin", "Munin", "Quill"}, "yes")
	thread = r.retry(thread.Message)
	equal(t, "messages after a retry", len(thread.Replies), 8)
	equal(t, "the last", shape(crows.Thread{Replies: thread.Replies[7:]}), "Quill deliver")
}
