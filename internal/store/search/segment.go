package search

import (
	"encoding/binary"
	"iter"
)

// Text is a message or a passage, as an index takes it.
type Text struct {
	N     int64 // its number on its index
	Scope int64 // such as its topic; a query may keep to some
	Body  string
}

// Range is the numbers from Low up to, but without, High.
type Range struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

// Has reports whether n is in the range.
func (r Range) Has(n int64) bool { return r.Low <= n && n < r.High }

// Meets reports whether two ranges share a number.
func (r Range) Meets(other Range) bool { return r.Low < other.High && other.Low < r.High }

func (r Range) join(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

// Segment is the index of a range of texts. It never changes: it is built anew from the texts.
//
// Its first blocks are buckets, among which terms go by their hash. A term's entry there is the term,
// the count of its texts, and its list: in place if that is short, or else the block that holds it.
type Segment struct {
	Range

	Blocks  Range `json:"blocks"` // from 0, until a store has numbered them
	Buckets int64 `json:"buckets"`
	Texts   int   `json:"texts"`
	Length  int   `json:"length"` // of all its texts, in terms
	Weight  int   `json:"weight"` // about the bytes of memory that building it takes
}

const (
	// maxWeight bounds the memory that indexing takes, and the work that erasing one text causes.
	maxWeight  = 24 << 20
	termWeight = 48
	bucketSize = 900 // bytes, so that several share a database's page
	shortList  = 48  // bytes

	strengthBits = 3
	maxStrength  = 1<<strengthBits - 1
)

func bucketOf(term Term, buckets int64) int64 { return int64(term) * buckets >> 32 }

// entry is what a segment knows of a term.
type entry struct {
	count int
	list  []byte // nil until a long one has been read
	block int64
}

func (s Segment) find(bucket []byte, term Term) entry {
	for len(bucket) > 4 {
		found := Term(binary.LittleEndian.Uint32(bucket)) == term
		count, n := binary.Uvarint(bucket[4:])
		place, m := binary.Uvarint(bucket[4+n:])
		bucket = bucket[4+n+m:]
		e := entry{count: int(count)}
		if place > shortList {
			e.block = s.Blocks.Low + int64(place-shortList-1) + s.Buckets
		} else {
			e.list, bucket = bucket[:place], bucket[place:]
		}
		if found {
			return e
		}
	}
	return entry{}
}

// read yields the numbers of a list's texts in order, each with how strongly it holds the term, up to 1.
func (s Segment) read(list []byte) iter.Seq2[int64, float32] {
	return func(yield func(int64, float32) bool) {
		for n := s.Low; len(list) > 0; {
			packed, size := binary.Uvarint(list)
			n, list = n+int64(packed>>strengthBits), list[size:]
			if !yield(n, (float32(packed&maxStrength)+0.5)/(maxStrength+1)) {
				return
			}
		}
	}
}

// Built is a new segment with its blocks.
type Built struct {
	Segment

	Data [][]byte
}

// Build indexes the texts of a range, which come in order. It yields segments that cover the range
// together, and holds only one at a time.
func Build(whole Range, texts iter.Seq2[Text, error]) iter.Seq2[Built, error] {
	return func(yield func(Built, error) bool) {
		b := newBuilder(whole.Low)
		for text, err := range texts {
			if err != nil {
				yield(Built{}, err)
				return
			}
			if b.Weight > maxWeight {
				if !yield(b.finish(text.N), nil) {
					return
				}
				b = newBuilder(text.N)
			}
			b.add(text)
		}
		yield(b.finish(whole.High), nil)
	}
}

type builder struct {
	Segment

	places *places
	lists  []growingList
	terms  []Term  // of the text in hand
	held   []int32 // the places of those
}

type growingList struct {
	term         Term
	count, times int32  // texts, and occurrences in the text in hand
	last         uint32 // from Low
	data         []byte
}

func newBuilder(low int64) *builder {
	return &builder{Segment: Segment{Range: Range{Low: low}}, places: newPlaces(1 << 10)}
}

func (b *builder) add(text Text) {
	b.terms, b.held = cut(text, b.terms[:0]), b.held[:0]
	for _, term := range b.terms {
		place, isNew := b.places.of(uint32(term))
		if isNew {
			b.lists, b.Weight = append(b.lists, growingList{term: term}), b.Weight+termWeight
		}
		if b.lists[place].times++; b.lists[place].times == 1 {
			b.held = append(b.held, place)
		}
	}
	b.Texts, b.Length, b.Weight = b.Texts+1, b.Length+len(b.terms), b.Weight+len(b.terms)
	n, relative := uint32(text.N-b.Low), float64(len(b.terms)*b.Texts)/float64(b.Length)
	for _, place := range b.held {
		l := &b.lists[place]
		strength := uint64(saturate(int(l.times), relative) * (maxStrength + 1))
		l.data = binary.AppendUvarint(l.data, uint64(n-l.last)<<strengthBits|strength)
		l.count, l.times, l.last = l.count+1, 0, n
	}
}

func (b *builder) finish(high int64) Built {
	size := 0
	for _, l := range b.lists {
		size += 6 + len(l.data)%(shortList+1)
	}
	b.High, b.Buckets = high, int64((size+bucketSize-1)/bucketSize)
	data := make([][]byte, b.Buckets)
	for i := range data {
		data[i] = []byte{}
	}
	for _, l := range b.lists {
		at := bucketOf(l.term, b.Buckets)
		bucket := binary.AppendUvarint(binary.LittleEndian.AppendUint32(data[at], uint32(l.term)), uint64(l.count))
		if len(l.data) <= shortList {
			bucket = append(append(bucket, byte(len(l.data))), l.data...)
		} else {
			bucket = binary.AppendUvarint(bucket, uint64(int64(len(data))-b.Buckets+shortList+1))
			data = append(data, l.data)
		}
		data[at] = bucket
	}
	b.Blocks.High = int64(len(data))
	return Built{b.Segment, data}
}
