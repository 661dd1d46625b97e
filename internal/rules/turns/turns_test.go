package turns

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

const maxCalls = 20

var crows = []string{"Hugin", "Munin", "Soot"}

// machine plays the commit's part: it stores messages, and adds the turns that they open.
type machine struct{ record.Thread }

func start(request record.Message) *machine {
	request.Kind, request.Seq = record.Request, 1
	m := &machine{record.Thread{Room: &record.Room{}, Entries: []record.Entry{{Message: request, Root: 1}}}}
	m.add(Opens(m.Thread, m.Root(), nil, maxCalls))
	return m
}

func (m *machine) add(turns []record.Turn) {
	for _, turn := range turns {
		turn.N = len(m.Turns)
		m.Turns = append(m.Turns, turn)
	}
}

// due gives the turns that a worker, a person or the commit itself could end now.
func (m *machine) due() (due []record.Turn) {
	if n, closing := Closing(m.Thread); closing {
		return []record.Turn{m.Turns[n]}
	}
	for _, turn := range m.Turns {
		if turn.State != record.Closed && (Ready(m.Thread, turn) || turn.Purpose == record.ToConfirm) {
			due = append(due, turn)
		}
	}
	return due
}

func (m *machine) end(turn record.Turn, said record.Message) {
	if turn.Purpose == record.ToClose {
		said = workflow.Of(m.Thread, m.Root()).Closing(maxCalls)
	}
	said.Seq, said.Author, said.Round, said.Step, said.Item = int64(len(m.Entries)+1), turn.Crow, turn.Round, turn.Step, turn.Item
	m.Entries = append(m.Entries, record.Entry{Message: said, Root: 1})
	m.Turns[turn.N].State, m.Turns[turn.N].Answer = record.Closed, said.Seq
	m.add(Opens(m.Thread, m.Entry(said.Seq), new(m.Turns[turn.N]), maxCalls))
}

// play ends the turns that are due, first to last, and names each in the order in which it ended.
func (m *machine) play(say func(record.Turn) record.Message) (order []string) {
	for due := m.due(); due != nil; due = m.due() {
		order = append(order, fmt.Sprint(due[0].Crow, " ", due[0].Purpose, " ", due[0].Round))
		m.end(due[0], say(due[0]))
	}
	return order
}

func TestAClaimOwesOneMoreTurn(t *testing.T) {
	order := start(record.Message{Mode: record.Direct, Asked: crows[:1]}).play(func(record.Turn) record.Message { return record.Message{Kind: record.Claim} })
	want.Equal(t, "turns", order, []string{"Hugin answer 0", "Hugin finish 0"})
}

func TestADebateEndsOnceAllAgree(t *testing.T) {
	m := start(record.Message{Mode: record.Conspiracy, Asked: crows[:2], Rounds: 3, Verdict: record.Vote})
	order := m.play(func(turn record.Turn) record.Message {
		if turn.Round == 1 {
			return record.Message{Vote: turn.Crow}
		}
		return record.Message{Vote: "yes"}
	})
	want.Equal(t, "turns", order, []string{"Hugin answer 1", "Munin answer 1", "Hugin answer 2", "Munin answer 2", "Quill decide 0"})
}

func TestARetriedLensBringsANewVerdict(t *testing.T) {
	m := start(record.Message{Mode: record.Conspiracy, Asked: crows[:2], Verdict: record.Vote})
	m.end(m.Turns[0], record.Message{Stall: record.StallCancelled})
	answer := func(record.Turn) record.Message { return record.Message{Vote: "yes"} }
	want.Equal(t, "at first", m.play(answer), []string{"Munin answer 0", "Quill decide 0"})
	m.add(Retries(m.Thread))
	want.Equal(t, "then", m.play(answer), []string{"Hugin answer 0", "Quill decide 0"})
}

func anyRequest(t *rapid.T) record.Message {
	request := record.Message{
		Mode:  rapid.SampledFrom([]record.Mode{record.Direct, record.Murder, record.Conspiracy, record.AsWorkflow}).Draw(t, "mode"),
		Asked: crows[:rapid.IntRange(1, 3).Draw(t, "crows")],
	}
	switch request.Mode {
	case record.Direct:
		request.Asked = crows[:1]
	case record.Conspiracy:
		request.Rounds, request.Verdict = rapid.IntRange(0, 3).Draw(t, "rounds"), rapid.SampledFrom([]record.Verdict{"", record.Vote}).Draw(t, "verdict")
	case record.AsWorkflow:
		earlier := []string{""}
		for i := range rapid.IntRange(1, 4).Draw(t, "steps") {
			step := record.Step{
				ID: fmt.Sprint("s", i), Crow: "Hugin", Each: rapid.SampledFrom(earlier).Draw(t, "each"),
				Reviewer: rapid.SampledFrom([]string{"", "Munin"}).Draw(t, "reviewer"), Confirm: rapid.Bool().Draw(t, "confirm"),
			}
			if after := rapid.SampledFrom(earlier).Draw(t, "after"); after != "" {
				step.After = []string{after}
			}
			request.Steps, earlier = append(request.Steps, step), append(earlier, step.ID)
		}
	}
	return request
}

func anyAnswer(t *rapid.T, turn record.Turn) record.Message {
	said := record.Message{Kind: record.Deliver, Body: "- a\n- b", Vote: rapid.SampledFrom([]string{"yes", "no"}).Draw(t, "vote")}
	switch odd := rapid.IntRange(0, 5).Draw(t, "outcome"); {
	case odd == 5:
		return record.Message{Kind: record.Say, Stall: record.StallCancelled}
	case turn.Purpose == record.ToReview && odd > 2:
		said.Review = record.Revise
	case turn.Purpose == record.ToReview:
		said.Review = record.Approve
	case turn.Purpose == record.ToConfirm && odd == 4:
		said.Confirmation = record.Reject
	case turn.Purpose == record.ToConfirm:
		said.Confirmation = record.Approve
	case turn.Purpose == record.ToAnswer && odd > 2:
		said.Kind = record.Claim
	}
	return said
}

// checkSight checks what a turn that is due may see.
func checkSight(t *rapid.T, m *machine, turn record.Turn) {
	for _, seen := range Visible(m.Thread, turn)[1:] {
		switch mode := m.Root().Mode; {
		case seen.Stall != "":
			t.Fatalf("%+v sees a stall", turn)
		case mode == record.Conspiracy && seen.Round >= turn.Round:
			t.Fatalf("%+v sees an answer of its own round", turn)
		case mode == record.Murder && slices.Index(crows, seen.Author) > slices.Index(crows, turn.Crow):
			t.Fatalf("%+v sees a crow that comes after it", turn)
		case mode == record.AsWorkflow && seen.Step == turn.Step && seen.Item != turn.Item:
			t.Fatalf("%+v sees another item of its step", turn)
		}
	}
}

func TestEveryThreadSettlesInAnyOrderAndOwesNothingTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := start(anyRequest(t))
		for retries := rapid.IntRange(0, 2).Draw(t, "retries"); ; retries-- {
			for !m.Settled() {
				due := m.due()
				if len(due) == 0 || len(m.Turns) > 500 || m.Root().Mode == record.Murder && len(due) > 1 {
					t.Fatalf("%d turns are due, of %+v", len(due), m.Turns)
				}
				turn := due[rapid.IntRange(0, len(due)-1).Draw(t, "turn")]
				checkSight(t, m, turn)
				m.end(turn, anyAnswer(t, turn))
			}
			again := Retries(m.Thread)
			if _, stalled := Unretried(m.Thread); stalled != (again != nil) {
				t.Fatalf("stalled is %v, with the retries %+v", stalled, again)
			}
			if retries == 0 {
				break
			}
			if m.add(again); Retries(m.Thread) != nil {
				t.Fatalf("retrying twice opens more: %+v", m.Turns)
			}
		}
		for i, turn := range m.Turns {
			if slices.ContainsFunc(m.Turns[:i], func(other record.Turn) bool { return sameDebt(other, turn) }) {
				t.Fatalf("%+v is owed twice", turn)
			}
		}
		last := m.Entries[len(m.Entries)-1]
		if steps := m.Root().Steps; len(last.Outcome) != len(steps) {
			t.Fatalf("a workflow of %d steps ends in %+v", len(steps), last)
		}
		if m.Root().Verdict != "" && !slices.ContainsFunc(m.Turns, func(turn record.Turn) bool { return turn.Purpose == record.ToDecide }) {
			t.Fatalf("there is no verdict in %+v", m.Turns)
		}
	})
}
