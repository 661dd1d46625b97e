package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const (
	framePeriod = 100 * time.Millisecond
	boardRows   = 12
	tailBytes   = 4 << 10 // of each answer's end; more never fits the board
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// board shows who is thinking or waiting, and the end of what they have written so far. Where it
// cannot redraw, it writes a line at each change of state.
type board struct {
	log    *screen.Screen
	live   bool
	paused bool // a question is on the screen
	turns  []*openTurn
	all    []crows.Step // of a workflow
	steps  []crows.Step // those that have not started
}

type openTurn struct {
	crows.TurnStatus

	since time.Time
	tail  string // the end of what it has written
}

// newBoard redraws only if the answers go to the terminal too. A program further down a pipe writes
// there when it likes, and redrawing would wipe its lines.
func newBoard(a *app) *board { return &board{log: a.log, live: a.log.Rich() && a.out.Rich()} }

func (b *board) index(id string) int {
	return slices.IndexFunc(b.turns, func(t *openTurn) bool { return t.ID == id })
}

// learn keeps track of the steps that are yet to start.
func (b *board) learn(m crows.Message) {
	b.all, b.steps = append(b.all, m.Steps...), append(b.steps, m.Steps...)
	b.started(m.Step)
}

func (b *board) started(id string) {
	b.steps = slices.DeleteFunc(b.steps, func(step crows.Step) bool { return step.ID == id })
}

func (b *board) Update(status crows.TurnStatus) {
	b.started(status.Step)
	i := b.index(status.ID)
	switch {
	case status.Purpose == "close": // no crow is waited for
		return
	case status.State == crows.TurnDone && i >= 0:
		b.turns = slices.Delete(b.turns, i, i+1)
		return
	case status.State == crows.TurnDone:
		return
	case i < 0:
		i, b.turns = len(b.turns), append(b.turns, &openTurn{})
	}
	turn := b.turns[i]
	changed := turn.State != status.State
	if turn.TurnStatus = status; !changed {
		return
	}
	turn.since = time.Now()
	quiet := status.State == crows.TurnHeld || status.State == crows.TurnApproval || status.State == crows.TurnQueued && status.Step != ""
	if !b.live && !b.paused && !quiet {
		b.log.Printf("%s%s %s\n", stepTag(b.log, status.Step, status.Item), b.log.Name(status.Crow), b.log.Faint(activity(status)))
	}
}

func (b *board) Extend(delta crows.Delta) {
	if i := b.index(delta.Turn); i >= 0 && b.live {
		turn := b.turns[i]
		if delta.Reset {
			turn.tail = ""
		}
		turn.tail += delta.Text
		if len(turn.tail) > 2*tailBytes {
			turn.tail = strings.ToValidUTF8(turn.tail[len(turn.tail)-tailBytes:], "")
		}
	}
}

func activity(t crows.TurnStatus) string {
	switch t.State {
	case crows.TurnHeld:
		return "is waiting for the others"
	case crows.TurnQueued:
		if t.Place > 0 {
			return fmt.Sprintf("is queued, place %d", t.Place)
		}
		return "is queued"
	case crows.TurnRetrying:
		return "will try again: " + screen.Line(t.Detail)
	case crows.TurnTool:
		return "is using " + screen.Line(t.Detail)
	case crows.TurnApproval:
		if t.Purpose == "confirm" {
			return "is waiting for the draft to be confirmed"
		}
		return "is waiting for the owner's approval"
	default:
		if t.Purpose != "" {
			return workflow.Doing(t)
		}
		return "is " + string(t.State)
	}
}

func (b *board) draw() {
	if !b.live || b.paused {
		return
	}
	width, height := b.log.Size()
	b.log.Status(b.Rows(width, max(1, min(boardRows, height-2)))...)
}

// Rows gives at most room rows. Those that are wider than width are for the caller to cut.
func (b *board) Rows(width, room int) (rows []screen.Styled) {
	for _, turn := range b.turns {
		mark, state := "·", activity(turn.TurnStatus)
		if turn.State == crows.TurnThinking || turn.State == crows.TurnTool {
			mark = string(spinner[int(time.Since(turn.since)/framePeriod)%len(spinner)])
		}
		if taken := time.Since(turn.since); taken > 2*time.Second {
			state += " " + taken.Truncate(time.Second).String()
		}
		rows = append(rows, screen.Sprintf("%s %s%s %s", mark, stepTag(b.log, turn.Step, turn.Item), b.log.Name(turn.Crow), b.log.Faint(state)))
		for _, line := range lastLines(turn.tail, width-4, (room-min(len(b.steps), room/2))/len(b.turns)-1) {
			rows = append(rows, screen.Sprintf("  %s", b.log.Faint(line)))
		}
	}
	for _, step := range b.steps {
		if needs := workflow.Needs(b.all, step); len(needs) > 0 {
			rows = append(rows, b.log.Faint(screen.Line(fmt.Sprintf("○ [%s] %s comes after %s", step.ID, step.Crow, words.List(needs)))))
		}
	}
	if len(rows) > room {
		rows = append(rows[:room-1], b.log.Faint(fmt.Sprintf("and %d more", len(rows)-room+1)))
	}
	return rows
}

// hide takes the board off the screen until the next draw.
func (b *board) hide() {
	if b.live {
		b.log.Status()
	}
}

func lastLines(text string, width, most int) []string {
	if text = strings.TrimSpace(text); text == "" || most < 1 {
		return nil
	}
	lines := strings.Split(ansi.Wrap(strings.ReplaceAll(screen.Safe(text), "\t", "  "), width, ""), "\n")
	return lines[max(0, len(lines)-most):]
}
