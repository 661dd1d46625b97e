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
		"Azure's host alone":            {"provider: azure\nbase_url: https://ours.openai.azure.com", nil, "azure azure https://ours.openai.azure.com/openai/v1 - for-azure"},
		"a host much like Azure's":      {"provider: azure\nbase_url: https://ours.openai.azure.com.example/v1", nil, "azure azure https://ours.openai.azure.com.example/v1 - -"},
		"the whole Responses address":   {"base_url: " + here + "/responses", nil, "default openai " + here + " - -"},
		"Groq":                          {"provider: groq", nil, "groq groq https://api.groq.com/openai/v1 - for-groq"},
		"Groq elsewhere":                {"provider: groq\nbase_url: " + here, nil, "groq groq " + here + " - -"},
		"the first entry":               {entries, nil, work + "; " + deep},
		"a chosen entry":                {entries + "provider: DeepSeek", nil, deep + "; " + work},
		"an entry with another model":   {entries, variables{"CROWS_MODEL": "x"}, "work openai " + here + " x for-work; " + deep},
		"an entry, sent elsewhere":      {entries + "provider: work", variables{"CROWS_BASE_URL": there}, "work openai " + there + " w -; " + deep},
		"an address beside entries":     {entries, variables{"CROWS_BASE_URL": there}, "default openai " + there + " - -; " + work + "; " + deep},
	} {
		env := variables{"OPENAI_API_KEY": "for-openai", "ANTHROPIC_API_KEY": "for-anthropic", "DEEPSEEK_API_KEY": "for-deepseek", "WORK_KEY": "for-work",
			"AZURE_OPENAI_API_KEY": "for-azure", "GROQ_API_KEY": "for-groq"}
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
		"provider: vllm":     "0 0 0 0 0",
		"provider: ollama":   "4096 1024 0 1 0",
		"provider: llamacpp": "0 0 0 1 0",
		"provider: lmstudio": "4096 1024 0 0 0",
		"provider: ollama\nguardrails: {context_tokens: 16000}":                                               "0 1024 0 1 0",
		"provider: ollama\nguardrails: {max_reply_tokens: 2000}":                                              "4096 0 0 1 0",
		"provider: vllm\nguardrails: {context_tokens: 2048}":                                                  "0 0 0 0 0",
		"providers: {vllm: {context_tokens: 4096}}":                                                           "4096 1024 0 0 0",
		"providers: {vllm: {context_tokens: 16000}}":                                                          "16000 0 0 0 0",
		"providers: {vllm: {context_tokens: 99000}}\nguardrails: {context_tokens: 2048}":                      "99000 4096 0 0 0",
		"providers: {ollama: {max_reply_tokens: 9, max_in_flight: 0}}\nguardrails: {max_reply_tokens: 5000}":  "4096 9 0 0 0",
		"providers: {ollama: {max_in_flight: 2, requests_per_minute: 30}}\nguardrails: {context_tokens: 800}": "0 0 0 2 30",

		"provider: openai":  "0 0 128000 0 0",
		"base_url: " + here: "0 0 0 0 0",
		"base_url: https://ours.openai.azure.com/openai/v1":        "0 0 128000 0 0",
		"provider: anthropic\nbase_url: " + here:                   "0 0 1000000 0 0",
		"provider: anthropic\nguardrails: {context_tokens: 16000}": "0 0 0 0 0",
		"providers: {groq: {context_tokens: 32000}}":               "32000 0 0 0 0",
	} {
		c := mustLoad(t, file, nil)
		p := c.Brains()[0]
		if got := fmt.Sprint(p.ContextTokens, p.MaxReplyTokens, p.WindowTokens, p.MaxInFlight, p.RequestsPerMinute); got != want || c.Guardrails.Validate() != nil {
			t.Errorf("%q gives %s and %v, want %s", file, got, c.Guardrails.Validate(), want)
		}
	}
}

func TestAHostedModelHasRoomToThinkUnlessALimitIsSet(t *testing.T) {
	for file, want := range map[string]int{
		"provider: anthropic":                                    32000,
		"base_url: https://api.deepseek.com":                     32000,
		"providers: {openai: {context_tokens: 8000}}":            32000,
		"providers: {openai: {max_reply_tokens: 500}}":           0,
		"provider: gemini\nguardrails: {max_reply_tokens: 4096}": 0,
		"provider: ollama":                                       0,
		"base_url: " + here:                                      0,
	} {
		if got := mustLoad(t, file, nil).Brains()[0].LongReplyTokens; got != want {
			t.Errorf("%q gives %d, want %d", file, got, want)
		}
	}
}

func TestTemperatureIsUnsetOrTheMostParticularOne(t *testing.T) {
	const entries = "providers: {ollama: {temperature: 0.7}, vllm: {}}\n"
	for want, c := range map[float64]*Config{
		0.2: mustLoad(t, "providers: {ollama: {}, vllm: {}}", nil),
		0.7: mustLoad(t, entries, nil),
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
	brain = mustLoad(t, "providers: {work: {base_url: '"+server.url+"', headers: {X-Team: '${TEAM}'}}}", nil).Brains()[0].Brain
	_, _, err = brain.(crows.Embedder).Embed(t.Context(), "m", []string{"Well?"})
	braintest.WantFault(t, err, crows.FaultFinal, "header", "TEAM")
	if len(server.requests) > 0 {
		t.Error("the prompt was sent")
	}
}

func TestSettingsReachTheBrain(t *testing.T) {
	server := newModelServer(t)
	file := "providers:\n  a: {base_url: '" + server.url + "', api_key: k, max_tokens_field: max_completion_tokens}\n  b: {preset: anthropic, base_url: '" + server.url + "'}" +
		"\n  c: {base_url: '" + server.url + "', api: Responses, api_key: k, headers: {authorization: 'Token ${TEAM}'}}" +
		"\n  d: {preset: openrouter, base_url: '" + server.url + "'}\n  e: {preset: ollama, base_url: '" + server.url + "'}"
	call := braintest.Ask("Well?")
	call.Effort, call.Tools, call.Schema = "low", []crows.Tool{{Name: "list"}}, []byte(`{"type":"string"}`)
	for i, want := range []string{`/v1/chat/completions Bearer k .*"max_completion_tokens"`, `/v1/messages  .*"max_tokens"`,
		`/v1/responses Token blue `, `/v1/chat/completions .*"reasoning":{"effort":"low"},"response_format"`, `"tools":.*"reasoning_effort":"low"}`} {
		_, _ = mustLoad(t, file, variables{"TEAM": "blue\n"}).Brains()[i].Brain.Think(t.Context(), call) // only the request matters
		server.wantRequest(t, want)
	}
}

func TestHeadersStayWithTheirAddress(t *testing.T) {
	const file = "provider: work\nproviders: {work: {base_url: '" + here + "', headers: {x-team: blue, X-Unset: }}}"
	if got := mustLoad(t, file, nil).Providers[0].sent; fmt.Sprint(got) != "map[X-Team:blue]" {
		t.Errorf("got %v", got)
	}
	if got := mustLoad(t, file, variables{"CROWS_BASE_URL": there}).Providers[0].sent; len(got) > 0 {
		t.Errorf("another address gets %v", got)
	}
	azure := mustLoad(t, "providers: {azure: {base_url: 'https://ours.openai.azure.com', headers: {api-key: k}}}", nil)
	if _, stalls := azure.Brains()[0].Brain.(missingSecret); stalls {
		t.Error("a key in a header does not count as one")
	}
}

func TestInvalidProvidersAreRefusedWithoutTheirSecrets(t *testing.T) {
	entry := func(keys string) string { return "providers: {work: {base_url: '" + here + "', " + keys + "}}" }
	for file, says := range map[string]string{
		"provider: azure":                               "NAME.openai.azure.com",
		"providers: {anthropic: {api: chat}}":           "only one",
		entry("api_key_env: GROQ_API_KEY"):              "would send GROQ_API_KEY",
		entry("api: completions"):                       "chat or responses",
		entry("headers: hunter2"):                       "must hold keys",
		entry("headers: {'X-Key:hunter2': }"):           "Name: value",
		entry("headers: {X-Key: [hunter2]}"):            "one value",
		entry(`headers: {X-Key: "hunter2\nX-More: 1"}`): "line break",
		entry("headers: {X-Key: hunter2, x-key: b}"):    "already set",
		entry("headers: {host: hunter2}"):               "set by Crows",
		entry("headers: {X-Key: '${OPENAI_API_KEY}'}"):  "would send OPENAI_API_KEY",
	} {
		_, err := load(t, file, nil, Flags{})
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", file, err, says)
		}
	}
}

func TestCachedTokensHavePricesOfTheirOwn(t *testing.T) {
	got := mustLoad(t, "prices: {m: {input: 3, output: 15, cached_input: 0.3, cache_write: 3.75}}", nil).Prices["m"]
	if want := (crows.Price{Input: 3, Output: 15, CachedInput: 0.3, CacheWrite: 3.75}); got != want {
		t.Errorf("got %+v", got)
	}
}
