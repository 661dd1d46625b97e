package hooks

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/words"
)

const (
	// largestDelivery is GitHub's 25 MB, with room for what a form's escapes add.
	largestDelivery = 64 << 20
	// longestText is what GitHub allows an issue or a comment, in characters.
	longestText = 65536
	// deepest is far below anything that GitHub nests. What is deeper stays as it is.
	deepest = 16
	// shortObject is the bytes up to which saying where an object first stands would save nothing.
	shortObject = 64
	// longestKey bounds the keys in a place that objects are pointed to, since each of them spells it again.
	longestKey = 64
)

var (
	// plumbing are keys that only GitHub's own API and pages have a use for.
	plumbing = []string{"_links", "node_id", "gravatar_id", "avatar_url"}
	// naming are keys that a repeated object keeps, so that a reader need not look it up.
	naming  = []string{"login", "name", "full_name"}
	apiLink = regexp.MustCompile(`^https?://((api|uploads)\.(github|[^/]+\.ghe)\.com/|[^/]+/api/v3/)`)
)

// trimPayload gives GitHub's JSON without its API links and repeated objects, which are most of it. Where
// that is still more than room, it keeps only the start of long lists and texts, and says what it left out.
func trimPayload(payload []byte, room int) (trimmed []byte) {
	for _, items := range []int{math.MaxInt, 100, 20, 5} {
		t := trimmer{items: items, seen: map[string]*original{}}
		if trimmed = t.value(nil, gjson.ParseBytes(payload), nil); len(trimmed) <= room {
			break
		}
	}
	return trimmed
}

type trimmer struct {
	items int                  // of one list
	seen  map[string]*original // by what tells an object from the others
}

// original is an object where it first stands.
type original struct {
	path   string
	object gjson.Result
	fields map[string]gjson.Result // of object, once it has been repeated
}

func (t trimmer) value(out []byte, v gjson.Result, path []string) []byte {
	switch {
	case len(path) < deepest && v.IsObject():
		return t.object(out, v, path)
	case len(path) < deepest && v.IsArray():
		return t.list(out, v, path)
	case t.items < math.MaxInt && len(v.Str) > longestText && words.Clip(v.Str, longestText) != v.Str:
		return gjson.AppendJSONString(out, words.Clip(v.Str, longestText)+" (the rest is left out)")
	default:
		return append(out, v.Raw...)
	}
}

func (t trimmer) list(out []byte, v gjson.Result, path []string) []byte {
	out, n := append(out, '['), 0
	for _, item := range v.ForEach {
		if n < t.items {
			out = t.value(separate(out), item, append(path, fmt.Sprint(n)))
		}
		n++
	}
	if n > t.items {
		out = fmt.Appendf(out, `,"(%d more are left out)"`, n-t.items)
	}
	return append(out, ']')
}

// object writes a repeated object as where it first stands, its name, and whatever differs.
func (t trimmer) object(out []byte, v gjson.Result, path []string) []byte {
	out = append(out, '{')
	identity := v.Get("node_id").Str
	if identity == "" && len(v.Raw) > shortObject {
		identity = v.Raw
	}
	first, repeated := t.seen[identity]
	if repeated {
		out = gjson.AppendJSONString(append(out, `"same_as":`...), first.path)
		if first.fields == nil {
			first.fields = first.object.Map()
		}
	} else if identity != "" && !slices.ContainsFunc(path, func(key string) bool { return len(key) > longestKey }) {
		t.seen[identity] = &original{path: strings.Join(path, "."), object: v}
	}
	for key, value := range v.ForEach {
		name := key.Str
		known := repeated && first.fields[name].Raw == value.Raw && !slices.Contains(naming, name)
		if !known && !slices.Contains(plumbing, name) && (!strings.HasSuffix(name, "url") || !apiLink.MatchString(value.Str)) {
			out = t.value(append(append(separate(out), key.Raw...), ':'), value, append(path, name))
		}
	}
	return append(out, '}')
}

// separate puts a comma before each member but the first.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}
