package display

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

// FramePeriod is how often a board should be drawn.
const FramePeriod = 100 * time.Millisecond

const (
	boardRows = 12
	tailBytes = 4 << 10 // of each answer's end; more never fits the board
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Board shows who is thinking or waiting, and the end of what they have written so far.
type Board struct {
	Screen *screen.Screen
	Live   bool // it is redrawn; otherwise it writes a line at each change of state
	Paused bool // a question is on the screen

	turns []*openTurn
	all   []crows.Step // of a workflow
	steps []crows.Step // those that have not started
}

type openTurn struct {
	crows.TurnStatus

	since time.Time
	tail  string // the end of what it has written
}

func (b *Board) index(id string) int {
	return slices.IndexFunc(b.turns, func(t *openTurn) bool { return t.ID == id })
}

// Learn keeps track of the steps that are yet to start.
func (b *Board) Learn(m crows.Message) {
	b.all, b.steps = append(b.all, m.Steps...), append(b.steps, m.Steps...)
	b.started(m.Step)
}

func (b *Board) started(id string) {
	b.steps = slices.DeleteFunc(b.steps, func(step crows.Step) bool { return step.ID == id })
}

// Update takes in a turn's new state.
func (b *Board) Update(status crows.TurnStatus) {
	b.started(status.Step)
	i := b.index(status.ID)
	switch {
	case status.Purpose == "close": // no crow is waited for
		return
	case status.State == crows.TurnDone:
		b.turns = slices.DeleteFunc(b.turns, func(t *openTurn) bool { return t.ID == status.ID })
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
	if !b.Live && !b.Paused && !quiet {
		b.Screen.Printf("%s%s %s\n", StepTag(b.Screen, status.Step, status.Item), b.Screen.Name(status.Crow), b.Screen.Faint(Activity(status)))
	}
}

// Extend adds to what a turn has written.
func (b *Board) Extend(delta crows.Delta) {
	if i := b.index(delta.Turn); i >= 0 && b.Live {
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

// Activity says what a turn is doing, as the words after its crow's name.
func Activity(t crows.TurnStatus) string {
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

// Draw shows a live board in place of its last frame.
func (b *Board) Draw() {
	if !b.Live || b.Paused {
		return
	}
	width, height := b.Screen.Size()
	b.Screen.Status(b.Rows(width, max(1, min(boardRows, height-2)))...)
}

// Rows gives at most room rows. Those that are wider than width are for the caller to cut.
func (b *Board) Rows(width, room int) (rows []screen.Styled) {
	for _, turn := range b.turns {
		mark, state := "·", Activity(turn.TurnStatus)
		if turn.State == crows.TurnThinking || turn.State == crows.TurnTool {
			mark = string(spinner[int(time.Since(turn.since)/FramePeriod)%len(spinner)])
		}
		if taken := time.Since(turn.since); taken > 2*time.Second {
			state += " " + taken.Truncate(time.Second).String()
		}
		rows = append(rows, screen.Sprintf("%s %s%s %s", mark, StepTag(b.Screen, turn.Step, turn.Item), b.Screen.Name(turn.Crow), b.Screen.Faint(state)))
		for _, line := range lastLines(turn.tail, width-4, (room-min(len(b.steps), room/2))/len(b.turns)-1) {
			rows = append(rows, screen.Sprintf("  %s", b.Screen.Faint(line)))
		}
	}
	for _, step := range b.steps {
		if needs := workflow.Needs(b.all, step); len(needs) > 0 {
			rows = append(rows, b.Screen.Faint(screen.Line(fmt.Sprintf("○ [%s] %s comes after %s", step.ID, step.Crow, words.List(needs)))))
		}
	}
	if len(rows) > room {
		rows = append(rows[:room-1], b.Screen.Faint(fmt.Sprintf("and %d more", len(rows)-room+1)))
	}
	return rows
}

// Hide takes the board off the screen until the next Draw.
func (b *Board) Hide() {
	if b.Live {
		b.Screen.Status()
	}
}

func lastLines(text string, width, most int) []string {
	if text = strings.TrimSpace(text); text == "" || most < 1 {
		return nil
	}
	lines := strings.Split(ansi.Wrap(strings.ReplaceAll(screen.Safe(text), "\t", "  "), width, ""), "\n")
	return lines[max(0, len(lines)-most):]
}
