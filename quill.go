package crows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/words"
)

var errBadRelay = &stall{StallBadRelay, "I could not find that crow in this nest."}

// respondQuill is the concierge's turn: one model call, then exactly one message. That is a request
// to whoever the model chose, a stall if there is no such crow, or Quill's own answer.
func (f *Flock) respondQuill(ctx context.Context, j *job) error {
	quill, err := j.crow(Quill)
	if err != nil {
		return err
	}
	said, err := f.consult(ctx, j, question{
		crow:   quill,
		script: func(p Provider) script { return quillScript(j, quill, p) },
		shown:  &preview{name: Quill, relays: true},
	})
	if err != nil {
		return err
	}
	if relays, ok := readRelays(said.body); ok {
		return f.relay(j, relays)
	}
	return f.settle(j, spoken(Message{Kind: Deliver, Body: said.body, Truncated: said.Truncated}))
}

// relay ends a turn in a request to other crows. The commit that stores it opens their turns, and
// respondToRequest answers those like any others.
func (f *Flock) relay(j *job, relays []relay) error {
	request, err := f.limits.relayRequest(j.cast, j.turn.Crow, j.request().Body, relays)
	if err != nil {
		return err
	}
	if j.thread.relays() >= f.limits.MaxHops {
		return &stall{StallHopLimit, fmt.Sprintf("I would have passed this on to %s, but the thread has had its %d relays. Ask them yourself, or raise MaxHops.",
			listNames(request.Asked), f.limits.MaxHops)}
	}
	return f.settle(j, spoken(request))
}

// relayRequest makes one request of a reply's relays, or gives the stall that says why it cannot.
// An empty task stands for asked, the text that was put to the crow from.
func (g Guardrails) relayRequest(c cast, from, asked string, relays []relay) (Message, error) {
	var crows, lines []string
	var body string
	everyone := false
	for _, r := range relays {
		names, all, err := resolveRelay(c.room.Members, from, r.crows)
		if err != nil {
			return Message{}, err
		}
		everyone = everyone || all
		crows, body = appendNew(crows, names...), cmp.Or(strings.TrimSpace(r.task), asked)
		lines = appendNew(lines, cmp.Or(listNames(names), "Everyone")+": "+body)
	}
	if len(lines) == 0 {
		return Message{}, errBadRelay
	}
	if len(lines) > 1 {
		body = strings.Join(lines, "\n\n")
	}
	request := requestOf(crows...)
	switch {
	case everyone:
		others := *c.room
		others.Members = slices.DeleteFunc(slices.Clone(others.Members), func(name string) bool { return name == from })
		var err error
		if request, err = g.conspire(cast{&others, c.crows}, Post{Body: body}, crows); err != nil {
			return Message{}, errBadRelay // there is nobody to invite
		}
	case len(crows) > g.MurderSize:
		return Message{}, &stall{StallBadRelay, fmt.Sprintf("That takes %d crows (%s) and MurderSize is %d. Ask for fewer, or raise it.", len(crows), listNames(crows), g.MurderSize)}
	}
	request.Body = body
	return request, nil
}

// resolveRelay gives the members that one relay names, and whether it names them all.
func resolveRelay(members []string, from string, written []string) (names []string, all bool, err error) {
	if len(written) == 0 {
		return nil, false, errBadRelay
	}
	for _, name := range written {
		bare := bareName(name)
		member, ok := findName(members, strings.TrimSpace(name))
		if i := slices.IndexFunc(members, func(m string) bool { return words.Same(bareName(m), bare) }); !ok && bare != "" && i >= 0 {
			member, ok = members[i], true
		}
		switch {
		case ok && member != from:
			names = appendNew(names, member)
		case ok, bare == "", words.Same(bare, Quill):
			return nil, false, errBadRelay
		case meansEveryone(words.Key(bare)):
			all = true
		default:
			return nil, false, &stall{StallUnknownCrow, "I could not find " + clip(bare, maxNameLength) + " in this nest."}
		}
	}
	return names, all, nil
}

// bareName drops what models put around a name.
func bareName(name string) string {
	return strings.Trim(words.OneLine(name), " @\"'`“”‘’«»<>[](){}*")
}

// appendNew appends the items that a list does not have yet.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
