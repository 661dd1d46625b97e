package prompt

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
	"crows.example/crows/internal/workflow"
)

const (
	// A reply of up to so many tokens is a short follow-up. A message that replies to nothing has to be
	// too short to be a question of its own.
	shortReply            = 32
	shortWords, shortText = 5, 16

	followedText = 400 // characters of the message that it follows, which must not drown it
)

// Queries gives what a turn's passages are searched by, the likeliest first.
func Queries(log Log, t record.Thread, turn record.Turn) ([]string, error) {
	root, request := t.Root(), t.Entry(turn.Request)
	asked := subject(root, recallText)
	var queries []string
	switch {
	case turn.Step != "":
		run := workflow.Of(t, request)
		queries = append(queries, words.Clip(run.Step(turn.Step).Task, recallText), words.Clip(run.Item(turn), recallText))
	case request.Seq != root.Seq && request.Body != root.Body: // a relay's task
		asked = words.Paragraphs(asked, subject(request, recallText))
	}
	followed, err := followedBy(log, t.Room.ID, root)
	switch {
	case followed == "":
		queries = append(queries, asked)
	case root.RefersTo != "":
		queries = append(queries, words.Paragraphs(asked, followed), asked)
	default: // it may as well be a new subject
		queries = append(queries, asked, words.Paragraphs(asked, followed))
	}
	return slices.DeleteFunc(queries, words.Blank), err
}

// followedBy gives the message that a short follow-up follows, with that thread's question, or "".
func followedBy(log Log, room int64, root *record.Entry) (string, error) {
	var (
		before []record.Entry
		err    error
	)
	switch own := subject(root, recallText); {
	case root.RefersTo != "" && Tokens(own) <= shortReply:
		before, err = log.Entries(record.SeqOf(room, root.RefersTo))
	case root.RefersTo == "" && !root.Fresh && len(strings.Fields(own)) <= shortWords && Tokens(own) <= shortText:
		before, err = log.History(0, min(root.Seq, log.Sight().Horizon()), 2)
	}
	if err != nil || len(before) == 0 {
		return "", err
	}
	last := &before[len(before)-1]
	question := before[:len(before)-1] // an aside's history has no threads
	if last.Root != 0 {
		question, err = log.Entries(last.Root)
	}
	if err != nil || len(question) == 0 || question[0].Seq == last.Seq {
		return subject(last, followedText), err
	}
	return words.Paragraphs(subject(&question[0], recallText), subject(last, followedText)), nil
}

var mentioned = regexp.MustCompile(`(^|\s)@\S+`)

// subject gives the start of a message, without whom it is for.
func subject(entry *record.Entry, characters int) string {
	return strings.TrimSpace(mentioned.ReplaceAllStringFunc(words.Clip(entry.Body, characters), func(mention string) string {
		name := strings.TrimRight(strings.TrimLeft(mention, " \t\n@"), ",.:;!?")
		if _, isCrow := words.Find(append([]string{record.Quill, "all"}, entry.Asked...), name); isCrow {
			return ""
		}
		return mention
	}))
}
