package reply

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Preview says what of an unfinished reply may be shown: never its header, a relay or its reasoning.
type Preview struct {
	Name      string
	Relays    bool // the reply may be a relay
	HideClaim bool // a claim is not the answer that watchers wait for
}

var (
	decoration  = strings.NewReplacer("*", "", "_", "", "`", "", "#", "", "[", "", "]", "", "(", "", "@", "")
	headerSoFar = regexp.MustCompile(`^[>"\s-]*(?:k(?:i(?:nd?)?)?|kind\s*:[\s"'<]*\pL*[^\pL\pN]*)?\s*$`)
	fenceSoFar  = regexp.MustCompile("^\\s*```+[A-Za-z]*[ \\t]*\\r?(?:\\n|$)")
	objectSoFar = regexp.MustCompile("^[\\s`~]*(?i:j(?:s(?:on?)?)?)?\\s*(?:\\{|$)")
	relaySoFar  = regexp.MustCompile(`(?i)(?:\b|_)(?:r|re(?:la?)?|relay` + relayGap + `(?:j|js|jso|json)?\s*)$`)
	tagSoFar    = regexp.MustCompile(`\s*</?[A-Za-z]{0,8}(?:-\d*)?$`)
)

// of gives the text to show for the reply so far. It holds back whatever may yet turn out to be
// one of the things that are never shown.
func (p *Preview) of(raw string) string {
	if _, text := cutPreamble(raw, p.Name); p.undecided(text) {
		return ""
	}
	kind, body := Read(raw, p.Name)
	if kind == record.Claim && p.HideClaim {
		return ""
	}
	if p.Relays {
		if leadingRelay.MatchString(body) {
			return ""
		}
		if at := findRelay(body); at != nil {
			body = body[:at[2]]
		}
		body = strings.TrimRight(cutTail(body, relaySoFar), " \t\r\n*_`~[")
		if objectSoFar.MatchString(body) {
			return ""
		}
	}
	return cutTail(body, tagSoFar)
}

// cutTail drops the end of a text where it matches a pattern.
func cutTail(text string, pattern *regexp.Regexp) string {
	const longestTail = 32
	tail := max(len(text)-longestTail, 0)
	if at := pattern.FindStringIndex(text[tail:]); at != nil {
		return text[:tail+at[0]]
	}
	return text
}

// undecided reports whether text may still become a label or a header.
func (p *Preview) undecided(text string) bool {
	text = strings.TrimLeft(text[len(fenceSoFar.FindString(text)):], " \t\r\n")
	if strings.Contains(text, "\n") || len(text) > 8*words.MaxName {
		return false
	}
	plain := func(s string) string {
		return words.Key(strings.TrimSpace(decoration.Replace(strings.ToValidUTF8(s, ""))))
	}
	line := plain(text)
	tag := "<message"
	return headerSoFar.MatchString(line) || strings.HasPrefix(plain(p.Name), line) ||
		strings.HasPrefix(tag, line) || strings.HasPrefix(line, tag) && !strings.Contains(line, ">")
}

// Stream turns one call's pieces of text and of reasoning into deltas.
type Stream struct {
	preview         *Preview
	raw, reasoning  strings.Builder
	read            int // how much of raw the last delta was made from
	answer, thought outlet
}

// outlet sends watchers the changes to one text: the answer, or the reasoning.
type outlet struct {
	send  func(text string, reset bool)
	shown string
	stale bool // watchers may hold text from another call
}

// NewStream gives a stream that shows what p allows, or nothing if p is nil. With stale, watchers may
// hold an earlier call's answer, so the first delta replaces it. The first reasoning always does.
func NewStream(p *Preview, stale bool, send, sendReasoning func(text string, reset bool)) *Stream {
	return &Stream{preview: p, answer: outlet{send: send, stale: stale}, thought: outlet{send: sendReasoning, stale: true}}
}

// deltaGrowth keeps streaming linear. Each delta reads the reply from its start, so a long one is
// read again only when it has grown by this fraction.
const deltaGrowth = 128

// Write takes the next piece of the reply.
func (s *Stream) Write(piece string) {
	if s.preview == nil {
		return
	}
	s.raw.WriteString(piece)
	if s.raw.Len()-s.read <= s.read/deltaGrowth {
		return
	}
	s.read = s.raw.Len()
	if s.reasoning.Len() == 0 {
		s.thought.show(Thoughts(s.raw.String(), s.preview.Name))
	}
	s.answer.show(s.preview.of(s.raw.String()))
}

// WriteReasoning takes the next piece of the reasoning that comes apart from the reply.
func (s *Stream) WriteReasoning(piece string) {
	if s.preview != nil {
		s.reasoning.WriteString(piece)
		s.thought.show(s.reasoning.String())
	}
}

// Shown gives what watchers hold of the reply.
func (s *Stream) Shown() string { return s.answer.shown }

// Retract takes back what was shown of a reply that is not the answer.
func (s *Stream) Retract() { s.answer.show("") }

func (o *outlet) show(text string) {
	for range utf8.UTFMax - 1 { // a piece may end in the middle of a character
		if r, size := utf8.DecodeLastRuneInString(text); r == utf8.RuneError && size == 1 {
			text = text[:len(text)-1]
		}
	}
	if text == o.shown {
		return
	}
	if more, ok := strings.CutPrefix(text, o.shown); ok && !o.stale {
		o.send(more, false)
	} else {
		o.send(text, true)
	}
	o.shown, o.stale = text, false
}
