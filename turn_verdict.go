package crows

import (
	"context"
	"math/rand/v2"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
)

// respondVerdict is Quill's turn after a conspiracy's last round. If a retry adds an answer while
// Quill is at it, it starts over.
func (w *worker) respondVerdict(ctx context.Context) error {
	for {
		weighed := turns.PanelOf(w.thread, w.request())
		write, err := w.weigh(ctx, weighed)
		if err != nil {
			return err
		}
		err = w.commit(func(e *threadTx, turn *record.Turn) error {
			panel := turns.PanelOf(e.Thread, e.Entry(turn.Request))
			if panel.Adds(weighed) {
				turn.Work.Failures = 0
				return e.saveTurn(turn)
			}
			return e.decide(turn, write(e.Thread, panel))
		})
		if err != nil || w.turn.State == record.Closed {
			return err
		}
	}
}

// weigh makes the calls that a verdict takes. What it gives writes the verdict inside the commit,
// so that it copies nothing that was erased meanwhile.
func (w *worker) weigh(ctx context.Context, p ballot.Panel) (func(record.Thread, ballot.Panel) record.Entry, error) {
	request := w.request()
	switch {
	case len(p.Answers) == 0 && len(p.Stalls) == 0:
		return nil, &stall{StallEmptyReply, "There is no verdict, because every answer was erased. Ask again in a new message."}
	case len(p.Answers) == 0:
		return nil, &stall{p.Stalls[0].Stall, "There is no verdict, because no crow answered. " + p.StallNote() + " Mend what they report, then retry."}
	case request.Verdict == Vote:
		return func(t record.Thread, now ballot.Panel) record.Entry {
			return spoken(now.CountVotes(turns.Voters(t, request)))
		}, nil
	}
	var scores []Points
	var rankNote string
	if request.Verdict == Rank && len(p.Answers) > 1 {
		var err error
		if scores, rankNote, err = w.rank(ctx, p.Answers); err != nil {
			return nil, err
		}
	}
	quill, err := w.crow(Quill)
	if err != nil {
		return nil, err
	}
	var shown []*record.Entry
	r, err := w.callUntilGood(ctx, brief{crow: quill, instruct: func(s prompt.Speaker) prompt.Instructions {
		shown = w.shuffled(p.Answers)
		return s.Merging(shown, scores)
	}})
	return func(t record.Thread, now ballot.Panel) record.Entry {
		for i, answer := range shown {
			shown[i] = cite.Renumber(t.Entry(answer.Seq), r.layout.Carried)
		}
		body := words.Paragraphs(ballot.Sign(r.body, shown), rankNote, now.UnreadNote(r.layout), now.StallNote())
		return r.cited(Message{Kind: Deliver, Body: body, Ranking: scores, Truncated: r.Truncated})
	}, err
}

// decide ends a verdict's turn. A verdict that stood is replaced.
func (e *threadTx) decide(turn *record.Turn, verdict record.Entry) error {
	if old := turns.StandingVerdict(e.Thread, turn.Request); old != nil {
		if err := e.replace(old, &verdict); err != nil {
			return err
		}
	}
	return e.answer(turn.N, verdict)
}

// shuffled gives answers as the thread now has them, since one may have been erased meanwhile, and
// in a new order for each judge, since judges favour some places.
func (w *worker) shuffled(answers []*record.Entry) []*record.Entry {
	shown := make([]*record.Entry, len(answers))
	for i, place := range rand.Perm(len(answers)) {
		shown[i] = w.thread.Entry(answers[place].Seq)
	}
	return shown
}
