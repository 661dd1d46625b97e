package eval

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"crows.example/crows"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/ballot"
)

// Report is what a run found. Its JSON is what --json prints.
type Report struct {
	File   string   `json:"file"`
	Nest   string   `json:"nest"`
	Crows  []string `json:"crows"`
	Models []string `json:"models"`
	// Of the Questions, only those that every arm answered are Scored.
	Questions int `json:"questions"`
	Scored    int `json:"scored"`

	Scores        []Score        `json:"arms"`
	Differences   []Difference   `json:"differences"`
	Contributions []Contribution `json:"contributions"`
	Misses        []Miss         `json:"misses"`
	Stalls        []Stalled      `json:"stalls"`

	routing bool
}

// Score is how an arm, or a part of one, did.
type Score struct {
	Arm       string   `json:"arm"`
	Label     string   `json:"label"`
	PartOf    Arm      `json:"part_of,omitempty"` // whose calls it reuses
	Questions int      `json:"questions"`
	Accuracy  Estimate `json:"accuracy"`

	Ties        int `json:"ties"`        // questions
	Unanswered  int `json:"unanswered"`  // questions on which every vote abstained
	Votes       int `json:"votes"`       // abstentions included
	Abstentions int `json:"abstentions"` // votes
	Truncated   int `json:"truncated"`   // votes whose reply hit the length limit

	report.Totals

	scores []float64 // by question
}

// Difference is one arm's accuracy less another's, on the same questions.
type Difference struct {
	Arm        string   `json:"arm"`
	Against    string   `json:"against"`
	Difference Estimate `json:"difference"`
	Better     int      `json:"better"` // questions
	Worse      int      `json:"worse"`
}

// Contribution is what a crow does for the lenses' vote.
type Contribution struct {
	Crow    string   `json:"crow"`
	Alone   Estimate `json:"alone"`   // the vote of its own answers
	Without Estimate `json:"without"` // the vote of the others' answers
	Adds    Estimate `json:"adds"`    // the whole vote less Without
}

// Miss is a request that Quill sent the wrong way.
type Miss struct {
	Line int      `json:"line"`
	Text string   `json:"text"`
	Want []string `json:"want"`
	Got  string   `json:"got"`
}

// Stalled is a question that is left out of every arm, since one of them stalled on it.
type Stalled struct {
	Line  int         `json:"line"`
	Arm   Arm         `json:"arm"`
	Stall crows.Stall `json:"stall"`
	Cause string      `json:"cause"`
}

// The rows that reuse an arm's first step: what a plain ask and a plain conspiracy would have got.
const (
	crowOnce   = "crow:once"
	lensesOnce = "lenses:once"
)

// answered is a question that every arm has finished.
type answered struct {
	Question

	outcomes map[Arm][]outcome
}

// Report scores the questions that the journal has whole.
func (p Plan) Report(j *Journal) Report {
	r := Report{
		File: p.File, Nest: p.Nest, Crows: p.names(), Models: p.models(), Questions: len(p.Questions), routing: p.Quill != nil,
		Scores: []Score{}, Differences: []Difference{}, Contributions: []Contribution{}, Misses: []Miss{}, Stalls: []Stalled{},
	}
	var done []answered
	for _, q := range p.Questions {
		if a, whole := r.gather(p, q, j); whole {
			done = append(done, a)
		}
	}
	switch r.Scored = len(done); {
	case r.Scored == 0:
	case r.routing:
		r.addRoutes(done)
	default:
		r.addArms(p, done)
		r.addDifferences()
		r.addContributions(done)
	}
	return r
}

// gather finds a question's outcomes, and notes its first stall.
func (r *Report) gather(p Plan, q Question, j *Journal) (a answered, whole bool) {
	a, whole = answered{q, map[Arm][]outcome{}}, true
	for _, arm := range p.Arms {
		for _, s := range p.steps(q, arm) {
			o := j.outcomes[s]
			if o.Stall != "" {
				r.Stalls = append(r.Stalls, Stalled{q.Line, arm, o.Stall, o.Cause})
				return a, false
			}
			whole = whole && j.answers(s)
			a.outcomes[arm] = append(a.outcomes[arm], o)
		}
	}
	return a, whole
}

// picker chooses the outcomes of a question that are counted together.
type picker func(answered) []outcome

func allOf(arm Arm) picker { return func(a answered) []outcome { return a.outcomes[arm] } }

func (r *Report) addArms(p Plan, done []answered) {
	first, n, passes := p.Crows[0].Name, len(p.Crows), p.passes()
	labels := map[Arm]string{
		OneCrow: fmt.Sprintf("%s × %d", first, n*passes),
		Samples: fmt.Sprintf("Bare model × %d", n*passes),
		Lenses:  fmt.Sprintf("%s × %d", english.Plural(n, "lens", "lenses"), passes),
		Debate:  fmt.Sprintf("%d-round debate", p.Rounds),
	}
	var parts []Score
	once := func(name, label string, arm Arm) {
		score := scoreOf(name, label, done, func(a answered) []outcome { return a.outcomes[arm][:1] })
		score.PartOf = arm
		parts = append(parts, score)
	}
	for _, arm := range p.Arms {
		r.Scores = append(r.Scores, scoreOf(string(arm), labels[arm], done, allOf(arm)))
		if arm == OneCrow && n*passes > 1 {
			once(crowOnce, first+" × 1", arm)
		} else if arm == Lenses && passes > 1 {
			once(lensesOnce, english.Plural(n, "lens", "lenses")+" × 1", arm)
		}
	}
	r.Scores = append(r.Scores, parts...)
}

func scoreOf(name, label string, done []answered, pick picker) Score {
	s := Score{Arm: name, Label: label, Questions: len(done)}
	for _, a := range done {
		for _, o := range pick(a) {
			s.Calls += o.Usage.Calls
			s.InputTokens += o.Usage.InputTokens
			s.OutputTokens += o.Usage.OutputTokens
			s.Cost += o.Usage.Cost
		}
		votes := votesOf(pick(a))
		s.Votes += len(votes)
		for _, v := range votes {
			if v.Answer == "" {
				s.Abstentions++
			}
			if v.Truncated {
				s.Truncated++
			}
		}
		score, winners := a.decide(votes)
		if winners == 0 {
			s.Unanswered++
		} else if winners > 1 {
			s.Ties++
		}
		s.scores = append(s.scores, score)
	}
	s.Accuracy = accuracy(s.scores)
	return s
}

func votesOf(outcomes []outcome) (votes []vote) {
	for _, o := range outcomes {
		votes = append(votes, o.Votes...)
	}
	return votes
}

// decide counts votes. A tie scores what drawing lots among its winners would on average: scoring
// it as wrong would punish an even number of votes, and credit any third crow for breaking ties.
func (q Question) decide(votes []vote) (score float64, winners int) {
	var ballots []ballot.Ballot
	for i, v := range votes {
		if v.Answer != "" {
			ballots = append(ballots, ballot.Ballot{Crow: fmt.Sprint(i), Answer: v.Answer})
		}
	}
	leaders := ballot.Leaders(ballot.Count(ballots))
	for _, row := range leaders {
		if q.isRight(row.Answer) {
			score++
		}
	}
	return score / float64(max(len(leaders), 1)), len(leaders)
}

func (r *Report) score(arm string) (Score, bool) {
	at := slices.IndexFunc(r.Scores, func(s Score) bool { return s.Arm == arm })
	if at < 0 {
		return Score{}, false
	}
	return r.Scores[at], true
}

// addDifferences compares the arms with each other, and then a plain conspiracy with a plain ask.
func (r *Report) addDifferences() {
	var pairs [][2]Score
	compare := func(arm, against string) bool {
		a, hasA := r.score(arm)
		b, hasB := r.score(against)
		if hasA && hasB {
			pairs = append(pairs, [2]Score{a, b})
		}
		return hasA && hasB
	}
	for i, arm := range Arms {
		for _, against := range Arms[:i] {
			compare(string(arm), string(against))
		}
	}
	if !compare(lensesOnce, crowOnce) {
		compare(string(Lenses), crowOnce)
	}
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		d := Difference{Arm: a.Arm, Against: b.Arm, Difference: difference(a.scores, b.scores, len(pairs))}
		for i := range a.scores {
			if a.scores[i] > b.scores[i] {
				d.Better++
			} else if a.scores[i] < b.scores[i] {
				d.Worse++
			}
		}
		r.Differences = append(r.Differences, d)
	}
}

func (r *Report) addContributions(done []answered) {
	whole, ok := r.score(string(Lenses))
	if !ok || len(r.Crows) < 2 {
		return
	}
	scoresWithout := func(drop func(vote) bool) (scores []float64) {
		for _, a := range done {
			score, _ := a.decide(slices.DeleteFunc(votesOf(a.outcomes[Lenses]), drop))
			scores = append(scores, score)
		}
		return scores
	}
	for _, crow := range r.Crows {
		alone := scoresWithout(func(v vote) bool { return v.Crow != crow })
		without := scoresWithout(func(v vote) bool { return v.Crow == crow })
		r.Contributions = append(r.Contributions, Contribution{crow, accuracy(alone), accuracy(without), difference(whole.scores, without, len(r.Crows))})
	}
}
