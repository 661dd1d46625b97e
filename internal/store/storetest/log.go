package storetest

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

func seqs(entries []record.Entry) string {
	var all []int64
	for _, entry := range entries {
		all = append(all, entry.Seq)
	}
	return fmt.Sprint(all)
}

func (f *Fixture) append(room *record.Room, entry record.Entry, files ...record.File) error {
	return f.Store.Write(f.Context(), func(tx store.Tx) error {
		locked, err := tx.RoomByID(room.ID)
		if err != nil {
			return err
		}
		return tx.Append(locked, entry, files)
	})
}

// Search gives the first hundred hits of a query.
func (f *Fixture) Search(query string, rooms ...*record.Room) []store.Hit {
	f.Helper()
	q := store.Query{Needles: search.NeedlesOf(query), Limit: 100}
	for _, room := range rooms {
		q.Rooms = append(q.Rooms, room.ID)
	}
	hits, err := f.Store.Search(f.Context(), q)
	f.Must(err)
	return hits
}

// Erase blanks a message.
func (f *Fixture) Erase(room *record.Room, seq int64) record.Entry {
	f.Helper()
	blank := Entry(room, seq, "")
	blank.Erased, blank.History = true, false
	f.Write(func(tx store.Tx) error { return tx.Erase(room, blank) })
	return blank
}

func entries(f *Fixture) {
	room := f.Room("n")
	files := []record.File{
		{Attachment: record.Attachment{Name: awkward, Type: "text/plain", Size: 3}, Data: []byte{0, 255, 1}, Text: awkward},
		{Attachment: record.Attachment{Name: "a.png", Type: "image/png", Size: 1 << 20}, Data: make([]byte, 1<<20)},
	}
	full := record.Entry{Root: 7, History: true, FileTokens: 12, Key: "k\xff\x00", Digest: "\xfe\x00", Message: record.Message{
		ID: record.MessageID(room.ID, 1), Seq: 1, Nest: "n", Author: "ada", Kind: "request", To: "Hugin", Mode: "direct",
		Asked: []string{"Hugin"}, Invited: 2, CappedBy: "murder_size", Rounds: 2, Verdict: "vote", Choices: []string{awkward},
		RefersTo: "a", Thread: "b", Body: awkward + "\xff", Attachments: []record.Attachment{files[0].Attachment}, Stall: "budget",
		Round: 1, Vote: "42", Tally: []record.Votes{{Answer: "42", Crows: []string{"Soot"}}}, Ranking: []record.Points{{Crow: "Soot", Points: 1.5}},
		Fresh: true, Truncated: true, Pinned: true, Erased: true, CreatedAt: noon,
	}}
	empty, long := Entry(room, 2, ""), Entry(room, 3, strings.Repeat("caw ", 1<<16))
	f.Must(errors.Join(f.append(room, full, files...), f.append(room, empty), f.append(room, long)))
	for _, seq := range []int64{3, 5} {
		if f.append(room, Entry(room, seq, "out of turn")) == nil {
			f.Fatalf("seq %d was appended after 3", seq)
		}
	}
	f.Say(f.Room("next"), "elsewhere")

	get := func(seqs ...int64) []record.Entry {
		return Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(room, seqs...) })
	}
	f.Equal(get(3, 1, 2, 1), []record.Entry{full, empty, long})
	f.Equal(seqs(get(3, 0, -1, 1, 4, 1<<32+1, math.MaxInt64)), "[1 3]")
	f.Equal(seqs(get()), "[]")
	f.Equal(Get(f, func(tx store.Tx) ([]record.File, error) { return filesOf(tx, room, 1) }), files)
	room.Name = "renamed"
	f.Equal(get(1)[0].Nest, "renamed")
}

func scan(f *Fixture) {
	before, room, after := f.Room("before"), f.Room("n"), f.Room("after")
	f.Say(before, "x")
	f.Say(after, "x")
	for seq := int64(1); seq <= 6; seq++ {
		entry := Entry(room, seq, "x")
		entry.History = seq%2 == 1
		f.Must(f.append(room, entry))
	}
	for span, want := range map[store.Span]string{
		{Limit: 9}:                                         "[1 2 3 4 5 6]",
		{Limit: 2}:                                         "[1 2]",
		{Limit: 2, Newest: true}:                           "[5 6]",
		{Limit: 9, After: 2, Before: 5}:                    "[3 4]",
		{Limit: 2, Before: 5, Newest: true}:                "[3 4]",
		{Limit: 9, History: true}:                          "[1 3 5]",
		{Limit: 1, History: true, Before: 5, Newest: true}: "[3]",
		{Limit: 9, Before: 1}:                              "[]",
		{Limit: 9, After: math.MaxInt64}:                   "[]",
		{Limit: math.MaxInt, After: -5, Before: 1 << 40}:   "[1 2 3 4 5 6]",
	} {
		if got := seqs(Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Scan(room, span) })); got != want {
			f.Errorf("%+v: got %s, want %s", span, got, want)
		}
	}
}

func pinsAndKeys(f *Fixture) {
	room, other := f.Room("n"), f.Room("other")
	keyed := Entry(room, 1, "first")
	keyed.Key, keyed.Digest = "key", "digest"
	f.Must(errors.Join(f.append(other, keyed), f.append(room, keyed)))
	again := keyed
	if again.Seq = 2; f.append(room, again) == nil {
		f.Fatal("a key was used twice in one room")
	}
	f.Say(room, "second", "third")
	f.Equal(Get(f, func(tx store.Tx) (record.Entry, error) { return tx.ByKey(room, "key") }), keyed)
	for _, key := range []string{"KEY", ""} {
		f.Is(f.Store.Read(f.Context(), func(tx store.Tx) error {
			_, err := tx.ByKey(room, key)
			return err
		}), store.ErrNotFound)
	}

	f.Write(func(tx store.Tx) error {
		return errors.Join(tx.SetPinned(room, 3, true), tx.SetPinned(room, 2, true), tx.SetPinned(room, 1, true),
			tx.SetPinned(room, 2, false), tx.SetPinned(other, 1, true))
	})
	pins := Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Pins(room) })
	f.Equal(seqs(pins), "[1 3]")
	f.Equal(pins[0].Pinned, true)
}

func erase(f *Fixture) {
	room := f.Room("n")
	f.Say(room, "which nut?")
	for n := range 2 {
		answer, turn := Entry(room, int64(n+2), "walnut"), Turn(room, n, record.Closed)
		answer.Root, turn.Answer, turn.Work = 1, answer.Seq, record.Work{Steps: []record.ToolStep{{Text: "walnut"}}}
		f.Must(f.append(room, answer, record.File{Data: []byte("walnut")}))
		f.Write(func(tx store.Tx) error {
			err := tx.AddCall(store.Call{TurnKey: turn.TurnKey, Output: store.CallOutput{Reply: "walnut"}, Facts: store.CallFacts{Crow: "Hugin"}})
			return errors.Join(err, tx.AddTurn(turn))
		})
	}
	f.Equal(len(f.Search("walnut", room)), 2)
	blank := f.Erase(room, 2)

	f.Equal(Get(f, func(tx store.Tx) ([]record.Entry, error) { return tx.Entries(room, 2) }), []record.Entry{blank})
	f.Equal(len(Get(f, func(tx store.Tx) ([]record.File, error) { return filesOf(tx, room, 2) })), 0)
	f.Equal(f.Search("walnut", room), []store.Hit{{Room: room.ID, Seq: 3}})
	turns := Get(f, func(tx store.Tx) ([]record.Turn, error) { return tx.Turns(room.ID, 1) })
	f.Equal([]int{len(turns[0].Work.Steps), len(turns[1].Work.Steps)}, []int{0, 1})
	for _, call := range Get(f, func(tx store.Tx) ([]store.Call, error) { return tx.Calls(room.ID, 1) }) {
		f.Equal(call.Facts.Crow+call.Output.Reply, []string{"Hugin", "Huginwalnut"}[call.N])
	}

	f.Say(room, "hazelnut")
	f.Erase(room, 4)
	f.Erase(room, 2)
	f.Equal(len(f.Search("hazelnut", room)), 0)
}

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

// filesOf gives all of a message's files, whole.
func filesOf(tx store.Tx, room *record.Room, seq int64) (files []record.File, err error) {
	for {
		file, err := tx.File(room, seq, len(files))
		if errors.Is(err, store.ErrNotFound) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
}
