package crows

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// preview says what of an unfinished reply may be shown: never its header, a relay or its reasoning.
type preview struct {
	name      string
	relays    bool // the reply may be a relay
	hideClaim bool // a claim is not the answer that watchers wait for
}

var (
	decoration  = strings.NewReplacer("*", "", "_", "", "`", "", "#", "", "[", "", "]", "", "(", "", "@", "")
	headerSoFar = regexp.MustCompile(`^[>\s-]*(?:k(?:i(?:nd?)?)?|kind\s*:[\s"'<]*\pL*[^\pL\pN]*)?\s*$`)
	fenceSoFar  = regexp.MustCompile("^\\s*```+[A-Za-z]*[ \\t]*\\r?(?:\\n|$)")
	objectSoFar = regexp.MustCompile("^[\\s`~]*(?i:j(?:s(?:on?)?)?)?\\s*(?:\\{|$)")
	relaySoFar  = regexp.MustCompile(`(?i)(?:\b|_)(?:r|re(?:la?)?|relay` + relayGap + `(?:j|js|jso|json)?\s*)$`)
	tagSoFar    = regexp.MustCompile(`\s*</?[A-Za-z]{0,8}$`)
)

// of gives the text to show for the reply so far. It holds back whatever may yet turn out to be
// one of the things that are never shown.
func (p *preview) of(raw string) string {
	if p.undecided(dropPreamble(raw, p.name)) {
		return ""
	}
	kind, body := readReply(raw, p.name)
	if kind == Claim && p.hideClaim {
		return ""
	}
	if p.relays {
		if leadingRelay.MatchString(body) {
			return ""
		}
		if at := findRelay(body); at != nil {
			body = body[:at[2]]
		}
		if body = strings.TrimRight(cutTail(body, relaySoFar), " \t\r\n*_`~["); objectSoFar.MatchString(body) {
			return ""
		}
	}
	body = cutTail(body, tagSoFar)
	for range utf8.UTFMax - 1 { // a piece may end in the middle of a character
		if r, size := utf8.DecodeLastRuneInString(body); r == utf8.RuneError && size == 1 {
			body = body[:len(body)-1]
		}
	}
	return body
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
func (p *preview) undecided(text string) bool {
	text = strings.TrimLeft(text[len(fenceSoFar.FindString(text)):], " \t\r\n")
	if strings.Contains(text, "\n") || len(text) > 8*maxNameLength {
		return false
	}
	plain := func(s string) string {
		return words.Key(strings.TrimSpace(decoration.Replace(strings.ToValidUTF8(s, ""))))
	}
	line := plain(text)
	tag := "<message"
	return headerSoFar.MatchString(line) || strings.HasPrefix(plain(p.name), line) ||
		strings.HasPrefix(tag, line) || strings.HasPrefix(line, tag) && !strings.Contains(line, ">")
}

// stream turns one call's pieces of text into deltas.
type stream struct {
	preview *preview
	send    func(text string, reset bool)
	raw     strings.Builder
	read    int // how much of raw the last delta was made from
	shown   string
	dirty   bool // watchers may hold text from another worker
}

func (f *Flock) streamOf(turn record.Turn, p *preview) *stream {
	status := statusOf(turn, TurnThinking)
	return &stream{preview: p, dirty: turn.Epoch > 0, send: func(text string, reset bool) {
		f.store.Broadcast(store.News{Subject: store.Streamed, Room: turn.Room, Delta: &Delta{
			Turn: status.ID, Crow: status.Crow, Thread: status.Thread, RefersTo: status.RefersTo, Text: storable(text), Reset: reset,
		}})
	}}
}

// deltaGrowth keeps streaming linear. Each delta reads the reply from its start, so a long one is
// read again only when it has grown by this fraction.
const deltaGrowth = 128

func (s *stream) write(piece string) {
	if s.preview == nil {
		return
	}
	s.raw.WriteString(piece)
	if s.raw.Len()-s.read <= s.read/deltaGrowth {
		return
	}
	s.read = s.raw.Len()
	s.show(s.preview.of(s.raw.String()))
}

// retract takes back what was shown of a reply that is not the answer.
func (s *stream) retract() { s.show("") }

func (s *stream) show(text string) {
	if text == s.shown {
		return
	}
	if more, ok := strings.CutPrefix(text, s.shown); ok && !s.dirty {
		s.send(more, false)
	} else {
		s.send(text, true)
	}
	s.shown, s.dirty = text, false
}
