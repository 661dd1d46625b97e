package openai_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/model/braintest"
)

func TestEmbedGivesEachTextItsVector(t *testing.T) {
	// A text's vector is its length, and the server answers in reverse.
	batches := make(chan int, 10)
	embedder := responses.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || request.Model != "e" {
			t.Errorf("%s got %+v", r.URL.Path, request)
		}
		batches <- len(request.Input)
		var data []string
		for i, text := range slices.Backward(request.Input) {
			data = append(data, fmt.Sprintf(`{"index":%d,"embedding":[%d,0.5]}`, i, len(text)))
		}
		fmt.Fprintf(w, `{"data":[%s],"usage":{"prompt_tokens":5}}`, strings.Join(data, ","))
	}).(crows.Embedder)

	var texts []string
	for i := range 100 {
		texts = append(texts, strings.Repeat("x", i))
	}
	texts = append(texts, strings.Repeat("x", 300_000))
	vectors, tokens, err := embedder.Embed(t.Context(), "e", texts)
	fits := func(text string, v []float32) bool {
		return slices.Equal(v, []float32{float32(max(1, len(text))), 0.5})
	}
	if err != nil || tokens != 15 || !slices.EqualFunc(texts, vectors, fits) {
		t.Fatalf("got %v, %d tokens, %v", vectors, tokens, err)
	}
	if sizes := []int{<-batches, <-batches, <-batches}; !slices.Equal(sizes, []int{96, 4, 1}) {
		t.Errorf("sent batches of %v", sizes)
	}
	if vectors, _, err := embedder.Embed(t.Context(), "e", nil); vectors != nil || err != nil || len(batches) > 0 {
		t.Errorf("no texts gave %v, %v", vectors, err)
	}
}

func TestEmbedSortsItsFaults(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   crows.FaultKind
		says   string
	}{
		{429, `{"error":{"message":"slow down, ` + braintest.Key + `"}}`, crows.FaultPassing, "slow down"},
		{404, `{"error":{"message":"model not found"}}`, crows.FaultFinal, `no model "e"`},
		{400, `{"error":{"message":"maximum context length is 8192"}}`, crows.FaultOverflow, "8192"},
		{501, `{"error":{"message":"This server does not support embeddings.","type":"not_supported_error"}}`, crows.FaultFinal, "makes embeddings"},
		{200, `{"data":[{"embedding":[1]}]}`, crows.FaultFinal, "for each text"},
		{200, `{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`, crows.FaultFinal, "same size"},
		{200, `{"data":[{},{}]}`, crows.FaultFinal, "one vector"},
		{200, `{"data":[{"embed`, crows.FaultPassing, "broke off"},
		{200, `Ollama is running`, crows.FaultFinal, "base URL"},
	} {
		embedder := dialect.Serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) }).(crows.Embedder)
		_, _, err := embedder.Embed(t.Context(), "e", []string{"a", "b"})
		braintest.WantFault(t, err, c.kind, c.says)
	}
}
