package eval

import (
	"io"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/rules/words"
)

// Besides a member's name and Quill's, a route is one of these.
const (
	routeStall = "stall" // Quill says that it could not find the crow
	routeAll   = "all"   // Quill calls a conspiracy
)

var routeColumns = []table.Column{
	{Required: true, Names: []string{"text", "message", "request", "question", "prompt", "input", "body"}},
	{Required: true, Names: []string{"want", "wanted", "expected", "crow", "route", "to", "target", "answer", "label"}},
}

// ReadRoutes is ReadQuestions for a file of requests to Quill, each with whom it should go to.
func ReadRoutes(name string, in io.Reader, members []string) (questions []Question, repeats int, err error) {
	records, err := readRecords(name, in, routeColumns)
	if err != nil {
		return nil, 0, err
	}
	routes := slices.Concat(members, []string{crows.Quill, routeStall, routeAll})
	return distinct(records, func(r record) (q Question, err error) {
		q.Line = r.line
		if q.Text, err = r.one("text"); err != nil {
			return q, err
		}
		for _, want := range r.fields["want"] {
			at := slices.IndexFunc(routes, func(route string) bool { return words.Same(route, want) })
			if at < 0 {
				at = indexOf(routes, strings.TrimPrefix(want, "@"))
			}
			if at < 0 {
				return q, r.refuse("wants %q; write one of %s, or choose other members with --nest or --crows", want, strings.Join(routes, ", "))
			}
			q.Answers = append(q.Answers, routes[at])
		}
		if q.Answers == nil {
			return q, r.refuse(`has no "want"; write one of %s`, strings.Join(routes, ", "))
		}
		return q, nil
	})
}

// isRoute tells the stalls that Quill chose from those that befell it.
func isRoute(stall crows.Stall) bool {
	return stall == crows.StallUnknownCrow || stall == crows.StallBadRelay
}

// routeOf says where Quill's one message sent the work.
func routeOf(reply crows.Message) string {
	switch {
	case reply.Stall != "":
		return routeStall
	case reply.Kind != crows.Request:
		return crows.Quill
	case reply.Mode == crows.Conspiracy:
		return routeAll
	default:
		return strings.Join(reply.Asked, " then ")
	}
}

// addRoutes scores Quill on all requests, and on each kind apart: a Quill that relays everything
// looks good on a file that is mostly relays.
func (r *Report) addRoutes(done []answered) {
	kinds := []struct{ arm, label string }{
		{"crow", "For a crow"}, {routeAll, "For all crows"}, {crows.Quill, "For Quill itself"}, {routeStall, "For nobody here"},
	}
	byKind := map[string][]answered{}
	for _, a := range done {
		kind := a.Answers[0]
		if kind != routeAll && kind != crows.Quill && kind != routeStall {
			kind = "crow"
		}
		byKind[kind] = append(byKind[kind], a)
		if got := a.outcomes[Routing][0].Votes[0].Answer; !a.isRight(got) {
			r.Misses = append(r.Misses, Miss{a.Line, a.Text, a.Answers, got})
		}
	}
	r.Scores = append(r.Scores, scoreOf(string(Routing), "All requests", done, allOf(Routing)))
	for _, kind := range kinds {
		if part := byKind[kind.arm]; part != nil && len(byKind) > 1 {
			score := scoreOf("routing:"+strings.ToLower(kind.arm), kind.label, part, allOf(Routing))
			score.PartOf = Routing
			r.Scores = append(r.Scores, score)
		}
	}
}
