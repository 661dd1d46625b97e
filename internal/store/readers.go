package store

import "time"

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
