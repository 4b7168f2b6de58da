package openai

import (
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

func TestUsageOfEachVendor(t *testing.T) {
	const counts = `"prompt_tokens":30,"completion_tokens":15,`
	for vendor, test := range map[string]struct {
		usage string
		want  elizago.Usage
	}{
		"Gemini":       {counts + `"total_tokens":15045`, elizago.Usage{Input: 30, Output: 15015}},
		"DeepSeek":     {counts + `"prompt_cache_hit_tokens":20`, elizago.Usage{Input: 30, CachedInput: 20, Output: 15}},
		"only a total": {`"total_tokens":9`, elizago.Usage{Input: 9}},
		"OpenRouter": {
			counts + `"cost":0.00010993,"is_byok":false,"cost_details":{"upstream_inference_cost":0.00010993},"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":5}`,
			elizago.Usage{Input: 30, CachedInput: 4, CacheWrite: 5, Output: 15, Cost: 109_930, HasCost: true},
		},
		"OpenRouter, free": {counts + `"cost":0,"cost_details":{"upstream_inference_cost":null}`, elizago.Usage{Input: 30, Output: 15, HasCost: true}},
		"OpenRouter, with one's own key": {
			counts + `"cost":0.0001,"is_byok":true,"cost_details":{"upstream_inference_cost":0.002}`, elizago.Usage{Input: 30, Output: 15, Cost: 2_100_000, HasCost: true},
		},
		"xAI":                     {counts + `"cost_in_usd_ticks":37756000`, elizago.Usage{Input: 30, Output: 15, Cost: 3_775_600, HasCost: true}},
		"a cost of another shape": {counts + `"cost":{"total":1}`, elizago.Usage{Input: 30, Output: 15}},
	} {
		t.Run(vendor, func(t *testing.T) {
			models, _ := serve(t, openAI(), nil, vendortest.JSON(`{"choices":[{"message":{"content":"Hi."}}],"usage":{`+test.usage+`}}`))
			vendortest.Equal(t, models.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi"}).Usage, test.want)
		})
	}
}

func TestAFailureKeepsItsUsage(t *testing.T) {
	const used = `"usage":{"prompt_tokens":3,"completion_tokens":2}`
	for name, reply := range map[string]string{
		"declined": `{"choices":[{"message":{"refusal":"No."}}],` + used + `}`,
		"filtered": `{"choices":[{"message":{},"finish_reason":"content_filter"}],` + used + `}`,
		"empty":    `{"choices":[],` + used + `}`,
		"broken":   `{"error":{"code":502,"message":"the provider went away"},` + used + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			models, _ := serve(t, openAI(), nil, vendortest.JSON(reply))
			response, err := models.Call(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi"})
			vendortest.Equal(t, err != nil, true)
			vendortest.Equal(t, response.Usage, elizago.Usage{Input: 3, Output: 2})
		})
	}
	t.Run("in a later batch", func(t *testing.T) {
		models, _ := serve(t, openAI(), nil, vendortest.JSON(embeddings(maxBatchInputs)), vendortest.JSON(embeddings(0)))
		response, err := models.Call(elizago.TextEmbedding, elizago.ModelRequest{Inputs: make([]string, maxBatchInputs+1)})
		vendortest.Equal(t, err != nil, true)
		vendortest.Equal(t, response.Usage.Input, 20)
	})
}
