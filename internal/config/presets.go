package config

import (
	"slices"
	"strings"
)

const exampleBaseURL = "http://127.0.0.1:8080/v1"

// Preset is what Crows knows of a vendor or a model server.
type Preset struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	BaseURL  string `json:"base_url"`
	NeedsKey bool   `json:"needs_key"` // at that address

	keyVariable string // read for BaseURL's host alone
	messagesAPI bool   // Anthropic's, not Chat Completions
	window      window
	maxInFlight int
}

// presets holds the default first.
var presets = []Preset{
	{Name: "openai", Title: "OpenAI or compatible", BaseURL: "https://api.openai.com/v1", NeedsKey: true, keyVariable: "OPENAI_API_KEY"},
	{Name: "anthropic", Title: "Anthropic", BaseURL: "https://api.anthropic.com", NeedsKey: true, keyVariable: "ANTHROPIC_API_KEY", messagesAPI: true},
	{Name: "gemini", Title: "Gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", NeedsKey: true, keyVariable: "GEMINI_API_KEY"},
	{Name: "openrouter", Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", NeedsKey: true, keyVariable: "OPENROUTER_API_KEY"},
	{Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com", NeedsKey: true, keyVariable: "DEEPSEEK_API_KEY"},
	// Ollama cuts a longer prompt without a word, and queues a second call behind the first.
	{Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434/v1", window: window{context: 4096, reply: 1024}, maxInFlight: 1},
	{Name: "llamacpp", Title: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1"},
	{Name: "lmstudio", Title: "LM Studio", BaseURL: "http://localhost:1234/v1"},
	{Name: "vllm", Title: "vLLM", BaseURL: "http://localhost:8000/v1"},
}

func findPreset(name string) (Preset, bool) {
	return first(presets, func(p Preset) bool { return p.Name == looseKey(name) })
}

func presetNames() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.Name
	}
	return names
}

// vendorAt gives the vendor whose own address this is.
func vendorAt(baseURL string) (Preset, bool) {
	return first(presets, func(p Preset) bool { return p.NeedsKey && origin(p.BaseURL) == origin(baseURL) })
}

// address gives the base URL to call. It mends the slips that can mean only one thing: the whole
// endpoint's URL, a /v1 too many for Anthropic, and a named server's host with no path.
func (p Preset) address(baseURL string) string {
	switch {
	case baseURL == "":
		return p.BaseURL
	case p.messagesAPI:
		return strings.TrimSuffix(strings.TrimSuffix(baseURL, "/v1/messages"), "/v1")
	case baseURL == origin(baseURL) && (!p.NeedsKey || baseURL == origin(p.BaseURL)):
		return baseURL + strings.TrimPrefix(p.BaseURL, origin(p.BaseURL))
	default:
		return strings.TrimSuffix(baseURL, "/chat/completions")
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
