package fault_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"crows.example/crows"
	"crows.example/crows/internal/model/fault"
	"crows.example/crows/internal/rules/brain"
)

const key = "sk-secret-0123456789"

var kinds = map[string]crows.FaultKind{
	"final": crows.FaultFinal, "passing": crows.FaultPassing, "overflow": crows.FaultOverflow,
	"refused": crows.FaultRefused, "no images": crows.FaultNoImages, "no tools": brain.FaultNoTools,
}

// example is a row of testdata/errors.jsonl: an error in a provider's documented shape.
type example struct {
	Name   string
	Status int
	Header map[string]string
	Body   json.RawMessage // a string stands for a body that is not JSON

	BaseURL      string `json:"base_url"`
	MessagesAPI  bool   `json:"messages_api"`
	ResponsesAPI bool   `json:"responses_api"`
	NoKey        bool   `json:"no_key"`
	NoModel      bool   `json:"no_model"`
	Images       bool
	Tools        bool

	Kind, Says, Advises, Wait string
}

func examples(t testing.TB) (all []example) {
	data, err := os.ReadFile("testdata/errors.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var e example
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		if text := ""; json.Unmarshal(e.Body, &text) == nil {
			e.Body = []byte(text)
		}
		all = append(all, e)
	}
	return all
}

func (e example) sort(t *testing.T) *crows.Fault {
	call := fault.Call{BaseURL: cmp.Or(e.BaseURL, "http://127.0.0.1:1/v1"), MessagesAPI: e.MessagesAPI, ResponsesAPI: e.ResponsesAPI, Images: e.Images, Tools: e.Tools}
	if !e.NoKey {
		call.Secrets = []string{key}
	}
	if !e.NoModel {
		call.Model = "m"
	}
	if e.Status == http.StatusOK {
		if !fault.Present(e.Body) {
			t.Error("it is not seen as an error")
		}
		return call.Within(e.Body)
	}
	header := http.Header{}
	for name, value := range e.Header {
		header.Set(name, value)
	}
	return call.Response(e.Status, header, e.Body)
}

func TestEveryShapeIsSorted(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.Name, func(t *testing.T) {
			got := e.sort(t)
			kind, known := kinds[e.Kind]
			wait, _ := time.ParseDuration(e.Wait)
			if !known || got.Kind != kind || got.RetryAfter != wait || !strings.Contains(got.Message, e.Says) || !strings.Contains(got.Advice, e.Advises) {
				t.Errorf("got %#v\nwant %s, %q, %q, %s", got, e.Kind, e.Says, e.Advises, wait)
			}
		})
	}
}

func TestChunksThatOnlySpeakOfErrorsAreNone(t *testing.T) {
	for _, body := range []string{
		`{"error":null,"choices":[]}`, `{"error":{},"choices":[]}`, `{"error":""}`,
		`{"choices":[{"delta":{"content":"error"}}]}`, `{"delta":{"partial_json":"{\"error\":1}"}}`,
	} {
		if fault.Present([]byte(body)) {
			t.Errorf("%s is seen as an error", body)
		}
	}
}

func TestRetryAfterMayBeADate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		header := http.Header{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}}
		if got := (fault.Call{}).Response(429, header, nil).RetryAfter; got != time.Minute {
			t.Errorf("got %s", got)
		}
	})
}

func TestShortKeyIsRedactedOnlyWhereItStandsAlone(t *testing.T) {
	got := fault.Call{Secrets: []string{"test"}}.Within([]byte(`{"error":"the key test is not the latest"}`)).Message
	if want := "the key [key] is not the latest"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAddressesThatLeadNowhere(t *testing.T) {
	unknown := &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}
	if got := (fault.Call{BaseURL: "https://models.example/v1"}).Transport(unknown); got.Kind != crows.FaultPassing || got.Message != "the host models.example cannot be found" {
		t.Errorf("got %#v", got)
	}
	if got := (fault.Call{BaseURL: "localhost:11434"}).Transport(unknown); got.Kind != crows.FaultFinal || !strings.Contains(got.Advice, "http://") {
		t.Errorf("got %#v", got)
	}
}

func FuzzMessageIsOneShortLineWithoutTheKey(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.Status, []byte(e.Body))
	}
	f.Add(401, []byte(strings.Repeat("é", 490)+key+"\xff"))
	f.Add(401, []byte(`{"error":"\u0073`+key[1:]+`"}`))
	f.Fuzz(func(t *testing.T, status int, body []byte) {
		got := fault.Call{Secrets: []string{key}}.Response(status, nil, body).Message
		halfKey := bytes.Contains(body, []byte(key)) && strings.Contains(got, key[:10]+"…")
		if got == "" || utf8.RuneCountInString(got) > 600 || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || strings.Contains(got, key) || halfKey {
			t.Errorf("got %q", got)
		}
	})
}
