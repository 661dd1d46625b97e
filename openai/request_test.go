package openai

import (
	"encoding/json"
	"strings"
	"testing"

	"crows.example/crows"
)

// It builds requests and sends none.
func TestRequestsHaveTheFormThatTheServerKnows(t *testing.T) {
	const local = "http://127.0.0.1:1/v1"
	for config, want := range map[Config]string{
		{}: `responses "max_output_tokens":70 "reasoning":{"effort":"low"}`,
		{BaseURL: "https://ours.openai.azure.com/openai/v1"}:            `responses`,
		{BaseURL: "https://ours.services.ai.azure.com/openai/v1"}:       `responses`,
		{BaseURL: "https://ours.openai.azure.com/openai/deployments/d"}: `chat/completions "max_completion_tokens":70`,
		{BaseURL: "https://notopenai.com/v1"}:                           `chat/completions "max_tokens":70`,
		{BaseURL: "https://openrouter.ai/api/v1"}:                       `chat/completions "reasoning":{"effort":"low"}`,
		{API: "chat"}: `chat/completions "max_completion_tokens":70`,
		{API: "chat", MaxTokensField: "max_tokens"}: `chat/completions "max_tokens":70`,
		{BaseURL: local}:                   `chat/completions "max_tokens":70 "reasoning_effort":"low"`,
		{BaseURL: local, API: "responses"}: `responses`,
		{BaseURL: local, MaxTokensField: "max_completion_tokens", EffortField: "reasoning"}: `chat/completions "max_completion_tokens":70 "reasoning":{"effort":"low"}`,
	} {
		request := New(config).request(crows.Call{MaxTokens: 70, Effort: "low"})
		body, err := json.Marshal(request.Body)
		path, fields, _ := strings.Cut(want, " ")
		if err != nil || request.Path != path || strings.Count(string(body), "70") != 1 || strings.Count(string(body), `"low"`) != 1 {
			t.Errorf("%+v: got %s %s, %v", config, request.Path, body, err)
		}
		for field := range strings.FieldsSeq(fields) {
			if !strings.Contains(string(body), field) {
				t.Errorf("%+v: %s lacks %s", config, body, field)
			}
		}
	}
}
