package store

import "time"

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
