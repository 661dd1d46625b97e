package web

import (
	"slices"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/files/markdown"
)

// drafts holds the answers that one reader is watching being written. However many deltas come,
// each is rendered a few times a second, and only the blocks that changed are sent.
type drafts []*draft

type draft struct {
	turn    string
	text    []byte
	sent    []string // the blocks that the reader has
	changed bool
}

// patch tells the page to keep a draft's first Keep blocks, and to put Blocks after them.
type patch struct {
	Turn   string   `json:"turn"`
	Keep   int      `json:"keep"`
	Blocks []string `json:"blocks"`
}

// add takes more text, and says how long to gather further text before rendering it. The pause
// grows with the draft, as the cost of rendering does.
func (ds *drafts) add(delta crows.Delta) time.Duration {
	i := slices.IndexFunc(*ds, func(d *draft) bool { return d.turn == delta.Turn })
	if i < 0 {
		i, *ds = len(*ds), append(*ds, &draft{turn: delta.Turn})
	}
	d := (*ds)[i]
	if delta.Reset {
		d.text = nil
	}
	d.text, d.changed = append(d.text, delta.Text...), true
	return 50*time.Millisecond + time.Duration(len(d.text))*10*time.Microsecond
}

func (ds *drafts) drop(turn string) {
	*ds = slices.DeleteFunc(*ds, func(d *draft) bool { return d.turn == turn })
}

// patches gives what has changed since it was last called.
func (ds *drafts) patches() []patch {
	var patches []patch
	for _, d := range *ds {
		if !d.changed {
			continue
		}
		blocks, keep := markdown.Draft(string(d.text)), 0
		for keep < min(len(blocks), len(d.sent)) && blocks[keep] == d.sent[keep] {
			keep++
		}
		d.sent, d.changed = blocks, false
		patches = append(patches, patch{Turn: d.turn, Keep: keep, Blocks: blocks[keep:]})
	}
	return patches
}
