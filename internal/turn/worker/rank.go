package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
)

// rank has each crow that answered rank the others' answers, and gives the Borda count with a note
// for the verdict. Each ranking is a step of the verdict's turn, so a crash repeats at most one.
func (w *Worker) rank(ctx context.Context, answers []*record.Entry) (scores []record.Points, note string, err error) {
	var crows, unread []string
	var rankings []record.Ranking
	for _, own := range answers {
		others := slices.DeleteFunc(slices.Clone(answers), func(a *record.Entry) bool { return a == own })
		ranking, known := storedRanking(w.Turn.Work, own.Author, others)
		if !known {
			if ranking, err = w.askRanking(ctx, own, others); err != nil {
				return nil, "", err
			}
		}
		crows = append(crows, own.Author)
		if ranking.Order == nil {
			unread = append(unread, own.Author)
		} else {
			rankings = append(rankings, ranking)
		}
	}
	if len(unread) > 0 {
		note = "No ranking could be read from " + words.List(unread) + "."
	}
	if len(rankings) == 0 {
		return nil, note, nil
	}
	scores = ballot.Borda(crows, rankings)
	places := words.Each(scores, func(score record.Points) string { return fmt.Sprintf("%s (%g)", score.Crow, score.Points) })
	return scores, words.Paragraphs("Ranked by each other, in points: "+strings.Join(places, ", ")+".", note), nil
}

// storedRanking gives a ranking that the turn has already, unless the answers have changed since.
func storedRanking(work record.Work, crow string, others []*record.Entry) (record.Ranking, bool) {
	for _, r := range slices.Backward(work.Rankings) {
		if r.Crow == crow {
			missing := slices.ContainsFunc(others, func(a *record.Entry) bool { return !slices.Contains(r.Order, a.Author) })
			return r, r.Order == nil || len(r.Order) == len(others) && !missing
		}
	}
	return record.Ranking{}, false
}

// askRanking gets and stores the ranking by an answer's crow. A crow whose model fails has none; only the
// turn's own limits stop the verdict.
func (w *Worker) askRanking(ctx context.Context, own *record.Entry, others []*record.Entry) (record.Ranking, error) {
	var shown []*record.Entry
	var r *Reply
	judge, err := w.crow(w.Cast.Room.Renames.Entry(own).Author)
	if err == nil {
		r, err = w.CallUntilGood(ctx, CallSpec{Crow: judge, Instruct: func(s prompt.Speaker) prompt.Instructions {
			shown = w.shuffled(others)
			return s.Ranking(shown)
		}})
	}
	if s, ok := errors.AsType[*stall.Error](err); err != nil && (!ok || s.Code == record.StallTimeout || s.Code == record.StallBudget) {
		return record.Ranking{}, err
	}
	ranking := record.Ranking{Crow: own.Author}
	if err == nil {
		for _, i := range ballot.ReadRanking(r.Body, len(others)) {
			ranking.Order = append(ranking.Order, shown[i].Author)
		}
	}
	return ranking, w.save(func(work *record.Work) {
		*work = record.Work{Rankings: append(work.Rankings, ranking)} // the next judge starts with no failures
	})
}
