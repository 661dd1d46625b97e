package record

import (
	"fmt"
	"slices"
	"time"
)

// Activity is what a turn is doing.
type Activity string

// TurnStatus is the live state of a turn.
type TurnStatus struct {
	ID       string   `json:"id"`
	Crow     string   `json:"crow"`
	Thread   string   `json:"thread"`
	RefersTo string   `json:"refers_to"`
	Round    int      `json:"round,omitempty"`
	Step     string   `json:"step,omitempty"` // of a workflow
	Item     int      `json:"item,omitempty"`
	Purpose  string   `json:"purpose,omitempty"` // in a workflow: plan, draft, review, confirm or close
	State    Activity `json:"state"`
	Place    int      `json:"place,omitempty"`    // in the queue, from 1
	Detail   string   `json:"detail,omitempty"`   // why it tries again, or which tool it uses
	Approval string   `json:"approval,omitempty"` // the id of the approval that it waits for
	Answer   string   `json:"answer,omitempty"`   // its message, once done
}

// Delta is a piece of an answer that is still being written.
type Delta struct {
	Turn     string `json:"turn"` // the ID of its TurnStatus
	Crow     string `json:"crow"`
	Thread   string `json:"thread"`
	RefersTo string `json:"refers_to"`
	Text     string `json:"text"`
	Reset    bool   `json:"reset,omitempty"` // Text replaces what was shown
}

// Status gives the turn's status in a state.
func (t Turn) Status(state Activity) *TurnStatus {
	status := &TurnStatus{
		ID: t.String(), Crow: t.Crow, Round: t.Round, State: state, Step: t.Step, Item: t.Item,
		Thread: MessageID(t.Room, t.Root), RefersTo: MessageID(t.Room, t.Request),
	}
	if t.Step != "" || t.Purpose == ToPlan || t.Purpose == ToClose {
		status.Purpose = string(t.Purpose)
	}
	if t.Answer > 0 {
		status.Answer = MessageID(t.Room, t.Answer)
	}
	return status
}

// Delta gives more of the turn's answer, or with reset all of it so far.
func (s *TurnStatus) Delta(text string, reset bool) *Delta {
	return &Delta{Turn: s.ID, Crow: s.Crow, Thread: s.Thread, RefersTo: s.RefersTo, Text: text, Reset: reset}
}

// ApprovalFormat spells an approval's id: its turn, then the tool step and the call in that.
const ApprovalFormat = "n%dm%dt%ds%du%d"

// ApprovalID names tool call i of the turn's newest step, or with 0 its confirmation.
func (t Turn) ApprovalID(i int) string {
	return fmt.Sprintf(ApprovalFormat, t.Room, t.Root, t.N, max(len(t.Work.Steps)-1, 0), i)
}

// StoredStatus gives where an unclosed turn stands, as far as the store knows.
func (t Turn) StoredStatus() *TurnStatus {
	uses := t.Work.LastUses()
	switch i := slices.IndexFunc(uses, func(u ToolUse) bool { return u.State == Asking }); {
	case t.Purpose == ToConfirm:
		status := t.Status(TurnApproval)
		status.Approval = t.ApprovalID(0)
		return status
	case t.State == Held:
		return t.Status(TurnHeld)
	case i >= 0:
		status := t.Status(TurnApproval)
		status.Detail, status.Approval = uses[i].Tool, t.ApprovalID(i)
		return status
	default:
		return t.Status(TurnQueued)
	}
}

// EndedTurn is a turn that has closed.
type EndedTurn struct {
	Key        TurnKey
	Nest, Crow string
	Outcome    string // its message's kind, or its stall code
	Start, End time.Time
}

// SettledThread is a thread whose last turn has closed.
type SettledThread struct {
	Room, Root int64
	Nest, Mode string
	Start, End time.Time
}
