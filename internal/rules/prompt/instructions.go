// Package prompt decides what a turn is shown, and has the wording of prompts. A Speaker gives the
// Instructions for a call, Compose fits the nest around them on a Sheet, and the sheet is written
// out as Pieces. A call's record keeps only the sheet's layout, from which Reload makes it again.
package prompt

import (
	"encoding/json"
	"fmt"
	"slices"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Instructions are what a call is to say, before the nest's history is fitted around it.
type Instructions struct {
	Preface

	judged   []*record.Entry // answers to show under letters; a judge gets no history
	nameless bool            // other crows are not named
	batch    bool            // the call is to fold some of a step's inputs
	closing  string
	forQuery record.TableLayout // the tables of a call that asks for a query alone
}

// Preface is the part of a prompt that holds no message. Calls share it, and the store keeps it once.
type Preface struct {
	System   string    `json:"system"`
	Examples []Example `json:"examples,omitempty"`
}

// Example is a made-up exchange that shows a model what to do.
type Example struct {
	Says  string `json:"says"`
	Reply string `json:"reply"`
}

// Encode gives the preface as a store keeps it.
func (p Preface) Encode() string {
	p.System = withoutRemembered(p.System)
	encoded, _ := json.Marshal(p) // text always encodes
	return string(encoded)
}

// DecodePreface undoes Encode.
func DecodePreface(encoded string) (p Preface, err error) {
	err = json.Unmarshal([]byte(encoded), &p)
	return p, err
}

// Speaker is the crow that a call thinks as.
type Speaker struct {
	record.Crow

	Persona string // what it is told about itself
	Cast    record.Cast
	Size    Size
	Offered bool   // it has tools for this call
	Day     string // today, as YYYY-MM-DD
}

func (s Speaker) system(rules ...string) string {
	return words.Paragraphs(s.Persona, aboutText(s.Cast.About), briefText(s.Cast.Room.Brief), todayRule(s.Day), labelRule, words.Paragraphs(rules...))
}

// limits tells a crow that was granted no tools what it cannot do.
func (s Speaker) limits() string {
	switch {
	case len(s.Tools) > 0:
		return ""
	case s.Offered:
		return fewToolsRule
	default:
		return noToolsRule
	}
}

func (s Speaker) roster(crows []record.Crow, request string) string {
	return roster(crows, request, s.Size.Prompt()/rosterShare)
}

// Relaying has Quill pass a request on.
func (s Speaker) Relaying(request string) Instructions {
	members := s.Cast.Members()
	if len(members) == 0 {
		return Instructions{Preface: Preface{System: s.system(memoryRule, quillAlone)}}
	}
	return Instructions{Preface: Preface{s.system(memoryRule, quillRule, s.roster(members, request)), quillExamples(members)}}
}

// Answering has a crow answer a request.
func (s Speaker) Answering(request record.Message, turn record.Turn) Instructions {
	var closings []string
	switch {
	case turn.Round > 1:
		closings = append(closings, debateClosing)
	case turn.Purpose == record.ToFinish:
		closings = append(closings, finishClosing)
	}
	if request.Mode == record.Murder {
		closings = append(closings, murderClosing(request.Asked, s.Name))
	}
	if request.Verdict == record.Vote {
		closings = append(closings, ballot.Rule(request.Choices))
	}
	if request.Fields != nil {
		closings = append(closings, request.Fields.Instruction())
	}
	return Instructions{
		Preface:  Preface{System: s.answerSystem(request, turn.Work.NoHeader || request.Fields != nil)},
		nameless: request.Mode == record.Conspiracy,
		closing:  words.Paragraphs(closings...),
	}
}

func (s Speaker) answerSystem(request record.Message, noHeader bool) string {
	kind := kindRule
	if request.Mode == record.Conspiracy {
		kind = lensKindRule
	}
	if noHeader { // a small model can stop after its header, each time
		kind = ""
	}
	others := slices.DeleteFunc(s.Cast.Members(), func(m record.Crow) bool { return m.Name == s.Name })
	switch {
	case s.Prompt == "": // an aside's sample of the bare model
		return words.Paragraphs(sampleSystem, briefText(s.Cast.Room.Brief), todayRule(s.Day))
	case s.Cast.Room.HandsOff(request.Mode) && len(others) > 0 && request.Fields == nil:
		return s.system(s.limits(), memoryRule, kind, handoffRule, s.roster(others, request.Body))
	default:
		return s.system(s.limits(), memoryRule, kind)
	}
}

// Ranking has a crow rank some answers, shown unnamed and in this order.
func (s Speaker) Ranking(answers []*record.Entry) Instructions {
	letters := make([]string, len(answers))
	for i := range answers {
		letters[i] = ballot.Letter(i)
	}
	return s.judging(rankRule, answers, rankClosing(letters))
}

// Merging has Quill weigh some answers, shown unnamed and in this order, with their points if they
// were ranked.
func (s Speaker) Merging(answers []*record.Entry, scores []record.Points) Instructions {
	if len(scores) == 0 {
		return s.judging(mergeRule, answers, mergeClosing)
	}
	lettered := make([]string, len(scores))
	for i, score := range scores {
		place := slices.IndexFunc(answers, func(a *record.Entry) bool { return a.Author == score.Crow })
		lettered[i] = fmt.Sprintf("[%s] %g", ballot.Letter(place), score.Points)
	}
	return s.judging(mergeRule, answers, words.Paragraphs(scoresClosing(lettered), mergeClosing))
}

func (s Speaker) judging(rule string, answers []*record.Entry, closing string) Instructions {
	return Instructions{Preface: Preface{System: s.system(rule)}, judged: answers, nameless: true, closing: closing}
}
