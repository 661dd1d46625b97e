package sim

import (
	"context"
	"fmt"
	"time"

	"crows.example/crows"
)

// step does one thing at random. It ignores errors, which the store is made to give: what matters
// is the state that they leave.
func (s *schedule) step(ctx context.Context) {
	i, what, pick := s.rng.IntN(s.servers), s.rng.IntN(120), s.rng.Int()
	server := s.running[i]
	switch {
	case what < 14 || len(s.acknowledged) == 0:
		if thread, err := server.Post(ctx, s.nest, s.placed(s.randomPost())); err == nil {
			s.acknowledged = append(s.acknowledged, thread.Message)
		}
	case what < 62:
		s.brain.endOne(s.rng)
	case what < 68:
		s.decide(ctx, server, pick)
	case what < 71:
		if m, ok := s.anyMessage(ctx, server, pick); ok {
			s.erased[m.ID], s.cancelled[m.ID], s.cancelled[m.Thread] = true, true, true
			_, _ = server.Erase(ctx, s.nest, m.ID)
		}
	case what < 74:
		if m, ok := s.anyMessage(ctx, server, pick); ok {
			s.pinned[m.ID] = true
			_, _ = server.Pin(ctx, s.nest, m.ID, !m.Pinned)
		}
	case what < 75:
		_ = server.DeleteCrow(ctx, members[pick%len(members)])
	case what < 77:
		for _, name := range members {
			_, _ = server.PutCrow(ctx, crowNamed(name))
		}
		_, _ = server.UpdateNest(ctx, s.nest, crows.NestPatch{Members: &members})
	case what < 81:
		id := s.acknowledged[pick%len(s.acknowledged)].ID
		s.cancelled[id] = true
		_, _ = server.Cancel(ctx, s.nest, id)
	case what < 88:
		_, _ = server.Retry(ctx, s.nest, s.acknowledged[pick%len(s.acknowledged)].ID)
	case what < 93:
		server.store.failures.Store(int64(1 + pick%4))
	case what < 96:
		server.crash()
		s.running[i] = s.start()
	case what < 116:
		s.reconsider(ctx, server, pick)
	default:
		s.pass([]time.Duration{time.Second, time.Second, s.limits.TurnTimeout}[pick%3])
	}
}

func (s *schedule) anyMessage(ctx context.Context, server server, pick int) (crows.Message, bool) {
	log, _, _ := server.Messages(ctx, s.nest, crows.Page{})
	if len(log) == 0 {
		return crows.Message{}, false
	}
	return log[pick%len(log)], true
}

// decide allows or denies one waiting call.
func (s *schedule) decide(ctx context.Context, server server, pick int) {
	approvals, _ := server.Approvals(ctx)
	if len(approvals) == 0 {
		return
	}
	approval, allow := approvals[pick%len(approvals)], pick%3 > 0
	if allow {
		s.tools.allow(fmt.Sprint(approval.Arguments["call"]))
	}
	_ = server.Decide(ctx, approval.ID, crows.Decision{Allow: allow, Note: []string{"", "again"}[pick%2]})
}

func (s *schedule) randomPost() crows.Post {
	switch s.rng.IntN(9) {
	case 8:
		return materialPost(s.rng)
	case 0, 1:
		return crows.Post{Body: "a job", Steps: randomSteps(s.rng)}
	case 2:
		return crows.Post{Body: "a job", Mode: crows.AsWorkflow}
	}
	post := crows.Post{Body: []string{"hello", "@Hugin go", "@Soot @Munin @Hugin go", "@all go", "@all go"}[s.rng.IntN(5)], Fresh: s.rng.IntN(4) == 0}
	if post.Body == "@all go" {
		post.Rounds = new(1 + s.rng.IntN(3))
		post.Verdict = []crows.Verdict{"", crows.Vote, crows.Merge, crows.Rank}[s.rng.IntN(4)]
	}
	return post
}
