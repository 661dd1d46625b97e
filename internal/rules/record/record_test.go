package record

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func TestAnIDHasOneSpellingAndOneRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		room, seq := rapid.Int64Range(1, 1<<40).Draw(t, "room"), rapid.Int64Min(1).Draw(t, "seq")
		if id := MessageID(room, seq); SeqOf(room, id) != seq || SeqOf(room+1, id) != 0 {
			t.Fatalf("%s is misread", id)
		}
	})
	for _, id := range []string{"", "n1m0", "n1m-1", "n1m01", "n1m+1", "n01m1", "n1m1t0"} {
		want.Equal(t, id, SeqOf(1, id), 0)
	}
	want.Equal(t, "topics", []int64{TopicNumber(TopicID(7)), TopicNumber("7"), TopicNumber("t07"), TopicNumber(MainLog)}, []int64{7, 0, 0, 0})
}

func TestRenamesReachOnlyWhatWasWrittenBeforeThem(t *testing.T) {
	renames := Renames{{From: "Ash", To: "Birch", Seq: 5}, {From: "Birch", To: "Cedar", Seq: 9}}
	want.Equal(t, "names", []string{renames.Now("Ash", 5), renames.Now("Ash", 6), renames.Now("Birch", 7)}, []string{"Cedar", "Ash", "Cedar"})

	asked := &Entry{Message: Message{Seq: 2, Author: "Ash", Asked: []string{"Ash"}}, Root: 2}
	named := renames.Entry(asked)
	want.Equal(t, "the person, the crow, and the stored message", []string{named.Author, named.Asked[0], asked.Asked[0]}, []string{"Ash", "Cedar", "Ash"})
}

func TestABranchSeesItsParentAsItWas(t *testing.T) {
	var sight Sight
	stored := `{"stretches": [{"topic": "t1", "before": 20}, {"before": 10}], "also": [12]}`
	want.Equal(t, "the error", json.Unmarshal([]byte(stored), &sight), nil)
	for _, c := range []struct {
		topic      string
		seq, until int64
		seen       bool
	}{{"t1", 19, 0, true}, {"t1", 20, 0, false}, {"t2", 5, 0, false}, {"", 9, 0, true}, {"", 11, 0, false}, {"", 12, 0, true}, {"", 3, 8, false}, {"", 3, 15, true}} {
		entry := Entry{Message: Message{Topic: c.topic, Seq: c.seq}}
		entry.Until = c.until
		if sight.Covers(&entry) != c.seen {
			t.Errorf("%+v is wrong", c)
		}
	}
}

func TestSplitPlace(t *testing.T) {
	for at, parts := range map[string][2]string{
		"Leave, lines 3-9": {"Leave", "lines 3-9"}, "page 3": {"", "page 3"}, "Front page 3": {"Front page 3", ""}, "": {},
	} {
		name, numbers := SplitPlace(at)
		want.Equal(t, at, [2]string{name, numbers}, parts)
	}
}

func TestANewerFileTakesThePlaceOfItsNamesake(t *testing.T) {
	file := func(name, text string) File { return File{Attachment: Attachment{Name: name}, Text: text} }
	old := []File{file("a", "old"), file("b", "old")}
	want.Equal(t, "files", MergeFiles(old, []File{file("c", "new"), file("a", "new")}), []File{file("a", "new"), file("b", "old"), file("c", "new")})
	want.Equal(t, "the old list", old[0].Text, "old")
}
