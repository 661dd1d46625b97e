package crows

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Plan is what a post would do.
type Plan struct {
	Kind     Kind     `json:"kind"`
	Mode     Mode     `json:"mode,omitempty"`
	Asked    []string `json:"asked"`
	CappedBy string   `json:"capped_by,omitempty"`
	Notes    []string `json:"notes,omitempty"` // as the message would have them
	Steps    []Step   `json:"steps,omitempty"` // of a workflow, each with its crow
	// The model calls that it makes, at least and at most. Quill may relay to one crow, and a
	// unanimous vote ends the rounds. Failures, claims, tools and further relays are not counted.
	Calls    int `json:"calls"`
	MaxCalls int `json:"max_calls"`
}

// Plan says who would answer a post, or how it would be refused. It stores nothing, and takes a
// blank body, so that it can follow a person's typing.
func (f *Flock) Plan(ctx context.Context, nest string, post Post) (Plan, error) {
	if err := f.checkSize(post); err != nil {
		return Plan{}, err
	}
	d := draft{Post: post, prose: mention.Prose(post.Body)}
	return inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) (Plan, error) {
		at, err := f.place(tx, room, &d.Post)
		if err != nil {
			return Plan{}, err
		}
		m, err := f.route(tx, room, d, at.target)
		plan := Plan{Kind: m.Kind, Mode: m.Mode, Asked: append([]string{}, m.Asked...), CappedBy: m.CappedBy, Notes: m.Notes, Steps: m.Steps}
		plan.Calls, plan.MaxCalls = f.limits().plannedCalls(m)
		return plan, err
	})
}

func (g Guardrails) plannedCalls(request Message) (least, most int) {
	crows := len(request.Asked)
	calls := crows * max(request.Rounds, 1)
	switch {
	case len(request.Steps) > 0:
		least, most = workflow.Calls(request.Steps, g.MaxSteps)
		return min(least, g.MaxCallsPerWorkflow), min(most, g.MaxCallsPerWorkflow)
	case request.Mode == AsWorkflow:
		return 2, g.MaxCallsPerWorkflow
	case request.To == Quill:
		return 1, 2
	case request.Verdict == Vote:
		return crows, calls
	case request.Verdict == Rank && crows > 1:
		calls += crows + 1
	case request.Verdict != "":
		calls++
	}
	return calls, calls
}

// placement is what a post points at. Each may be nil.
type placement struct {
	track    *record.Track // of its topic
	target   *record.Entry // that it replies to
	replaced *record.Entry
}

func (f *Flock) place(tx store.Tx, room *record.Room, post *Post) (at placement, err error) {
	if at.replaced, err = f.edited(tx, room, post); err != nil {
		return at, err
	}
	if topicOf(post.Topic) != "" {
		if at.track, err = findTopic(tx, room, post.Topic, CodeInvalid); err != nil {
			return at, err
		}
	}
	if post.RefersTo != "" {
		at.target, err = findEntry(tx, room, post.RefersTo, CodeInvalid)
	}
	return at, err
}

// route decides who must answer a person's message. It gives the fields that say so.
func (f *Flock) route(tx store.Tx, room *record.Room, d draft, target *record.Entry) (Message, error) {
	c, err := castOf(tx, room)
	if err != nil {
		return Message{}, err
	}
	var repliesTo string
	if target != nil && target.ByCrow() {
		repliesTo = room.Renames.Entry(target).Author
	}
	if err := checkShape(d.Post); err != nil {
		return Message{}, err
	}
	var m Message
	if d.isWorkflow() {
		m, err = f.limits().routeWorkflow(tx, c, d.Post)
	} else {
		m, err = f.limits().address(c, d, repliesTo)
	}
	if err == nil && m.Mode != Conspiracy && (d.Invited != nil || d.Rounds != nil || d.Verdict != "" || len(d.Choices) > 0) {
		err = refuse(CodeInvalid, "invited, rounds, verdict and choices belong to a conspiracy, and this is none; leave them out, or ask with the mode conspiracy and no steps")
	}
	return m, err
}

func checkShape(post Post) error {
	switch {
	case !slices.Contains([]Kind{"", Say, Request}, post.Kind):
		return refuse(CodeInvalid, "people post the kinds say and request, not %q; use one of those", words.Brief(string(post.Kind)))
	case !slices.Contains([]Mode{"", Direct, Murder, Conspiracy, AsWorkflow}, post.Mode):
		return refuse(CodeInvalid, "there is no mode %q; use conspiracy or workflow, or leave it out", words.Brief(string(post.Mode)))
	}
	return nil
}

// address holds the rules of routing. The first that fits decides.
func (g Guardrails) address(c record.Cast, d draft, repliesTo string) (Message, error) {
	crows := append([]string{Quill}, c.Room.Members...)
	found := mention.Find(d.prose, slices.Concat(crows, c.Room.People, []string{Owner, "all", "everyone"}))
	mentioned := slices.DeleteFunc(slices.Clone(found.Names), meansEveryone)
	members := slices.DeleteFunc(slices.Clone(mentioned), func(name string) bool { return !slices.Contains(c.Room.Members, name) })
	replied, isReply := words.Find(crows, repliesTo)

	switch {
	case d.Kind == Say:
		return Message{Kind: Say}, nil
	case d.To != "" && d.Mode == Conspiracy:
		return Message{}, refuse(CodeInvalid, "a conspiracy has no to; leave it out, and mention the crows that must be invited")
	case d.To != "":
		if to, ok := words.Find(crows, d.To); ok {
			return requestOf(to), nil
		}
		return Message{}, unknownMember(c.Room, d.To)
	case d.Mode == Conspiracy || meansEveryone(found.Leading):
		return g.conspire(c, d.Post, members)
	case found.Stranger != "":
		return Message{}, unknownMember(c.Room, found.Stranger, c.Room.People...)
	case len(mentioned) > 0 && mentioned[0] == Quill:
		return requestOf(Quill), nil
	case len(members) > g.MurderSize:
		return Message{}, refuse(CodeTooManyCrows, "%d crows are mentioned and MurderSize is %d; mention fewer, or raise it", len(members), g.MurderSize)
	case len(members) > 0:
		request := requestOf(members...)
		for _, name := range found.Repeated {
			if len(members) > 1 && slices.Contains(members, name) {
				request.Notes = append(request.Notes, name+" is named more than once, and answers once, at its first place. For a second go, ask again afterwards.")
			}
		}
		return request, nil
	case isReply:
		return requestOf(replied), nil
	case c.Room.Quiet || slices.ContainsFunc(mentioned, func(name string) bool { return name != Quill }):
		return Message{Kind: Say}, nil
	default:
		return requestOf(Quill), nil
	}
}

// requestOf asks one crow directly, or several as a murder.
func requestOf(crows ...string) Message {
	if len(crows) == 1 {
		return Message{Kind: Request, Mode: Direct, To: crows[0], Asked: crows}
	}
	return Message{Kind: Request, Mode: Murder, Asked: crows}
}

func unknownMember(room *record.Room, name string, people ...string) error {
	nearest := cmp.Or(words.Nearest(room.Members, name), Quill)
	// The nearest member is always named, and whoever else is nearer still.
	if other := words.Nearest(slices.Concat([]string{nearest, Quill}, people), name); slices.Contains(people, other) {
		nearest = other + ", or the crow " + nearest
	} else if other != nearest {
		nearest += " or " + Quill
	}
	return refuse(CodeUnknownCrow, "%s is not in the nest %s; did you mean %s?", words.Brief(name), room.Name, nearest)
}
