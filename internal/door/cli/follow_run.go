package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// showProgress says in a line what a workflow's message did. Its texts wait for the end, since a
// draft may yet be revised.
func (f *follower) showProgress(m crows.Message) {
	switch {
	case m.Steps != nil && m.ID == f.root.ID:
		f.log.Printf("%s\n", f.log.Faint(fmt.Sprintf("Run %d has %s: %s", m.Seq, count(len(m.Steps), "step"), excerpt(stepIDs(m.Steps), 200))))
	case m.Steps != nil:
		f.log.Printf("%s planned %s:\n", f.log.Name(m.Author), count(len(m.Steps), "step"))
		printSteps(f.log, m.Steps)
	case m.Stall == crows.StallCancelled && m.Step != "":
		f.log.Printf("%swas stopped\n", stepTag(f.log, m.Step, m.Item))
	case m.Stall != "" && m.Outcome == nil:
		f.log.Printf("%s%s %s %s\n", stepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), f.log.Bad(workflow.Deed(m)+":"), m.Body)
	case m.Review == crows.Revise || m.Confirmation == crows.Revise:
		f.log.Printf("%s%s %s: %s\n", stepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), workflow.Deed(m), f.log.Faint(excerpt(m.Body, 200)))
	case m.Step != "":
		f.log.Printf("%s%s %s\n", stepTag(f.log, m.Step, m.Item), f.log.Name(m.Author), workflow.Deed(m))
	}
}

// finishRun prints what a settled workflow has to show, and fails unless every step is done.
func (f *follower) finishRun(ctx context.Context, thread crows.Thread) error {
	ending := workflow.Ending(thread.Replies)
	if f.format != "" {
		if err := f.printFindings(f.format, ending); err != nil {
			return err
		}
	} else if !f.json {
		f.printYield(workflow.Yield(thread.Steps(), thread.Replies))
	}
	unapproved := workflow.Unapproved(ending)
	switch report := review.ReportOf(ending); {
	case ending.Stall != "":
		if ending.Outcome != nil {
			f.log.Printf("%s\n", strings.ReplaceAll(ending.Body, "\n\n", "\n"))
		}
		if thread.Retryable {
			f.log.Printf("%s\n", f.log.Faint("To go on: "+resumeLine(f.root)))
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return context.Cause(ctx)
		}
		return errReported
	case unapproved != nil && report != nil && !report.Passes():
		return exit{exitUnexpected, errors.New(report.Verdict())}
	case unapproved != nil:
		return exit{exitUnexpected, fmt.Errorf("%s ended unapproved", words.List(unapproved))}
	default:
		return nil
	}
}

func (f *follower) printYield(parts []crows.Message) {
	for i, m := range parts {
		if i > 0 {
			f.out.Printf("\n")
		}
		// A lone result goes down a pipe bare, as an answer does.
		if f.out.Rich() || len(parts) > 1 {
			f.out.Printf("%s%s %s:\n", stepTag(f.out, m.Step, m.Item), f.out.Name(m.Author), workflow.Deed(m))
		}
		f.printCited(m)
	}
}

func resumeLine(request crows.Message) string {
	if request.Nest == record.DefaultNest {
		return fmt.Sprintf("crows run --resume %d", request.Seq)
	}
	return fmt.Sprintf("crows run --nest %s --resume %d", quoted(request.Nest), request.Seq)
}

// stepTag starts a line that is about a step, and is empty for any other.
func stepTag(s *screen.Screen, step string, item int) screen.Styled {
	if step == "" {
		return ""
	}
	return s.Bold("["+screen.Line(workflow.Label(step, item))+"]") + " "
}

func stepIDs(steps []crows.Step) string {
	return strings.Join(words.Each(steps, func(step crows.Step) string { return step.ID }), ", ")
}

// printSteps writes each step's settings on a line, and under that the start of its task.
func printSteps(s *screen.Screen, steps []crows.Step) {
	for _, step := range steps {
		var facts []string
		for _, fact := range [][2]string{
			{"by ", step.Crow}, {"after ", words.List(step.After)}, {"for each of ", step.Each}, {"reviewed by ", step.Reviewer}, {"writes ", step.File},
		} {
			if fact[1] != "" {
				facts = append(facts, fact[0]+fact[1])
			}
		}
		if step.Confirm {
			facts = append(facts, "you confirm")
		}
		s.Printf("    %s%s\n      %s\n", stepTag(s, step.ID, 0), joined(facts...), s.Faint(excerpt(step.Task, 100)))
	}
}
