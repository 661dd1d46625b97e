package test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/sqlite"
)

// mailbox takes the notices for "good". Any other of its addresses hangs.
type mailbox struct {
	others []string
	gone   bool
	nest   string // the only one that it wants, unless it is empty

	mu      sync.Mutex
	down    bool
	tries   []time.Time
	notices []unattended.Notice
}

func (m *mailbox) Addresses(nest string, _ unattended.Occasion, _ crows.Message) []string {
	if m.nest != "" && m.nest != nest {
		return nil
	}
	return append(slices.Clip(m.others), "good")
}

func (m *mailbox) Notify(ctx context.Context, address string, n unattended.Notice) error {
	if address != "good" {
		<-ctx.Done()
		return ctx.Err()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tries = append(m.tries, time.Now())
	if m.gone {
		return unattended.ErrAddressGone
	}
	if m.down {
		return errors.New("it is down")
	}
	m.notices = append(m.notices, n)
	return nil
}

func (m *mailbox) setDown(down bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.down = down
}

func (m *mailbox) taken() []unattended.Notice {
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.notices
}

func openAt(t *testing.T, home string) *crows.Store {
	s := must(sqlite.Open(t.Context(), filepath.Join(home, "crows.db")))
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func TestEachOccasionHasOneNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{others: []string{"hanging"}}
		r, _ := withTools(t, crows.WithNotifier(box))
		seen := 0
		expect := func(what string, types ...unattended.Occasion) (last unattended.Notice) {
			t.Helper()
			var got []unattended.Occasion
			for _, last = range box.taken()[seen:] {
				got = append(got, last.Type)
			}
			seen += len(got)
			equal(t, what, got, types)
			return last
		}
		r.brain.script("Hugin", "yes")
		r.say("nobody answers this")
		must(r.View().Asides.Aside(r.ctx, asides.Aside{Crow: "Hugin", Post: crows.Post{Body: "hi"}}))
		expect("a say and an aside")
		for range 20 { // more than may hang at once
			thread := r.ask("@Hugin go")
			equal(t, "thread", expect("an answer", unattended.OnSettled).Thread, thread)
		}

		r.brain.script("Hugin", "")
		stalled := r.ask("@Hugin go")
		r.brain.script("Hugin", "yes")
		expect("a stall", unattended.OnStalled)
		r.retry(stalled.Message)
		expect("its retry", unattended.OnSettled)

		r.brain.script("Hugin", using("write", "read", "write"), "done")
		waiting := r.start("@Hugin note it")
		approvals := expect("tools", unattended.OnApproval).Approvals
		equal(t, "approvals", approvals, must(r.Approvals(r.ctx)))
		r.restart()
		check(r.Approve(r.ctx, approvals[0].ID, true))
		expect("a restart, and one of two")
		must(r.Cancel(r.ctx, "n", waiting.ID))
		expect("a cancel", unattended.OnStalled)

		r.send(crows.Post{Body: "a post", Steps: []crows.Step{{ID: "draft", Task: "Write.", Confirm: true}}})
		check(r.Approve(r.ctx, expect("a draft", unattended.OnApproval).Approvals[0].ID, true))
		expect("its confirmation", unattended.OnSettled)

		r.brain.script("Hugin", writes("half"))
		edit := r.send(crows.Post{Body: "@Hugin typo", Replaces: r.start("@Hugin tpyo").ID})
		expect("an edit")
		must(r.Erase(r.ctx, "n", edit.ID))
		expect("an erasure")
	})
}

func TestANoticeOutlastsFailuresAndLeavesOutWhatIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{down: true}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", "the-secret")
		thread := r.ask("@Hugin go")
		pass(10 * time.Second)
		unsent := must(r.View().Unattended.UnsentNotices(r.ctx))[0]
		equal(t, "unsent", []any{unsent.Failures, unsent.Error, unsent.Nest, unsent.Thread}, []any{3, "it is down", "n", thread.Message.ID})

		must(r.Erase(r.ctx, "n", thread.Replies[0].ID))
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("renamed")}))
		box.setDown(false)
		r.downUntil("2001-01-01 00:00:00")
		equal(t, "sent", []any{len(box.taken()), box.taken()[0].ID, len(must(r.View().Unattended.UnsentNotices(r.ctx)))}, []any{1, unsent.ID, 0})
		holds(t, string(must(json.Marshal(box.taken()))), "@Hugin go", `"nest":"renamed"`, "!the-secret")
	})
}

func TestANoticeIsTriedForADayAndShownForAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{down: true}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", "yes")
		r.ask("@Hugin one")
		r.ask("@Hugin two")
		pass(20 * time.Minute)
		r.downUntil("2000-01-01 23:40:00")
		equal(t, "given up within the day", must(r.View().Unattended.UnsentNotices(r.ctx))[0].GivenUp, false)
		pass(50 * time.Minute)
		unsent, tries := must(r.View().Unattended.UnsentNotices(r.ctx)), len(box.tries)
		equal(t, "given up", []any{unsent[0].GivenUp, unsent[0].Error, box.tries[tries-1].Sub(box.tries[0]).Round(time.Hour)}, []any{true, "it is down", day})

		box.setDown(false)
		check(r.View().Unattended.RetryNotice(r.ctx, unsent[0].ID))
		equal(t, "retried", box.taken()[0].ID, unsent[0].ID)
		r.downUntil("2000-01-08 00:00:00")
		equal(t, "still shown", len(must(r.View().Unattended.UnsentNotices(r.ctx))), 1)
		r.downUntil("2000-01-10 00:00:00")
		equal(t, "gone", []int{len(must(r.View().Unattended.UnsentNotices(r.ctx))), len(box.tries)}, []int{0, tries + 1})
	})
}

func TestAProcessThatRunsNothingQueuesNotices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", gated(nil, ""))
		asked := r.start("@Hugin go")
		command := must(crows.New(openAt(t, filepath.Dir(r.path)), nil, r.limits, crows.WithNotifier(&mailbox{}), crows.WithPlugs(plug.Set{Idle: true})))
		must(command.Cancel(r.ctx, "n", asked.ID))
		check(command.Close(r.ctx))
		pass(time.Second)
		equal(t, "notices", len(box.taken()), 1)
	})
}

func TestAnAddressThatIsGoneIsTriedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{gone: true}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", "yes")
		r.ask("@Hugin one")
		pass(20 * time.Minute)
		equal(t, "shown as given up", must(r.View().Unattended.UnsentNotices(r.ctx))[0].GivenUp, true)
		r.downUntil("2000-01-10 00:00:00")
		equal(t, "notices and tries", []int{len(must(r.View().Unattended.UnsentNotices(r.ctx))), len(box.tries)}, []int{0, 1})
	})
}

func TestNoticesFollowARenamedNest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{nest: "n"}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", "yes")
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("renamed")}))
		must(r.Post(r.ctx, "renamed", crows.Post{Body: "@Hugin one"}))
		equal(t, "notices", len(box.taken()), 1)
		r.nest("n")
		must(r.Post(r.ctx, "renamed", crows.Post{Body: "@Hugin two"}))
		equal(t, "notices, once another nest has the name", len(box.taken()), 1)
	})
}
