package record

// Activity is what a turn is doing.
type Activity string

// TurnStatus is the live state of a turn.
type TurnStatus struct {
	ID       string   `json:"id"`
	Crow     string   `json:"crow"`
	Thread   string   `json:"thread"`
	RefersTo string   `json:"refers_to"`
	Round    int      `json:"round,omitempty"`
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
		ID: t.String(), Crow: t.Crow, Round: t.Round, State: state,
		Thread: MessageID(t.Room, t.Root), RefersTo: MessageID(t.Room, t.Request),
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
