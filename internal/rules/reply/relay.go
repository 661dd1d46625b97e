package reply

import (
	"encoding/json"
	"regexp"
	"strings"

	"crows.example/crows/internal/rules/words"
)

// Relay is one RELAY line as a model wrote it. A broken one names no crows.
type Relay struct {
	Crows []string
	Task  string
}

// relayGap is what models put between the word and its object: Markdown, a colon, an arrow, a fence.
const relayGap = "[\\s*_:：`~=>→—–(\\]-]*"

var (
	relayStart   = regexp.MustCompile(`(?:^|[^\pL\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}])((?i:relay))` + relayGap + `(?i:json)?\s*\{`)
	leadingRelay = regexp.MustCompile("^[\\s#>*_`~-]*(?:[a-z]+\\n\\s*)?RELAY(?:[^\\pL\\pN]|$)")
	fenced       = regexp.MustCompile("(?s)^(?:```+|~~~+|`)(?:[A-Za-z]*\\s)?(.*?)(?:```+|~~~+|`)$")
	bareStart    = regexp.MustCompile(`^\{\s*"(?i:crow)"\s*:`)
)

// Relays reports whether a reply is a relay, and gives its lines.
func Relays(body string) (relays []Relay, isRelay bool) {
	garbled := false
	for rest := body; ; {
		at := findRelay(rest)
		if at == nil {
			break
		}
		capitals, object := rest[at[2]:at[3]] == "RELAY", rest[at[1]-1:]
		r, length, named := readRelay(object)
		switch {
		case named, capitals && bareStart.MatchString(object): // the second was cut off: never drop its task in silence
			relays = append(relays, r)
		case capitals:
			garbled = true
		}
		rest = object[max(length, 1):]
	}
	if len(relays) > 0 {
		return relays, true
	}
	whole := strings.TrimSpace(body)
	if m := fenced.FindStringSubmatch(whole); m != nil {
		whole = strings.TrimSpace(m[1])
	}
	if r, length, named := readRelay(whole); named && length == len(whole) || length == 0 && bareStart.MatchString(whole) {
		return []Relay{r}, true
	}
	return nil, garbled || leadingRelay.MatchString(body)
}

// findRelay matches relayStart. The cheap test first spares most replies the slow one.
func findRelay(text string) []int {
	if !strings.Contains(text, "elay") && !strings.Contains(text, "ELAY") {
		return nil
	}
	return relayStart.FindStringSubmatchIndex(text)
}

// readRelay reads the JSON object that text starts with. It gives the object's length, 0 if it is
// not sound, and whether it has a crow key.
func readRelay(text string) (r Relay, length int, named bool) {
	var object struct{ Crow, Task json.RawMessage }
	decoder := json.NewDecoder(strings.NewReader(text))
	if !strings.HasPrefix(text, "{") || decoder.Decode(&object) != nil {
		return Relay{}, 0, false
	}
	length, named = int(decoder.InputOffset()), object.Crow != nil
	if object.Task != nil && json.Unmarshal(object.Task, &r.Task) != nil {
		return Relay{}, length, named
	}
	var name string
	if json.Unmarshal(object.Crow, &name) == nil {
		r.Crows = []string{name}
	} else if json.Unmarshal(object.Crow, &r.Crows) != nil {
		r = Relay{}
	}
	return r, length, named
}

// RelayLine writes a relay the way that models are asked to.
func RelayLine(crow any, task string) string {
	var line strings.Builder
	_ = words.JSONEncoder(&line).Encode(struct { // names and text always encode
		Crow any    `json:"crow"`
		Task string `json:"task"`
	}{crow, task})
	return "RELAY " + strings.TrimSpace(line.String())
}

// emptyDecoration is a fence or emphasis around a NUL, which stands where a relay was cut out.
var emptyDecoration = regexp.MustCompile("(?m)^(?:```+|~~~+)[a-z]*\\s*\x00[\\s\x00]*(?:```+|~~~+)|[*_`]*\x00[*_`]*")

// Around gives what a reply says besides its relays.
func Around(body string) string {
	var around strings.Builder
	found := false
	for at := findRelay(body); at != nil; at = findRelay(body) {
		_, length, named := readRelay(body[at[1]-1:])
		end := at[1] - 1 + max(length, 1)
		if named {
			around.WriteString(body[:at[2]] + "\x00")
		} else {
			around.WriteString(body[:end])
		}
		body, found = body[end:], found || named
	}
	if !found { // the whole reply was a bare relay
		return ""
	}
	return strings.TrimSpace(emptyDecoration.ReplaceAllString(around.String()+body, ""))
}

// BareName drops what models put around a name.
func BareName(name string) string {
	return strings.Trim(words.OneLine(name), " @\"'`“”‘’«»<>[](){}*")
}
