package record

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"crows.example/crows/internal/rules/words"
)

// Crow is an AI persona.
type Crow struct {
	Name        string   `json:"name"`
	Prompt      string   `json:"prompt"`             // who it is
	Lens        string   `json:"lens,omitempty"`     // its angle in a conspiracy
	Strengths   []string `json:"strengths"`          // what Quill chooses it by
	Provider    string   `json:"provider,omitempty"` // empty: the first
	Model       string   `json:"model,omitempty"`    // empty: its provider's
	Temperature *float64 `json:"temperature,omitempty"`
	Effort      string   `json:"effort,omitempty"` // how hard its model reasons; empty: as that sees fit
	Tools       []string `json:"tools,omitempty"`  // each "server" or "server/tool"
}

// Efforts are what a crow's Effort may be. Each brain maps them to what its provider knows.
var Efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Nest is a room of crows and people.
type Nest struct {
	ID       int64    `json:"id"` // outlives a rename and is never reused; "@" and the ID may stand for its name
	Name     string   `json:"name"`
	Members  []string `json:"members"`            // its crows, in order
	Brief    string   `json:"brief,omitempty"`    // is in every prompt
	People   []string `json:"people,omitempty"`   // who may read and post besides the owner
	Quiet    bool     `json:"quiet,omitempty"`    // a message that names no crow wakes none
	Handoffs bool     `json:"handoffs,omitempty"` // a crow may pass work to another
	LastSeq  int64    `json:"last_seq"`           // of its newest message; set on reading
}

// DefaultNest is the nest that a new store has, and the one that is meant where none is named.
const DefaultNest = "general"

// Room is a nest as it is stored.
type Room struct {
	Nest

	Hidden  *Hidden // nil for a nest that people see
	Renames Renames
	// FormerNames are those that the nest itself has had, by which the settings may still know it.
	FormerNames []string
}

// Hidden marks a temporary room. It is in no list that people see, and is not indexed for search.
type Hidden struct {
	Account   string    `json:"account"`              // the name that its usage is kept under
	Lender    int64     `json:"lender,omitempty"`     // the room whose crows it borrows
	Guests    []Crow    `json:"guests,omitempty"`     // crows that exist in this room alone
	RouteOnly bool      `json:"route_only,omitempty"` // Quill's relays open no turn
	Streamed  bool      `json:"streamed,omitempty"`   // text that was shown cannot be taken back
	MadeAt    time.Time `json:"made_at"`
}

// Account gives the name by which people know a room: an aside goes by its lender's.
func (r *Room) Account() string {
	if r.Hidden != nil {
		return r.Hidden.Account
	}
	return r.Name
}

// Payer gives what a room's usage is kept under: "id/name" for a nest and its asides, so that
// the usage follows a rename and the name outlives the nest.
func (r *Room) Payer() string {
	id := r.ID
	if r.Hidden != nil {
		id = r.Hidden.Lender
	}
	if id == 0 {
		return r.Account()
	}
	return strconv.FormatInt(id, 10) + "/" + r.Account()
}

// SplitPayer undoes Payer. The id is 0 for usage that is no nest's.
func SplitPayer(payer string) (id int64, name string) {
	digits, name, ok := strings.Cut(payer, "/")
	if id, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
		return id, name
	}
	return 0, payer
}

// HandsOff reports whether a crow that is asked in this mode may pass the work to another.
func (n Nest) HandsOff(mode Mode) bool { return n.Handoffs && mode == Direct }

// Cast is a room with the crows that can appear in it.
type Cast struct {
	Room  *Room
	Crows map[string]Crow // by the key of each name
	About About           // read only for prompts
}

// Crow gives a crow by its name.
func (c Cast) Crow(name string) (Crow, bool) {
	if c.Room.Hidden != nil {
		if i := slices.IndexFunc(c.Room.Hidden.Guests, func(g Crow) bool { return g.Name == name }); i >= 0 {
			return c.Room.Hidden.Guests[i], true
		}
	}
	crow, ok := c.Crows[words.Key(name)]
	return crow, ok
}

// Members gives the room's crows, in order.
func (c Cast) Members() []Crow {
	members := make([]Crow, 0, len(c.Room.Members))
	for _, name := range c.Room.Members {
		if crow, ok := c.Crow(name); ok {
			members = append(members, crow)
		}
	}
	return members
}

// About is what every crow of every nest is told about the team.
type About []AboutPart

// AboutPart is some whole lines of an About.
type AboutPart struct {
	Text string
	// The message that they were remembered from, and go with. Both are 0 for the owner's own words.
	Room, Seq int64
}

// Text gives it as the owner reads and writes it.
func (a About) Text() string {
	return strings.TrimSpace(strings.Join(words.Each(a, func(part AboutPart) string { return part.Text }), "\n"))
}

// Rename is a crow's change of name, as one room saw it.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	Seq  int64  `json:"seq"` // the room's last by then
}

// Renames is a room's, oldest first. Messages and turns keep the names that they were made with, so
// each thread stays of one piece, and a name is looked up here when it has to reach a crow.
type Renames []Rename

// Now gives the present name of the crow that had this one in the message at seq.
func (rs Renames) Now(name string, seq int64) string {
	for _, r := range rs {
		if seq <= r.Seq && name == r.From {
			name = r.To
		}
	}
	return name
}

// Turn gives a turn under its crow's present name.
func (rs Renames) Turn(turn Turn) Turn {
	turn.Crow = rs.Now(turn.Crow, turn.Request)
	return turn
}

// Entry gives a message with its crows under their present names. It may share e's memory.
func (rs Renames) Entry(e *Entry) *Entry {
	if len(rs) == 0 || e.Seq > rs[len(rs)-1].Seq {
		return e
	}
	named := *e
	if e.ByCrow() {
		named.Author = rs.Now(e.Author, e.Seq)
	}
	named.To, named.Asked, named.Steps = rs.Now(e.To, e.Seq), nil, nil
	for _, crow := range e.Asked {
		named.Asked = append(named.Asked, rs.Now(crow, e.Seq))
	}
	for _, step := range e.Steps {
		step.Crow, step.Reviewer = rs.Now(step.Crow, e.Seq), rs.Now(step.Reviewer, e.Seq)
		named.Steps = append(named.Steps, step)
	}
	return &named
}
