package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/turn/wait"
)

// windDown is how long a command goes on after Ctrl-C or its timeout, to cancel its thread.
const windDown = 5 * time.Second

const exitCodesHelp = `Answers go to standard output and progress to standard error. The exit code is 0 when the thread
settles with no stall, 1 for a stall or a failure, 2 for wrong usage, and 3 for an answer with flaws.`

// question is what ask and conspire share.
type question struct {
	topic      topicFlag
	files      fileFlag
	out        string
	needsInput bool // --require-input
	gated      bool // by --expect, which must not pass on input that came out empty
	resumed    bool // --continue
	post       crows.Post
}

// waitFlags gives --json and --timeout to a command that waits for a thread. The timeout bounds all
// of the command's RunE, so that must be set by now.
func (a *app) waitFlags(cmd *cobra.Command) *cobra.Command {
	timeout, run := cmd.Flags().Duration("timeout", 0, "cancel the thread after this long, such as 90s or 5m"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *timeout < 0:
			return misuse("--timeout is %s; give a time such as 90s", *timeout)
		case *timeout == 0:
			return run(cmd, args)
		}
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), *timeout, fmt.Errorf("the --timeout of %s has passed; raise it to wait longer", *timeout))
		defer cancel()
		cmd.SetContext(ctx)
		return why(ctx, run(cmd, args))
	}
	return a.withJSON("print the whole thread as JSON", cmd)
}

func (a *app) askCommand() *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "ask [TEXT]",
		Short: "Ask Quill, or the crows that you mention",
		Long: `Post a message and wait for its answers. Quill answers it or hands it on, unless it mentions crows.

Piped input is an attachment named stdin, in which mentions do not count. Without TEXT, it is the text.

` + exitCodesHelp,
		Example: `  crows ask "@Quill get Hugin to draft the tagline"
  crows ask --continue "shorter, please"
  git log -20 | crows ask --fresh "@Munin what changed this week?"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.ask(cmd.Context(), &q, args)
			return err
		},
	}
	a.questionFlags(cmd, &q)
	return cmd
}

func (a *app) questionFlags(cmd *cobra.Command, q *question) {
	a.postFlags(cmd, q)
	cmd.Flags().BoolVarP(&q.resumed, "continue", "c", false, "reply to the newest answer of the nest, or of --topic")
	cmd.ValidArgsFunction = a.completeMention()
}

// postFlags adds the flags of every command that posts.
func (a *app) postFlags(cmd *cobra.Command, q *question) {
	a.nestFlag(cmd)
	q.topic.add(cmd, "post in the topic with this `title` or id; a new title begins one")
	q.files.flags = cmd.Flags()
	cmd.Flags().VarP(&q.files, "file", "f", "attach a `file`, or several as in docs/*.md; may be repeated")
	cmd.Flags().StringArrayVar(&q.post.Documents, "doc", nil, "give the crows this document of the nest whole, by its `path` or a glob such as 'legal/*'; may be repeated")
	cmd.Flags().StringVarP(&q.out, "out", "o", "", "write the answers' files beneath this `folder`")
	cmd.Flags().BoolVar(&q.needsInput, "require-input", false, "exit 2 if the piped input or a file is empty, or there is neither")
	cmd.Flags().BoolVar(&q.post.Fresh, "fresh", false, "see no history, and stay out of later prompts")
	a.waitFlags(cmd)
	a.modelFlags(cmd)
}

// ask posts a question and prints its answers. It fails unless the thread settles with no stall.
func (a *app) ask(ctx context.Context, q *question, args []string) (crows.Thread, error) {
	if q.post.Fresh && q.resumed {
		return crows.Thread{}, misuse("--fresh starts anew and --continue goes on; choose one")
	}
	if err := checkFolder(q.out); err != nil {
		return crows.Thread{}, err
	}
	// The input is read before the home is locked, or `crows ask | crows ask` could wait on itself.
	paths, words := q.files.split(args)
	if err := a.gather(ctx, q, paths, strings.Join(words, " ")); err != nil {
		return crows.Thread{}, err
	}
	c, nest, err := a.connectToNest(ctx, toAsk)
	if err != nil {
		return crows.Thread{}, err
	}
	thread, err := q.send(ctx, c, nest.Name)
	if err != nil {
		return thread, err
	}
	thread, err = a.follow(ctx, c, thread, "")
	if err == nil && q.out != "" && len(savedFiles(thread)) == 0 {
		err = fmt.Errorf("no file was written to %s, since no answer has one; ask for a file by its name, or use `crows run write --set file=NAME --out %[1]s`", q.out)
	}
	return thread, a.handOver(ctx, c, thread, q.out, err)
}

// send posts the question in its topic, and gives its thread with no replies yet. A refusal leaves no
// topic behind that was begun for it.
func (q *question) send(ctx context.Context, c *client.Client, nest string) (thread crows.Thread, err error) {
	if q.post.Topic, err = q.topic.find(ctx, c, nest, !q.resumed); err != nil {
		return thread, err
	}
	if q.resumed {
		answer, err := newest(ctx, c, nest, q.post.Topic, isAnswer, fmt.Errorf("%s has no answer to continue from; ask without --continue", nest))
		if err != nil {
			return thread, err
		}
		q.post.RefersTo, q.post.Topic = answer.ID, answer.Topic
	}
	// A post that Ctrl-C cut off might be stored all the same, with nobody left to cancel it.
	ctx, cancel := outliving(ctx)
	defer cancel()
	thread, err = c.Post(ctx, nest, q.post)
	if code := crows.CodeOf(err); q.topic.begun && code != "" && code != crows.CodeUnavailable {
		_ = c.DeleteTopic(ctx, nest, q.post.Topic) // the refusal is what the person needs to hear
	}
	return crows.Thread{Message: thread.Message}, err
}

// isAnswer reports whether --continue may reply to a message. A workflow's reviews and its closing message do not
// count, so the draft before them is taken.
func isAnswer(m crows.Message) bool {
	return (m.Kind == crows.Deliver || m.Kind == crows.Claim) && !m.Erased && m.Review == "" && m.Outcome == nil
}

// why replaces a bare "deadline exceeded" with the reason that ctx was given for it.
func why(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)) {
		return context.Cause(ctx)
	}
	return err
}

// outliving gives a context that ends windDown after ctx does.
func outliving(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = wait.For(longer, windDown)
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}
