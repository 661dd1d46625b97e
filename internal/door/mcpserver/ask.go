package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"crows.example/crows"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// errandLimit bounds a post or a cancellation, which must not be dropped halfway.
const errandLimit = 10 * time.Second

var askTool = mcp.Tool{
	Name:  "ask",
	Title: "Ask a crow",
	Description: "Ask one crow and wait for its answer. Start the text with @Name to choose the crow; " +
		"otherwise Quill, the concierge, answers or picks one. The exchange is kept in the nest's log.",
	Annotations: onlyAdds,
}

type askInput struct {
	Text      string   `json:"text" jsonschema:"the request, with all the context that it needs"`
	Nest      string   `json:"nest,omitempty" jsonschema:"the nest to ask in; by default general, or the only one"`
	Documents []string `json:"documents,omitempty" jsonschema:"paths or globs of the nest's documents that the crows get whole"`
	Fresh     bool     `json:"fresh,omitempty" jsonschema:"true: the crows see none of the nest's history, and later turns do not see this"`
}

func ask(ctx context.Context, c call, in askInput) (string, error) {
	return c.converse(ctx, in.Nest, crows.Post{Body: in.Text, Documents: in.Documents, Fresh: in.Fresh})
}

var conspireTool = mcp.Tool{
	Name:  "conspire",
	Title: "Ask several crows at once",
	Description: "Put one question to several crows, none seeing the others' answers, and wait for them all. " +
		"Good for a review or a second opinion. The exchange is kept in the nest's log.",
	Annotations: onlyAdds,
}

type conspireInput struct {
	askInput

	Invited *int          `json:"invited,omitempty" jsonschema:"how many crows to ask; by default as many as the guardrails allow"`
	Verdict crows.Verdict `json:"verdict,omitempty" jsonschema:"vote: count the answers; merge: Quill weighs them; rank: the crows rank each other's first; by default none"`
	Rounds  *int          `json:"rounds,omitempty" jsonschema:"with 2 or more, the crows see each round's answers and answer again"`
	Choices []string      `json:"choices,omitempty" jsonschema:"the answers that a vote may give"`
}

func conspire(ctx context.Context, c call, in conspireInput) (string, error) {
	return c.converse(ctx, in.Nest, crows.Post{
		Body: in.Text, Documents: in.Documents, Fresh: in.Fresh, Mode: crows.Conspiracy,
		Invited: in.Invited, Verdict: in.Verdict, Rounds: in.Rounds, Choices: in.Choices,
	})
}

// converse posts, and gives the result. If the client cancels the call, the thread is cancelled too.
func (c call) converse(ctx context.Context, nest string, post crows.Post) (string, error) {
	nest, err := c.chooseNest(ctx, nest)
	if err != nil {
		return "", err
	}
	posting, done := errand(ctx)
	defer done()
	thread, err := c.Post(posting, nest, post)
	if err != nil {
		return "", err
	}
	text, err := c.result(ctx, nest, thread)
	if ctx.Err() != nil && !outOfTime(ctx) {
		cancelling, done := errand(ctx)
		defer done()
		_, err := c.Cancel(cancelling, nest, thread.Message.ID)
		return "", errors.Join(ctx.Err(), err)
	}
	return text, err
}

func errand(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), errandLimit)
}

func (c call) chooseNest(ctx context.Context, named string) (string, error) {
	if named != "" {
		return named, nil
	}
	nests, err := c.Nests(ctx)
	if err != nil {
		return "", err
	}
	var names []string
	for _, nest := range nests {
		if words.Same(nest.Name, record.DefaultNest) || len(nests) == 1 {
			return nest.Name, nil
		}
		names = append(names, nest.Name)
	}
	if len(names) == 0 {
		return "", errNoNest
	}
	return "", fmt.Errorf("set nest to one of: %s", strings.Join(names, ", "))
}

// await reports a thread's progress until it is settled.
func (c call) await(ctx context.Context, nest string, question crows.Message) (thread crows.Thread, err error) {
	ctx, settled := context.WithCancel(ctx)
	defer settled()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		err := c.Follow(ctx, nest, question.Seq, func(event crows.Event) error { return c.watch(ctx, question.ID, event) })
		if code := crows.CodeOf(err); code == crows.CodeUnauthorized || code == crows.CodeNotFound {
			return err // the caller may no longer read the answer
		}
		return nil // only progress is lost
	})
	group.Go(func() (err error) {
		defer settled()
		thread, err = c.Wait(ctx, nest, question.ID)
		return err
	})
	err = group.Wait()
	return thread, err
}

func (c call) watch(ctx context.Context, thread string, event crows.Event) error {
	if m := event.Message; m != nil && m.Thread == thread {
		c.report(heading(*m))
	}
	turn := event.Turn
	if turn == nil || turn.Thread != thread || c.watchStep(ctx, *turn) {
		return nil
	}
	switch turn.State {
	case crows.TurnThinking:
		c.report(turn.Crow + " is thinking")
	case crows.TurnRetrying:
		c.report(turn.Crow + " is trying again")
	case crows.TurnTool:
		c.report(turn.Crow + " is using " + turn.Detail)
	case crows.TurnApproval:
		if !c.Unattended {
			c.report(turn.Crow + " waits for the owner to approve " + turn.Detail + ", on the page or with crows approve")
			break
		}
		c.report(turn.Crow + " is denied " + turn.Detail + ", since no server is running to approve it")
		_ = c.Decide(ctx, turn.Approval, crows.Decision{}) // it fails where the approval has been decided
	}
	return nil
}

// transcript gives a thread's replies, as an error if no crow answered.
func transcript(thread crows.Thread) (string, error) {
	question := thread.Message
	if len(thread.Replies) == 0 {
		return "", fmt.Errorf("the text was posted in %s, but it asks no crow; start it with @Quill or a crow's name", question.Nest)
	}
	parts := notes(question)
	answered := false
	for _, m := range thread.Replies {
		answered = answered || m.Kind == crows.Deliver || m.Kind == crows.Claim
		parts = append(parts, words.Paragraphs("## "+heading(m), inspect.Told(m)))
		if m.Coverage != nil {
			parts = append(parts, m.Coverage.String())
		}
		parts = append(parts, notes(m)...)
	}
	if question.CappedBy != "" {
		parts = append(parts, fmt.Sprintf("(The guardrail %s held this conspiracy to %d.)", question.CappedBy, len(question.Asked)))
	}
	text := strings.Join(parts, "\n\n")
	if !answered {
		return "", errors.New(text)
	}
	return text, nil
}

func notes(m crows.Message) []string {
	return words.Each(m.Notes, func(note string) string { return "(" + note + ")" })
}

func heading(m crows.Message) string {
	if m.Step != "" {
		return workflow.Heading(m)
	}
	text := m.Author + " answered"
	switch {
	case m.Stall != "":
		text = fmt.Sprintf("%s gave no answer (%s)", m.Author, m.Stall)
	case m.Outcome != nil:
		text = "The workflow has ended"
	case m.Kind == crows.Request:
		text = m.Author + " asked " + strings.Join(m.Asked, ", ")
	case m.Kind == crows.Claim:
		text = m.Author + " took it on"
	}
	if m.Round > 0 {
		text += fmt.Sprintf(" in round %d", m.Round)
	}
	if m.Replaces != "" {
		text += ", in place of an earlier answer"
	}
	if m.Truncated {
		text += ", cut off at the model's length limit"
	}
	return text
}
