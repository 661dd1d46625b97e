package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
)

// patience is how long a tool call lasts at most. The TypeScript SDK gives up after 60 s, whatever
// progress it hears, and its giving up would cancel the thread.
const patience = 45 * time.Second

var errOutOfTime = errors.New("the crows could not be reached in time, and nothing was asked; another crows command may be holding their home, so try again, or start crows serve")

var getResultTool = mcp.Tool{
	Name:        "get_result",
	Title:       "Get a result",
	Description: "Wait for the result of an ask, conspire or run_workflow that gave an id because the crows were still working. It costs nothing more.",
	Annotations: onlyReads,
}

type getResultInput struct {
	ID string `json:"id" jsonschema:"the id that the call gave, such as n1m7"`
}

func getResult(ctx context.Context, c call, in getResultInput) (string, error) {
	id := strings.TrimSpace(in.ID)
	var nest, seq int64
	if _, err := fmt.Sscanf(id, "n%dm%d", &nest, &seq); err != nil {
		return "", fmt.Errorf("%.40q is no id; give the one that ask, conspire or run_workflow gave, such as n1m7", id)
	}
	thread, err := c.Thread(ctx, fmt.Sprint("@", nest), id)
	if err != nil {
		return "", err
	}
	return c.result(ctx, fmt.Sprint("@", nest), thread)
}

// result gives a thread as text once it is settled. If the call's time runs out first, the thread
// goes on, and the text says how to fetch it.
func (c call) result(ctx context.Context, nest string, thread crows.Thread) (text string, err error) {
	question := thread.Message
	if !thread.Settled {
		thread, err = c.await(ctx, nest, question)
	}
	switch {
	case thread.Settled && question.Mode == crows.AsWorkflow:
		return runReport(thread)
	case thread.Settled:
		return transcript(thread)
	case outOfTime(ctx):
		c.seeThrough(nest, question)
		return fmt.Sprintf("The crows are still working, so this is not the result yet. Last news: %s.\n\n"+
			"Call get_result with the id %q to wait for it. Do not send the request again, since that would pay for it twice.", c.lastNews(), question.ID), nil
	case err != nil || ctx.Err() != nil:
		return "", errors.Join(ctx.Err(), err)
	default:
		return "", fmt.Errorf("the server is stopping; once it is back, call get_result with the id %q", question.ID)
	}
}

func outOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOutOfTime) }

// seeThrough keeps following a thread after its tool call has returned, if its turns run in this process, since
// they would stop otherwise. If the client quits first, they stay open for the next get_result or server.
func (c call) seeThrough(nest string, question crows.Message) {
	if !c.Unattended {
		return
	}
	visit, err := c.reach(c.alive, true) // at once, since this call has one
	if err != nil {
		return
	}
	c.background.Go(func() {
		defer visit.Leave()
		_, _ = call{Visit: visit, progress: &progress{}}.await(c.alive, nest, question)
	})
}
