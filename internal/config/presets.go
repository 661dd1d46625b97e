package config

import (
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
)

const (
	exampleBaseURL  = "http://127.0.0.1:8080/v1"
	azurePath       = "/openai/v1"
	exampleAzureURL = "https://NAME.openai.azure.com" + azurePath
)

var azureDomains = []string{".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com"}

// Preset is what Crows knows of a vendor or a model server.
type Preset struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	BaseURL  string `json:"base_url"`
	NeedsKey bool   `json:"needs_key"` // at that address

	keyVariable string   // read for the vendor's own hosts alone
	domains     []string // of a vendor that gives each customer a host, and so has no BaseURL

	messagesAPI bool   // Anthropic's, not OpenAI's
	effortField string // see openai.Config
	// modelContext is the context of the vendor's usual chat models. A model with less refuses a longer call.
	modelContext int
	window       window
	maxInFlight  int
	temperature  *float64
}

// presets holds the default first.
var presets = []Preset{
	{Name: "openai", Title: "OpenAI or compatible", BaseURL: "https://api.openai.com/v1", NeedsKey: true, keyVariable: "OPENAI_API_KEY", modelContext: 128_000},
	{Name: "anthropic", Title: "Anthropic", BaseURL: "https://api.anthropic.com", NeedsKey: true, keyVariable: "ANTHROPIC_API_KEY", modelContext: 1_000_000, messagesAPI: true},
	{Name: "gemini", Title: "Gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", NeedsKey: true, keyVariable: "GEMINI_API_KEY", modelContext: 1_000_000},
	{Name: "openrouter", Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", NeedsKey: true, keyVariable: "OPENROUTER_API_KEY", modelContext: 128_000, effortField: "reasoning"},
	{Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com", NeedsKey: true, keyVariable: "DEEPSEEK_API_KEY", modelContext: 128_000},
	{Name: "azure", Title: "Azure OpenAI", domains: azureDomains, NeedsKey: true, keyVariable: "AZURE_OPENAI_API_KEY", modelContext: 128_000},
	{Name: "mistral", Title: "Mistral", BaseURL: "https://api.mistral.ai/v1", NeedsKey: true, keyVariable: "MISTRAL_API_KEY", modelContext: 128_000},
	{Name: "groq", Title: "Groq", BaseURL: "https://api.groq.com/openai/v1", NeedsKey: true, keyVariable: "GROQ_API_KEY", modelContext: 128_000},
	{Name: "xai", Title: "xAI", BaseURL: "https://api.x.ai/v1", NeedsKey: true, keyVariable: "XAI_API_KEY", modelContext: 128_000},
	// Ollama cuts a longer prompt without a word, and queues a second call behind the first. At its
	// own temperature of 1, a small model cannot keep to Quill's format.
	{Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434/v1", window: window{context: 4096, reply: 1024}, maxInFlight: 1, temperature: new(0.2)},
	// The calls that llama.cpp serves at once share one context, which a single call may fill.
	{Name: "llamacpp", Title: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1", maxInFlight: 1},
	// LM Studio too may cut a prompt without a word.
	{Name: "lmstudio", Title: "LM Studio", BaseURL: "http://localhost:1234/v1", window: window{context: 4096, reply: 1024}},
	{Name: "vllm", Title: "vLLM", BaseURL: "http://localhost:8000/v1"},
}

func findPreset(name string) (Preset, bool) {
	return first(presets, func(p Preset) bool { return p.Name == looseKey(name) })
}

func presetNames() []string { return words.Each(presets, func(p Preset) string { return p.Name }) }

// vendorAt gives the vendor whose own address this is.
func vendorAt(baseURL string) (Preset, bool) {
	return first(presets, func(p Preset) bool { return p.NeedsKey && p.isAt(baseURL) })
}

// isAt reports whether an address is the preset's own.
func (p Preset) isAt(baseURL string) bool {
	at := origin(baseURL)
	inDomain := func(domain string) bool { return strings.HasPrefix(at, "https://") && strings.HasSuffix(at, domain) }
	return at != "" && at == origin(p.BaseURL) || slices.ContainsFunc(p.domains, inDomain)
}

// address gives the base URL to call. It mends the slips that can mean only one thing: the whole
// endpoint's URL, a /v1 too many for Anthropic, and a named server's host with no path.
func (p Preset) address(baseURL string) string {
	switch {
	case baseURL == "":
		return p.BaseURL
	case p.messagesAPI:
		return strings.TrimSuffix(strings.TrimSuffix(baseURL, "/v1/messages"), "/v1")
	case baseURL == origin(baseURL) && p.domains != nil:
		return baseURL + azurePath
	case baseURL == origin(baseURL) && (!p.NeedsKey || baseURL == origin(p.BaseURL)):
		return baseURL + strings.TrimPrefix(p.BaseURL, origin(p.BaseURL))
	default:
		return strings.TrimSuffix(strings.TrimSuffix(baseURL, "/chat/completions"), "/responses")
	}
}

// origin gives an address's scheme, host and port.
func origin(address string) string {
	u, ok := parseWebAddress(address)
	if !ok {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

func first[T any](items []T, fits func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, fits); i >= 0 {
		return items[i], true
	}
	return item, false
}
