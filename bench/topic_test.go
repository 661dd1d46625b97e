package bench

import (
	"fmt"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

const topicSize = 50

// BenchmarkTopic times work in a topic of 50 messages that are strewn evenly through a nest of 100
// or of 1,000,000. The others are in the main log and in a second topic. Posting grows the topic, so
// compare the sizes at one count, such as -benchtime 200x.
func BenchmarkTopic(b *testing.B) {
	sizes := []int{100, 1_000_000}
	if testing.Short() {
		sizes[1] = 1000
	}
	nests, topics := map[int]*nest{}, map[int]string{}
	for _, size := range sizes {
		n := &nest{size: size, folder: b.TempDir(), text: newProse()}
		n.open(b)
		defer n.close(b)
		nests[size], topics[size] = n, n.strew(b)
	}
	atEachSize := func(name string, work func(*nest, *testing.B, string)) {
		for _, size := range sizes {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					work(nests[size], b, topics[size])
				}
			})
		}
	}
	atEachSize("open", func(n *nest, b *testing.B, topic string) {
		_, err := n.flock.View().Topics.Topics(b.Context(), nestName)
		check(b, err)
		if messages, _, err := n.flock.Messages(b.Context(), nestName, crows.Page{Topic: topic}); len(messages) != topicSize {
			b.Fatalf("got %d messages, %v", len(messages), err)
		}
	})
	atEachSize("post", func(n *nest, b *testing.B, topic string) {
		_, err := n.flock.Post(b.Context(), nestName, crows.Post{Topic: topic, Kind: crows.Say, Body: "noted"})
		check(b, err)
	})
	atEachSize("turn", func(n *nest, b *testing.B, topic string) {
		thread, err := n.flock.Post(b.Context(), nestName, crows.Post{Topic: topic, To: "Hugin", Body: "go on", Wait: time.Minute})
		if len(thread.Replies) != 1 || thread.Replies[0].Kind != crows.Deliver {
			b.Fatalf("got %+v, %v", thread.Replies, err)
		}
	})
}

// strew fills an empty nest with short says, and gives the ID of the small topic.
func (n *nest) strew(b *testing.B) string {
	small, err := n.flock.CreateTopic(b.Context(), nestName, crows.NewTopic{Title: "small"})
	check(b, err)
	large, err := n.flock.CreateTopic(b.Context(), nestName, crows.NewTopic{Title: "large"})
	check(b, err)
	for left := n.size; left > 0; left -= 5000 {
		check(b, store.Unwrap(n.store).Write(b.Context(), func(tx store.Tx) error {
			room, err := tx.Room(nestName)
			for i := 0; i < min(left, 5000) && err == nil; i++ {
				m := crows.Message{Seq: room.LastSeq + 1, Author: crows.Owner, Kind: crows.Say, Body: word(n.text.ranks.Uint64()), CreatedAt: time.Now()}
				if m.Seq%int64(n.size/topicSize) == 0 {
					m.Topic = small.ID
				} else if m.Seq%4 > 1 {
					m.Topic = large.ID
				}
				err = tx.Append(room, record.Entry{Message: m, Root: m.Seq, History: true}, nil)
			}
			return err
		}))
		n.catchUp(b)
	}
	return small.ID
}
