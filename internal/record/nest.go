package record

import "time"

// Crow is an AI persona.
type Crow struct {
	Name        string   `json:"name"`
	Prompt      string   `json:"prompt"`
	Lens        string   `json:"lens,omitempty"`
	Strengths   []string `json:"strengths"`
	Provider    string   `json:"provider,omitempty"`
	Model       string   `json:"model,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	Tools       []string `json:"tools,omitempty"`
}

// Nest is a room of crows and people.
type Nest struct {
	Name     string   `json:"name"`
	Members  []string `json:"members"`
	Brief    string   `json:"brief,omitempty"`
	People   []string `json:"people,omitempty"`
	Quiet    bool     `json:"quiet,omitempty"`
	Handoffs bool     `json:"handoffs,omitempty"`
	LastSeq  int64    `json:"last_seq"` // of its newest message; set on reading
}

// Room is a nest as it is stored.
type Room struct {
	Nest

	ID     int64   // never reused
	Hidden *Hidden // nil for a nest that people see
}

// Hidden marks a temporary room. It is in no list that people see, and is not indexed for search.
type Hidden struct {
	Account   string    `json:"account"`              // the name that its usage is kept under
	Lender    int64     `json:"lender,omitempty"`     // the room whose crows it borrows
	Guests    []Crow    `json:"guests,omitempty"`     // crows that exist in this room alone
	RouteOnly bool      `json:"route_only,omitempty"` // Quill's relays open no turn
	MadeAt    time.Time `json:"made_at"`
}
