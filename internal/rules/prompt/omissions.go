package prompt

import (
	"slices"
	"strconv"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// omissions says what a prompt lacked of pins, the thread, what it replies to, and tools.
// It names no file, since erasing would miss that.
func omissions(l record.Layout) (notes []string) {
	const fix = " Raise the model's context, or ask with less."
	among := func(seqs []int64, lists ...[]int64) string {
		var numbers []string
		for _, seq := range slices.Concat(lists...) {
			if slices.Contains(seqs, seq) {
				numbers = words.AppendNew(numbers, "#"+strconv.FormatInt(seq, 10))
			}
		}
		return words.List(numbers)
	}
	if left := among(l.NoFiles, l.Pins); left != "" {
		notes = append(notes, "The files of the pinned message "+left+" did not fit, and were left out of the prompt."+fix)
	}
	if left := among(l.NoFiles, l.Quoted); left != "" {
		notes = append(notes, "The files of message "+left+", which this follows, did not fit, and were left out of the prompt."+fix)
	}
	if cut := among(l.NoBody, l.Thread, l.Quoted); cut != "" {
		notes = append(notes, "Message "+cut+" did not fit whole, and was abridged in the prompt."+fix)
	}
	if l.ToolsMissing {
		notes = append(notes, "Some of this crow's tools were not available, so it answered without them. The server's log says why.")
	}
	return notes
}
