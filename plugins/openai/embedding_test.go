package openai

import (
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

// embeddings is a reply with n vectors, which counts ten tokens.
func embeddings(n int) string {
	return `{"data":[` + strings.Join(slices.Repeat([]string{`{"embedding":[1]}`}, n), ",") + `],"usage":{"prompt_tokens":10}}`
}

func TestEmbeddings(t *testing.T) {
	other := vendortest.NewCanned(t, vendortest.OpenAI, vendortest.JSON(
		`{"data":[{"index":1,"embedding":[3,4]},{"index":0,"embedding":"AACAPwAAAEA="}],"usage":{"prompt_tokens":2}}`))
	models, _ := serve(t, openAI(), vendortest.Settings{
		"OPENAI_API_KEY": "main", "OPENAI_EMBEDDING_API_KEY": "own", "OPENAI_EMBEDDING_URL": other.URL, "OPENAI_EMBEDDING_DIMENSIONS": "2",
	}, vendortest.JSON(`{}`))

	response := models.MustCall(elizago.TextEmbedding, elizago.ModelRequest{Inputs: []string{"a", ""}})

	vendortest.Equal(t, response, elizago.ModelResponse{Model: "text-embedding-3-small", Vectors: [][]float32{{1, 2}, {3, 4}}, Usage: elizago.Usage{Input: 2}})
	vendortest.Equal(t, other.Last().URI, "/embeddings")
	vendortest.Equal(t, other.Last().Header.Get("Authorization"), "Bearer own")
	other.Last().Want(t, `{"model": "text-embedding-3-small", "input": ["a", " "], "dimensions": 2, "encoding_format": "base64"}`)
}

func TestEmbeddingsAreBatched(t *testing.T) {
	models, server := serve(t, openAI(), nil,
		vendortest.JSON(embeddings(maxBatchInputs)), vendortest.JSON(embeddings(2)), vendortest.JSON(embeddings(1)))
	inputs := append(slices.Repeat([]string{"a"}, maxBatchInputs+2), strings.Repeat("a", maxBatchBytes+1))

	response := models.MustCall(elizago.TextEmbedding, elizago.ModelRequest{Inputs: inputs})

	vendortest.Equal(t, len(response.Vectors), len(inputs))
	vendortest.Equal(t, response.Usage.Input, 30)
	server.Requests()[1].WantField(t, "input", `["a", "a"]`)
	server.Last().WantField(t, "dimensions", "")
}

func TestBadEmbeddings(t *testing.T) {
	tests := []struct {
		name, data string
		fault      elizago.ModelFault
		words      string
	}{
		{"too few", ``, elizago.FaultTemporary, "0 embeddings for 1"},
		{"empty", `{"embedding":null}`, elizago.FaultTemporary, "empty"},
		{"ragged bytes", `{"embedding":"AAAA"}`, elizago.FaultTemporary, "3 bytes"},
		{"NaN", `{"embedding":"AADAfw=="}`, elizago.FaultTemporary, "finite"},
		{"width ignored", `{"embedding":[1,2,3]}`, elizago.FaultRefused, "OPENAI_EMBEDDING_DIMENSIONS"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models, _ := serve(t, openAI(), vendortest.Settings{"OPENAI_EMBEDDING_DIMENSIONS": "2"}, vendortest.JSON(`{"data":[`+test.data+`]}`))
			_, err := models.Call(elizago.TextEmbedding, elizago.ModelRequest{Inputs: []string{"a"}})
			vendortest.WantFault(t, err, test.fault, test.words)
		})
	}
}

func TestAVectorMayHaveEscapes(t *testing.T) {
	for _, doc := range []string{`"AACAPw=="`, `"AACAPw\u003d\u003D"`, `[1]`} {
		var v vector
		if err := v.UnmarshalJSON([]byte(doc)); err != nil || len(v) != 1 || v[0] != 1 {
			t.Errorf("%s gave %v, %v", doc, v, err)
		}
	}
	if new(vector).UnmarshalJSON([]byte(`"!"`)) == nil {
		t.Error("what is not Base64 was read")
	}
}
