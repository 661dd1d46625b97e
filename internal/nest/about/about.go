// Package about keeps what every crow of every nest is told about the team.
package about

import (
	"context"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// View is the text about the team, which is the owner's alone to read and change.
type View struct{ *access.Viewer }

const (
	deed = "see and change what the crows are told about the team"
	// maxBytes leaves room in the default context, since the text is in every prompt.
	maxBytes = 16 << 10
)

// Text gives the text.
func (v View) Text(ctx context.Context) (string, error) {
	if err := v.OwnerOnly(deed); err != nil {
		return "", err
	}
	about, err := store.Transact(ctx, v.Store.Read, store.Tx.About)
	return about.Text(), err
}

// Put replaces the text, and gives it as stored. A line that was remembered still goes with its message.
func (v View) Put(ctx context.Context, text string) (string, error) {
	if err := v.OwnerOnly(deed); err != nil {
		return "", err
	}
	return store.Transact(ctx, v.Store.Write, func(tx store.Tx) (string, error) {
		return change(tx, text, func(old record.About, text string) record.About {
			var about record.About
			for line := range strings.SplitSeq(text, "\n") {
				part := originOf(old, line)
				if last := len(about) - 1; last >= 0 && about[last].Room == part.Room && about[last].Seq == part.Seq {
					about[last].Text += "\n" + line
				} else if text != "" {
					about = append(about, part)
				}
			}
			return about
		})
	})
}

// Remember adds a text that stands for a message, and gives the whole. Erasing the message removes it.
func (v View) Remember(ctx context.Context, nest, id, text string) (string, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (string, error) {
		switch err := v.OwnerOnly(deed); {
		case err != nil:
			return "", err
		case entry.Erased:
			return "", refusal.New(refusal.Conflict, "the message has been erased; write what should last under About the team")
		case words.Blank(text):
			return "", refusal.New(refusal.Invalid, "there is nothing to remember; give the text")
		}
		return change(tx, text, func(old record.About, text string) record.About {
			if part := (record.AboutPart{Text: text, Room: room.ID, Seq: entry.Seq}); !slices.Contains(old, part) {
				return append(old, part)
			}
			return old
		})
	})
}

// change stores what an edit makes of the old parts and a new text, and gives the whole.
func change(tx store.Tx, text string, edit func(old record.About, text string) record.About) (string, error) {
	about, err := tx.About()
	if err != nil {
		return "", err
	}
	if text = strings.TrimSpace(words.Storable(strings.ReplaceAll(text, "\r\n", "\n"))); len(text) <= maxBytes {
		about = edit(about, text)
		text = about.Text()
	}
	if len(text) > maxBytes {
		return "", refusal.New(refusal.TooLarge, "the text about the team is in every prompt, so it may have %d bytes, not %d; shorten it, and add the rest as a document", maxBytes, len(text))
	}
	return text, tx.PutAbout(about)
}

// originOf gives a line with the message that it came from, also if words were put around it since.
func originOf(old record.About, line string) record.AboutPart {
	const distinctive = 16 // bytes; fewer may stand in another line by chance
	origin := record.AboutPart{Text: line}
	for _, part := range old {
		for was := range strings.Lines(part.Text) {
			switch was = strings.TrimSpace(was); {
			case was != "" && was == strings.TrimSpace(line):
				return record.AboutPart{Text: line, Room: part.Room, Seq: part.Seq}
			case part.Seq != 0 && len(was) >= distinctive && strings.Contains(line, was):
				origin.Room, origin.Seq = part.Room, part.Seq
			}
		}
	}
	return origin
}
