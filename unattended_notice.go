package crows

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/jobs"
)

// Occasion is what a notice tells of.
type Occasion string

// The occasions of a notice.
const (
	OnSettled  Occasion = "settled"  // a thread has all its answers
	OnStalled  Occasion = "stalled"  // it has ended with a stall that no retry has made good
	OnApproval Occasion = "approval" // it waits for a person's word
)

// Notice tells someone who is not watching of a thread.
type Notice struct {
	ID   string   `json:"-"` // the same at each try
	Type Occasion `json:"type"`
	Nest string   `json:"nest"`
	// Thread is as it was on the occasion, less what has been erased since.
	Thread    Thread     `json:"thread"`
	Approvals []Approval `json:"approvals,omitempty"` // those that it is about, if they still wait
	Note      string     `json:"note,omitempty"`      // such as that its schedule has paused itself
}

// Notifier sends notices. It is safe for concurrent use.
type Notifier interface {
	// Addresses names those who want such a notice. It runs inside a commit, so it must not block.
	// The names are stored and shown.
	Addresses(nest string, on Occasion) []string
	// Notify sends a notice. If it fails, it is called again for a day, and its error is shown.
	Notify(ctx context.Context, address string, n Notice) error
}

// WithNotifier has each notice queued in the commit that causes it, and sent at least once.
func WithNotifier(n Notifier) Option { return func(o *options) { o.notifier = n } }

const (
	noticeJob = "notice"
	// A notice is tried for noticeTries, and then shown for noticeKept.
	noticeTries, noticeKept = 24 * time.Hour, 7 * 24 * time.Hour
	// noticeLinger lets a try end while the flock closes, which saves sending it twice.
	noticeLinger = 2 * time.Second
	// noticesAtOnce bounds the connections to one address, which may have a day's notices waiting.
	noticesAtOnce = 8
)

// queuedNotice is a notice in the store. The text is read when it is sent, so erasing covers it.
type queuedNotice struct {
	Address string    `json:"address"`
	Type    Occasion  `json:"type"`
	At      time.Time `json:"at"`
	Root    int64     `json:"root"`
	Upto    int64     `json:"upto"`           // the nest's last seq
	Turn    int       `json:"turn,omitempty"` // that waits for approval
	Note    string    `json:"note,omitempty"`
}

// settle does what follows from the end of a thread's last turn.
func (e *threadTx) settle() error {
	e.tx.Announce(store.News{Subject: store.Settled, Room: e.Room.ID, Root: e.Root().Seq})
	if e.notifier == nil && e.Root().Schedule == "" {
		return nil
	}
	stall := standingStall(e.Thread)
	note, err := e.countRun(stall)
	if err != nil {
		return err
	}
	return e.notify(queuedNotice{Type: occasionOf(stall), Note: note})
}

// notify queues a notice for each address that wants it. An aside has none.
func (e *threadTx) notify(n queuedNotice) error {
	if e.notifier == nil || e.Room.Hidden != nil {
		return nil
	}
	n.At, n.Root, n.Upto = now(), e.Root().Seq, e.Room.LastSeq
	for _, address := range e.notifier.Addresses(e.Room.Name, n.Type) {
		n.Address = address
		data, err := json.Marshal(n)
		if err != nil {
			return err
		}
		job := store.Job{JobKey: store.JobKey{Kind: noticeJob, Name: "msg_" + rand.Text()}, Room: e.Room.ID, Data: string(data)}
		if err := e.tx.QueueJob(job); err != nil {
			return err
		}
	}
	return nil
}

// standingStall gives the first of a thread's stalls that has not been retried, or "".
func standingStall(t record.Thread) Stall {
	if turn, ok := turns.Unretried(t); ok {
		return t.Entry(turn.Answer).Stall
	}
	return ""
}

func occasionOf(stall Stall) Occasion {
	if stall != "" {
		return OnStalled
	}
	return OnSettled
}

// postman sends notices.
type postman struct {
	*Flock

	seats sync.Map // of an address to a channel, with a place for each of noticesAtOnce
}

// send makes one try. After a day of failures it leaves the notice to be seen, and when the
// time for that is over, it ends it.
func (p *postman) send(ctx context.Context, job store.Job) error {
	var queued queuedNotice
	if err := json.Unmarshal([]byte(job.Data), &queued); err != nil || givenUp(job) {
		return err
	}
	known, _ := p.seats.LoadOrStore(queued.Address, make(chan struct{}, noticesAtOnce))
	seats := known.(chan struct{})
	select {
	case seats <- struct{}{}:
		defer func() { <-seats }()
	case <-ctx.Done():
		return ctx.Err()
	}
	n, err := read(ctx, p.Flock, func(tx store.Tx) (Notice, error) { return queued.notice(tx, job) })
	if err != nil {
		return unlessGone(err)
	}
	err = p.notifier.Notify(ctx, queued.Address, n)
	if err != nil && job.Failures > 0 && time.Since(job.FailingSince) >= noticeTries {
		return jobs.After(noticeKept, err)
	}
	return err
}

func givenUp(job store.Job) bool {
	return job.Failures > 0 && job.Due.Sub(job.FailingSince) > noticeKept
}

func (q queuedNotice) notice(tx store.Tx, job store.Job) (Notice, error) {
	t, err := tx.Thread(job.Room, q.Root)
	if err != nil {
		return Notice{}, err
	}
	if withdrawn := t.Root().Erased || t.Root().Until != 0; withdrawn && q.Type == OnStalled && standingStall(t) == StallCancelled {
		return Notice{}, store.ErrNotFound // an edit or an erasure stopped it, which is no alarm
	}
	n := Notice{ID: job.Name, Type: q.Type, Nest: t.Room.Name, Thread: publicThread(t), Note: q.Note}
	n.Thread.Replies = slices.DeleteFunc(n.Thread.Replies, func(m Message) bool { return m.Seq > q.Upto })
	n.Thread.Settled = q.Type != OnApproval
	if q.Type == OnApproval {
		n.Approvals, err = approvalsOf(t, t.Turns[q.Turn])
	}
	return n, err
}
