package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/store"
)

func (s *schedule) fail(format string, args ...any) {
	s.t.Helper()
	s.t.Errorf("CROWS_TEST_SEED=%d: %s", s.seed, fmt.Sprintf(format, args...))
}

func (s *schedule) log(ctx context.Context) []crows.Message {
	log, _, err := s.running[0].Messages(ctx, s.nest, crows.Page{After: new(int64(0)), Limit: 1000})
	check(err)
	return log
}

// check waits for every thread, and then holds the nest to the flock's promises.
func (s *schedule) check(ctx context.Context) {
	patience, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var threads []crows.Thread
	for _, m := range s.log(ctx) {
		if m.Thread != "" {
			continue
		}
		thread := s.settle(patience, m.ID)
		if threads = append(threads, thread); !thread.Settled {
			s.fail("the thread %s never settled", m.ID)
			return
		}
	}
	log, threaded := s.log(ctx), len(threads)
	s.excuse(log)
	s.checkTopics(ctx, log)
	for i, m := range log {
		if m.Seq != int64(i+1) {
			s.fail("message %d has seq %d", i+1, m.Seq)
		}
		if m.Erased && (m.Body != "" || m.Pinned) {
			s.fail("%s is erased, and has a body or a pin", m.ID)
		}
	}
	for _, m := range s.acknowledged {
		if !slices.ContainsFunc(log, func(l crows.Message) bool { return l.ID == m.ID && (l.Body == m.Body || s.erased[m.ID]) }) {
			s.fail("the acknowledged post %s is lost", m.ID)
		}
	}
	for _, thread := range threads {
		threaded += len(thread.Replies)
		s.checkTurns(ctx, thread)
		s.checkMaterial(ctx, thread)
		for _, m := range append(thread.Replies, thread.Message) {
			if m.Kind == crows.Request {
				s.checkRequest(thread, m)
			}
		}
	}
	if threaded != len(log) {
		s.fail("the log has %d messages, and its turns and posts account for %d", len(log), threaded)
	}
	s.brain.mu.Lock()
	defer s.brain.mu.Unlock()
	if s.brain.peak > s.limits.MaxCrowsInFlight {
		s.fail("%d calls ran in %d slots", s.brain.peak, s.limits.MaxCrowsInFlight)
	}
	if s.allowance > 0 && s.day == today() && len(s.brain.prompts) > s.allowance {
		s.fail("%d calls were made, and the daily limit left %d", len(s.brain.prompts), s.allowance)
	}
	s.tools.mu.Lock()
	defer s.tools.mu.Unlock()
	for _, wrong := range s.tools.wrongs {
		s.fail("the tool call %s", wrong)
	}
}

// settle waits for a thread, and turns down whatever asks for an approval meanwhile.
func (s *schedule) settle(ctx context.Context, id string) crows.Thread {
	for flock := s.running[0]; ; {
		for _, approval := range must(flock.Approvals(context.WithoutCancel(ctx))) {
			_ = flock.Approve(ctx, approval.ID, false) // its turn may have ended since
		}
		moment, cancel := context.WithTimeout(ctx, time.Second)
		thread := must(flock.Wait(moment, s.nest, id))
		cancel()
		if thread.Settled || ctx.Err() != nil {
			return thread
		}
	}
}

func (s *schedule) checkTurns(ctx context.Context, thread crows.Thread) {
	check(s.running[0].store.Read(ctx, func(tx store.Tx) error {
		room := must(tx.Room(s.nest))
		calls := 0
		turns := must(tx.Turns(room.ID, thread.Message.Seq))
		for _, turn := range turns {
			calls += turn.Calls
		}
		if len(turns) != len(thread.Replies) {
			s.fail("%s has %d turns and %d replies", thread.Message.ID, len(turns), len(thread.Replies))
		}
		if calls > s.limits.MaxCallsPerThread && !s.cancelled[thread.Message.ID] {
			s.fail("%s made %d calls of %d", thread.Message.ID, calls, s.limits.MaxCallsPerThread)
		}
		return nil
	}))
	relays := slices.DeleteFunc(slices.Clone(thread.Replies), func(m crows.Message) bool { return m.Kind != crows.Request })
	if len(relays) > s.limits.MaxHops {
		s.fail("%s has %d relays", thread.Message.ID, len(relays))
	}
}

// checkRequest looks at the log alone, as a person would: everyone asked has had a last word, and
// nobody has answered twice.
func (s *schedule) checkRequest(thread crows.Thread, request crows.Message) {
	type debt struct {
		crow  string
		round int
	}
	answers, stalls, lastRound := map[debt]int{}, map[debt]int{}, 0
	replies := slices.DeleteFunc(slices.Clone(thread.Replies), func(m crows.Message) bool { return m.RefersTo != request.ID })
	if request.Mode == crows.AsWorkflow && (request.Steps != nil || request.Erased) {
		if !request.Erased {
			s.checkWorkflow(request, replies)
		}
		return
	}
	for _, m := range replies {
		switch d := (debt{crowOf(m.Author), m.Round}); {
		case m.Author == crows.Quill && request.Verdict != "" && (m.Replaces != "" || m.Stall != ""): // a retry may have added answers
			stalls[d]++
		case answers[d] > 0 && (request.Mode != crows.Direct || !s.again[m.Thread]):
			s.fail("%s spoke again in %s after answering %s", m.Author, m.ID, request.ID)
		case m.Stall != "":
			stalls[d]++
		case m.Kind != crows.Claim || request.Mode == crows.Conspiracy:
			answers[d]++
		}
		lastRound = max(lastRound, m.Round)
	}
	var owed []debt
	for round := min(lastRound, 1); round <= lastRound; round++ {
		for _, crow := range request.Asked {
			owed = append(owed, debt{crowOf(crow), round})
		}
	}
	if request.Verdict != "" && !s.cancelled[thread.Message.ID] {
		owed = append(owed, debt{crows.Quill, 0})
	}
	for _, d := range owed {
		if answers[d]+stalls[d] == 0 {
			s.fail("%s never answered %s in round %d", d.crow, request.ID, d.round)
		}
	}
	if last := len(replies) - 1; request.Verdict != "" && request.Rounds < 2 && !s.cancelled[thread.Message.ID] {
		for ; replies[last].Author != crows.Quill; last-- {
			if replies[last].Stall == "" {
				s.fail("no verdict has weighed %s", replies[last].ID)
			}
		}
	}
	if request.Mode == crows.Direct {
		s.checkVersions(replies)
	}
	if request.Mode == crows.Conspiracy {
		s.checkLenses(replies)
	}
}

// checkLenses finds the prompt behind each lens's answer, and looks in it for its siblings'.
func (s *schedule) checkLenses(replies []crows.Message) {
	s.brain.mu.Lock()
	defer s.brain.mu.Unlock()
	callOf := func(m crows.Message) int {
		for n := range s.brain.prompts {
			if m.Author != crows.Quill && strings.Contains(m.Body, answerMark(n)) {
				return n
			}
		}
		return -1
	}
	for _, lens := range replies {
		for _, sibling := range replies {
			own, other := callOf(lens), callOf(sibling)
			if own >= 0 && other >= 0 && sibling.Round >= lens.Round && strings.Contains(s.brain.prompts[own], answerMark(other)) {
				s.fail("the lens behind %s saw %s", lens.ID, sibling.ID)
			}
		}
	}
}
