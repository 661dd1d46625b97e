package search

import (
	"iter"
	"slices"
)

// memory is an index's Source, which counts what is read of it.
type memory struct {
	blocks    map[int64][]byte
	texts     map[int64]Text
	bytesRead int
}

func (m *memory) Blocks(numbers []int64) (map[int64][]byte, error) {
	found := map[int64][]byte{}
	for _, n := range numbers {
		found[n], m.bytesRead = m.blocks[n], m.bytesRead+len(m.blocks[n])
	}
	return found, nil
}

func (m *memory) Texts(numbers []int64) (found []Text, err error) {
	for _, n := range numbers {
		if text, ok := m.texts[n]; ok {
			found, m.bytesRead = append(found, text), m.bytesRead+len(text.Body)
		}
	}
	return found, nil
}

func numbered(bodies ...string) (texts []Text) {
	for i, body := range bodies {
		texts = append(texts, Text{N: int64(i + 1), Body: body})
	}
	return texts
}

func yieldAll(texts []Text) iter.Seq2[Text, error] {
	return func(yield func(Text, error) bool) {
		_ = slices.ContainsFunc(texts, func(text Text) bool { return !yield(text, nil) })
	}
}

// indexOf indexes texts, so many to a segment.
func indexOf(texts []Text, each int) Index {
	m := &memory{blocks: map[int64][]byte{}, texts: map[int64]Text{}}
	s := Index{Source: m}
	for some := range slices.Chunk(texts, each) {
		for built, err := range Build(Range{s.End(), some[len(some)-1].N + 1}, yieldAll(some)) {
			if err != nil {
				panic(err)
			}
			built.Blocks.Low = int64(len(m.blocks))
			for _, block := range built.Data {
				m.blocks[int64(len(m.blocks))] = block
			}
			s.Segments = append(s.Segments, built.Segment)
		}
		for _, text := range some {
			m.texts[text.N] = text
		}
	}
	return s
}
