package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

var runWorkflowTool = mcp.Tool{
	Name:  "run_workflow",
	Title: "Run a workflow",
	Description: "Have the crows do a job of several steps, reviewing each other, and wait for its result. Name a saved workflow: " +
		"write, decide, review (give the diff in files), read (answers from all of the files, however long, or else from every document), " +
		"rewrite (changes a long text, as in translating), or another that list_crows shows. Or give steps; with neither, Quill plans them.",
	Annotations: onlyAdds,
	InputSchema: runWorkflowSchema,
}

// runWorkflowSchema says what reflection cannot tell: a step's fields are an object. The type is
// fixed, so it has no error.
var runWorkflowSchema, _ = jsonschema.For[runWorkflowInput](&jsonschema.ForOptions{
	TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[crows.Fields](): {Type: "object"}},
})

type runWorkflowInput struct {
	Workflow  string            `json:"workflow,omitempty" jsonschema:"the name of a saved workflow"`
	Text      string            `json:"text,omitempty" jsonschema:"the request, which every step sees"`
	Inputs    map[string]string `json:"inputs,omitempty" jsonschema:"the values of the workflow's inputs"`
	Files     []textFile        `json:"files,omitempty" jsonschema:"texts to attach, such as a diff"`
	Steps     []crows.Step      `json:"steps,omitempty" jsonschema:"steps of your own, each with an id and a task; after lists the ids whose results it needs"`
	Nest      string            `json:"nest,omitempty" jsonschema:"the nest whose crows do it; by default general, or the only one"`
	Documents []string          `json:"documents,omitempty" jsonschema:"paths or globs of the nest's documents that the crows get whole"`
	Fresh     bool              `json:"fresh,omitempty" jsonschema:"true: the crows see none of the nest's history, and later turns do not see this"`
}

type textFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func runWorkflow(ctx context.Context, c call, in runWorkflowInput) (string, error) {
	post := crows.Post{
		Mode: crows.AsWorkflow, Body: cmp.Or(strings.TrimSpace(in.Text), in.Workflow),
		Workflow: in.Workflow, Inputs: in.Inputs, Steps: in.Steps, Documents: in.Documents, Fresh: in.Fresh,
	}
	if post.Body == "" {
		return "", errors.New("set workflow to a saved one's name, or say in text what the job is")
	}
	for _, file := range in.Files {
		post.Attachments = append(post.Attachments, crows.Upload{Name: file.Name, Data: []byte(file.Text)})
	}
	return c.converse(ctx, in.Nest, post)
}

// runReport gives what a workflow has to show, as an error if it stalled.
func runReport(thread crows.Thread) (string, error) {
	text := words.Paragraphs(append([]string{workflow.Report(thread.Steps(), thread.Replies)}, notes(thread.Message)...)...)
	stalls := workflow.Stalls(thread.Replies)
	if len(stalls) == 0 {
		return text, nil
	}
	for _, m := range stalls {
		if m.Step != "" {
			text = words.Paragraphs(text, workflow.Heading(m)+": "+m.Body)
		}
	}
	return "", fmt.Errorf("%s\n\nIt is message %d of the nest %s, and goes on from the page or with crows run --resume", text, thread.Message.Seq, thread.Message.Nest)
}

// watchStep reports a workflow's turn that is thinking or needs confirming, and whether it was one.
func (c call) watchStep(ctx context.Context, turn crows.TurnStatus) bool {
	step := workflow.Label(cmp.Or(turn.Step, "plan"), turn.Item) + ": "
	switch confirming := turn.Purpose == "confirm" && turn.State == crows.TurnApproval; {
	case confirming && c.Unattended:
		c.report(step + "the draft stays unapproved, since no server is running to confirm it")
		_ = c.Decide(ctx, turn.Approval, crows.Decision{}) // it fails where it has been decided
	case confirming:
		c.report(step + "the draft waits to be confirmed, on the page or with crows approve")
	case turn.Purpose != "" && turn.State == crows.TurnThinking:
		c.report(step + turn.Crow + " " + workflow.Doing(turn))
	default:
		return false
	}
	return true
}

func (c call) listWorkflows(ctx context.Context) (string, error) {
	all, err := c.Workflows(ctx)
	if len(all) == 0 {
		return "", err
	}
	lines := []string{"## Workflows\n"}
	for _, w := range all {
		line := "- " + w.Name
		if len(w.Inputs) > 0 {
			line += " (inputs: " + strings.Join(slices.Sorted(maps.Keys(w.Inputs)), ", ") + ")"
		}
		lines = append(lines, strings.TrimSuffix(line+": "+words.OneLine(w.Description), ": "))
	}
	return strings.Join(lines, "\n"), err
}
