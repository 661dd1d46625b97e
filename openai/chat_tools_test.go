package openai_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
)

// piece is a piece of a tool call, with an index unless that is negative.
func piece(index int, id, name, arguments string) string {
	place := ""
	if index >= 0 {
		place = fmt.Sprintf(`"index":%d,`, index)
	}
	return toolChunk(fmt.Sprintf(`{%s"id":%q,"function":{"name":%q,"arguments":%s}}`, place, id, name, braintest.Quote(arguments)))
}

func withTools() crows.Call {
	call := braintest.Ask("Well?")
	call.Tools = []crows.Tool{{Name: "read"}, {Name: "list"}}
	return call
}

func TestToolCallsInOddPieces(t *testing.T) {
	const one, two = `{"n":1}`, `{"n":2}`
	for name, c := range map[string]struct{ stream, want string }{
		"{} before the arguments":  {piece(0, "a", "read", "{}") + piece(0, "", "", `{"n"`) + piece(0, "", "", ":1}"), "a read " + one},
		"{} and the name again":    {piece(0, "", "read", "{}") + piece(0, "", "read", one), " read " + one},
		"{} after the arguments":   {piece(0, "a", "read", one) + piece(0, "", "", "{}"), "a read " + one},
		"{} inside the arguments":  {piece(0, "a", "read", `{"n":`) + piece(0, "", "", "{}") + piece(0, "", "", "}"), `a read {"n":{}}`},
		"null for arguments":       {piece(0, "a", "list", "null"), "a list {}"},
		"all again at the end":     {piece(0, "a", "read", `{"n"`) + piece(0, "", "", ":1}") + piece(0, "a", "read", `{"n": 1}`), "a read " + one},
		"all so far in each piece": {piece(0, "a", "read", `{"n`) + piece(0, "", "", `{"n":`) + piece(0, "", "", one), "a read " + one},
		"a piece like its start":   {piece(0, "a", "read", `{"n":`) + piece(0, "", "", one) + piece(0, "", "", "}"), `a read {"n":{"n":1}}`},
		"encoded twice":            {piece(0, "a", "read", braintest.Quote(one)), "a read " + one},
		"malformed, so as written": {piece(0, "a", "read", one+" or so"), "a read " + one + " or so"},
		"the name in pieces":       {piece(0, "a", "re", "") + piece(0, "", "ad", one), "a read " + one},
		"the name last":            {piece(0, "a", "", one) + piece(0, "", "read", ""), "a read " + one},
		"two without arguments":    {piece(0, "", "read", "") + piece(0, "", "list", ""), " read {}; list {}"},
		"a new id on each piece":   {piece(0, "a", "read", `{"n"`) + piece(0, "b", "read", ":1}"), "a read " + one},
		"a new index on each":      {piece(0, "a", "read", "") + piece(1, "", "", `{"n"`) + piece(2, "", "", ":1}"), "a read " + one},
		"one id for two indexes":   {piece(0, "a", "read", one) + piece(1, "a", "read", two), "a read " + one + "; read " + two},
		"one id and one index":     {piece(0, "a", "read", one) + piece(0, "a", "read", two), "a read " + one + "; read " + two},
		"interleaved by id":        {piece(-1, "a", "read", "") + piece(-1, "b", "list", "") + piece(-1, "a", "", one) + piece(-1, "b", "", two), "a read " + one + ";b list " + two},
		"the older function_call":  {chunk(`{"function_call":{"name":"read","arguments":"{\"n\":1}"}}`, ""), " read " + one},
	} {
		reply, err := dialect.Serve(t, braintest.Sends(c.stream+chunk("{}", "tool_calls")+done)).Think(t.Context(), withTools())
		var got []string
		for _, call := range reply.ToolCalls {
			got = append(got, call.ID+" "+call.Name+" "+call.Arguments)
		}
		if err != nil || strings.Join(got, ";") != c.want {
			t.Errorf("%s: got %q, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestAToolCallThatWasLostIsNoAnswer(t *testing.T) {
	for _, end := range []string{chunk("{}", "tool_calls"), piece(0, "a", "", `{"n":1}`) + chunk("{}", "stop")} {
		_, err := dialect.Serve(t, braintest.Sends(chunk(`{"content":"Let me look."}`, "")+end+done)).Think(t.Context(), withTools())
		braintest.WantFault(t, err, crows.FaultPassing, "tool")
	}
}

func TestToolCallsSurviveAnyServersHabits(t *testing.T) {
	streams := make(chan string, 1)
	brain := dialect.Serve(t, braintest.SendsEach(streams))
	rapid.Check(t, func(t *rapid.T) {
		indexes := rapid.SampledFrom([]int{-1, 0, 1}).Draw(t, "none, always 0, or counted")
		ids := rapid.SampledFrom([]string{"", "same", "own"}).Draw(t, "ids")
		opening, repeats := rapid.SampledFrom([]string{"", "{}"}).Draw(t, "opening"), rapid.Bool().Draw(t, "repeats its head")
		var stream string
		var want []crows.ToolCall
		for i, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"read", "list"}), 1, 4).Draw(t, "names") {
			arguments := fmt.Sprintf(`{"n":{"n":{}},"s":"}{","i":%d}`, i)
			want = append(want, crows.ToolCall{Name: name, Arguments: arguments})
			index, id := map[int]int{-1: -1, 1: i}[indexes], strings.Replace(ids, "own", fmt.Sprint("id", i), 1)
			stream += piece(index, id, name, opening)
			if !repeats {
				id, name = "", ""
			}
			for arguments != "" {
				n := rapid.IntRange(1, len(arguments)).Draw(t, "cut")
				stream, arguments = stream+piece(index, id, name, arguments[:n]), arguments[n:]
			}
		}
		streams <- stream + chunk("{}", "stop") + done
		reply, err := brain.Think(t.Context(), withTools())
		same := func(a, b crows.ToolCall) bool { return a.Name == b.Name && a.Arguments == b.Arguments }
		if err != nil || !slices.EqualFunc(reply.ToolCalls, want, same) {
			t.Fatalf("got %+v, %v; want %+v", reply.ToolCalls, err, want)
		}
	})
}
