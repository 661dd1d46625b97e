package crows

import (
	"context"
	"math/rand/v2"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/prompt"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/turns"
	"crows.example/crows/internal/words"
)

// respondVerdict is Quill's turn after a conspiracy's last round.
func (w *worker) respondVerdict(ctx context.Context) error {
	request := w.request()
	p := turns.PanelOf(w.thread, request)
	switch {
	case len(p.Answers) == 0 && len(p.Stalls) == 0:
		return &stall{StallEmptyReply, "There is no verdict, because every answer was erased. Ask again in a new message."}
	case len(p.Answers) == 0:
		return &stall{p.Stalls[0].Stall, "There is no verdict, because no crow answered. " + p.StallNote() + " Mend what they report, then retry."}
	case request.Verdict == Vote:
		return w.settle(spoken(p.CountVotes(request.Asked)))
	}
	verdict := Message{Kind: Deliver}
	var rankNote string
	if request.Verdict == Rank && len(p.Answers) > 1 {
		var err error
		if verdict.Ranking, rankNote, err = w.rank(ctx, p.Answers); err != nil {
			return err
		}
	}
	quill, err := w.crow(Quill)
	if err != nil {
		return err
	}
	var shown []*record.Entry
	r, err := w.callUntilGood(ctx, brief{crow: quill, instruct: func(s prompt.Speaker) prompt.Instructions {
		shown = w.shuffled(p.Answers)
		return s.Merging(shown, verdict.Ranking)
	}})
	if err != nil {
		return err
	}
	verdict.Body, verdict.Truncated = words.Paragraphs(ballot.Sign(r.body, shown), rankNote, p.UnreadNote(r.layout), p.StallNote()), r.Truncated
	return w.settle(spoken(verdict))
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
