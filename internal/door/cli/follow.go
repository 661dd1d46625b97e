package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/stall"
)

// follower prints one thread as it grows. All its printing happens on the goroutine of run.
type follower struct {
	*app

	client    *client.Client
	root      crows.Message
	format    string // of a review's findings
	board     *display.Board
	approvals *approver

	cursor  int64      // the seq of the last reply shown
	mode    crows.Mode // of the newest request
	answers int        // printed so far
	stalled bool
	flawed  map[string]bool // by crow: its newest answer is
}

// follow prints the replies that a thread gains until it is settled, and cancels it if ctx ends
// first. It fails if one of them is a stall. format is the --format of a review's findings, or "".
func (a *app) follow(ctx context.Context, c *client.Client, known crows.Thread, format string) (crows.Thread, error) {
	root := known.Message
	f := &follower{app: a, client: c, root: root, format: format, flawed: map[string]bool{}, cursor: root.Seq, mode: root.Mode}
	// The board is redrawn only if the answers go to the terminal too. A program further down a pipe
	// writes there when it likes, and redrawing would wipe its lines.
	f.board = &display.Board{Screen: a.log, Live: a.log.Rich() && a.out.Rich()}
	f.approvals = &approver{app: a, client: c, board: f.board}
	f.board.Learn(root)
	for _, reply := range known.Replies {
		f.board.Learn(reply)
		f.cursor, f.mode = reply.Seq, cmp.Or(reply.Mode, f.mode)
	}
	if len(known.Replies) == 0 {
		f.announce(root)
	}

	thread, err := f.run(ctx)
	f.board.Hide()
	if ctx.Err() != nil && !thread.Settled {
		thread, err = f.cancel(ctx)
	} else if err != nil && crows.CodeOf(err) == "" {
		err = fmt.Errorf("%w; your message is stored, and `crows log` will show its answers", err)
	}
	if err != nil {
		return thread, err
	}
	for _, reply := range thread.Replies {
		f.show(reply)
	}
	if a.json {
		if err := a.out.PrintJSON(thread, "  "); err != nil {
			return thread, err
		}
	}
	switch {
	case root.Mode == crows.AsWorkflow:
		return thread, f.finishRun(ctx, thread)
	case !f.stalled && slices.Contains(slices.Collect(maps.Values(f.flawed)), true):
		return thread, exit{code: exitUnexpected}
	case !f.stalled:
		return thread, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return thread, context.Cause(ctx)
	case thread.Retryable && ctx.Err() == nil:
		a.log.Notef("To try again: crows nest retry %s %d", quoted(root.Nest), root.Seq)
	}
	return thread, errReported
}

// run shows events until the thread is settled. Only Wait decides that: events are for show, and
// the replies that they miss are in the settled thread.
func (f *follower) run(ctx context.Context) (thread crows.Thread, err error) {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	settled, events, after := make(chan struct{}), make(chan crows.Event), f.cursor
	readers.Go(func() {
		defer close(settled)
		thread, err = f.client.Wait(ctx, f.root.Nest, f.root.ID)
	})
	readers.Go(func() {
		_ = f.client.Follow(ctx, f.root.Nest, after, func(event crows.Event) error {
			select {
			case events <- event:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})

	frames := time.NewTicker(display.FramePeriod)
	defer frames.Stop()
	for {
		select {
		case <-settled:
			return thread, err
		case event := <-events:
			f.take(ctx, event)
		case line, open := <-f.approvals.typed:
			f.approvals.decide(ctx, line, open)
		case <-frames.C:
			f.board.Draw()
		}
	}
}

func (f *follower) take(ctx context.Context, event crows.Event) {
	switch id := f.root.ID; {
	case event.Message != nil && event.Message.Thread == id:
		f.show(*event.Message)
	case event.Delta != nil && event.Delta.Thread == id:
		f.board.Extend(*event.Delta)
	case event.Turn != nil && event.Turn.Thread == id:
		f.board.Update(*event.Turn)
		f.approvals.update(ctx, *event.Turn)
	}
}

func (f *follower) cancel(ctx context.Context) (crows.Thread, error) {
	ctx, done := outliving(ctx)
	defer done()
	thread, err := f.client.Cancel(ctx, f.root.Nest, f.root.ID)
	if err == nil && !thread.Settled {
		thread, err = f.client.Wait(ctx, f.root.Nest, f.root.ID)
	}
	if err != nil {
		return thread, fmt.Errorf("the server could not be told to stop, so the thread may go on; once it is back, run `crows nest cancel %s %d`", quoted(f.root.Nest), f.root.Seq)
	}
	return thread, nil
}

// announce says what a person could not know of their own message.
func (f *follower) announce(m crows.Message) {
	if m.Kind == crows.Say {
		f.log.Notef("Posted. It asks no crow; mention one for an answer.")
	}
	if m.Mode == crows.AsWorkflow {
		f.showProgress(m)
	}
	f.noteCap(m)
	f.printNotes("Note", m)
}

func (f *follower) printNotes(about string, m crows.Message) {
	for _, note := range m.Notes {
		f.log.Printf("%s: %s\n", about, screen.Line(note))
	}
}

func (f *follower) noteCap(request crows.Message) {
	if request.CappedBy == "" {
		return
	}
	f.log.Notef("Invited %s (%s): %s allows no more. Set CROWS_MAX_CONSPIRACY (max_conspiracy) to raise the cap.",
		count(len(request.Asked), "crow"), strings.Join(request.Asked, ", "), request.CappedBy)
}

// show prints a reply, unless it has been printed.
func (f *follower) show(m crows.Message) {
	if m.Seq <= f.cursor {
		return
	}
	f.cursor = m.Seq
	f.board.Hide()
	switch {
	case f.root.Mode == crows.AsWorkflow:
		f.board.Learn(m)
		f.showProgress(m)
	case m.Stall != "":
		f.stalled = true
		f.log.Printf("%s %s %s\n", f.log.Name(m.Author), f.log.Bad("stalled ("+string(m.Stall)+"):"), m.Body)
	case m.Kind == crows.Request:
		f.mode = m.Mode
		f.log.Printf("%s → %s: %s\n", f.log.Name(m.Author), f.log.Names(m.Asked), f.log.Faint(screen.Excerpt(m.Body, 200)))
		f.noteCap(m)
	case m.Kind == crows.Claim && f.mode != crows.Conspiracy:
		f.log.Printf("%s takes it on: %s\n", f.log.Name(m.Author), f.log.Faint(screen.Excerpt(m.Body, 200)))
	case !f.json:
		f.printAnswer(m)
	}
	if stall.Offers(m) {
		f.log.Notef("To start one, give the same text and files to `crows run read` or `crows run rewrite`.")
	}
	f.flawed[m.Author] = m.Flaws != nil
	for _, flaw := range m.Flaws {
		f.log.Printf("%s%s %s\n", display.StepTag(f.log, m.Step, m.Item), f.log.Bad("Flaw in "+screen.Line(m.Author)+"'s answer:"), screen.Line(flaw.Detail))
	}
	f.printNotes("Note on "+screen.Line(m.Author)+"'s message", m)
	if m.Truncated {
		f.log.Printf("%s's answer was cut at the model's length limit; raise CROWS_MAX_REPLY_TOKENS, or ask for the rest with --continue.\n", f.log.Name(m.Author))
	}
}

func (f *follower) printAnswer(m crows.Message) {
	if f.answers++; f.answers > 1 {
		f.out.Printf("\n")
	}
	// A lone answer goes down a pipe bare, so that `crows ask … > file` holds nothing else.
	if f.out.Rich() || f.mode != crows.Direct {
		f.out.Printf("%s%s:\n", f.out.Name(m.Author), f.occasion(m))
	}
	f.printCited(m)
}

// occasion gives the label that tells a conspiracy's answers apart, such as (round 2) or (verdict).
func (f *follower) occasion(m crows.Message) screen.Styled {
	switch {
	case display.LacksMajority(m, f.root):
		return f.out.Bad(" (no majority)")
	case display.IsVerdict(m, f.root) && m.Replaces != "":
		return f.out.Faint(" (new verdict)")
	case m.Author == crows.Quill && f.mode == crows.Conspiracy:
		return f.out.Faint(" (verdict)")
	case m.Round > 0:
		return f.out.Faint(fmt.Sprintf(" (round %d)", m.Round))
	default:
		return ""
	}
}

// printCited writes an answer with its sources. The coverage reaches a person who pipes the answer on.
func (a *app) printCited(m crows.Message) {
	if m.Data != nil && m.Outcome == nil { // it stands alone, so that a program can read it
		_ = a.out.PrintJSON(m.Data, "  ") // the screen keeps its error
		display.PrintSources(a.log, m, "")
	} else if a.out.Printf("%s\n", a.out.Markdown(m.Body, "")); len(m.Citations) > 0 {
		a.out.Printf("\n")
		display.PrintSources(a.out, m, "")
	}
	display.PrintCoverage(a.log, m, "")
}
