package vendors

import (
	"encoding/json"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"crows.example/crows"
	"crows.example/crows/anthropic"
	"crows.example/crows/internal/model/braintest"
)

func TestMessages(t *testing.T) {
	s := serve(t, "messages.sse")
	reply, ours := s.secondStep(t, anthropic.New(anthropic.Config{BaseURL: s.url, APIKey: braintest.Key}))

	mark := sdk.NewCacheControlEphemeralParam()
	service := sdk.NewMessageService(option.WithBaseURL(s.url), option.WithAPIKey(braintest.Key), option.WithMaxRetries(0))
	stream := service.NewStreaming(t.Context(), sdk.MessageNewParams{
		Model: "m", MaxTokens: 100,
		System:       []sdk.TextBlockParam{{Text: "Be brief.", CacheControl: mark}},
		OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffortHigh, Format: sdk.JSONOutputFormatParam{Schema: replySchema}},
		Thinking:     sdk.ThinkingConfigParamUnion{OfAdaptive: &sdk.ThinkingConfigAdaptiveParam{Display: sdk.ThinkingConfigAdaptiveDisplaySummarized}},
		Tools:        []sdk.ToolUnionParam{{OfTool: &sdk.ToolParam{Name: "read", Description: sdk.String("Reads."), InputSchema: sdk.ToolInputSchemaParam{Properties: schema}, EagerInputStreaming: sdk.Bool(true)}}},
		Messages: []sdk.MessageParam{
			sdk.NewUserMessage(sdk.NewTextBlock("What is this?"), sdk.NewImageBlockBase64("image/png", picture)),
			sdk.NewAssistantMessage(sdk.NewThinkingBlock("signed", "A file may say."), sdk.NewTextBlock("Looking."), sdk.NewToolUseBlock("call_1", json.RawMessage(arguments), "read")),
			sdk.NewUserMessage(sdk.ContentBlockParamUnion{OfToolResult: &sdk.ToolResultBlockParam{
				ToolUseID: "call_1", CacheControl: mark, Content: []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: "ok"}}},
			}}),
		},
	})
	defer stream.Close()
	var whole sdk.Message
	for stream.Next() {
		if err := whole.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	wantSameRequest(t, ours, <-s.requests)
	usage, use := whole.Usage, whole.Content[2]
	wantSameReply(t, reply, crows.Reply{
		Reasoning: whole.Content[0].Thinking, Text: whole.Content[1].Text,
		ToolCalls:   []crows.ToolCall{{ID: use.ID, Name: use.Name, Arguments: string(use.Input)}},
		InputTokens: usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens, OutputTokens: usage.OutputTokens,
		CachedTokens: usage.CacheReadInputTokens, CacheWriteTokens: usage.CacheCreationInputTokens,
	})
}
