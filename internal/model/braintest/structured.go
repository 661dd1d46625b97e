package braintest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

const (
	triage       = `{"type":"object","properties":{"reason":{"type":"string"},"kind":{"enum":["bug","feature"]}},"required":["reason","kind"]}`
	closedTriage = `{"type":"object","properties":{"reason":{"type":"string"},"kind":{"enum":["bug","feature"]}},"required":["reason","kind"],"additionalProperties":false}`
)

func (d Dialect) sendsSchema(t *testing.T) {
	call := Ask("Well?")
	if body := d.Request(t, call); strings.Contains(body, "json_schema") {
		t.Errorf("a call without a schema sent %s", body)
	}
	call.Schema, call.Effort, call.Tools = json.RawMessage(triage), "high", []crows.Tool{{Name: "list"}}
	body := d.Request(t, call)
	if format := gjson.Get(body, d.FormatPath); format.Get("schema").Raw != closedTriage || format.Get("strict").Bool() != d.HasStrictMode ||
		!strings.Contains(body, `"list"`) || gjson.Get(body, d.EffortPath).Str != "high" {
		t.Errorf("sent %s", body)
	}
	call.Schema = json.RawMessage(`{"type":"object","properties":{"optional":{"type":"string"}}}`)
	if format := gjson.Get(d.Request(t, call), d.FormatPath); !format.Get("schema.properties.optional").Exists() || format.Get("strict").Bool() {
		t.Errorf("sent %s", format.Raw)
	}
}

func (d Dialect) dropsRefusedSchema(t *testing.T) {
	for _, complaint := range []string{
		"This response_format type is unavailable now",
		"output_config.format.schema: Schema is too complex",
		"Function calling with a response mime type: 'application/json' is unsupported",
		"json mode cannot be combined with tool/function calling",
	} {
		brain, requests := d.Refusing(t, "feature", complaint, d.Says("ok"))
		call := Ask("Well?")
		call.Effort, call.Tools = "high", []crows.Tool{{Name: "list"}}
		for _, schema := range []string{triage, triage, strings.Replace(triage, "feature", "wish", 1)} {
			call.Schema = json.RawMessage(schema)
			Answer(t, brain, call)
		}
		var sent []string
		for _, body := range requests() {
			sent = append(sent, fmt.Sprint(gjson.Get(body, d.EffortPath), gjson.Get(body, "tools.#"), gjson.Get(body, d.FormatPath+".schema.properties.kind.enum.1")))
		}
		if got := strings.Join(sent, ","); got != "high 1 feature,high 1 ,high 1 ,high 1 wish" {
			t.Errorf("%s: sent %q", complaint, got)
		}
	}
}

func (d Dialect) reportsNoTools(t *testing.T) {
	call := Ask("Well?")
	call.Tools = []crows.Tool{{Name: "list"}}
	for complaint, status := range map[string]int{
		"library/tiny:latest does not support tools":                                   400,
		"tools param requires --jinja flag":                                            500,
		`"auto" tool choice requires --enable-auto-tool-choice and a parser to be set`: 400,
		"No endpoints found that support tool use.":                                    404,
		"`tool calling` is not supported with this model":                              400,
		"Function calling is not enabled for models/gemma":                             400,
		"Unsupported parameter: 'tools' is not supported with this model.":             400,
	} {
		_, err := d.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error":{"message":`+Quote(complaint)+`}}`, status)
		}).Think(t.Context(), call)
		WantFault(t, err, crows.FaultNoTools, strings.TrimSuffix(complaint, "."))
	}
}

func (d Dialect) lowersRefusedLimit(t *testing.T) {
	for complaint, want := range map[string]string{
		"max_tokens: 32000 > 8192, which is the maximum allowed for m-2024-10-22":          "32000 8192 8192",
		"Invalid max_tokens value, the valid range of max_tokens is [1, 2048]":             "32000 2048 2048",
		"`max_completion_tokens` must be less than or equal to `16384`":                    "32000 16384 16384",
		"The maximum context length is 8192 tokens. You asked for 32000 in the completion": "32000 4096 32000 4096",
		"Request too large for m on tokens per minute: Limit 6000, Requested 32100":        "32000 4096 32000 4096",
		"input tokens + max_tokens must be <= 8192. Given: 1500 input tokens and 32000":    "32000 4096 32000 4096",
		"max_tokens is supported only from version 2024-08-01":                             "32000 4096 32000 4096",
		"prompt is too long: 9000 tokens > 8000 maximum":                                   "32000 32000",
	} {
		brain, requests := d.Refusing(t, "32000", complaint, d.Says("ok"))
		call := Ask("Well?")
		call.MaxTokens, call.FallbackTokens = 32000, 4096
		for range 2 {
			_, _ = brain.Think(t.Context(), call) // the requests show how it went
		}
		sent := words.Each(requests(), func(body string) string { return gjson.Get(body, "[max_tokens,max_output_tokens].0").Raw })
		if got := strings.Join(sent, " "); got != want {
			t.Errorf("%s: sent the limits %s, want %s", complaint, got, want)
		}
	}
}
