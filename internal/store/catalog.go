package store

import (
	"time"

	"crows.example/crows/internal/rules/record"
)

// Person is someone other than the owner who may sign in.
type Person struct {
	Name      string    `json:"name"`
	TokenHash string    `json:"token_hash"`
	AddedAt   time.Time `json:"added_at"`
}

// Catalog holds crows, rooms and people. Names are compared by words.Key. A Put creates or
// replaces, and checks nothing.
type Catalog interface {
	// LockCatalog makes its other callers wait until this Write ends. Call it before locking any room.
	LockCatalog() error

	// Crows gives every crow by the key of its name. The map is shared: nobody may change it.
	Crows() (map[string]record.Crow, error)
	PutCrow(record.Crow) error
	DeleteCrow(name string) error

	// Rooms gives every room, hidden ones too, by ID. It locks none.
	Rooms() ([]record.Room, error)
	// Room and RoomByID give one room or ErrNotFound. In a Write they lock it until the end, and
	// its LastSeq is as of the lock.
	Room(name string) (*record.Room, error)
	RoomByID(id int64) (*record.Room, error)
	// PutRoom creates a room whose ID is 0, and sets its ID. Otherwise it replaces, name included.
	PutRoom(*record.Room) error
	// DeleteRoom removes a room with its messages, files, turns and calls. Its usage stays.
	DeleteRoom(id int64) error

	People() ([]Person, error)
	PutPerson(Person) error
	DeletePerson(name string) error
}

// Workflows holds saved workflows, by words.Key of their names.
type Workflows interface {
	// Workflows gives them all, in the order of their keys.
	Workflows() ([]record.Workflow, error)
	PutWorkflow(record.Workflow) error
	DeleteWorkflow(name string) error
}

// Session is a signed-in browser.
type Session struct {
	Hash      string    `json:"hash"` // of its secret
	Person    string    `json:"person"`
	Proof     string    `json:"proof"` // ties it to the token that it was started with
	ExpiresAt time.Time `json:"expires_at"`
}

// Readers holds what is kept of the owner's and people's visits. It goes with its person or room.
type Readers interface {
	// AddSession stores a session, and drops all of its person's but the keep that expire last.
	AddSession(session Session, keep int) error
	// Session gives one session, expired or not, or ErrNotFound.
	Session(hash string) (*Session, error)
	DeleteSession(hash string) error

	// Marks gives the seq up to which a person has read each room's main log, by the room's ID, and
	// each topic, by LogOf it.
	Marks(person string) (map[int64]int64, error)
	// AdvanceMark moves a mark to a seq, unless it is further already.
	AdvanceMark(person string, log, seq int64) error
	// Newer counts a main log's or a topic's messages after a seq, up to most, and gives the newest one's seq.
	Newer(log, after int64, most int) (count int, last int64, err error)
}

// Team holds what is told about the team. A part goes when its message is erased or its room deleted.
type Team interface {
	// About gives the parts in order. In a Write they hold until the end; any room is locked first.
	About() (record.About, error)
	// PutAbout replaces what About gave. The old text leaves the database's files.
	PutAbout(record.About) error
}
