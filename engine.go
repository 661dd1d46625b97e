package crows

import (
	"context"
	"errors"
	"sync"

	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/jobs"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/internal/turn/worker"
)

// engine runs this process's turns, one worker for each, and its background work.
type engine struct {
	*worker.Shared

	house *house.House
	plugs plug.Set
	jobs  *jobs.Runner

	drain, kill context.CancelFunc // end Open and Alive
	closeOnce   sync.Once

	mu      sync.Mutex
	running map[record.TurnKey]runningWorker
	ended   bool
	group   sync.WaitGroup
}

type runningWorker struct {
	*worker.Worker

	stop context.CancelCauseFunc
}

func newEngine(h *house.House, plugs plug.Set, notifier unattended.Notifier, drain, kill context.CancelFunc) *engine {
	h.Ticker = unattended.Ticker{Store: h.Workers.Store, Poster: h.Poster, Notifier: notifier, ReadFolders: plugs.ReadFolders}
	en := &engine{Shared: h.Workers, house: h, plugs: plugs, drain: drain, kill: kill, running: map[record.TurnKey]runningWorker{}}
	en.jobs = jobs.New(en.Alive, en.Store, en.Log, en.jobKinds(notifier))
	return en
}

// jobKinds gives the background work that the engine does. A commit asks for some with QueueJob.
func (en *engine) jobKinds(notifier unattended.Notifier) map[string]jobs.Kind {
	kinds := map[string]jobs.Kind{
		library.EmbedJob: {Run: en.Library.EmbedRoom},
		topics.EraseJob: {Run: func(ctx context.Context, job store.Job) error {
			return topics.Erase(ctx, en.Store, en.Threads, Owner, job.Room, job.Name)
		}},
	}
	if !en.plugs.Brief {
		kinds[library.RereadJob] = jobs.Kind{Run: en.Library.Reread}
		kinds[unattended.TickJob] = jobs.Kind{Run: func(ctx context.Context, job store.Job) error {
			en.beforeTurn()
			return en.house.Ticker.Tick(ctx, job)
		}}
	}
	if notifier != nil {
		sender := &unattended.Sender{Store: en.Store, Notifier: notifier}
		kinds[unattended.NoticeJob] = jobs.Kind{Run: sender.Send, Linger: unattended.NoticeLinger}
	}
	return kinds
}

func (en *engine) beforeTurn() {
	if en.plugs.BeforeTurn != nil {
		en.plugs.BeforeTurn()
	}
}

// embedAll is left to a process that runs turns and lasts.
func (en *engine) embedAll() error {
	if en.plugs.Idle || en.plugs.Brief {
		return nil
	}
	return en.Library.EmbedAll()
}

// start takes up the store's open turns, and from then on each that a commit opens.
func (en *engine) start() error {
	closer := en.house.AsideCloser()
	if err := closer.Sweep(en.Alive, asides.AbandonedAfter); err != nil {
		return err
	}
	if err := en.embedAll(); err != nil {
		return err
	}
	if !en.plugs.Brief {
		if err := en.Library.RereadAll(); err != nil { // such as on a full disk, which must not keep it from starting
			en.Log.Warn("documents are not read again until the next start", "error", err)
		}
	}
	return en.Store.Start(en.Alive, store.Host{
		Alone:   func() error { return closer.Sweep(en.Alive, 0) },
		Take:    en.triggerResponse,
		Runs:    en.jobs.Runs,
		TakeJob: en.jobs.Take,
		Hear:    en.hear,
	})
}

// hear passes the store's news on to watchers, and acts on what concerns this process.
func (en *engine) hear(n store.News) {
	switch {
	case n.Subject == store.Logged && n.Message != nil:
		en.Library.EmbedSoon(n.Room)
	case n.Subject == store.Poked, n.Subject == store.Missed:
		en.poke(n)
	case n.EndedTurn != nil:
		en.plugs.Observer.TurnEnded(*n.EndedTurn)
	case n.SettledThread != nil:
		en.plugs.Observer.ThreadSettled(*n.SettledThread)
	}
	en.Library.Tables.Hear(n)
	en.house.Hub.Hear(n)
}

// close starts nothing new, and gives what is under way until grace ends.
func (en *engine) close(grace context.Context) {
	en.closeOnce.Do(func() {
		en.drain()
		defer context.AfterFunc(grace, en.kill)()
		en.wait()
		en.kill()
		if !en.plugs.Idle {
			en.Store.Stop()
		}
	})
}

// wait takes no more turns, and returns when the last worker has ended, and then the last job.
func (en *engine) wait() {
	en.mu.Lock()
	en.ended = true
	en.mu.Unlock()
	en.group.Wait()
	en.jobs.Close()
}

// triggerResponse starts a worker on an open turn. The store calls it after the commit that opened
// the turn, and at a start for every turn that was left open.
func (en *engine) triggerResponse(turn record.Turn) {
	en.mu.Lock()
	defer en.mu.Unlock()
	old, taken := en.running[turn.TurnKey]
	if en.ended || taken && old.Epoch >= turn.Epoch {
		return
	}
	if taken {
		old.stop(store.ErrStale)
	}
	ctx, stop := context.WithCancelCause(en.Alive)
	w := worker.New(en.Shared, turn)
	en.running[turn.TurnKey] = runningWorker{w, stop}
	en.group.Go(func() {
		defer stop(nil)
		en.beforeTurn()
		w.Run(ctx, responder{w}.respond)
		en.mu.Lock()
		defer en.mu.Unlock()
		if en.running[turn.TurnKey].Worker == w {
			delete(en.running, turn.TurnKey)
		}
	})
}

// poke stops the workers whose turns were closed or taken over, and wakes the others.
func (en *engine) poke(n store.News) {
	en.mu.Lock()
	defer en.mu.Unlock()
	for key, w := range en.running {
		if en.ended || n.Room != 0 && n.Room != key.Room || n.Root != 0 && n.Root != key.Root {
			continue
		}
		en.group.Go(func() {
			err := en.Persist(en.Open, func() error {
				turn, err := en.StoredTurn(en.Open, key)
				if errors.Is(err, store.ErrNotFound) || err == nil && w.Lost(turn) {
					return store.ErrStale
				}
				return err
			})
			if errors.Is(err, store.ErrStale) {
				w.stop(err)
			}
			w.Poked.Raise()
		})
	}
}
