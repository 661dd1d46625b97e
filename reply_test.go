package crows_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crows.example/crows"
)

type replyCase struct {
	Why, Crow, Reply string
	Want             map[string]any
}

// inPieces streams a reply in pieces of a size.
func inPieces(reply string, size int) crows.BrainFunc {
	return func(_ context.Context, call crows.Call) (crows.Reply, error) {
		for _, piece := range pieces(reply, size) {
			call.Stream(piece)
		}
		return crows.Reply{Text: reply}, nil
	}
}

func pieces(text string, size int) (pieces []string) {
	for ; len(text) > size; text = text[size:] {
		pieces = append(pieces, text[:size])
	}
	return append(pieces, text)
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	r := newRig(t, "Hugin", "Munin", func(g *crows.Guardrails) { g.MaxAttempts = 1 })
	for _, c := range cases[replyCase]("replies.jsonl") {
		for _, size := range []int{1, 1000} {
			r.answers(three, "done")
			r.brain.script(c.Crow, inPieces(c.Reply, size), "done")
			var got map[string]any
			first := r.run(crows.Post{Body: "the owner's words", To: c.Crow, Fresh: true}).Replies[0]
			check(json.Unmarshal(must(json.Marshal(first)), &got))
			for field, want := range c.Want {
				equal(t, c.Why+": "+field, got[field], want)
			}
		}
	}
}

func TestDeltasShowOnlyTheAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"Hugin", "Quill"}).Draw(t, "crow")
		body := rapid.StringMatching(`[bcéß語][bcéß語 \n]{0,40}[bcéß語]`).Draw(t, "body")
		reply := rapid.SampledFrom([]string{"", "<think>hidden</think>", "\n<thinking>\nKIND: claim\n</thinking>\n\n"}).Draw(t, "reasoning") +
			rapid.SampledFrom([]string{"", name + ": ", "**" + name + ":**\n", "[" + name + "] ", `<message from="` + name + `">` + "\n"}).Draw(t, "label") +
			rapid.SampledFrom([]string{"", "KIND: deliver\n", "**Kind: Deliver.**\r\n\r\n", "KIND: answer\n", "# KIND: deliver "}).Draw(t, "header") + body
		if name == "Quill" {
			reply += rapid.SampledFrom([]string{"", " " + relayToHugin, "\n**RELAY:** {\"crow\":\"x\"} bye", "\n```\nRELAY\n```json\n{\"crow\":\"x\"}"}).Draw(t, "relay")
		}
		shown := crows.Shown(name, pieces(reply, rapid.IntRange(1, 9).Draw(t, "piece")))
		for _, text := range shown {
			if !strings.HasPrefix(body, text) || !utf8.ValidString(text) {
				t.Fatalf("%q showed %q", reply, text)
			}
		}
		if len(shown) == 0 {
			t.Fatalf("%q showed nothing", reply)
		}
	})
}

func TestARelayIsNeverShown(t *testing.T) {
	for _, c := range cases[replyCase]("replies.jsonl") {
		if c.Crow == "Quill" && c.Want["kind"] != "deliver" {
			for _, text := range crows.Shown(c.Crow, pieces(c.Reply, 1)) {
				holds(t, text, "!{", "!crow")
			}
		}
	}
}

func TestTheStartOfARelayIsHeldBack(t *testing.T) {
	equal(t, "in a fence", crows.Shown("Quill", pieces("```json\n"+relayToHugin+"\n```", 1)), nil)
	for _, text := range crows.Shown("Quill", pieces(`Sure! __RELAY__ -> {"crow":"Hugin"}`, 1)) {
		holds(t, text, "!R")
	}
}

func TestUntaggedReasoningIsTakenBack(t *testing.T) {
	shown := crows.Shown("Hugin", []string{"Let me see.", "\n</th", "ink>\nKIND: deliver\n", "Black wings."})
	equal(t, "shown", shown, []string{"Let me see.", "", "Black wings."})
}

func FuzzReply(f *testing.F) {
	for _, c := range cases[replyCase]("replies.jsonl") {
		f.Add(c.Reply, uint8(3))
	}
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		kind, body := crows.ReadReply(reply, "Quill")
		if kind != crows.Deliver && kind != crows.Claim || !strings.Contains(reply, body) {
			t.Errorf("%q reads as %s %q", reply, kind, body)
		}
		if relays, isRelay := crows.ReadRelays(body); !isRelay && len(relays) > 0 {
			t.Errorf("%q is no relay, but names %v", reply, relays)
		}
		for _, text := range crows.Shown("Quill", pieces(reply, int(size)+1)) {
			if !strings.Contains(reply, text) || strings.Contains(text, `RELAY {`) {
				t.Errorf("%q showed %q", reply, text)
			}
		}
	})
}

func BenchmarkStreamALongReply(b *testing.B) {
	reply := pieces("KIND: deliver\n"+strings.Repeat("some ordinary words ", 800), 4)
	for _, name := range []string{"Hugin", "Quill"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				crows.Shown(name, reply)
			}
		})
	}
}
