package store

import (
	"encoding/json"
	"time"
)

// JobKey names a job. Name is plain ASCII, and means something only to the job's kind.
type JobKey struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Job is work to do after a commit, at or after a time, until it succeeds. It may be done more than
// once. It holds no message's text, since erasing does not look here.
type Job struct {
	JobKey

	// Version differs between a job and the one that replaces it. The store sets it.
	Version int64 `json:"-"`
	Room    int64 `json:"room,omitempty"` // unless it is 0, the job goes when this room does

	Due  time.Time `json:"due,omitzero"` // zero: at once
	Data string    `json:"data,omitempty"`

	Failures     int       `json:"failures,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	Error        string    `json:"error,omitempty"` // of the last failure
}

// Jobs holds background work.
type Jobs interface {
	// QueueJob stores a job in place of any with its key, and has a Host that runs its kind take it
	// once the Write has committed.
	QueueJob(Job) error
	// RequeueJob is QueueJob if the stored job still has this one's Version, and else does nothing.
	RequeueJob(Job) error
	// EndJob removes a job if it still has this Version.
	EndJob(Job) error
	// DropJob removes a job, whatever its Version.
	DropJob(JobKey) error
	// Job gives one job, or ErrNotFound.
	Job(JobKey) (*Job, error)
	// Jobs gives those of a kind, by name.
	Jobs(kind string) ([]Job, error)
}

// Schedule posts in a room at set times.
type Schedule struct {
	Room     int64           `json:"room"`
	Name     string          `json:"name"`
	Cron     string          `json:"cron"`
	Timezone string          `json:"timezone"`
	Paused   bool            `json:"paused,omitempty"`
	Changes  bool            `json:"changes,omitempty"`
	Post     json.RawMessage `json:"post"`

	// Due is the first tick that has not been dealt with. It moves in the commit that posts.
	Due    time.Time `json:"due"`
	Stalls int       `json:"stalls,omitempty"` // how many runs in a row have stalled
	Last   Run       `json:"last,omitzero"`
}

// Run is a schedule's last post, or why there was none.
type Run struct {
	At        time.Time `json:"at"`
	Root      int64     `json:"root,omitempty"`
	Error     string    `json:"error,omitempty"`
	Skipped   int       `json:"skipped,omitempty"`   // the ticks that found its thread open
	Counted   bool      `json:"counted,omitempty"`   // it is one of Stalls
	Unchanged bool      `json:"unchanged,omitempty"` // no document had changed
}

// Hook posts in a room when another program calls it.
type Hook struct {
	Room int64  `json:"room"`
	Name string `json:"name"`
	ID   string `json:"id"` // plain ASCII, unique in the store
	// Secret is kept as it is, since a signature cannot be checked with less.
	Secret  string          `json:"secret"`
	Post    json.RawMessage `json:"post"`
	Events  []string        `json:"events,omitempty"`
	Answers bool            `json:"answers,omitempty"`
	Recent  []time.Time     `json:"recent,omitempty"` // its last posts, for the limit on their rate
}

// Unattended holds schedules and hooks, by their room and words.Key of their names. They go with
// their room, whose lock whoever changes them holds. One that is not there is ErrNotFound.
type Unattended interface {
	Schedules(room int64) ([]Schedule, error)
	Schedule(room int64, name string) (*Schedule, error)
	PutSchedule(Schedule) error
	DeleteSchedule(room int64, name string) error
	// Seen gives what PutSeen last kept with a schedule: a digest of each document, by its path.
	Seen(room int64, name string) (map[string]string, error)
	PutSeen(room int64, name string, digests map[string]string) error

	Hooks(room int64) ([]Hook, error)
	Hook(id string) (*Hook, error)
	PutHook(Hook) error
	DeleteHook(id string) error
}
