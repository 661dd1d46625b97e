package web

import (
	"slices"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/files/markdown"
)

// liveAnswers holds the answers that one reader is watching being written. However many deltas come,
// each is rendered a few times a second, and only the blocks that changed are sent.
type liveAnswers []*liveAnswer

type liveAnswer struct {
	turn    string
	text    []byte
	sent    []string // the blocks that the reader has
	changed bool
}

// patch tells the page to keep an answer's first Keep blocks, and to put Blocks after them.
type patch struct {
	Turn   string   `json:"turn"`
	Keep   int      `json:"keep"`
	Blocks []string `json:"blocks"`
}

// add takes more text, and says how long to gather further text before rendering it. The pause
// grows with the answer, as the cost of rendering does.
func (live *liveAnswers) add(delta crows.Delta) time.Duration {
	i := slices.IndexFunc(*live, func(a *liveAnswer) bool { return a.turn == delta.Turn })
	if i < 0 {
		i, *live = len(*live), append(*live, &liveAnswer{turn: delta.Turn})
	}
	a := (*live)[i]
	if delta.Reset {
		a.text = nil
	}
	a.text, a.changed = append(a.text, delta.Text...), true
	return 50*time.Millisecond + time.Duration(len(a.text))*10*time.Microsecond
}

func (live *liveAnswers) drop(turn string) {
	*live = slices.DeleteFunc(*live, func(a *liveAnswer) bool { return a.turn == turn })
}

// patches gives what has changed since it was last called.
func (live *liveAnswers) patches() []patch {
	var patches []patch
	for _, a := range *live {
		if !a.changed {
			continue
		}
		blocks, keep := markdown.Draft(string(a.text)), 0
		for keep < min(len(blocks), len(a.sent)) && blocks[keep] == a.sent[keep] {
			keep++
		}
		a.sent, a.changed = blocks, false
		patches = append(patches, patch{Turn: a.turn, Keep: keep, Blocks: blocks[keep:]})
	}
	return patches
}
