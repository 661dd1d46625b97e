package crows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/record"
)

// rank has each crow that answered rank the others' answers, and gives the Borda count with a note
// for the verdict. Each ranking is a step of the verdict's turn, so a crash repeats at most one.
func (f *Flock) rank(ctx context.Context, j *job, answers []*record.Entry) (scores []Points, note string, err error) {
	var crows, unread []string
	var rankings []record.Ranking
	for _, own := range answers {
		others := slices.DeleteFunc(slices.Clone(answers), func(a *record.Entry) bool { return a == own })
		ranking, known := storedRanking(j.turn.Work, own.Author, others)
		if !known {
			if ranking, err = f.askRanking(ctx, j, own.Author, others); err != nil {
				return nil, "", err
			}
		}
		if crows = append(crows, own.Author); ranking.Order == nil {
			unread = append(unread, own.Author)
		} else {
			rankings = append(rankings, ranking)
		}
	}
	if len(unread) > 0 {
		note = "No ranking could be read from " + listNames(unread) + "."
	}
	if len(rankings) == 0 {
		return nil, note, nil
	}
	scores = ballot.Borda(crows, rankings)
	places := make([]string, len(scores))
	for i, score := range scores {
		places[i] = fmt.Sprintf("%s (%g)", score.Crow, score.Points)
	}
	return scores, paragraphs("Ranked by each other, in points: "+strings.Join(places, ", ")+".", note), nil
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

// askRanking gets and stores one crow's ranking. A crow whose model fails has none; only the
// turn's own limits stop the verdict.
func (f *Flock) askRanking(ctx context.Context, j *job, name string, others []*record.Entry) (record.Ranking, error) {
	letters := make([]string, len(others))
	for i := range others {
		letters[i] = ballot.Letter(i)
	}
	var shown []*record.Entry
	var reply said
	judge, err := j.crow(name)
	if err == nil {
		reply, err = f.consult(ctx, j, question{crow: judge, script: func(Provider) script {
			shown = shuffled(j.thread.current(others))
			return judgeScript(j.cast, judge, rankRule, shown, rankClosing(letters))
		}})
	}
	if s, ok := errors.AsType[*stall](err); err != nil && (!ok || s.code == StallTimeout || s.code == StallBudget) {
		return record.Ranking{}, err
	}
	ranking := record.Ranking{Crow: name}
	for _, i := range ballot.ReadRanking(reply.body, len(others)) {
		ranking.Order = append(ranking.Order, shown[i].Author)
	}
	return ranking, f.save(j, func(work *record.Work) {
		*work = record.Work{Rankings: append(work.Rankings, ranking)} // the next judge starts with no failures
	})
}

// letteredScores tells the merge how the answers were ranked, still without names.
func letteredScores(scores []Points, shown []*record.Entry) string {
	if len(scores) == 0 {
		return ""
	}
	lettered := make([]string, len(scores))
	for i, score := range scores {
		place := slices.IndexFunc(shown, func(a *record.Entry) bool { return a.Author == score.Crow })
		lettered[i] = fmt.Sprintf("[%s] %g", ballot.Letter(place), score.Points)
	}
	return scoresClosing(lettered)
}
