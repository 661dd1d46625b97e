package crows

import (
	"context"
	"strings"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// Reserve holds one of the flock's slots.
func (f *Flock) Reserve(ctx context.Context) (release func(), err error) {
	release, _, err = f.reserve(ctx, inquiry{})
	return release, err
}

// RespondQuill runs Quill's turn for a person's message once more, beside its worker.
func (f *Flock) RespondQuill(ctx context.Context, m Message) error {
	room, err := read(f.alive, f, func(tx store.Tx) (*record.Room, error) { return tx.Room(m.Nest) })
	if err != nil {
		return err
	}
	j := f.newJob(record.Turn{TurnKey: record.TurnKey{Room: room.ID, Root: m.Seq}}, nil)
	if err := f.load(f.alive, j); err != nil {
		return err
	}
	return f.respondQuill(ctx, j)
}

const LensLine = lensLine

var (
	ReadReply  = readReply
	CallTokens = callTokens
)

func ReadRelays(body string) (crows [][]string, isRelay bool) {
	relays, isRelay := readRelays(body)
	for _, r := range relays {
		crows = append(crows, r.crows)
	}
	return crows, isRelay
}

func Mentions(text string, names ...string) []string { return findMentions(prose(text), names).names }

// Shown gives what a watcher holds after each delta of a reply that comes in these pieces.
func Shown(name string, pieces []string) (shown []string) {
	var text strings.Builder
	s := &stream{preview: &preview{name: name, relays: name == Quill}, send: func(more string, reset bool) {
		if reset {
			text.Reset()
		}
		text.WriteString(more)
		shown = append(shown, text.String())
	}}
	for _, piece := range pieces {
		s.write(piece)
	}
	return shown
}

// Signed puts names into a merge of answers by these crows, lettered in this order.
func Signed(merge string, answers []Message) string {
	shown := make([]*record.Entry, len(answers))
	for i, answer := range answers {
		shown[i] = &record.Entry{Message: answer}
	}
	return signed(merge, shown)
}
