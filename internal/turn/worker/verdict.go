package worker

import (
	"context"
	"math/rand/v2"

	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
)

// RespondVerdict is Quill's turn after a conspiracy's last round. If a retry adds an answer while
// Quill is at it, it starts over.
func (w *Worker) RespondVerdict(ctx context.Context) error {
	for {
		weighed := turns.PanelOf(w.Thread, w.Request())
		write, err := w.weigh(ctx, weighed)
		if err != nil {
			return err
		}
		err = w.commit(func(e *thread.Tx, turn *record.Turn) error {
			panel := turns.PanelOf(e.Thread, e.Entry(turn.Request))
			if panel.Adds(weighed) {
				turn.Work.Failures = 0
				return e.SaveTurn(turn)
			}
			return e.Decide(turn, write(e.Thread, panel))
		})
		if err != nil || w.Turn.State == record.Closed {
			return err
		}
	}
}

// weigh makes the calls that a verdict takes. What it gives writes the verdict inside the commit,
// so that it copies nothing that was erased meanwhile.
func (w *Worker) weigh(ctx context.Context, p ballot.Panel) (func(record.Thread, ballot.Panel) record.Entry, error) {
	request := w.Request()
	switch {
	case len(p.Answers) == 0 && len(p.Stalls) == 0:
		return nil, stall.New(record.StallEmptyReply, "There is no verdict, because every answer was erased. Ask again in a new message.")
	case len(p.Answers) == 0:
		return nil, stall.New(p.Stalls[0].Stall, "There is no verdict, because no crow answered. "+p.StallNote()+" Mend what they report, then retry.")
	case request.Verdict == record.Vote:
		return func(t record.Thread, now ballot.Panel) record.Entry {
			return record.Spoken(now.CountVotes(turns.Voters(t, request)))
		}, nil
	}
	var scores []record.Points
	var rankNote string
	if request.Verdict == record.Rank && len(p.Answers) > 1 {
		var err error
		if scores, rankNote, err = w.rank(ctx, p.Answers); err != nil {
			return nil, err
		}
	}
	quill, err := w.crow(record.Quill)
	if err != nil {
		return nil, err
	}
	var shown []*record.Entry
	r, err := w.CallUntilGood(ctx, CallSpec{Crow: quill, Instruct: func(s prompt.Speaker) prompt.Instructions {
		shown = w.shuffled(p.Answers)
		return s.Merging(shown, scores)
	}})
	return func(t record.Thread, now ballot.Panel) record.Entry {
		for i, answer := range shown {
			shown[i] = cite.Renumber(t.Entry(answer.Seq), r.layout.Carried)
		}
		body := words.Paragraphs(ballot.Sign(r.Body, shown), rankNote, now.UnreadNote(r.layout), now.StallNote())
		return r.Checked(record.Message{Kind: record.Deliver, Body: body, Ranking: scores, Truncated: r.Truncated})
	}, err
}

// shuffled gives answers as the thread now has them, since one may have been erased meanwhile, and
// in a new order for each judge, since judges favour some places.
func (w *Worker) shuffled(answers []*record.Entry) []*record.Entry {
	shown := make([]*record.Entry, len(answers))
	for i, place := range rand.Perm(len(answers)) {
		shown[i] = w.Thread.Entry(answers[place].Seq)
	}
	return shown
}
