package eval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/words"
)

// Arm is one way of spending a question's calls.
type Arm string

// The arms. Each ends in a vote.
const (
	OneCrow Arm = "crow"    // the first crow, asked again and again
	Samples Arm = "samples" // the first crow's model with no persona, sampled again and again
	Lenses  Arm = "lenses"  // the crows as a conspiracy
	Debate  Arm = "debate"  // the same, answering again after reading each other
	Routing Arm = "routing" // stands alone: whom Quill hands the work to
)

// Arms are the arms that can be compared, in the order of a report.
var Arms = []Arm{OneCrow, Samples, Lenses, Debate}

// Setup is what answers depend on besides their question. A journal holds those of one setup.
type Setup struct {
	Nest  string       `json:"nest"`
	Brief string       `json:"brief"`
	Crows []crows.Crow `json:"crows"`           // as asked, with Model filled in
	Quill *crows.Crow  `json:"quill,omitempty"` // for Routing
}

func (s Setup) names() []string {
	return words.Each(s.Crows, func(crow crows.Crow) string { return crow.Name })
}

// models gives the distinct models that are called.
func (s Setup) models() (models []string) {
	if s.Quill != nil {
		return []string{s.Quill.Model}
	}
	for _, crow := range s.Crows {
		models = words.AppendNew(models, crow.Model)
	}
	return models
}

// Plan is a whole run.
type Plan struct {
	Setup

	File      string // for the report's title
	Questions []Question
	Arms      []Arm
	Rounds    int // of the debate
}

// id names a question in a journal. It leaves out the answers, so mending one costs no call.
func (q Question) id() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", q.Text, q.Choices))
	return hex.EncodeToString(sum[:12])
}

// passes is how often the other arms ask N times, to match the calls that the debate may make.
func (p Plan) passes() int {
	if slices.Contains(p.Arms, Debate) {
		return p.Rounds
	}
	return 1
}

// step is one aside, and the unit that a run resumes from.
type step struct {
	Question string `json:"question"`
	Arm      Arm    `json:"arm"`
	N        int    `json:"n"` // which repeat, from 0; for a debate, its rounds
}

func (p Plan) steps(q Question, arm Arm) []step {
	id, repeats := q.id(), p.passes()
	switch arm {
	case Debate:
		return []step{{id, arm, p.Rounds}}
	case OneCrow:
		repeats *= len(p.Crows)
	}
	steps := make([]step, repeats)
	for n := range steps {
		steps[n] = step{id, arm, n}
	}
	return steps
}

// calls gives the fewest and the most calls of a step, failed attempts and tools aside.
func (p Plan) calls(s step) (least, most int) {
	n := len(p.Crows)
	switch s.Arm {
	case Samples, Lenses:
		return n, n
	case Debate:
		return n, n * p.Rounds // a unanimous round is the last
	default:
		return 1, 1
	}
}

// aside gives every arm the same question, choices and brief.
func (p Plan) aside(q Question, s step) asides.Aside {
	first, n := p.Crows[0], len(p.Crows)
	vote := crows.Post{Body: q.Text, Mode: crows.Conspiracy, Invited: &n, Verdict: crows.Vote, Choices: q.Choices}
	switch s.Arm {
	case Routing:
		return asides.Aside{Nest: p.Nest, Members: p.names(), RouteOnly: true, Post: crows.Post{Body: q.Text}}
	case OneCrow:
		return asides.Aside{Crow: first.Name, Instructions: p.Brief, Post: crows.Post{Body: q.Text + "\n\n" + ballot.Rule(q.Choices)}}
	case Samples:
		return asides.Aside{Samples: n, Crow: first.Name, Temperature: first.Temperature, Instructions: p.Brief, Post: vote}
	case Debate:
		vote.Rounds = &p.Rounds
	}
	return asides.Aside{Nest: p.Nest, Members: p.names(), Post: vote}
}

// vote is one crow's final answer. An empty one abstains.
type vote struct {
	Crow      string `json:"crow"`
	Answer    string `json:"answer"`
	Truncated bool   `json:"truncated,omitempty"`
}

// outcome is what came of a step: votes or a stall.
type outcome struct {
	step

	Votes []vote        `json:"votes,omitempty"`
	Stall crows.Stall   `json:"stall,omitempty"`
	Cause string        `json:"cause,omitempty"`
	Usage report.Totals `json:"usage"`
}

func outcomeOf(q Question, s step, result asides.AsideResult) outcome {
	o := outcome{step: s, Usage: result.Usage}
	for _, reply := range result.Replies {
		cast := vote{reply.Author, reply.Vote, reply.Truncated}
		switch {
		case s.Arm == Routing && (reply.Stall == "" || isRoute(reply.Stall)):
			cast.Answer = routeOf(reply)
		case reply.Stall != "":
			o.Votes, o.Stall, o.Cause = nil, reply.Stall, reply.Author+": "+reply.Body
			return o
		case reply.Author == crows.Quill:
			continue // the count, which is made again over all of an arm's steps
		case s.Arm == OneCrow:
			cast.Answer = ballot.Cast(reply.Body, q.Choices)
		}
		// A later round, or the answer after a claim, replaces the crow's earlier word.
		o.Votes = append(slices.DeleteFunc(o.Votes, func(v vote) bool { return v.Crow == cast.Crow }), cast)
	}
	if len(o.Votes) == 0 || !result.Settled {
		o.Votes, o.Stall, o.Cause = nil, crows.StallCancelled, "the flock closed before the crows had answered"
	}
	return o
}
