package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestEmbedding(t *testing.T) {
	const providers = "providers:\n  e: {base_url: http://127.0.0.1:1/v1}\n  a: {preset: anthropic, base_url: http://127.0.0.1:1, api_key: k}\n"
	for section, want := range map[string]string{
		"{provider: E, model: m}": "{E m}",
		"{provider: e}":           "line 4: embedding has no model",
		"m":                       "needs a provider and a model",
		"{provider: x, model: m}": `"x", which is not under providers`,
		"{provider: a, model: m}": "makes no embeddings",
	} {
		c, err := (&Config{Home: t.TempDir(), getenv: func(string) string { return "" }}).withFile(providers + "embedding: " + section)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(c.Settings().Embedding)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", section, got, want)
		}
	}
}
