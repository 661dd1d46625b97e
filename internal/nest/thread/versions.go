package thread

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
)

// Keep chooses which version of a message later prompts will use. The id names a version of an edited
// message, whose answers are kept with it, or of an answer that was asked for again.
// Earlier turns and branches still see the version that they saw before.
func (v View) Keep(ctx context.Context, nest, id string) (Thread, error) {
	return v.steer(ctx, nest, id, "keep it", func(e *Tx) error {
		wanted := e.Entry(record.SeqOf(e.Room.ID, id))
		switch {
		case wanted.Until == 0:
			return nil
		case wanted.Erased:
			return refusal.New(refusal.Invalid, "this version is erased, so it cannot be kept; keep another")
		case wanted == e.Root():
			other, _, err := e.versions()
			if err == nil {
				err = other.Cancel(v.Who)
			}
			if err != nil {
				return err
			}
			return e.swap(wanted, other, other.Root())
		case wanted.Kind != record.Deliver || e.Entry(record.SeqOf(e.Room.ID, wanted.RefersTo)).Mode != record.Direct:
			return refusal.New(refusal.Invalid, "only a version of an edited message, or of an answer that was asked for again, can be kept")
		case e.Root().Until != 0:
			return refusal.New(refusal.Conflict, "its question has been replaced; keep that version of the question first")
		case !e.Settled():
			return refusal.New(refusal.Conflict, "it is being answered again; wait for that answer, or stop it first")
		}
		if newest := turns.Standing(e.Thread, e.Entry(record.SeqOf(e.Room.ID, wanted.RefersTo))); e.Entry(newest.Answer).Kind != record.Deliver {
			return refusal.New(refusal.Conflict, "the question has been passed on since, and that answer stands; edit the question instead")
		}
		return e.swap(wanted, e, e.standing(wanted))
	})
}

// versions gives the threads of two versions of the person's message: the one that stands, and the newest.
func (e *Tx) versions() (standing, newest *Tx, err error) {
	for seq := e.Root().FirstVersion(); seq != 0; seq = newest.Root().NextVersion() {
		if newest = e; seq != e.Root().Seq {
			if newest, err = e.keeper.Lock(e.Store, e.Room.ID, seq); err != nil {
				return nil, nil, err
			}
			newest.Room = e.Room
		}
		if newest.Root().Until == 0 {
			standing = newest
		}
	}
	return cmp.Or(standing, newest), newest, nil
}

// standing gives the version of one of the thread's messages that later prompts get.
func (e *Tx) standing(version *record.Entry) *record.Entry {
	if i := slices.IndexFunc(e.Entries, func(m record.Entry) bool { return m.Until == 0 && m.FirstVersion() == version.FirstVersion() }); i >= 0 {
		return &e.Entries[i]
	}
	return version
}

// family gives a version and, if it is the person's message, the answers that stand or fell with it.
func (e *Tx) family(version *record.Entry) (all []*record.Entry) {
	for i := range e.Entries {
		if m := &e.Entries[i]; m == version || version == e.Root() && m.Until == version.Until && cmp.Or(m.With, version.Seq) == version.Seq {
			all = append(all, m)
		}
	}
	return all
}

// swap puts a version of this thread in the place of another thread's, and hands it the pins.
func (e *Tx) swap(wanted *record.Entry, other *Tx, unwanted *record.Entry) error {
	now, coming := e.Room.LastSeq+1, e.family(wanted)
	for _, root := range []*record.Entry{e.Root(), other.Root()} {
		root.Next = cmp.Or(root.NextVersion(), root.Seq)
	}
	var pinned []string
	for _, m := range other.family(unwanted) {
		if m.Pinned {
			pinned = append(pinned, m.Place())
		}
		m.Until, m.With, m.Replaced, m.Pinned = now, unwanted.Seq, true, false
		if err := other.saveEntry(m); err != nil {
			return err
		}
	}
	for _, m := range coming {
		if m.Until < now {
			m.Gaps = append(m.Gaps, [2]int64{m.Until, now})
		}
		m.Until, m.With, m.Replaced = 0, 0, false
		if err := e.pinIf(slices.Contains(pinned, m.Place()), m); err != nil {
			return err
		}
		if err := e.saveEntry(m); err != nil {
			return err
		}
	}
	return nil
}

// GiveWay makes way for an edit that is logged next: it cancels the message's current version, and keeps that
// version and its answers out of later prompts.
func (e *Tx) GiveWay(who string, edit *record.Entry) error {
	old, newest, err := e.versions()
	if err != nil {
		return err
	}
	if err := old.Cancel(who); err != nil {
		return err
	}
	if !slices.ContainsFunc(old.Entries, func(m record.Entry) bool { return m.Kind == record.Deliver }) {
		edit.PinsFor = old.Root().PinsFor
	}
	for _, reply := range old.family(old.Root())[1:] {
		if reply.Pinned {
			edit.PinsFor = append(edit.PinsFor, reply.Place())
		}
		if err := old.Retire(reply); err != nil {
			return err
		}
	}
	if root := newest.Root(); root.Next != 0 {
		root.Next = e.Room.LastSeq + 1
		if err := e.Store.SaveEntry(e.Room, *root); err != nil {
			return err
		}
	}
	err = old.Replace(old.Root(), edit)
	edit.Replaces = newest.Root().ID
	return err
}

// Retire takes a message, if there is one, out of later prompts, as the next one to be logged takes its place.
func (e *Tx) Retire(entry *record.Entry) error {
	if entry == nil {
		return nil
	}
	entry.Until, entry.Replaced = e.Room.LastSeq+1, true
	if entry.Pinned {
		entry.Pinned = false
		return e.saveEntry(entry)
	}
	return e.Store.SaveEntry(e.Room, *entry)
}

// Replace retires a message for its new version, which is logged next and takes over its pin.
func (e *Tx) Replace(old, next *record.Entry) error {
	next.Replaces, next.First = old.ID, old.FirstVersion()
	old = e.standing(old)
	pinned := old.Pinned
	if err := e.Retire(old); err != nil {
		return err
	}
	return e.pinIf(pinned, next)
}

// inheritPin pins the first answer to an edit, if its counterpart was pinned. One crow's answer is the
// counterpart of any.
func (e *Tx) inheritPin(answer, request *record.Entry) error {
	places := e.Root().PinsFor
	fits := slices.Contains(places, answer.Place()) || len(places) > 0 && request.Mode == record.Direct
	return e.pinIf(fits && answer.Kind == record.Deliver && answer.Replaces == "", answer)
}

// pinIf pins a message that is about to be stored, if the nest's pins have room for it.
func (e *Tx) pinIf(wanted bool, m *record.Entry) error {
	if !wanted || m.Erased {
		return nil
	}
	pins, err := e.Store.Pins(e.Room)
	m.Pinned = record.SizeOf(pins)+m.Size() <= store.MaxPageBytes
	return err
}
