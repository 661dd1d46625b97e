package crows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/route"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/worker"
)

var errBadRelay = stall.New(StallBadRelay, "I could not find that crow in this nest.")

// respondQuill is the concierge's turn: one model call, then exactly one message. That is a request
// to whoever the model chose, a stall if there is no such crow, or Quill's own answer.
func (w responder) respondQuill(ctx context.Context) error {
	quill, err := w.OwnCrow()
	if err != nil {
		return err
	}
	r, err := w.CallUntilGood(ctx, worker.CallSpec{
		Crow:     quill,
		Instruct: func(s prompt.Speaker) prompt.Instructions { return s.Relaying(w.Request().Body) },
		Shown:    &reply.Preview{Name: Quill, Relays: true},
	})
	if err != nil {
		return err
	}
	if relays, ok := reply.Relays(r.Body); ok {
		return w.relay(relays, "")
	}
	return w.Settle(r.Checked(r.Message(Deliver)))
}

// relay ends a turn in a request to other crows. The commit that stores it opens their turns, and
// respondToRequest answers those like any others. work is what the crow has done so far.
func (w responder) relay(relays []reply.Relay, work string) error {
	request, err := Guardrails(w.Settings().Limits).relayRequest(w.Cast, w.Named().Crow, w.Request().Body, relays)
	if err != nil {
		return err
	}
	if turns.Relays(w.Thread) >= w.Settings().Limits.MaxHops {
		return stall.New(StallHopLimit, fmt.Sprintf("I would have passed this on to %s, but the thread has had its %d relays. Ask them yourself, or raise MaxHops.",
			words.List(request.Asked), w.Settings().Limits.MaxHops))
	}
	request.Body = words.Paragraphs(work, request.Body)
	return w.Settle(record.Spoken(request))
}

// relayRequest makes one request of a reply's relays, or gives the stall that says why it cannot.
// An empty task stands for asked, the text that was put to the crow from.
func (g Guardrails) relayRequest(c record.Cast, from, asked string, relays []reply.Relay) (Message, error) {
	var crows, lines []string
	var body string
	everyone := false
	for _, r := range relays {
		names, all, err := resolveRelay(c.Room.Members, from, r.Crows)
		if err != nil {
			return Message{}, err
		}
		everyone = everyone || all
		crows, body = words.AppendNew(crows, names...), cmp.Or(strings.TrimSpace(r.Task), asked)
		lines = words.AppendNew(lines, cmp.Or(words.List(names), "Everyone")+": "+body)
	}
	if len(lines) == 0 {
		return Message{}, errBadRelay
	}
	if len(lines) > 1 {
		body = strings.Join(lines, "\n\n")
	}
	request := route.RequestOf(crows...)
	switch {
	case everyone:
		others := *c.Room
		others.Members = slices.DeleteFunc(slices.Clone(others.Members), func(name string) bool { return name == from })
		var err error
		if request, err = g.conspire(record.Cast{Room: &others, Crows: c.Crows}, Post{Body: body}, crows); err != nil {
			return Message{}, errBadRelay // there is nobody to invite
		}
	case len(crows) > g.MurderSize:
		return Message{}, stall.New(StallBadRelay, fmt.Sprintf("That takes %d crows (%s) and MurderSize is %d. Ask for fewer, or raise it.", len(crows), words.List(crows), g.MurderSize))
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
		bare := reply.BareName(name)
		member, ok := words.Find(members, strings.TrimSpace(name))
		if i := slices.IndexFunc(members, func(m string) bool { return words.Same(reply.BareName(m), bare) }); !ok && bare != "" && i >= 0 {
			member, ok = members[i], true
		}
		switch {
		case ok && member != from:
			names = words.AppendNew(names, member)
		case ok, bare == "", words.Same(bare, Quill):
			return nil, false, errBadRelay
		case valid.MeansEveryone(words.Key(bare)):
			all = true
		default:
			return nil, false, stall.New(StallUnknownCrow, "I could not find "+words.Brief(bare)+" in this nest.")
		}
	}
	return names, all, nil
}
