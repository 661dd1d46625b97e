package openai

import (
	"testing"

	"crows.example/crows"
)

// It builds requests and sends none.
func TestLimitHasTheNameThatTheServerKnows(t *testing.T) {
	for config, wantCompletion := range map[Config]bool{
		{}: true,
		{BaseURL: "https://ours.openai.azure.com/openai/v1"}:                        true,
		{MaxTokensField: "max_tokens"}:                                              false,
		{BaseURL: "http://127.0.0.1:1/v1"}:                                          false,
		{BaseURL: "http://127.0.0.1:1/v1", MaxTokensField: "max_completion_tokens"}: true,
	} {
		r := New(config).request(crows.Call{MaxTokens: 7})
		if r.MaxTokens+r.MaxCompletionTokens != 7 || (r.MaxCompletionTokens == 7) != wantCompletion {
			t.Errorf("%+v: got max_tokens %d and max_completion_tokens %d", config, r.MaxTokens, r.MaxCompletionTokens)
		}
	}
}
