package config

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
)

func TestAChangeWritesOnlyWhatItMeans(t *testing.T) {
	const (
		second = "  b:\n    preset: ollama\n    model: n\n"
		two    = "provider: a\nproviders:\n  a:\n    base_url: " + here + "\n    api_key: sk-a # mine\n    model: m\n" + second
	)
	add := AddProvider(Form{Name: "b", Preset: "ollama", Model: "n"})
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(two) }
	for name, c := range map[string]struct {
		before string
		env    variables
		change Change
		after  string
	}{
		"the first":              {"# later", nil, add, "# later\nproviders:\n" + second + "provider: b\n"},
		"over a model alone":     {"model: old\n", nil, add, "providers:\n" + second + "provider: b\n"},
		"beside a variable's":    {"", variables{"CROWS_BASE_URL": here, "CROWS_API_KEY": "sk-a"}, add, "providers:\n" + second},
		"beside a vendor's":      {"", variables{"CROWS_MODEL": "m", "OPENAI_API_KEY": "sk-a"}, add, "providers:\n  default:\n    preset: openai\n" + second + "provider: default\n"},
		"a variable's own model": {"", variables{"CROWS_PROVIDER": "ollama"}, EditProvider(Form{Name: "ollama", Model: "n"}), "providers:\n  ollama:\n    preset: ollama\n    model: n\n"},
		"beside the top level's": {
			"provider: vllm\nbase_url: " + here + "\napi_key: sk-a\nmodel: m\ntemperature: 0.2\n", nil, SaveProvider(Form{Preset: "ollama", Model: "n", Default: true}),
			"provider: ollama\nproviders:\n  vllm:\n    preset: vllm\n    base_url: " + here + "\n    api_key: sk-a\n    model: m\n    temperature: 0.2\n  ollama:\n    preset: ollama\n    model: n\n",
		},
		"a model that stood above": {with("provider: a\n", "provider: b\nmodel: top\n"), nil, EditProvider(Form{Name: "a", Default: true}), with("model: n", "model: top")},
		"a taken name":             {"providers:\n  vllm: {}\n", nil, SaveProvider(Form{Preset: "vllm", BaseURL: here, Model: "m"}), "providers:\n  vllm: {}\n  vllm-2:\n    preset: vllm\n    base_url: " + here + "\n    model: m\nprovider: vllm\n"},
		"choosing":                 {two, nil, EditProvider(Form{Name: "B", Default: true}), with("provider: a", "provider: b")},
		"by its address":           {two, nil, SaveProvider(Form{BaseURL: here + "/", Model: "o", Default: true}), with("model: m", "model: o")},
		"a new key":                {two, nil, EditProvider(Form{Name: "a", APIKey: " sk-new\n"}), with("sk-a", "sk-new")},
		"a key over a variable":    {with("api_key: sk-a # mine", "api_key_env: A_KEY"), nil, EditProvider(Form{Name: "a", APIKey: "k"}), with("    api_key: sk-a # mine\n    model: m\n", "    model: m\n    api_key: k\n")},
		"a new address":            {with("    model: m", "    headers:\n      X-Key: k\n    model: m"), nil, EditProvider(Form{Name: "a", BaseURL: there}), with(here, there, "api_key: sk-a # mine", "# mine", "model: m\n", "model: m\n    preset: openai\n")},
		"details":                  {two, nil, EditProvider(Form{Name: "b", Details: variables{"context_tokens": "1000", "temperature": ""}}), two + "    context_tokens: 1000\n"},
		"removing":                 {two, nil, RemoveProvider("b"), with(second, "")},
		"removing the last":        {"base_url: " + here + "\napi_key: sk-a\naddr: :1\n", nil, RemoveProvider("default"), "addr: :1\nproviders: {}\n"},
		"limits": {
			"guardrails:\n  Max-Hops: 2 # few\n  max_rounds: 1\nprices:\n  a: {input: 1, output: 2}\n  b: {input: 1, output: 2}\n", nil,
			SetLimits(LimitPatch{variables{"max_hops": "4", "max_rounds": ""}, map[string]variables{"a": {"output": "3"}, "c:7b": {"input": "0", "output": "0"}}, []string{"b"}}),
			"guardrails:\n  Max-Hops: 4 # few\nprices:\n  a: {input: 1, output: 3}\n  c:7b:\n    input: 0\n    output: 0\n",
		},
	} {
		config := mustLoad(t, c.before, c.env)
		if err := NewConnector(config).Save(c.change, accept); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := contentOf(t, config.File()); got != c.after {
			t.Errorf("%s: saved\n%s\nwant\n%s", name, got, c.after)
		}
	}
}

func TestASavedKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	own, other := newModelServer(t), newModelServer(t)
	connector := NewConnector(mustLoad(t, "base_url: "+own.url+"\napi_key: sk-saved\nmodel: a", nil))
	for _, name := range []string{"", "default"} {
		for server, authorization := range map[modelServer]string{own: "Bearer sk-saved", other: ""} {
			if models, err := connector.Models(t.Context(), Form{Name: name, BaseURL: server.url}); err != nil || !slices.Equal(models, []string{"a", "b"}) {
				t.Errorf("got %q, %v", models, err)
			}
			server.wantRequest(t, "^/v1/models "+authorization+" $")
		}
	}
}

func TestAFormIsTriedAsItWouldBeSaved(t *testing.T) {
	config := mustLoad(t, "providers:\n  vllm: {temperature: 1, api: responses, headers: {X-Key: k}, max_tokens_field: max_tokens}", nil)
	p, err := config.fromForm(Form{Name: "vllm", BaseURL: there, Details: variables{"temperature": "", "api": ""}})
	if err != nil || p.temperature != nil || p.api != "" || len(p.sent) > 0 || p.maxTokensField != "max_tokens" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestListingsSayWhatIsFixedAndHoldNoKey(t *testing.T) {
	env := variables{"CROWS_MODEL": "m", "CROWS_MAX_HOPS": "9", "WORK_KEY": "sk-secret"}
	connector := NewConnector(mustLoad(t, "providers:\n  vllm: {api_key: sk-secret, max_in_flight: 2, headers: {X-Team: sk-secret}}\n  ollama: {api_key_env: WORK_KEY}\nguardrails: {max_rounds: 2}", env))
	shown, _ := json.Marshal([]any{connector.List(), connector.Limits()})
	for _, want := range []string{
		`"fixed":{"model":"CROWS_MODEL"}`, `"ollama":{"api_key_env":"WORK_KEY"},"vllm":{"max_in_flight":"2"}`, `"has_key":true`,
		`"value":"9","default":"3","fixed_by":"CROWS_MAX_HOPS"`, `"value":"2","default":"3"}`, `"default":"5m"`, `"default":"256KiB"`,
	} {
		if !strings.Contains(string(shown), want) || strings.Contains(string(shown), "sk-secret") {
			t.Fatalf("%s has a key, or lacks %s", shown, want)
		}
	}
}

// It builds providers and calls none.
func TestATypedKeyGoesOnlyWhereItsFormMeans(t *testing.T) {
	config := mustLoad(t, "providers:\n  work: {preset: openai}\n  gateway: {base_url: '"+here+"'}", nil)
	for want, form := range map[string]Form{
		"":                          {Name: "removed", APIKey: "typed", Model: "m"},
		"https://api.anthropic.com": {Name: "work", Preset: "anthropic", APIKey: "typed"},
		"https://api.x.ai/v1":       {Name: "gateway", Preset: "xai", APIKey: "typed"},
		"https://api.deepseek.com":  {Name: "new", Preset: "deepseek", APIKey: "typed"},
		here:                        {Name: "gateway", APIKey: "typed"},
	} {
		if p, err := config.fromForm(form); p.BaseURL != want || (err == nil) != (want != "") {
			t.Errorf("%+v goes to %q, %v", form, p.BaseURL, err)
		}
	}
	if _, err := NewConnector(config).Build(Form{Name: "removed", APIKey: "typed"}); crows.CodeOf(err) != crows.CodeNotFound {
		t.Errorf("got %v", err)
	}
}
