package search

import "math/bits"

// places numbers keys from 0, in the order in which it first sees them. Indexing and ranking spend most
// of their time here, and Go's map takes several times as long.
type places struct {
	slots []slot // a power of two of them, at most half in use
	count int32
}

type slot struct {
	key   uint32
	place int32 // plus 1; 0 is free
}

func newPlaces(expected int) *places {
	return &places{slots: make([]slot, 2<<bits.Len(uint(expected)))}
}

// of gives a key's place, and whether the key is new.
func (p *places) of(key uint32) (place int32, isNew bool) {
	s := p.slotOf(key)
	if s.place != 0 {
		return s.place - 1, false
	}
	p.count++
	*s = slot{key, p.count}
	if old := p.slots; 2*int(p.count) > len(old) {
		p.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.place != 0 {
				*p.slotOf(s.key) = s
			}
		}
	}
	return p.count - 1, true
}

func (p *places) slotOf(key uint32) *slot {
	mask := uint64(len(p.slots) - 1)
	for i := uint64(key) * spreader >> 32; ; i++ {
		if s := &p.slots[i&mask]; s.place == 0 || s.key == key {
			return s
		}
	}
}
