package eval

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
)

// stallsInARow is how many questions may stall, with no answer between them, before a run stops.
// A bad key and a question that the provider dislikes have the same code; only the first goes on.
const stallsInARow = 3

// Asker runs one aside, as asides.View.Aside does.
type Asker func(context.Context, asides.Aside) (asides.AsideResult, error)

// Work is what a run has left to do.
type Work struct {
	Questions int `json:"questions"`
	Done      int `json:"done"` // questions that every arm has answered
	Foreign   int `json:"-"`    // questions in the journal that are not in the plan
	// Failed attempts, claims and tool steps come on top of these.
	LeastCalls int `json:"calls"`
	MostCalls  int `json:"max_calls"`
}

// Progress is how far a run has come.
type Progress struct {
	Done, Stalled int   // questions, those of earlier runs included
	Calls         int64 // made by this run
}

// task is a question with the steps that it still needs.
type task struct {
	Question

	steps   []step
	retried bool // it stalled in an earlier run

	left    int
	stalled bool
}

// tasks puts earlier stalls last, so that they cannot keep a resumed run from the other questions.
func (p Plan) tasks(j *Journal) []*task {
	var fresh, again []*task
	for _, q := range p.Questions {
		t := &task{Question: q}
		for _, arm := range p.Arms {
			t.steps = append(t.steps, slices.DeleteFunc(p.steps(q, arm), j.answers)...)
		}
		t.left = len(t.steps)
		t.retried = slices.ContainsFunc(t.steps, func(s step) bool { return j.outcomes[s].Stall != "" })
		if t.retried {
			again = append(again, t)
		} else if t.left > 0 {
			fresh = append(fresh, t)
		}
	}
	return append(fresh, again...)
}

// Work says what Run would do.
func (p Plan) Work(j *Journal) Work {
	tasks := p.tasks(j)
	work := Work{Questions: len(p.Questions), Done: len(p.Questions) - len(tasks)}
	for _, t := range tasks {
		for _, s := range t.steps {
			least, most := p.calls(s)
			work.LeastCalls += least
			work.MostCalls += most
		}
	}
	foreign := map[string]bool{}
	for s := range j.outcomes {
		foreign[s.Question] = true
	}
	for _, q := range p.Questions {
		delete(foreign, q.id())
	}
	work.Foreign = len(foreign)
	return work
}

// Run asks what the journal lacks, up to parallel asides at once. It goes question by question, so
// that stopping early wastes little. An ended ctx is no error. watch is never called concurrently.
func (p Plan) Run(ctx context.Context, ask Asker, j *Journal, parallel int, watch func(Progress)) error {
	if err := j.begin(); err != nil {
		return err
	}
	defer j.file.Close()

	tasks := p.tasks(j)
	r := &run{journal: j, watch: watch, progress: Progress{Done: len(p.Questions) - len(tasks)}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	stopped := func() bool { return ctx.Err() != nil }
	for _, t := range tasks {
		for _, s := range t.steps {
			if stopped() {
				break
			}
			group.Go(func() error {
				if stopped() || r.gaveUp(t) {
					return nil
				}
				result, err := ask(ctx, p.aside(t.Question, s))
				if err != nil && !stopped() {
					return fmt.Errorf("line %d: %w", t.Line, err)
				}
				o := outcomeOf(t.Question, s, result)
				if o.Stall != "" && stopped() {
					return nil // cut short by the stop itself
				}
				return r.record(t, o)
			})
		}
	}
	return group.Wait()
}

type run struct {
	mu       sync.Mutex
	journal  *Journal
	watch    func(Progress)
	progress Progress
	streak   int // questions that have stalled since one was last finished
}

func (r *run) gaveUp(t *task) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return t.stalled
}

// record journals an outcome, and gives an error if the run cannot usefully go on.
func (r *run) record(t *task, o outcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Calls += o.Usage.Calls
	switch o.Stall {
	case crows.StallNoModel, crows.StallBudget, crows.StallUnknownCrow, crows.StallCancelled:
		return fmt.Errorf("stopped by a stall (%s) of %s", o.Stall, o.Cause)
	case "":
		if t.left--; t.left == 0 {
			r.progress.Done++
			r.streak = 0
		}
	default:
		if !t.stalled {
			r.progress.Stalled++
			if !t.retried {
				r.streak++
			}
		}
		t.stalled = true
	}
	if err := r.journal.add(o); err != nil {
		return err
	}
	r.watch(r.progress)
	if o.Stall != "" && r.streak >= stallsInARow {
		return fmt.Errorf("stopped after %d questions in a row stalled (%s); %s", stallsInARow, o.Stall, o.Cause)
	}
	return nil
}
