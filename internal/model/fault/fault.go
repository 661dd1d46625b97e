// Package fault sorts what can go wrong in a model call: whether to try again, and what to tell
// the user. It is the only place that knows providers' error shapes.
package fault

import (
	"bytes"
	"cmp"
	"html"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

const (
	maxMessageRunes = 500
	maxRetryAfter   = 24 * time.Hour
)

// Call is what the sorting needs to know of the call that failed.
type Call struct {
	BaseURL      string
	MessagesAPI  bool // Anthropic's, whose base URL has no /v1
	ResponsesAPI bool
	Secrets      []string // the key and the headers' values, the longest first
	Model        string
	Listing      bool // of models: no model was asked for
	Images       bool
	Tools        bool
}

// report is an error in any provider's shape.
type report struct {
	status  int    // 0 where a stream's error gives none
	message string // the provider's words
	all     string // the whole body in lower case, for rules to search
}

// Response sorts an HTTP response that is not a success.
func (c Call) Response(status int, header http.Header, body []byte) *crows.Fault {
	r := read(body)
	r.status = status
	if status/100 == 3 {
		target, _, _ := strings.Cut(header.Get("Location"), "?")
		return c.fault(crows.FaultFinal, "the server redirects to "+target, "Crows sends a key to the base URL alone; set the base URL to the new address if you trust it.")
	}
	kind, advice := c.sort(r)
	if header.Get("X-Should-Retry") == "false" && kind == crows.FaultPassing {
		kind = crows.FaultFinal
	}
	f := c.fault(kind, cmp.Or(r.message, http.StatusText(status), "no reason was given"), advice)
	f.Message = strings.TrimSuffix(f.Message, ".") + " (HTTP " + strconv.Itoa(status) + ")"
	f.RetryAfter = retryAfter(header, r.all)
	return f
}

// Within sorts an error that came under HTTP 200, as an event or as the whole body.
func (c Call) Within(body []byte) *crows.Fault {
	r := read(body)
	kind, advice := c.sort(r)
	f := c.fault(kind, cmp.Or(r.message, "the provider reported an error and gave no reason"), advice)
	f.RetryAfter = retryAfter(nil, r.all)
	return f
}

// Present reports whether JSON that came under HTTP 200 is an error.
func Present(body []byte) bool {
	if !bytes.Contains(body, []byte(`"error"`)) {
		return false
	}
	root := unwrapList(gjson.ParseBytes(body))
	return filled(root.Get("error")) || filled(root.Get("choices.0.error")) || filled(root.Get("response.error")) ||
		root.Get("object").Str == "error" || root.Get("type").Str == "error"
}

func filled(value gjson.Result) bool { return value.Str != "" || len(value.Map()) > 0 }

func unwrapList(root gjson.Result) gjson.Result {
	if root.IsArray() {
		return root.Get("0")
	}
	return root
}

func (c Call) sort(r report) (crows.FaultKind, string) {
	for _, rule := range rules {
		if rule.fits(c, r) {
			return rule.kind, strings.NewReplacer("{address}", c.addressAdvice(), "{model}", strconv.Quote(c.Model)).Replace(rule.advice)
		}
	}
	return crows.FaultFinal, ""
}

func read(body []byte) report {
	r := report{all: strings.ToLower(string(body))}
	if !gjson.ValidBytes(body) {
		r.message = pageText(string(body))
		return r
	}
	root := unwrapList(gjson.ParseBytes(body))
	detail := root
	for _, path := range []string{"error", "choices.0.error", "response.error"} {
		if filled(root.Get(path)) {
			detail = root.Get(path)
		}
	}
	if root.Get("object").Str == "response" || root.Get("response").IsObject() {
		r.all = strings.ToLower(detail.Raw) // the rest repeats the prompt and the tools
	}
	r.message = cmp.Or(detail.Str, detail.Get("message").String(), detail.Get("detail").String(), detail.Get("code").Str, detail.Get("type").Str)
	if r.message == "" && filled(detail) {
		r.message = detail.Raw
	}
	// OpenRouter's own message is only "Provider returned error".
	if raw := detail.Get("metadata.raw").Str; raw != "" {
		r.message += ": " + read([]byte(raw)).message
	}
	if code := int(detail.Get("code").Int()); code >= 400 && code < 600 {
		r.status = code
	} else {
		r.status = cmp.Or(statusOfType[detail.Get("type").Str], statusOfType[detail.Get("code").Str])
	}
	return r
}

// statusOfType gives an error in a stream the status that it would have had before the stream.
var statusOfType = map[string]int{
	"invalid_request_error":          400,
	"invalid_prompt":                 400,
	"content_filter":                 400,
	"bio_policy":                     400,
	"misalignment_policy_violation":  400,
	"image_content_policy_violation": 400,
	"data_residency_mismatch":        400,
	"authentication_error":           401,
	"billing_error":                  402,
	"permission_error":               403,
	"not_found_error":                404,
	"request_too_large":              413,
	"rate_limit_error":               429,
}

var (
	pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.+?)</title>`)
	pageTags  = regexp.MustCompile(`(?is)<script.*?</script>|<style.*?</style>|<[^>]*>`)
)

// pageText gives the gist of a proxy's HTML page, and other text as it is.
func pageText(body string) string {
	if body = strings.TrimSpace(body); !strings.HasPrefix(body, "<") {
		return body
	}
	if title := pageTitle.FindStringSubmatch(body); title != nil {
		body = title[1]
	}
	return strings.TrimSpace(html.UnescapeString(pageTags.ReplaceAllString(body, " ")))
}

// fault makes a Fault whose message is one short, printable line with no secret in it.
func (c Call) fault(kind crows.FaultKind, message, advice string) *crows.Fault {
	message = strings.ToValidUTF8(c.redact(message), "?")
	message = strings.Join(strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return &crows.Fault{Kind: kind, Message: words.Clip(message, maxMessageRunes), Advice: advice}
}

// Redacted stands where a secret stood.
const Redacted = "[key]"

// redact takes a short secret only where it stands alone, since it may be a word such as "test".
func (c Call) redact(text string) string {
	for _, secret := range c.Secrets {
		if len(secret) < 8 {
			text = regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(secret)+`($|\W)`).ReplaceAllString(text, "${1}"+Redacted+"${2}")
		} else {
			text = strings.ReplaceAll(text, secret, Redacted)
		}
	}
	return text
}

// delayInBody finds a wait in Gemini's field, or in the sentences of OpenAI and Azure. An error
// in a stream has no header to carry it.
var delayInBody = regexp.MustCompile(`(?:"retrydelay"\s*:\s*"|try again in |retry after )((?:[\d.]+ ?(?:ms|[hms]))+)`)

func retryAfter(header http.Header, body string) time.Duration {
	if wait, ok := scaled(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := scaled(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), maxRetryAfter)
	}
	if delay := delayInBody.FindStringSubmatch(body); delay != nil {
		wait, _ := time.ParseDuration(strings.ReplaceAll(delay[1], " ", ""))
		return min(wait, maxRetryAfter)
	}
	return 0
}

func scaled(text string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(maxRetryAfter))), true
}
