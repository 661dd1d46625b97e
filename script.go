package crows

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// script is what a call is to say, before the nest's history is fitted around it.
type script struct {
	preface

	judged   []*record.Entry // answers to show under letters; a judge gets no history
	nameless bool            // other crows are not named
	closing  string
}

// preface is the part of a prompt that holds no message. Calls share it, and the store keeps it once.
type preface struct {
	System   string    `json:"system"`
	Examples []example `json:"examples,omitempty"`
}

// example is a made-up exchange that shows a model what to do.
type example struct {
	Says  string `json:"says"`
	Reply string `json:"reply"`
}

func (p preface) encode() string {
	encoded, _ := json.Marshal(p) // text always encodes
	return string(encoded)
}

func decodePreface(encoded string) (p preface, err error) {
	err = json.Unmarshal([]byte(encoded), &p)
	return p, err
}

// rosterShare is the part of a prompt that a list of crows may take.
const rosterShare = 4

func quillScript(j *job, quill Crow, p Provider) script {
	return script{preface: quillPreface(j.cast, quill, j.request().Body, p)}
}

func quillPreface(c cast, quill Crow, request string, p Provider) preface {
	members, rule := c.members(), quillAlone
	if len(members) > 0 {
		rule = paragraphs(quillRule, roster(members, request, p.promptTokens()/rosterShare))
	}
	return preface{paragraphs(Prompt(quill, Direct), briefText(c.room.Brief), labelRule, rule), quillExamples(members)}
}

func crowScript(j *job, crow Crow, p Provider, toolTrouble error) script {
	request := j.request()
	s := script{preface: crowPreface(j.cast, crow, request.Mode, request.Body, p), nameless: request.Mode == Conspiracy}
	if j.turn.Purpose == record.ToFinish {
		s.closing = finishClosing
	}
	if j.turn.Round > 1 {
		s.closing = debateClosing
	}
	if work := j.turn.Work; work.Mute && work.Failures > 0 { // a small model can stop after its header, each time
		s.closing = paragraphs(s.closing, muteClosing)
	}
	if request.Verdict == Vote {
		s.closing = paragraphs(s.closing, ballot.Rule(request.Choices))
	}
	if toolTrouble != nil {
		s.closing = paragraphs(s.closing, toolTroubleClosing(toolTrouble))
	}
	return s
}

func crowPreface(c cast, crow Crow, mode Mode, request string, p Provider) preface {
	if crow.Prompt == "" { // an aside's sample of the bare model
		return preface{System: paragraphs(sampleSystem, briefText(c.room.Brief))}
	}
	rule := kindRule
	if mode == Conspiracy {
		rule = lensKindRule
	}
	if mayHandOff(c.room, mode) {
		if others := slices.DeleteFunc(c.members(), func(m Crow) bool { return m.Name == crow.Name }); len(others) > 0 {
			rule = paragraphs(rule, handoffRule, roster(others, request, p.promptTokens()/rosterShare))
		}
	}
	return preface{System: paragraphs(Prompt(crow, mode), briefText(c.room.Brief), labelRule, rule)}
}

// judgeScript shows a judge some answers, unnamed and in this order.
func judgeScript(c cast, judge Crow, rule string, answers []*record.Entry, closing string) script {
	system := paragraphs(Prompt(judge, Direct), briefText(c.room.Brief), labelRule, rule)
	return script{preface: preface{System: system}, judged: answers, nameless: true, closing: closing}
}

// namedIn gives the crows whose names a text holds, with or without an @.
func namedIn(text string, crows []Crow) (names []string) {
	text = words.Key(text)
	for _, crow := range crows {
		if strings.Contains(text, words.Key(crow.Name)) {
			names = append(names, crow.Name)
		}
	}
	return names
}

// PreviewPrompt gives the system text that a crow, which need not be stored, would be sent in a
// nest. The nest may be "".
func (f *Flock) PreviewPrompt(ctx context.Context, crow Crow, nest string, mode Mode) (string, error) {
	crow = tidyCrow(crow)
	if err := f.ownerOnly("see a crow's prompt"); err != nil {
		return "", err
	}
	if err := checkShape(Post{Mode: mode}); err != nil {
		return "", err
	}
	if mode == "" {
		mode = Direct
	}
	if crow.Prompt == "" {
		crow.Prompt = "…"
	}
	provider, err := f.providerFor(crow)
	if err != nil {
		provider = f.noProvider()
	}
	return read(ctx, f, func(tx store.Tx) (_ string, err error) {
		room := &record.Room{}
		if nest != "" {
			if room, err = f.room(tx, nest); err != nil {
				return "", err
			}
		}
		c, err := castOf(tx, room)
		if words.Same(crow.Name, Quill) {
			crow.Name = Quill
			return quillPreface(c, crow, "", provider).System, err
		}
		return crowPreface(c, crow, mode, "", provider).System, err
	})
}

// rehearsal is an error that ends a turn in a dry run: the crow answers with its prompt.
type rehearsal struct{ text string }

func (r *rehearsal) Error() string { return "this is a dry run" }

// entry keeps the prompt out of history, or each would hold all before it.
func (r *rehearsal) entry() record.Entry {
	return record.Entry{Message: Message{Kind: Deliver, Body: r.text}}
}

func rehearse(call Call) *rehearsal {
	prompt := "[system]\n" + call.System
	for _, m := range tracedMessages(call.Chat) {
		prompt += "\n\n[" + m.Role + "]\n" + m.Content
	}
	longestRun := 2
	for run := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return r != '`' }) {
		longestRun = max(longestRun, len(run))
	}
	fence := strings.Repeat("`", longestRun+1)
	return &rehearsal{"Dry run: no model was called. I would have sent this prompt:\n\n" + fence + "text\n" + prompt + "\n" + fence}
}
