package unattended

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/nest/approvals"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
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
	Thread    thread.Thread        `json:"thread"`
	Approvals []approvals.Approval `json:"approvals,omitempty"` // those that it is about, if they still wait
	Note      string               `json:"note,omitempty"`      // such as that its schedule has paused itself
}

// Sources gives the words by which an address can ask for the notices of a thread that begins with this message.
func Sources(first record.Message) (sources []string) {
	switch {
	case first.Schedule != "":
		sources = []string{"schedules", "schedule:" + first.Schedule}
	case first.Hook != "":
		sources = []string{"hooks", "hook:" + first.Hook}
	case first.Mode != record.AsWorkflow:
		return []string{"chat"}
	}
	if first.Mode == record.AsWorkflow {
		sources = append(sources, "workflows")
	}
	return sources
}

// ErrAddressGone is in the error of an address which says that it does not exist.
var ErrAddressGone = errors.New("this notice is not tried again")

// Notifier sends notices. It is safe for concurrent use.
type Notifier interface {
	// Addresses names those who want such a notice, of a thread with this first message. It runs inside a commit, so it must not block.
	// The names are stored and shown.
	Addresses(nest string, on Occasion, first record.Message) []string
	// Notify sends a notice. If it fails, its error is shown, and but for ErrAddressGone it is called again for a day.
	Notify(ctx context.Context, address string, n Notice) error
}

const (
	// NoticeJob sends one notice to one address.
	NoticeJob = "notice"
	// A notice is tried for noticeTries, and then shown for noticeKept.
	noticeTries, noticeKept = 24 * time.Hour, 7 * 24 * time.Hour
	// NoticeLinger lets a try end while the flock closes, which saves sending it twice.
	NoticeLinger = 2 * time.Second
	// noticesAtOnce bounds the connections to one address, which may have a day's notices waiting.
	noticesAtOnce = 8
)

// queuedNotice is a notice in the store. The text is read when it is sent, so erasing covers it.
type queuedNotice struct {
	Address  string    `json:"address"`
	Type     Occasion  `json:"type"`
	At       time.Time `json:"at"`
	Root     int64     `json:"root"`
	Upto     int64     `json:"upto"`           // the nest's last seq
	Turn     int       `json:"turn,omitempty"` // that waits for approval
	Note     string    `json:"note,omitempty"`
	Schedule string    `json:"schedule,omitempty"` // that could not post, so that there is no thread
}

// Listener hears of changes to threads, inside their commits. Notifier may be nil.
type Listener struct{ Notifier Notifier }

// AwaitsApproval queues the notices of a turn that now waits for a person.
func (l Listener) AwaitsApproval(e *thread.Tx, turn int) error {
	return l.notify(e, e.Root().Message, queuedNotice{Type: OnApproval, Turn: turn})
}

// Settled tells a thread's schedule how it has ended, and queues its notices.
func (l Listener) Settled(e *thread.Tx) error {
	if l.Notifier == nil && e.Root().Schedule == "" {
		return nil
	}
	stall := standingStall(e.Thread)
	note, err := countRun(e, stall)
	if err != nil {
		return err
	}
	return l.notify(e, e.Root().Message, queuedNotice{Type: occasionOf(stall), Note: note})
}

// notify queues a notice for each address that wants it. An aside has none.
func (l Listener) notify(e *thread.Tx, first record.Message, n queuedNotice) error {
	if l.Notifier == nil || e.Room.Hidden != nil {
		return nil
	}
	n.At, n.Root, n.Upto = record.Now(), first.Seq, e.Room.LastSeq
	addresses, err := l.addresses(e, n.Type, first)
	if err != nil {
		return err
	}
	for _, address := range addresses {
		n.Address = address
		data, err := json.Marshal(n)
		if err != nil {
			return err
		}
		job := store.Job{JobKey: store.JobKey{Kind: NoticeJob, Name: "msg_" + rand.Text()}, Room: e.Room.ID, Data: string(data)}
		if err := e.Store.QueueJob(job); err != nil {
			return err
		}
	}
	return nil
}

// addresses gives those that want a nest's notices, also by a former name that no other nest has taken.
func (l Listener) addresses(e *thread.Tx, on Occasion, first record.Message) ([]string, error) {
	addresses := l.Notifier.Addresses(e.Room.Name, on, first)
	if len(e.Room.FormerNames) == 0 {
		return addresses, nil
	}
	rooms, err := e.Store.Rooms()
	for _, name := range e.Room.FormerNames {
		if slices.ContainsFunc(rooms, func(room record.Room) bool { return words.Same(room.Name, name) }) {
			continue
		}
		addresses = words.AppendNew(addresses, l.Notifier.Addresses(name, on, first)...)
	}
	return addresses, err
}

// standingStall gives the first of a thread's stalls that has not been retried, or "".
func standingStall(t record.Thread) record.Stall {
	if turn, ok := turns.Unretried(t); ok {
		return t.Entry(turn.Answer).Stall
	}
	return ""
}

func occasionOf(stall record.Stall) Occasion {
	if stall != "" {
		return OnStalled
	}
	return OnSettled
}

// Sender sends notices.
type Sender struct {
	Store    store.Store
	Notifier Notifier

	slots sync.Map // of an address to a channel, with room for each of noticesAtOnce
}

// Send makes one try. After a day of failures, or if the address is gone, it leaves the notice to be seen, and when the
// time for that is over, it ends it.
func (p *Sender) Send(ctx context.Context, job store.Job) error {
	var queued queuedNotice
	if err := json.Unmarshal([]byte(job.Data), &queued); err != nil || givenUp(job) {
		return err
	}
	known, _ := p.slots.LoadOrStore(queued.Address, make(chan struct{}, noticesAtOnce))
	slots := known.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	n, err := store.Transact(ctx, p.Store.Read, func(tx store.Tx) (Notice, error) { return queued.notice(tx, job) })
	if err != nil {
		return store.UnlessGone(err)
	}
	err = p.Notifier.Notify(ctx, queued.Address, n)
	if errors.Is(err, ErrAddressGone) || err != nil && job.Failures > 0 && time.Since(job.FailingSince) >= noticeTries {
		return jobs.After(noticeKept, err)
	}
	return err
}

func givenUp(job store.Job) bool {
	return job.Failures > 0 && job.Due.Sub(job.FailingSince) >= noticeKept
}

func (q queuedNotice) notice(tx store.Tx, job store.Job) (Notice, error) {
	if q.Schedule != "" {
		return q.ofRefusal(tx, job)
	}
	t, err := tx.Thread(job.Room, q.Root)
	if err != nil {
		return Notice{}, err
	}
	if withdrawn := t.Root().Erased || t.Root().Until != 0; withdrawn && q.Type == OnStalled && standingStall(t) == record.StallCancelled {
		return Notice{}, store.ErrNotFound // an edit or an erasure stopped it, which is no alarm
	}
	n := Notice{ID: job.Name, Type: q.Type, Nest: t.Room.Name, Thread: thread.Of(t), Note: q.Note}
	n.Thread.Replies = slices.DeleteFunc(n.Thread.Replies, func(m record.Message) bool { return m.Seq > q.Upto })
	n.Thread.Settled = q.Type != OnApproval
	if q.Type == OnApproval {
		n.Approvals, err = approvals.Of(t, t.Turns[q.Turn])
	}
	return n, err
}

// ofRefusal has, in place of a thread, the message that a schedule could not post.
func (q queuedNotice) ofRefusal(tx store.Tx, job store.Job) (Notice, error) {
	room, err := tx.RoomByID(job.Room)
	if err != nil {
		return Notice{}, err
	}
	s, err := tx.Schedule(job.Room, q.Schedule)
	if err != nil {
		return Notice{}, err
	}
	var post record.Post
	err = json.Unmarshal(s.Post, &post)
	unposted := record.Message{Nest: room.Name, Author: record.Owner, Kind: record.Request, Body: post.Body, Schedule: s.Name, CreatedAt: q.At}
	return Notice{ID: job.Name, Type: q.Type, Nest: room.Name, Note: q.Note, Thread: thread.Thread{Message: unposted, Replies: []record.Message{}, Settled: true}}, err
}
