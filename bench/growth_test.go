package bench

import (
	"context"
	"fmt"
	"testing"

	"crows.example/crows"
)

// BenchmarkGrowth times the same work in nests of 100 to 1,000,000 messages. Each kind of work goes
// through all sizes in a row, so that a machine whose speed drifts compares them fairly. A size is
// filled only if the pattern selects it.
func BenchmarkGrowth(b *testing.B) {
	largest, folder := 1_000_000, b.TempDir()
	if testing.Short() {
		largest = 1000
	}
	nests := map[int]*nest{}
	defer func() {
		for _, n := range nests {
			n.close(b)
		}
	}()
	atEachSize := func(name string, work func(*nest, *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for size := 100; size <= largest; size *= 10 {
				b.Run(fmt.Sprint(size), func(b *testing.B) {
					if nests[size] == nil {
						nests[size] = newNest(b, folder, size)
					}
					work(nests[size], b)
				})
			}
		})
	}
	atEachSize("search-rare", search(word(rare)))
	atEachSize("search-common", search(word(0)+" "+word(1)))
	atEachSize("search-mixed", search(word(0)+" "+word(rare)))
	atEachSize("search-seldom", miss(word(30)+" "+word(31)+" "+word(32)+" "+word(33)+" "+word(34)+" "+word(35)))
	atEachSize("search-apart", miss("done please"))
	atEachSize("start", (*nest).start)
	atEachSize("page", (*nest).page)
	atEachSize("turn", (*nest).turn)
	atEachSize("disk", (*nest).disk)
	atEachSize("post", (*nest).post)
}

// start times opening the store and the flock, up to the first answered read.
func (n *nest) start(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		n.close(b)
		b.StartTimer()
		n.open(b)
		_, err := n.flock.Nest(b.Context(), nestName)
		check(b, err)
	}
}

func (n *nest) page(b *testing.B) {
	for b.Loop() {
		if messages, _, err := n.flock.Messages(b.Context(), nestName, crows.Page{}); len(messages) != 100 {
			b.Fatalf("got %d messages, %v", len(messages), err)
		}
	}
}

func search(query string) func(*nest, *testing.B) {
	return func(n *nest, b *testing.B) {
		for b.Loop() {
			if found, err := n.flock.View().Log.Search(b.Context(), query, "", 0); len(found) == 0 {
				b.Fatalf("found nothing, %v", err)
			}
		}
	}
}

// miss times a search that has too few hits to stop early.
func miss(query string) func(*nest, *testing.B) {
	return func(n *nest, b *testing.B) {
		for b.Loop() {
			if found, err := n.flock.View().Log.Search(b.Context(), query, "", 0); err != nil || len(found) == 100 {
				b.Fatalf("found %d messages, %v", len(found), err)
			}
		}
	}
}

// post times a message that nobody must answer.
func (n *nest) post(b *testing.B) {
	for b.Loop() {
		n.keepSize(b)
		thread, err := n.flock.Post(b.Context(), nestName, crows.Post{Kind: crows.Say, Body: n.text.sentence()})
		check(b, err)
		n.last = thread.Message.Seq
	}
}

// turn times a request from its post to its stored answer, with a brain that answers at once.
func (n *nest) turn(b *testing.B) {
	var thread crows.Thread
	for b.Loop() {
		n.keepSize(b)
		thread = n.ask(b)
	}
	calls, err := n.flock.Trace(b.Context(), nestName, thread.Message.ID)
	check(b, err)
	var recalled int
	if calls[0].LeftOut != nil {
		recalled = len(calls[0].LeftOut.Recalled)
	}
	if n.size > 100 && recalled == 0 { // 100 messages do not fill the window
		b.Fatal("the turn recalled nothing, so it is not the work that this should time")
	}
	b.ReportMetric(float64(recalled), "recalled")
	b.ReportMetric(float64(calls[0].InputTokens), "prompt-tokens")
}

// disk gives what a turn adds to the database, search index included, beside the text that it adds.
func (n *nest) disk(b *testing.B) {
	turns := 200
	if testing.Short() {
		turns = 10
	}
	var stored, text int64
	for b.Loop() {
		n.keepSize(b)
		stored -= n.bytesUsed(b)
		for range turns {
			thread := n.ask(b)
			text += int64(len(thread.Message.Body) + len(thread.Replies[0].Body))
		}
		stored += n.bytesUsed(b)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(stored)/float64(turns*b.N), "disk-B/turn")
	b.ReportMetric(float64(text)/float64(turns*b.N), "text-B/turn")
}

// ask puts a request to Hugin that shares rarer words with old messages.
func (n *nest) ask(b *testing.B) crows.Thread {
	thread, err := n.flock.Post(b.Context(), nestName, crows.Post{To: "Hugin", Body: n.text.sentence()})
	check(b, err)
	thread, err = n.flock.Wait(b.Context(), nestName, thread.Message.ID)
	check(b, err)
	if len(thread.Replies) != 1 || thread.Replies[0].Kind != crows.Deliver {
		b.Fatalf("got %+v", thread.Replies)
	}
	n.last = thread.Replies[0].Seq
	return thread
}

// Think answers with a sentence like the others. Turns come one at a time, so it needs no lock.
func (n *nest) Think(context.Context, crows.Call) (crows.Reply, error) {
	return crows.Reply{Text: n.text.sentence()}, nil
}
