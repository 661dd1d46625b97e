package vendors

import (
	"slices"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
	"crows.example/crows/openai"
)

// options are for a single service, since a whole client would read the environment.
func (s server) options() []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(s.url + "/v1"), option.WithAPIKey(braintest.Key), option.WithMaxRetries(0)}
}

func (s server) brain(api string) *openai.Brain {
	return openai.New(openai.Config{BaseURL: s.url + "/v1", APIKey: braintest.Key, API: api, MaxTokensField: "max_completion_tokens"})
}

func TestChatCompletions(t *testing.T) {
	s := serve(t, "chat.sse")
	reply, ours := s.secondStep(t, s.brain("chat"))

	asked := sdk.AssistantMessage("Looking.")
	asked.OfAssistant.ToolCalls = []sdk.ChatCompletionMessageToolCallUnionParam{{OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
		ID: "call_1", Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: "read", Arguments: arguments},
	}}}
	service := sdk.NewChatCompletionService(s.options()...)
	stream := service.NewStreaming(t.Context(), sdk.ChatCompletionNewParams{
		Model: "m", MaxCompletionTokens: sdk.Int(100), Temperature: sdk.Float(0.5), ReasoningEffort: shared.ReasoningEffortHigh,
		ResponseFormat: sdk.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Schema: replySchema, Strict: sdk.Bool(true)},
		}},
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
		Tools: []sdk.ChatCompletionToolUnionParam{sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: "read", Description: sdk.String("Reads."), Parameters: shared.FunctionParameters{"type": "object", "properties": schema},
		})},
		Messages: []sdk.ChatCompletionMessageParamUnion{
			sdk.SystemMessage("Be brief."),
			sdk.UserMessage([]sdk.ChatCompletionContentPartUnionParam{
				sdk.TextContentPart("What is this?"),
				sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64," + picture}),
			}),
			asked,
			sdk.ToolMessage("ok", "call_1"),
		},
	})
	defer stream.Close()
	var whole sdk.ChatCompletionAccumulator
	var usage sdk.CompletionUsage
	for stream.Next() {
		whole.AddChunk(stream.Current())
		usage = stream.Current().Usage
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	wantSameRequest(t, ours, <-s.requests)
	said := whole.Choices[0].Message
	wantSameReply(t, reply, crows.Reply{
		Text:        said.Content,
		ToolCalls:   []crows.ToolCall{{ID: said.ToolCalls[0].ID, Name: said.ToolCalls[0].Function.Name, Arguments: said.ToolCalls[0].Function.Arguments}},
		InputTokens: usage.PromptTokens, OutputTokens: usage.CompletionTokens,
		CachedTokens: usage.PromptTokensDetails.CachedTokens, CacheWriteTokens: usage.PromptTokensDetails.CacheWriteTokens,
	})
}

func TestResponses(t *testing.T) {
	s := serve(t, "responses.sse")
	reply, ours := s.secondStep(t, s.brain("responses"))

	const message = responses.EasyInputMessageTypeMessage
	service := responses.NewResponseService(s.options()...)
	stream := service.NewStreaming(t.Context(), responses.ResponseNewParams{
		Model: "m", Instructions: sdk.String("Be brief."), MaxOutputTokens: sdk.Int(100), Temperature: sdk.Float(0.5), Store: sdk.Bool(false),
		Text: responses.ResponseTextConfigParam{Format: responses.ResponseFormatTextConfigUnionParam{
			OfJSONSchema: &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "reply", Schema: replySchema, Strict: sdk.Bool(true)},
		}},
		Reasoning: shared.ReasoningParam{Effort: shared.ReasoningEffortHigh, Summary: shared.ReasoningSummaryAuto},
		Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{
			Name: "read", Description: sdk.String("Reads."), Strict: sdk.Bool(false), Parameters: map[string]any{"type": "object", "properties": schema},
		}}},
		Input: responses.ResponseNewParamsInputUnion{OfInputItemList: responses.ResponseInputParam{
			{OfMessage: &responses.EasyInputMessageParam{Type: message, Role: responses.EasyInputMessageRoleUser, Content: responses.EasyInputMessageContentUnionParam{
				OfInputItemContentList: responses.ResponseInputMessageContentListParam{
					{OfInputText: &responses.ResponseInputTextParam{Text: "What is this?"}},
					{OfInputImage: &responses.ResponseInputImageParam{Detail: responses.ResponseInputImageDetailAuto, ImageURL: sdk.String("data:image/png;base64," + picture)}},
				},
			}}},
			{OfReasoning: &responses.ResponseReasoningItemParam{
				ID: "rs_1", EncryptedContent: sdk.String("sealed"), Summary: []responses.ResponseReasoningItemSummaryParam{{Text: "A file may say."}},
			}},
			{OfMessage: &responses.EasyInputMessageParam{
				Type: message, Role: responses.EasyInputMessageRoleAssistant, Phase: responses.EasyInputMessagePhaseCommentary,
				Content: responses.EasyInputMessageContentUnionParam{OfString: sdk.String("Looking.")},
			}},
			{OfFunctionCall: &responses.ResponseFunctionToolCallParam{CallID: "call_1", Name: "read", Arguments: arguments}},
			{OfFunctionCallOutput: &responses.ResponseInputItemFunctionCallOutputParam{
				CallID: sdk.String("call_1"), Output: responses.ResponseInputItemFunctionCallOutputOutputUnionParam{OfString: sdk.String("ok")},
			}},
		}},
	})
	defer stream.Close()
	var theirs crows.Reply
	for stream.Next() {
		switch event := stream.Current().AsAny().(type) {
		case responses.ResponseTextDeltaEvent:
			theirs.Text += event.Delta
		case responses.ResponseReasoningSummaryTextDeltaEvent:
			theirs.Reasoning += event.Delta
		case responses.ResponseOutputItemDoneEvent:
			if call, ok := event.Item.AsAny().(responses.ResponseFunctionToolCall); ok {
				theirs.ToolCalls = append(theirs.ToolCalls, crows.ToolCall{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
			}
		case responses.ResponseCompletedEvent:
			usage := event.Response.Usage
			theirs.InputTokens, theirs.OutputTokens = usage.InputTokens, usage.OutputTokens
			theirs.CachedTokens, theirs.CacheWriteTokens = usage.InputTokensDetails.CachedTokens, usage.InputTokensDetails.CacheWriteTokens
		case nil:
			t.Errorf("the SDK knows no event %s", stream.Current().Type)
		}
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	wantSameRequest(t, ours, <-s.requests)
	wantSameReply(t, reply, theirs)
}

func TestEmbeddings(t *testing.T) {
	s, texts := serve(t, "embeddings.json"), []string{"black", "wings"}
	vectors, tokens, err := s.brain("").Embed(t.Context(), "e", texts)
	if err != nil {
		t.Fatal(err)
	}
	ours := <-s.requests

	service := sdk.NewEmbeddingService(s.options()...)
	theirs, err := service.New(t.Context(), sdk.EmbeddingNewParams{Model: "e", Input: sdk.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts}})
	if err != nil {
		t.Fatal(err)
	}
	wantSameRequest(t, ours, <-s.requests)
	for _, e := range theirs.Data {
		if !slices.EqualFunc(vectors[e.Index], e.Embedding, func(a float32, b float64) bool { return a == float32(b) }) || tokens != theirs.Usage.PromptTokens {
			t.Errorf("read %v and %d tokens, and the SDK %s", vectors, tokens, theirs.RawJSON())
		}
	}
}
