package prompt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const (
	// A reply of up to so many tokens is a short follow-up. A message that replies to nothing has to be
	// too short to be a question of its own.
	shortReply            = 32
	shortWords, shortText = 5, 16

	followedText = 400 // characters of the message that it follows, which must not drown it
	maxFollowUps = 3   // in a row that keep a subject
)

// Wish is what a turn asks of the nest's documents.
type Wish struct {
	Patterns []string // of the documents that its post lists
	Text     string   // in which others may be named
	// Rounds is what its passages are searched by, the likeliest first. Each later round is for when those
	// before it find nothing, as for the follow-up to a follow-up.
	Rounds [][]string
}

// WishOf gives a turn's wish. After a tool step it asks for no search, as it keeps the excerpts that it had.
func WishOf(log Log, t record.Thread, turn record.Turn) (wish Wish, err error) {
	root, request := t.Root(), t.Entry(turn.Request)
	asked, task, item := subject(root, recallText), "", ""
	var row []record.PassageName
	wish.Patterns, wish.Text = root.Documents, root.Body
	switch {
	case turn.Step != "":
		run := workflow.Of(t, request)
		step := run.Step(turn.Step)
		if workflow.OnlyFromNotes(step) {
			return wish, nil
		}
		task, item = workflow.Subject(step), run.Item(turn)
		wish.Text = words.Paragraphs(item, task, root.Body)
		if own := run.ItemOf(turn); own.Part.Row > 0 {
			row = own.Part.Names(root.Seq, own.Place)
		}
	case request.Seq != root.Seq && request.Body != root.Body: // a relay's task
		asked, wish.Text = words.Paragraphs(asked, subject(request, recallText)), words.Paragraphs(root.Body, request.Body)
	}
	switch task = words.Clip(task, recallText); {
	case turn.Work.Layout != nil:
	case row != nil:
		found, err := log.Named(row...)
		for _, p := range found {
			wish.Rounds = [][]string{rowQueries(p.Text)}
		}
		return wish, err
	case item != "": // what all items share must not crowd out what this one needs
		item = words.Clip(item, recallText)
		wish.Rounds = [][]string{{item, words.Paragraphs(cmp.Or(task, item), asked)}}
	default:
		wish.Rounds, err = roundsOf(log, t, task, asked)
	}
	return wish, err
}

func roundsOf(log Log, t record.Thread, task, asked string) (rounds [][]string, err error) {
	root, queries := t.Root(), []string{task}
	followed, question, err := followedBy(log, t.Room.ID, root)
	switch {
	case followed == "":
		queries = append(queries, asked, ending(root.Body))
	case root.RefersTo != "":
		queries = append(queries, words.Paragraphs(asked, followed), asked)
	default: // it may as well be a new subject
		queries = append(queries, asked, words.Paragraphs(asked, followed))
	}
	rounds = append(rounds, slices.DeleteFunc(queries, words.Blank))
	for err == nil && question != nil && len(rounds) < maxFollowUps {
		if followed, question, err = followedBy(log, t.Room.ID, question); followed != "" {
			rounds = append(rounds, []string{words.Paragraphs(asked, followed)})
		}
	}
	return rounds, err
}

// ending gives the end of a text that is too long to search by, since a question often comes last.
func ending(text string) string {
	runes := []rune(text)
	if len(runes) <= recallText {
		return ""
	}
	return string(runes[len(runes)-followedText:])
}

// followedBy gives the message that a short follow-up follows, with that thread's question, or "".
func followedBy(log Log, room int64, root *record.Entry) (text string, question *record.Entry, err error) {
	var before []record.Entry
	switch own := subject(root, recallText); {
	case root.RefersTo != "" && Tokens(own) <= shortReply:
		before, err = log.Entries(record.SeqOf(room, root.RefersTo))
	case root.RefersTo == "" && !root.Fresh && len(strings.Fields(own)) <= shortWords && Tokens(own) <= shortText:
		before, err = log.History(0, min(root.Seq, log.Sight().Horizon()), 2)
	}
	if err != nil || len(before) == 0 {
		return "", nil, err
	}
	last := &before[len(before)-1]
	asked := before[:len(before)-1] // an aside's history has no threads
	if last.Root != 0 {
		asked, err = log.Entries(last.Root)
	}
	if err != nil || len(asked) == 0 || asked[0].Seq == last.Seq {
		return subject(last, followedText), last, err
	}
	return words.Paragraphs(subject(&asked[0], recallText), subject(last, followedText)), &asked[0], nil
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
