package hub

import (
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func TestAWaiterIsNotHandedAThreadThatSettledBeforeItsWaitBegan(t *testing.T) {
	roomAt := func(seq int64) *record.Room { return &record.Room{Nest: record.Nest{ID: 1, LastSeq: seq}} }
	h := New()
	w := h.Await(roomAt(5), 2)
	h.Hear(store.News{Subject: store.Settled, Room: 1, Root: 2, Thread: &record.Thread{Room: roomAt(5)}})
	if w.Settled.Load() != nil {
		t.Fatal("it was handed the thread as it stood before a retry")
	}
	settled := &record.Thread{Room: roomAt(6)}
	h.Hear(store.News{Subject: store.Settled, Room: 1, Root: 2, Thread: settled})
	if w.Settled.Load() != settled {
		t.Fatal("it was not handed the thread that an answer settled")
	}
}
