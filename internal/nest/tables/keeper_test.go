package tables

import (
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func TestNewsDropsTheCopiesOfWhatHasGone(t *testing.T) {
	document, attached := file{fileKey: fileKey{1, record.TableFile{Version: 5}}}, file{fileKey: fileKey{1, record.TableFile{Seq: 5}}}
	for news, want := range map[store.News][2]bool{
		{Subject: store.Removed, Room: 1, Seq: 5}: {false, true},
		{Subject: store.Changed, Room: 1, Seq: 5}: {true, false},
		{Subject: store.Removed, Room: 2, Seq: 5}: {true, true},
		{Subject: store.Access, Room: 1}:          {false, false},
		{Subject: store.Access}:                   {true, true},
		{Subject: store.Missed}:                   {false, false},
	} {
		k := NewKeeper(nil)
		k.held(document, true)
		k.held(attached, true)
		joined := Answer{files: []file{document, attached}}
		k.remember(joined)
		k.Hear(news)
		k.remember(joined) // as by a query that was under way
		if got := [2]bool{k.readings[document.fileKey] != nil, k.readings[attached.fileKey] != nil}; got != want || len(k.results) > 0 != (want[0] && want[1]) {
			t.Errorf("after %+v it holds %v and %d results", news, got, len(k.results))
		}
	}
}
