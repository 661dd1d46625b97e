package crows

import (
	"context"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// PreviewPrompt gives the system text that a crow, which need not be stored, would be sent in a
// nest. The nest may be "".
func (f *Flock) PreviewPrompt(ctx context.Context, crow Crow, nest string, mode Mode) (string, error) {
	crow = tidyCrow(crow)
	if err := f.ownerOnly("see a crow's prompt"); err != nil {
		return "", err
	}
	if err := checkShape(Post{Mode: mode}); err != nil {
		return "", err
	}
	if mode == "" {
		mode = Direct
	}
	if crow.Prompt == "" {
		crow.Prompt = "…"
	}
	return read(ctx, f, func(tx store.Tx) (_ string, err error) {
		room := &record.Room{}
		if nest != "" {
			if room, err = f.room(tx, nest); err != nil {
				return "", err
			}
		}
		cast, err := castOf(tx, room)
		if words.Same(crow.Name, Quill) {
			crow.Name = Quill
			return f.speaker(crow, Direct, cast).Relaying("").System, err
		}
		return f.speaker(crow, mode, cast).Answering(Message{Mode: mode}, record.Turn{}).System, err
	})
}

// rehearsal is an error that ends a turn in a dry run: the crow answers with its prompt.
type rehearsal struct{ text string }

func (r *rehearsal) Error() string { return "this is a dry run" }

// entry keeps the prompt out of history, or each would hold all before it.
func (r *rehearsal) entry() record.Entry {
	return record.Entry{Message: Message{Kind: Deliver, Body: r.text}}
}

func rehearse(call Call) *rehearsal {
	text := "[system]\n" + call.System
	for _, m := range tracedMessages(call.Chat) {
		text += "\n\n[" + m.Role + "]\n" + m.Content
	}
	longestRun := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longestRun = max(longestRun, len(run))
	}
	fence := strings.Repeat("`", longestRun+1)
	return &rehearsal{"Dry run: no model was called. I would have sent this prompt:\n\n" + fence + "text\n" + text + "\n" + fence}
}
