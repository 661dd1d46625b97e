package reply

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

const relayToHugin = `RELAY {"crow":"Hugin","task":"draft the tagline"}`

type replyCase struct {
	Crow, Reply string
	Want        map[string]any
}

// watch gives what a watcher holds after each delta of a reply that comes in these pieces.
func watch(name string, pieces []string) (shown []string) {
	var text strings.Builder
	s := NewStream(&Preview{Name: name, Relays: name == record.Quill}, false, func(more string, reset bool) {
		if reset {
			text.Reset()
		}
		text.WriteString(more)
		shown = append(shown, text.String())
	}, func(string, bool) {})
	for _, piece := range pieces {
		s.Write(piece)
	}
	return shown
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
		shown := watch(name, pieces(reply, rapid.IntRange(1, 9).Draw(t, "piece")))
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
	for _, c := range want.Cases[replyCase](t, "../../../testdata/replies.jsonl") {
		if c.Crow == "Quill" && c.Want["kind"] != "deliver" {
			for _, text := range watch(c.Crow, pieces(c.Reply, 1)) {
				want.Holds(t, text, "!{", "!crow")
			}
		}
	}
}

func TestTheStartOfARelayIsHeldBack(t *testing.T) {
	want.Equal(t, "in a fence", watch("Quill", pieces("```json\n"+relayToHugin+"\n```", 1)), nil)
	for _, text := range watch("Quill", pieces(`Sure! __RELAY__ -> {"crow":"Hugin"}`, 1)) {
		want.Holds(t, text, "!R")
	}
}

func TestUntaggedReasoningIsTakenBack(t *testing.T) {
	shown := watch("Hugin", []string{"Let me see.", "\n</th", "ink>\nKIND: deliver\n", "Black wings."})
	want.Equal(t, "shown", shown, []string{"Let me see.", "", "Black wings."})
}

func TestAClosingTagInCodeEndsNoReasoning(t *testing.T) {
	for _, text := range []string{"Here:\n```py\nt.split(\"</think>\")\n```", "serious: a crash\nminor: `</think>` is matched by case."} {
		_, body := Read(text, "Hugin")
		want.Equal(t, "body", body, text)
	}
	_, body := Read("Try `a`, or\n```\nb\n```\n</think>Black wings.", "Hugin")
	want.Equal(t, "after reasoning with code", body, "Black wings.")
}

func FuzzReply(f *testing.F) {
	for _, c := range want.Cases[replyCase](f, "../../../testdata/replies.jsonl") {
		f.Add(c.Reply, uint8(3))
	}
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		kind, body := Read(reply, "Quill")
		if kind != record.Deliver && kind != record.Claim || !strings.Contains(reply, body) {
			t.Errorf("%q reads as %s %q", reply, kind, body)
		}
		if relays, isRelay := Relays(body); !isRelay && len(relays) > 0 {
			t.Errorf("%q is no relay, but names %v", reply, relays)
		}
		for _, text := range watch("Quill", pieces(reply, int(size)+1)) {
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
				watch(name, reply)
			}
		})
	}
}

func pieces(text string, size int) (pieces []string) {
	for ; len(text) > size; text = text[size:] {
		pieces = append(pieces, text[:size])
	}
	return append(pieces, text)
}
