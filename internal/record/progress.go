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
	Turn     string `json:"turn"`
	Crow     string `json:"crow"`
	Thread   string `json:"thread"`
	RefersTo string `json:"refers_to"`
	Text     string `json:"text"`
	Reset    bool   `json:"reset,omitempty"` // Text replaces what was shown
}
