package model

import (
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/rules/jsonsize"
)

const (
	// A model that ignores its limit is cut off at so many times it.
	overrunFactor = 10
	bytesPerToken = 4
	// longestReply stands in for the limit of a call that has none, and caps any other.
	longestReply = 8 << 20

	// MaxToolCalls is where a reply's tool calls are cut off. A model that needs more asks again.
	MaxToolCalls = 128

	// What a reader holds beside the model's words, such as signatures, has room of its own.
	keptBytes, keptPerByte = 4 << 20, 4
	keptOverhead           = 64

	maxEventBytes = 16 << 20
	// maxEventValues bounds the memory of decoding: a list of {} grows a hundredfold.
	maxEventValues = 50_000
)

// room is how much more of a reply is read.
type room struct {
	words, kept int // bytes
	used        int // of words
	calls       int
	cut         bool
}

func newRoom(maxTokens int) room {
	words := longestReply
	if maxTokens > 0 && maxTokens < longestReply/overrunFactor/bytesPerToken {
		words = maxTokens * overrunFactor * bytesPerToken
	}
	return room{words: words, kept: keptBytes + keptPerByte*words, calls: MaxToolCalls}
}

// Take counts a piece that the model wrote, and gives as much of it as there is room for. Once
// the room is used up, the events end and the reply is truncated.
func (x *Exchange) Take(piece string) string {
	r := &x.room
	if piece == "" || r.cut {
		return ""
	}
	x.Progress()
	if end := r.words - r.used; len(piece) > end {
		for end > 0 && !utf8.RuneStart(piece[end]) {
			end--
		}
		piece, r.cut = strings.Clone(piece[:end]), true
	}
	r.used += len(piece)
	return piece
}

// Keep counts something else that a reader holds on to, and reports whether there is room for it.
func (x *Exchange) Keep(bytes int) bool {
	x.room.kept -= bytes + keptOverhead
	x.room.cut = x.room.cut || x.room.kept < 0
	return !x.room.cut
}

// TakeCall counts a tool call, and reports whether there is room for it.
func (x *Exchange) TakeCall() bool {
	x.room.calls--
	x.room.cut = x.room.cut || x.room.calls < 0
	return !x.room.cut
}

// Cut reports whether the reply has used up its room.
func (x *Exchange) Cut() bool { return x.room.cut }

// hasTooManyValues reports whether JSON has more values than any reply needs.
func hasTooManyValues(data []byte) bool {
	return len(data) > maxEventValues && !jsonsize.Fits(data, maxEventValues)
}
