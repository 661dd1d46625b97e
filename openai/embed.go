package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/model/fault"
	"crows.example/crows/internal/rules/words"
)

const (
	// One request stays within Gemini's 100 texts, and OpenAI's 300,000 tokens even at one a byte.
	maxBatchTexts = 96
	maxBatchBytes = 280_000
	// maxVectorBytes has room for 8,192 numbers, each on a line of its own.
	maxVectorBytes = 320 << 10
)

var _ crows.Embedder = (*Brain)(nil)

type embedding struct {
	Index  int       `json:"index"`
	Vector []float32 `json:"embedding"`
}

// Embed gives a vector for each text, in as many requests as their number and size need. It fails
// as Think does, with the tokens that were used until then.
func (b *Brain) Embed(ctx context.Context, model string, texts []string) (vectors [][]float32, inputTokens int64, err error) {
	for len(vectors) < len(texts) {
		more, tokens, err := b.embed(ctx, model, batch(texts[len(vectors):]))
		inputTokens += tokens
		if err != nil {
			return nil, inputTokens, err
		}
		vectors = append(vectors, more...)
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) }) {
		return nil, inputTokens, noVectors()
	}
	return vectors, inputTokens, nil
}

// batch gives the first texts, as many as one request takes and at least one.
func batch(texts []string) (input []string) {
	size := 0
	for _, text := range texts[:min(len(texts), maxBatchTexts)] {
		size += len(text)
		if size > maxBatchBytes && input != nil {
			break
		}
		input = append(input, cmp.Or(text, " ")) // an empty one is refused
	}
	return input
}

func (b *Brain) embed(ctx context.Context, model string, input []string) (vectors [][]float32, inputTokens int64, err error) {
	body, err := b.server.Fetch(ctx, model, "embeddings", map[string]any{"model": model, "input": input}, len(input)*maxVectorBytes)
	if err != nil {
		return nil, 0, err
	}
	var reply struct {
		Data  []embedding `json:"data"`
		Usage usage       `json:"usage"`
	}
	if gjson.GetBytes(body, "data.#").Int() != int64(len(input)) || json.Unmarshal(body, &reply) != nil || len(reply.Data) != len(input) {
		return nil, 0, noVectors()
	}
	slices.SortStableFunc(reply.Data, func(a, b embedding) int { return cmp.Compare(a.Index, b.Index) })
	vectors = words.Each(reply.Data, func(e embedding) []float32 { return e.Vector })
	return vectors, max(0, cmp.Or(reply.Usage.Prompt, reply.Usage.Total)), nil
}

func noVectors() error {
	return &crows.Fault{Message: "the server did not give one vector of the same size for each text", Advice: fault.EmbeddingAdvice}
}
