package test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/plug"
)

const day = 24 * time.Hour

var aNote = crows.Post{Body: "a note", Kind: crows.Say}

// pass lets time go by, with all that falls due in it. The fake clock starts with the year 2000.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) schedule(cron, zone string, post crows.Post) {
	must(r.View().Unattended.PutSchedule(r.ctx, "n", unattended.Schedule{Name: "tick", Cron: cron, Timezone: zone, Post: post}))
}

func (r *rig) scheduled() unattended.Schedule {
	return must(r.View().Unattended.Schedule(r.ctx, "n", "Tick"))
}

// ticks gives the times of the scheduled posts, in UTC.
func (r *rig) ticks(layout string) string {
	var times []string
	for _, m := range r.log() {
		if m.Schedule == "tick" && m.Author == crows.Owner {
			times = append(times, m.CreatedAt.UTC().Format(layout))
		}
	}
	return strings.Join(times, ", ")
}

// downUntil stops the flock, and starts it again at a time.
func (r *rig) downUntil(moment string) {
	r.crash()
	time.Sleep(time.Until(must(time.Parse(time.DateTime, moment))))
	r.restart()
	synctest.Wait()
}

func TestSchedulesKeepToTheCalendar(t *testing.T) {
	for name, c := range map[string]struct {
		cron, zone, from string
		span             time.Duration
		want             string
	}{
		"a skipped time runs after the gap": {"30 2 * * *", "Europe/Berlin", "2027-03-28 00:25:00", 70 * time.Minute, "Mar 28 01:00"},
		"a repeated time runs once":         {"0,30 2,3 * * *", "Europe/Berlin", "2027-10-31 00:25:00", 100 * time.Minute, "Oct 31 00:30, Oct 31 02:00"},
		"29 February":                       {"0 0 29 2 *", "", "2028-02-28 23:59:00", 2 * time.Minute, "Feb 29 00:00"},
		"and no other day for it":           {"0 0 29 2 *", "", "2027-02-28 23:59:00", 2 * time.Minute, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				r.downUntil(c.from)
				r.schedule(c.cron, c.zone, aNote)
				pass(c.span)
				equal(t, "ticks", r.ticks("Jan 2 15:04"), c.want)
			})
		})
	}
}

func TestAYearOfDowntimeMakesOnePost(t *testing.T) {
	for _, cron := range []string{"* * * * *", "@every 1m"} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			r.schedule(cron, "", aNote)
			r.downUntil("2001-01-01 00:00:20")
			r.restart()
			pass(50 * time.Second)
			equal(t, cron, r.ticks(time.DateTime), "2001-01-01 00:00:20, 2001-01-01 00:01:00")
		})
	}
}

// Each bubble starts at the same moment, so to the store the second one's clock has been set back.
func TestAClockSetBackRepeatsNoTick(t *testing.T) {
	home := t.TempDir()
	for _, span := range []time.Duration{150 * time.Second, 190 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			r := &rig{t: t, ctx: t.Context(), store: openAt(t, home)}
			r.Flock = must(crows.New(r.store, nil, crows.DefaultGuardrails()))
			defer r.crash()
			_, _ = r.CreateNest(r.ctx, crows.Nest{Name: "n"}) // the second time it is there
			r.schedule("* * * * *", "", aNote)
			pass(span)
			equal(t, "ticks", r.ticks("15:04"), map[bool]string{false: "00:01, 00:02", true: "00:01, 00:02, 00:03"}[span > 3*time.Minute])
		})
	}
}

func TestATicksJobThatIsRunAgainPostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.schedule("@every 10s", "", aNote)
		pass(10 * time.Second)
		check(store.Unwrap(r.store).Write(r.ctx, func(tx store.Tx) error {
			job := must(tx.Jobs("tick"))[0]
			job.Due = time.Time{}
			return tx.QueueJob(job)
		}))
		pass(10 * time.Second)
		equal(t, "ticks", r.ticks("05"), "10, 20")
	})
}

func TestRunsNeverPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, "Hugin"), make(chan struct{})
		r.brain.script("Hugin", gated(gate, "news"))
		r.schedule("@every 10s", "", crows.Post{Body: "@Hugin the news"})
		pass(35 * time.Second)
		last := r.scheduled().Last
		equal(t, "last", []any{last.Outcome, last.Skipped, last.Message}, []any{"running", 2, r.log()[0].ID})
		equal(t, "by hand", codeOf(r.View().Unattended.RunSchedule(r.ctx, "n", "tick")), crows.CodeConflict)
		close(gate)
		pass(time.Second)
		must(r.View().Unattended.RunSchedule(r.ctx, "n", "tick"))
		pass(5 * time.Second)
		equal(t, "ticks", r.ticks("05"), "10, 36, 40")
		equal(t, "last", r.scheduled().Last.Outcome, "settled")
	})
}

func TestFiveStallsInARowPauseASchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := &mailbox{}
		r := newRig(t, "Hugin", crows.WithNotifier(box))
		r.brain.script("Hugin", "", "", "", "", "", "", "news", "")
		r.schedule("@every 1m", "", crows.Post{Body: "@Hugin the news"})
		pass(20 * time.Minute)
		log, s := r.log(), r.scheduled()
		var outcomes string
		for _, n := range box.taken() {
			outcomes += string(n.Type[:2]) + " "
		}
		if !strings.HasSuffix(outcomes, "st se st st st st st ") {
			t.Errorf("the runs ended %s", outcomes)
		}
		equal(t, "schedule", []any{s.Paused, s.PausedBecause, len(s.Next), s.Last.Stall}, []any{true, "it stalled 5 times in a row", 0, crows.StallEmptyReply})
		holds(t, log[len(log)-1].Body, "tick has stalled 5 times", "resume")
		equal(t, "note", box.taken()[len(box.taken())-1].Note, log[len(log)-1].Body)

		must(r.View().Unattended.PauseSchedule(r.ctx, "n", "tick", false))
		pass(time.Minute)
		for range 5 {
			r.retry(r.log()[len(log)])
		}
		equal(t, "paused by retries of one run", r.scheduled().Paused, false)
	})
}

func TestAPostThatHasBecomeInvalidShowsInLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", "news")
		r.schedule("@every 1m", "", crows.Post{Body: "the news", To: "Hugin"})
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Members: &[]string{}}))
		pass(time.Minute)
		equal(t, "outcome", r.scheduled().Last.Outcome, "refused")
		holds(t, r.scheduled().Last.Error, "Hugin is not in the nest")
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Members: &[]string{"Hugin"}}))
		pass(time.Minute)
		equal(t, "ticks", r.ticks("04"), "02")
	})
}

func TestAScheduleFollowsChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.schedule("@every 10s", "", aNote)
		pass(5 * time.Second)
		r.schedule("@every 10s", "", aNote)
		must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("renamed")}))
		pass(7 * time.Second)
		must(r.UpdateNest(r.ctx, "renamed", crows.NestPatch{Name: new("n")}))
		must(r.View().Unattended.PauseSchedule(r.ctx, "n", "tick", true))
		pass(20 * time.Second)
		must(r.View().Unattended.PauseSchedule(r.ctx, "n", "tick", false))
		pass(11 * time.Second)
		r.schedule("@every 2s", "", aNote)
		pass(3 * time.Second)
		check(r.View().Unattended.DeleteSchedule(r.ctx, "n", "TICK"))
		pass(10 * time.Second)
		equal(t, "ticks", r.ticks("05"), "10, 42, 45")

		r.schedule("@every 1s", "", aNote)
		check(r.DeleteNest(r.ctx, "n"))
		r.nest("n")
		pass(5 * time.Second)
		equal(t, "in a new nest of that name", []int{len(r.log()), len(must(r.View().Unattended.Schedules(r.ctx, "n")))}, []int{0, 0})
	})
}

func TestACommandLeavesSchedulesToTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, crows.WithPlugs(plug.Set{Brief: true}))
		r.schedule("@every 10s", "", aNote)
		pass(15 * time.Second)
		r.opts = nil
		r.restart()
		synctest.Wait()
		equal(t, "ticks", r.ticks("05"), "15")
	})
}

func TestAHookPostsOnceForEachKeyAndKeepsToItsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		hook := must(r.View().Unattended.PutHook(r.ctx, "n", unattended.Hook{Name: "in", Post: aNote}))
		call := func(key, text string) (string, error) {
			thread, err := r.View().Unattended.CallHook(r.ctx, hook.ID, key, func(called unattended.Hook) ([]crows.Upload, error) {
				equal(t, "secret", called.Secret, hook.Secret)
				return notes(text), nil
			})
			return thread.Message.ID, err
		}
		first := must(call("k", "one"))
		for range 59 {
			must(call("", "more"))
		}
		r.restart()
		equal(t, "the 61st", codeOf(call("late", "more")), crows.CodeTooFast)
		must(r.Erase(r.ctx, "n", first))
		equal(t, "a repeat, with what cannot be attached", must(call("k", "\x00\x01\x02")), first)

		pass(time.Minute)
		equal(t, "secret of a change", must(r.View().Unattended.PutHook(r.ctx, "n", unattended.Hook{Name: "IN", Post: crows.Post{Body: "changed", Kind: crows.Say}})).Secret, "")
		must(call("late", "more"))
		equal(t, "last", []any{len(r.log()), r.log()[60].Body, r.log()[60].Hook}, []any{61, "changed", "in"})
		check(r.View().Unattended.DeleteHook(r.ctx, "n", "in"))
		_, err := r.View().Unattended.CallHook(r.ctx, hook.ID, "k", func(unattended.Hook) ([]crows.Upload, error) { return nil, errors.New("asked") })
		equal(t, "deleted", crows.CodeOf(err), crows.CodeNotFound)
	})
}
