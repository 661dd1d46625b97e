// Package route decides who must answer a person's message.
package route

import (
	"cmp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Router holds what routing depends on.
type Router struct {
	Limits func() record.Limits
	// Conspire chooses the crows of a conspiracy. Those that were mentioned come first.
	Conspire func(c record.Cast, post record.Post, mentioned []string) (record.Message, error)
}

// Route gives the fields of a message that say who must answer it. prose is its body without the places
// where a mention does not count, and target the message that it replies to, or nil.
func (r Router) Route(tx store.Tx, room *record.Room, post record.Post, author, prose string, target *record.Entry) (record.Message, error) {
	c, err := store.CastOf(tx, room)
	if err != nil {
		return record.Message{}, err
	}
	var repliesTo string
	if target != nil && target.ByCrow() {
		repliesTo = room.Renames.Entry(target).Author
	}
	if err := CheckShape(post); err != nil {
		return record.Message{}, err
	}
	steers, err := inRunningWorkflow(tx, room, target)
	if err != nil {
		return record.Message{}, err
	}
	var m record.Message
	if post.IsWorkflow() {
		m, err = routeWorkflow(r.Limits(), tx, c, post)
	} else {
		m, err = r.address(c, post, author, prose, repliesTo, steers)
	}
	if err == nil && m.Mode != record.Conspiracy && (post.Invited != nil || post.Rounds != nil || post.Verdict != "" || len(post.Choices) > 0) {
		err = refusal.New(refusal.Invalid, "invited, rounds, verdict and choices belong to a conspiracy, and this is none; leave them out, or ask with the mode conspiracy and no steps")
	}
	if m.Fields = post.Fields; err == nil && m.Fields != nil {
		err = checkFields(m)
	}
	return m, err
}

func checkFields(m record.Message) error {
	if m.Mode != record.Direct {
		return refusal.New(refusal.Invalid, "fields belong to a request to one crow, or to a workflow's step; ask one crow, move them to a step, or leave them out")
	}
	if err := m.Fields.Check(); err != nil {
		return refusal.New(refusal.Invalid, "%v", err)
	}
	return nil
}

// CheckShape refuses a kind or a mode that people cannot post.
func CheckShape(post record.Post) error {
	switch {
	case !slices.Contains([]record.Kind{"", record.Say, record.Request}, post.Kind):
		return refusal.New(refusal.Invalid, "people post the kinds say and request, not %q; use one of those", words.Brief(string(post.Kind)))
	case !slices.Contains([]record.Mode{"", record.Direct, record.Murder, record.Conspiracy, record.AsWorkflow}, post.Mode):
		return refusal.New(refusal.Invalid, "there is no mode %q; use conspiracy or workflow, or leave it out", words.Brief(string(post.Mode)))
	}
	return nil
}

// address holds the rules of routing. The first that fits decides. With steers, the post replies to a
// workflow that is running.
func (r Router) address(c record.Cast, post record.Post, author, prose, repliesTo string, steers bool) (record.Message, error) {
	crows := append([]string{record.Quill}, c.Room.Members...)
	found := mention.Find(prose, slices.Concat(crows, c.Room.People, []string{record.Owner, "all", "everyone"}))
	mentioned := slices.DeleteFunc(slices.Clone(found.Names), valid.MeansEveryone)
	members := slices.DeleteFunc(slices.Clone(mentioned), func(name string) bool { return !slices.Contains(c.Room.Members, name) })
	replied, isReply := words.Find(crows, repliesTo)

	switch {
	case post.Kind == record.Say:
		return record.Message{Kind: record.Say}, nil
	case post.To != "" && post.Mode == record.Conspiracy:
		return record.Message{}, refusal.New(refusal.Invalid, "a conspiracy has no to; leave it out, and mention the crows that must be invited")
	case post.To != "":
		if to, ok := words.Find(crows, post.To); ok {
			return RequestOf(to), nil
		}
		return record.Message{}, UnknownMember(c.Room, post.To)
	case post.Mode == record.Conspiracy || valid.MeansEveryone(found.Leading):
		return r.Conspire(c, post, members)
	case found.Stranger != "":
		others := slices.DeleteFunc(slices.Clone(c.Room.People), func(name string) bool { return name == author })
		return record.Message{}, UnknownMember(c.Room, found.Stranger, others...)
	case len(mentioned) > 0 && mentioned[0] == record.Quill:
		return RequestOf(record.Quill), nil
	case len(members) > r.Limits().MurderSize:
		return record.Message{}, refusal.New(refusal.TooManyCrows, "%d crows are mentioned and MurderSize is %d; mention fewer, or raise it", len(members), r.Limits().MurderSize)
	case len(members) > 0:
		request := RequestOf(members...)
		for _, name := range found.Repeated {
			if len(members) > 1 && slices.Contains(members, name) {
				request.Notes = append(request.Notes, name+" is named more than once, and answers once, at its first place. For a second go, ask again afterwards.")
			}
		}
		return request, nil
	case steers && !slices.Contains(mentioned, record.Quill):
		return record.Message{Kind: record.Say, Notes: []string{steerNote}}, nil
	case isReply:
		return RequestOf(replied), nil
	case c.Room.Quiet || slices.ContainsFunc(mentioned, func(name string) bool { return name != record.Quill }):
		return record.Message{Kind: record.Say}, nil
	default:
		return RequestOf(record.Quill), nil
	}
}

// RequestOf asks one crow directly, or several as a murder.
func RequestOf(crows ...string) record.Message {
	if len(crows) == 1 {
		return record.Message{Kind: record.Request, Mode: record.Direct, To: crows[0], Asked: crows}
	}
	return record.Message{Kind: record.Request, Mode: record.Murder, Asked: crows}
}

// UnknownMember refuses a name that is not in a nest, and suggests the nearest.
func UnknownMember(room *record.Room, name string, people ...string) error {
	nearest := cmp.Or(words.Nearest(room.Members, name), record.Quill)
	bearsIt := func(person string) bool { return slices.Contains(strings.Fields(words.Key(person)), words.Key(name)) }
	// The nearest member is always named, and whoever else is nearer still.
	if i := slices.IndexFunc(people, bearsIt); i >= 0 {
		nearest = people[i] + ", or the crow " + nearest
	} else if other := words.Nearest(slices.Concat([]string{nearest, record.Quill}, people), name); slices.Contains(people, other) {
		nearest = other + ", or the crow " + nearest
	} else if other != nearest {
		nearest += " or " + record.Quill
	}
	return refusal.New(refusal.UnknownCrow, "%s is not in the nest %s; did you mean %s?", words.Brief(name), room.Name, nearest)
}
