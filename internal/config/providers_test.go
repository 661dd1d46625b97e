package config

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
)

const here, there = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"

func describe(providers []Provider) string {
	var lines []string
	for _, p := range providers {
		lines = append(lines, strings.Join([]string{p.Name, p.Preset, p.BaseURL, cmp.Or(p.Model, "-"), cmp.Or(p.key, "-")}, " "))
	}
	return strings.Join(lines, "; ")
}

func TestWhichProviderGetsWhichKey(t *testing.T) {
	const (
		saved   = "provider: vllm\nbase_url: " + here + "\napi_key: saved\nmodel: m\n"
		entries = "providers:\n  work: {base_url: '" + here + "', api_key_env: WORK_KEY, model: w}\n  deepseek: {model: d}\n"
		work    = "work openai " + here + " w for-work"
		deep    = "deepseek deepseek https://api.deepseek.com d for-deepseek"
	)
	for name, c := range map[string]struct {
		file string
		env  variables
		want string
	}{
		"a key alone":                   {"", variables{"CROWS_API_KEY": "k"}, ""},
		"a model alone, with no key":    {"model: m", variables{"OPENAI_API_KEY": ""}, ""},
		"a model and the vendor's key":  {"model: m", nil, "default openai https://api.openai.com/v1 m for-openai"},
		"a given key beats the vendor":  {"provider: Anthropic", variables{"CROWS_API_KEY": " k\n"}, "anthropic anthropic https://api.anthropic.com - k"},
		"the vendor's address, spelled": {"base_url: https://API.openai.com", nil, "default openai https://api.openai.com/v1 - for-openai"},
		"another vendor's address":      {"base_url: https://api.deepseek.com/v1", nil, "default openai https://api.deepseek.com/v1 - for-deepseek"},
		"another address":               {"", variables{"CROWS_BASE_URL": here}, "default openai " + here + " - -"},
		"an address much like it":       {"base_url: https://api.openai.com.example/v1", nil, "default openai https://api.openai.com.example/v1 - -"},
		"the vendor without TLS":        {"base_url: http://api.openai.com/v1", nil, "default openai http://api.openai.com/v1 - -"},
		"Anthropic elsewhere, with /v1": {"provider: anthropic\nbase_url: " + here, nil, "anthropic anthropic http://127.0.0.1:1 - -"},
		"a local server without /v1":    {"provider: llama.cpp\nbase_url: http://127.0.0.1:1", nil, "llamacpp llamacpp " + here + " - -"},
		"saved":                         {saved, variables{"CROWS_BASE_URL": here + "/"}, "vllm vllm " + here + " m saved"},
		"saved, sent elsewhere":         {saved, variables{"CROWS_BASE_URL": there}, "vllm vllm " + there + " m -"},
		"saved, another provider":       {saved, variables{"CROWS_PROVIDER": "ollama"}, "ollama ollama http://localhost:11434/v1 - -"},
		"a key saved for no address":    {"api_key: saved", variables{"CROWS_BASE_URL": there}, "default openai " + there + " - saved"},
		"the first entry":               {entries, nil, work + "; " + deep},
		"a chosen entry":                {entries + "provider: DeepSeek", nil, deep + "; " + work},
		"an entry with another model":   {entries, variables{"CROWS_MODEL": "x"}, "work openai " + here + " x for-work; " + deep},
		"an entry, sent elsewhere":      {entries + "provider: work", variables{"CROWS_BASE_URL": there}, "work openai " + there + " w -; " + deep},
		"an address beside entries":     {entries, variables{"CROWS_BASE_URL": there}, "default openai " + there + " - -; " + work + "; " + deep},
	} {
		env := variables{"OPENAI_API_KEY": "for-openai", "ANTHROPIC_API_KEY": "for-anthropic", "DEEPSEEK_API_KEY": "for-deepseek", "WORK_KEY": "for-work"}
		for name, value := range c.env {
			env[name] = value
		}
		if got := describe(mustLoad(t, c.file, env).Providers); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestLimitsComeFromTheEntryThenGuardrailsThenThePreset(t *testing.T) {
	for file, want := range map[string]string{
		"provider: vllm":   "16000 4096 0 0",
		"provider: ollama": "4096 1024 1 0",
		"provider: ollama\nguardrails: {context_tokens: 16000}":                                               "16000 1024 1 0",
		"provider: ollama\nguardrails: {max_reply_tokens: 2000}":                                              "4096 2000 1 0",
		"provider: vllm\nguardrails: {context_tokens: 2048}":                                                  "2048 512 0 0",
		"providers: {vllm: {context_tokens: 4096}}":                                                           "4096 1024 0 0",
		"providers: {vllm: {context_tokens: 99000}}\nguardrails: {context_tokens: 2048}":                      "99000 4096 0 0",
		"providers: {ollama: {max_reply_tokens: 9, max_in_flight: 0}}\nguardrails: {max_reply_tokens: 5000}":  "4096 9 0 0",
		"providers: {ollama: {max_in_flight: 2, requests_per_minute: 30}}\nguardrails: {context_tokens: 800}": "800 200 2 30",
	} {
		c := mustLoad(t, file, nil)
		p := c.Brains()[0]
		if got := fmt.Sprint(p.ContextTokens, p.MaxReplyTokens, p.MaxInFlight, p.RequestsPerMinute); got != want || c.Guardrails.Validate() != nil {
			t.Errorf("%q gives %s and %v, want %s", file, got, c.Guardrails.Validate(), want)
		}
	}
}

func TestTemperatureIsUnsetOrTheMostParticularOne(t *testing.T) {
	const entries = "providers: {ollama: {temperature: 0.2}, vllm: {}}\n"
	for want, c := range map[float64]*Config{
		0.2: mustLoad(t, entries, nil),
		0.5: mustLoad(t, entries+"temperature: .5", nil),
		0:   mustLoad(t, entries+"temperature: .5", variables{"CROWS_TEMPERATURE": "0"}),
	} {
		if got := c.Brains(); got[0].Temperature == nil || *got[0].Temperature != want || got[1].Temperature != nil {
			t.Errorf("got %+v, want %v for the default alone", got, want)
		}
	}
	_, err := load(t, "", variables{"CROWS_TEMPERATURE": "7"}, Flags{})
	wantRefusal(t, err, "CROWS_TEMPERATURE", "0 to 2")
}

func TestMissingKeyFailsTheCallAndNotTheStart(t *testing.T) {
	server := newModelServer(t)
	brain := mustLoad(t, "providers: {work: {base_url: '"+server.url+"', api_key_env: WORK_KEY}}", nil).Brains()[0].Brain
	_, err := brain.Think(t.Context(), braintest.Ask("Well?"))
	braintest.WantFault(t, err, crows.FaultFinal, "no key", "WORK_KEY")
	if len(server.requests) > 0 {
		t.Error("the prompt was sent")
	}
}

func TestSettingsReachTheBrain(t *testing.T) {
	server := newModelServer(t)
	file := "providers:\n  a: {base_url: '" + server.url + "', api_key: k, max_tokens_field: max_completion_tokens}\n  b: {preset: anthropic, base_url: '" + server.url + "'}"
	for i, want := range []string{`/v1/chat/completions Bearer k .*"max_completion_tokens"`, `/v1/messages  .*"max_tokens"`} {
		_, _ = mustLoad(t, file, nil).Brains()[i].Brain.Think(t.Context(), braintest.Ask("Well?")) // only the request matters
		server.wantRequest(t, want)
	}
}
