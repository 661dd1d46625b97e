package cli

import (
	"testing"

	"crows.example/crows"
)

func TestTheLastVerdictCounts(t *testing.T) {
	verdict := func(tally ...crows.Votes) crows.Message {
		return crows.Message{Author: crows.Quill, Kind: crows.Deliver, RefersTo: "q", Tally: tally}
	}
	yes, no := crows.Votes{Answer: "yes", Crows: []string{"Hugin"}}, crows.Votes{Answer: "no", Crows: []string{"Munin", "Soot"}}
	for _, c := range []struct {
		verdicts []crows.Message
		passes   bool
	}{
		{[]crows.Message{verdict(yes), verdict(no, yes)}, false},
		{[]crows.Message{verdict(yes), verdict()}, false},
		{[]crows.Message{verdict(), verdict(yes)}, true},
	} {
		err := gate{expect: "yes"}.check(crows.Thread{Message: crows.Message{ID: "q", Verdict: crows.Vote}, Replies: c.verdicts})
		if (err == nil) != c.passes {
			t.Errorf("%v: got %v", c.verdicts, err)
		}
	}
}
