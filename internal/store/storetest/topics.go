package storetest

import (
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Topic makes a topic, and appends a message to it for each body.
func (f *Fixture) Topic(room *record.Room, bodies ...string) (topic record.StoredTopic) {
	f.Helper()
	f.Write(func(tx store.Tx) error {
		topic = record.StoredTopic{Topic: record.Topic{Title: awkward}, Base: record.Sight{Also: []int64{1}}}
		locked, err := tx.RoomByID(room.ID)
		if err == nil {
			err = tx.PutTopic(room.ID, &topic)
		}
		for i := 0; i < len(bodies) && err == nil; i++ {
			entry := Entry(locked, locked.LastSeq+1, bodies[i])
			entry.Topic, entry.History, topic.LastSeq = topic.ID, bodies[i] != "fresh", entry.Seq
			err = tx.Append(locked, entry, nil)
		}
		return err
	})
	return topic
}

func topics(f *Fixture) {
	room, other := f.Room("n"), f.Room("other")
	f.Say(room, "main")
	one, empty, two := f.Topic(room, "a", "fresh", "b"), f.Topic(room), f.Topic(room, "c")
	listed := func() []record.StoredTopic {
		return Get(f, func(tx store.Tx) ([]record.StoredTopic, error) { return tx.Topics(room.ID) })
	}
	f.Equal(listed(), []record.StoredTopic{one, empty, two})
	f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error { _, err := tx.Topic(other.ID, one.ID); return err }), store.ErrNotFound)

	for want, span := range map[string]store.Span{
		"mainafreshbc": {Limit: 9}, "main": {Limit: 9, Topic: record.MainLog}, "afreshb": {Limit: 9, Topic: one.ID},
		"ab": {Limit: 9, Topic: one.ID, History: true}, "freshb": {Limit: 2, Topic: one.ID, Newest: true},
		"fresh": {Limit: 9, Topic: one.ID, After: 2, Before: 4}, "": {Limit: 9, Topic: empty.ID},
	} {
		got := ""
		for _, entry := range Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(room, span) }) {
			got += entry.Body
		}
		f.Equal(got, want)
	}
	f.Equal(Get(f, func(tx store.Tx) ([]int64, error) {
		count, last, err := tx.Newer(store.LogOf(room.ID, one.ID), 1, 2)
		return []int64{int64(count), last}, err
	}), []int64{2, 4})

	one.Deleted = true
	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.AdvanceMark("ada", store.LogOf(room.ID, one.ID), 2), tx.AdvanceMark("ada", store.LogOf(room.ID, two.ID), 5),
			tx.PutTopic(room.ID, &one), tx.RemoveTopic(two.ID))
	})
	f.Equal(listed(), []record.StoredTopic{one, empty})
	f.Equal(f.Topic(other).ID == two.ID, false)

	f.Write(func(tx store.Tx) error { return tx.DeleteRoom(room.ID) })
	f.Equal([]int{len(listed()), len(Get(f, func(tx store.Tx) (map[int64]int64, error) { return tx.Marks("ada") }))}, []int{0, 0})
}
