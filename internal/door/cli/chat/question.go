package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
)

// settling is how many frames pass between showing what is asked and taking an answer. By then
// every key that was pressed before has been read.
const settling = 4

var errTooEarly = errors.New("that decides nothing: it was begun before this question; type it anew")

// question asks about one tool call or draft at a time. It never takes the keyboard away: a line
// answers it only if the line was begun while it was being asked.
type question struct {
	queue    []waiting // the first has been shown
	frames   int       // since then
	typedFor string    // what was being asked when the editor's text was begun
}

type waiting struct {
	crows.Approval

	turn string
}

// asking gives the ID of the approval that can be answered now, or "".
func (q *question) asking() string {
	if len(q.queue) == 0 || q.frames < settling {
		return ""
	}
	return q.queue[0].ID
}

func (q *question) text() string {
	first := q.queue[0]
	if first.Step != "" {
		return screen.Line(fmt.Sprintf("Confirm %s's draft? Enter y, n, or /revise and a note.", first.Crow))
	}
	return screen.Line(fmt.Sprintf("Allow %s to run %s/%s? Enter y or n.", first.Crow, first.Server, first.Tool))
}

// await queues an approval, unless it is known.
func (c *chat) await(approval crows.Approval, turn string) {
	q := &c.question
	if slices.ContainsFunc(q.queue, func(w waiting) bool { return w.ID == approval.ID }) {
		return
	}
	q.queue = append(q.queue, waiting{approval, turn})
	if len(q.queue) == 1 {
		c.askNext()
	}
}

func (c *chat) askNext() {
	c.question.frames = 0
	if len(c.question.queue) > 0 {
		c.out.Printf("%s\n\n", display.Approval(c.out, c.question.queue[0].Approval))
	}
}

// withdraw drops the questions that wait no more.
func (c *chat) withdraw(gone func(waiting) bool) {
	q := &c.question
	shown := len(q.queue) > 0 && gone(q.queue[0])
	q.queue = slices.DeleteFunc(q.queue, gone)
	if shown {
		c.askNext()
	}
}

// answer takes a yes or a no, and reports whether the text was one.
func (c *chat) answer(text string) bool {
	q := &c.question
	allow, isAnswer := map[string]bool{"y": true, "yes": true, "n": false, "no": false}[strings.ToLower(strings.TrimSpace(text))]
	switch {
	case !isAnswer || len(q.queue) == 0 && q.typedFor == "":
		return false
	case len(q.queue) == 0:
		c.note("That has been decided elsewhere, or stopped.")
	case q.typedFor == "" || q.typedFor != q.asking():
		c.complain(errTooEarly)
	default:
		approval := q.queue[0].Approval
		q.typedFor, q.frames = "", 0 // a second yes must not reach the next question
		c.outbox.add("", func(context.Context) trip { return c.decide(approval, crows.Decision{Allow: allow}) })
	}
	return true
}

func (c *chat) revise(_ context.Context, note string) trip {
	if q := &c.question; q.asking() != "" && q.queue[0].Step != "" {
		return c.decide(q.queue[0].Approval, crows.Decision{Note: note})
	}
	return failing(errors.New("no draft is waiting for you"))
}

func (c *chat) decide(approval crows.Approval, decision crows.Decision) trip {
	return func(ctx context.Context) (change, error) {
		err := c.Client.Decide(ctx, approval.ID, decision)
		return func() {
			if approval.Step == "" { // a word on a draft is a message, and is shown as one
				c.out.Printf("%s\n\n", display.Outcome(c.out, approval, decision))
			}
			c.withdraw(func(w waiting) bool { return w.ID == approval.ID })
		}, err
	}
}
