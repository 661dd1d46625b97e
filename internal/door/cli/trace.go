package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

func (a *app) traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace [MESSAGE]",
		Short: "Show what each model was sent in a thread, and what it replied",
		Long: `Show every model call of a message's thread: what was sent, the raw reply, tool steps, tokens and time.

MESSAGE is its number in ` + "`crows log`" + `, or its msg_id. Without it, the thread of the newest request is shown.`,
		Args: takes(0, 1),
		RunE: a.inNest(toEdit, func(ctx context.Context, c *client.Client, nest string, args []string) error {
			m, err := findTraced(ctx, c, nest, args)
			if err != nil {
				return err
			}
			calls, err := c.Trace(ctx, nest, m.ID)
			return a.print(calls, err, func() {
				if len(calls) == 0 {
					a.log.Printf("No model call is on record for that thread.\n")
				}
				for i, call := range calls {
					a.printCall(i+1, call)
				}
			})
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.nestFlag(cmd)
	return a.withJSON("print the calls as JSON", cmd)
}

func findTraced(ctx context.Context, c *client.Client, nest string, args []string) (crows.Message, error) {
	if len(args) == 1 {
		return findMessage(ctx, c, nest, args[0])
	}
	isRequest := func(m crows.Message) bool { return m.Kind == crows.Request }
	return newest(ctx, c, nest, "", isRequest, fmt.Errorf("nobody has asked anything in %s yet; start with `crows ask`", nest))
}

func (a *app) printCall(number int, call crows.TracedCall) {
	facts := []string{
		fmt.Sprintf("%s (%s)", call.Model, call.Provider),
		fmt.Sprintf("%s tokens in, %s out", humanize.Comma(call.InputTokens), humanize.Comma(call.OutputTokens)),
		(time.Duration(call.DurationMS) * time.Millisecond).String(),
	}
	if call.CachedTokens > 0 {
		facts = append(facts, humanize.Comma(call.CachedTokens)+" cached")
	}
	if call.Cost > 0 {
		facts = append(facts, "cost "+money(call.Cost))
	}
	a.out.Printf("%s %s  %s\n", a.out.Bold(fmt.Sprintf("Call %d:", number)), a.out.Name(call.Crow), a.out.Faint(strings.Join(facts, ", ")))

	part := func(title, text string) {
		if text != "" {
			a.out.Printf("  %s\n%s\n", a.out.Faint(title), screen.Indent(strings.TrimRight(text, "\n"), "    "))
		}
	}
	part("left out", leftOut(call.LeftOut))
	part("retrieved", cite.Lines(call.Passages))
	part("system", call.System)
	for _, message := range call.Messages {
		if message.Images > 0 {
			message.Content += "\n(" + count(message.Images, "image") + ")"
		}
		part(message.Role, message.Content)
	}
	part("reasoning", call.Reasoning)
	part("reply", call.Reply)
	for _, step := range call.Tools {
		if step.Failed {
			step.State = "failed"
		}
		part(screen.Line(fmt.Sprintf("tool %s (%s)", step.Tool, step.State)), step.Arguments+"\n"+step.Result)
	}
	part("error", call.Error)
	a.out.Printf("\n")
}

func leftOut(left *report.LeftOut) string {
	if left == nil {
		return ""
	}
	var text strings.Builder
	list := func(what string, seqs []int64) {
		if len(seqs) > 0 {
			fmt.Fprintf(&text, "%s %s\n", what, strings.Join(words.Each(seqs, func(seq int64) string { return fmt.Sprint(seq) }), ", "))
		}
	}
	if left.BeforeSeq > 0 {
		list("the history before message", []int64{left.BeforeSeq})
	}
	list("except what search recalled:", left.Recalled)
	list("as too long:", left.TooLong)
	list("the attachments of", left.Attachments)
	if left.Images {
		text.WriteString("images, which the model turned down\n")
	}
	return text.String()
}
