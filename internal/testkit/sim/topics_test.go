package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

const (
	renamed    = " the Younger" // ends a crow's other name
	unfinished = "(unfinished)" // is what every call streams first
)

// crowOf gives the name that a crow began with.
func crowOf(name string) string { return strings.TrimSuffix(name, renamed) }

// afterthoughts is what a schedule has tried beyond posting, whether or not that was acknowledged.
type afterthoughts struct {
	topics  []crows.Topic
	deleted map[string]bool // by topic
	again   map[string]bool // by thread
	pinned  map[string]bool // by message
	posts   int
}

// placed marks a post as the only one of its text, and may put it in a topic.
func (s *schedule) placed(post crows.Post) crows.Post {
	s.posts++
	post.Body += fmt.Sprintf(" (post %d)", s.posts)
	if n := s.rng.IntN(len(s.topics) + 1); n > 0 {
		post.Topic = s.topics[n-1].ID
	}
	return post
}

// reconsider begins or deletes a topic, edits, asks again, or renames a crow.
func (s *schedule) reconsider(ctx context.Context, server server, pick int) {
	m, _ := s.anyMessage(ctx, server, pick)
	switch what := s.rng.IntN(16); {
	case what < 4:
		if topic, err := server.CreateTopic(ctx, s.nest, crows.NewTopic{From: []string{"", m.ID, m.ID}[pick%3]}); err == nil {
			s.topics = append(s.topics, topic)
		}
	case what < 5 && len(s.topics) > 0:
		if s.servers > 1 { // on a real clock, the test would have to wait for the job that finishes it
			server.store.failures.Store(0)
		}
		id := s.topics[pick%len(s.topics)].ID
		s.deleted[id] = true
		_ = server.View().Topics.DeleteTopic(ctx, s.nest, id)
	case what < 8:
		edit := s.placed(s.randomPost())
		edit.Topic, edit.Replaces = "", s.acknowledged[pick%len(s.acknowledged)].ID
		if thread, err := server.Post(ctx, s.nest, edit); err == nil {
			s.acknowledged = append(s.acknowledged, thread.Message)
		}
	case what < 14:
		log, _, _ := server.Messages(ctx, s.nest, crows.Page{})
		if answers := slices.DeleteFunc(log, func(m crows.Message) bool { return m.Kind != crows.Deliver || m.Round > 0 }); len(answers) > 0 {
			answer := answers[pick%len(answers)]
			s.again[answer.Thread] = true
			_, _ = server.View().Threads.Again(ctx, s.nest, answer.ID, record.Choice{Model: []string{"", "large"}[pick%2]})
		}
	default:
		name := members[pick%len(members)]
		if _, err := server.View().Catalog.RenameCrow(ctx, name, name+renamed); err != nil {
			_, _ = server.View().Catalog.RenameCrow(ctx, name+renamed, name)
		}
	}
}

// excuse notes the threads that an edit or a deleted topic may have stopped or erased.
func (s *schedule) excuse(log []crows.Message) {
	hasPin, inherits := map[string]bool{}, map[string]bool{} // by thread: an edit's answer takes over a pin
	for _, m := range log {
		if m.Replaces != "" {
			s.cancelled[m.Replaces], s.pinned[m.ID] = true, s.pinned[m.ID] || s.pinned[m.Replaces]
			inherits[m.ID] = hasPin[m.Replaces] || inherits[m.Replaces]
		}
		if m.Thread != "" && (s.pinned[m.ID] || inherits[m.Thread]) {
			s.pinned[m.ID], hasPin[m.Thread] = true, true
		}
		if s.deleted[m.Topic] {
			s.cancelled[m.ID], s.erased[m.ID] = true, true
		}
	}
	first, erased := map[string]string{}, map[string]bool{} // erasing takes every version of an edited message
	for _, m := range log {
		first[m.ID] = cmp.Or(first[m.Replaces], m.ID)
		erased[first[m.ID]] = erased[first[m.ID]] || m.Thread == "" && s.erased[m.ID]
	}
	for id, version := range first {
		if erased[version] {
			s.cancelled[id], s.erased[id] = true, true
		}
	}
}

// checkVersions wants each answer to a direct request to replace the one before it.
func (s *schedule) checkVersions(replies []crows.Message) {
	standing := ""
	for _, m := range replies {
		wanted := ""
		if m.Stall == "" && m.Kind != crows.Claim {
			wanted, standing = standing, m.ID
		}
		if m.Replaces != wanted {
			s.fail("%s replaces %q, not %q", m.ID, m.Replaces, wanted)
		}
	}
}

// checkTopics finds the prompt behind each answer, and looks in it for what was out of its sight.
func (s *schedule) checkTopics(ctx context.Context, log []crows.Message) {
	living := must(s.running[0].View().Topics.Topics(ctx, s.nest))
	byID, replacedAt := map[string]crows.Message{}, map[string]int64{}
	for _, m := range log {
		byID[m.ID], replacedAt[m.Replaces] = m, m.Seq
		switch {
		case m.Thread != "" && m.Topic != byID[m.Thread].Topic:
			s.fail("%s is in another topic than its thread", m.ID)
		case m.Topic != "" && !m.Erased && !slices.ContainsFunc(living, func(t crows.Topic) bool { return t.ID == m.Topic }):
			s.fail("%s has outlived its topic", m.ID)
		case m.Partial != "" && (m.Erased || m.Stall != crows.StallCancelled):
			s.fail("%s has a partial text", m.ID)
		}
	}
	s.brain.mu.Lock()
	defer s.brain.mu.Unlock()
	for n, prompt := range s.brain.prompts {
		if strings.Contains(prompt, unfinished) {
			s.fail("call %d was told an unfinished answer", n)
		}
		i := slices.IndexFunc(log, func(m crows.Message) bool { return strings.HasPrefix(m.Body, answerMark(n)) })
		if i < 0 {
			continue
		}
		answer := log[i]
		if !strings.Contains(prompt, byID[answer.Thread].Body) {
			s.fail("%s did not see its question", answer.ID)
		}
		for _, m := range log {
			mark, _, _ := strings.Cut(m.Body, "\n")
			// Drafts and verdicts are replaced too, but others quote them.
			told := !m.Erased && m.Stall == "" && (m.Thread == "" || byID[m.RefersTo].Mode == crows.Direct && m.Kind == crows.Deliver) && strings.Contains(prompt, mark)
			if told && m.ID != answer.Thread && !s.pinned[m.ID] && !s.inSight(m, answer, byID, replacedAt) {
				s.fail("%s saw %s", answer.ID, m.ID)
			}
		}
	}
}

// inSight follows an answer's topic back through its branches, to the one that has a message.
func (s *schedule) inSight(m, answer crows.Message, byID map[string]crows.Message, replacedAt map[string]int64) bool {
	for from := answer; ; {
		horizon, root := byID[cmp.Or(from.RefersTo, from.ID)].Seq, byID[cmp.Or(from.Thread, from.ID)]
		for first := root; first.Replaces != ""; first = byID[first.Replaces] {
			horizon = byID[first.Replaces].Seq
		}
		if m.Topic == from.Topic {
			gone := func(id string) bool { return id != "" && replacedAt[id] > 0 && replacedAt[id] <= horizon }
			beside := from.ID != answer.ID && cmp.Or(m.Thread, m.ID) == root.ID && m.Seq <= from.Seq
			return beside || m.Seq < horizon && !gone(m.ID) && !gone(m.Thread)
		}
		i := slices.IndexFunc(s.topics, func(t crows.Topic) bool { return t.ID == from.Topic && t.From != "" })
		if i < 0 {
			return false
		}
		from = byID[s.topics[i].From]
	}
}
