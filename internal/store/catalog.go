package store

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

// Person is someone other than the owner who may sign in.
type Person struct {
	Name      string    `json:"name"`
	TokenHash string    `json:"token_hash"`
	AddedAt   time.Time `json:"added_at"`
}

// Catalog holds crows, rooms and people. Names are compared by words.Key. A Put creates or
// replaces, and checks nothing.
type Catalog interface {
	// LockCatalog keeps every other caller of it waiting until this Write ends. It comes before any
	// room's lock.
	LockCatalog() error

	// Crows gives every crow by the key of its name. The map is shared: nobody may change it.
	Crows() (map[string]Crow, error)
	PutCrow(Crow) error
	DeleteCrow(name string) error

	// Rooms gives every room, hidden ones too, by ID. It locks none.
	Rooms() ([]Room, error)
	// Room and RoomByID give one room or ErrNotFound. In a Write they lock it until the end, and
	// its LastSeq is as of the lock.
	Room(name string) (*Room, error)
	RoomByID(id int64) (*Room, error)
	// PutRoom creates a room whose ID is 0, and sets its ID. Otherwise it replaces, name included.
	PutRoom(*Room) error
	// DeleteRoom removes a room with its messages, files, turns and calls. Its usage stays.
	DeleteRoom(id int64) error

	People() ([]Person, error)
	PutPerson(Person) error
	DeletePerson(name string) error
}
