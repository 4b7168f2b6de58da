package openai

import (
	"cmp"
	"math"
	"strconv"

	"github.com/elizago/elizago"
)

// usage is how any endpoint counts. Chat Completions and embeddings say prompt and completion, and the others input and output.
type usage struct {
	Prompt        int          `json:"prompt_tokens"`
	Input         int          `json:"input_tokens"`
	Completion    int          `json:"completion_tokens"`
	Output        int          `json:"output_tokens"`
	Total         int          `json:"total_tokens"`
	PromptDetails inputDetails `json:"prompt_tokens_details"`
	InputDetails  inputDetails `json:"input_tokens_details"`
	// CacheHits is DeepSeek's.
	CacheHits int `json:"prompt_cache_hit_tokens"`

	// Cost is OpenRouter's, in dollars. With the user's own key it is only the fee.
	Cost        amount `json:"cost"`
	OwnKey      bool   `json:"is_byok"`
	CostDetails struct {
		Upstream amount `json:"upstream_inference_cost"`
	} `json:"cost_details"`
	// Ticks is xAI's cost, at ten billion to the dollar.
	Ticks amount `json:"cost_in_usd_ticks"`
}

type inputDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

// amount is set by a number alone. Some servers have an object of their own under such a name.
type amount struct {
	value float64
	isSet bool
}

func (a *amount) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseFloat(string(data), 64); err == nil && value >= 0 {
		*a = amount{value, true}
	}
	return nil
}

func (u usage) counts() elizago.Usage {
	details := cmp.Or(u.PromptDetails, u.InputDetails)
	used := elizago.Usage{CachedInput: cmp.Or(details.Cached, u.CacheHits), CacheWrite: details.Written, Output: cmp.Or(u.Completion, u.Output)}
	used.Input = cmp.Or(u.Prompt, u.Input, max(u.Total-used.Output, 0))
	used.Output = max(used.Output, u.Total-used.Input) // Gemini's thinking is only in the total.

	billionths := u.Cost.value * 1e9
	switch {
	case !u.Cost.isSet:
		billionths = u.Ticks.value / 10
	case u.OwnKey:
		billionths += u.CostDetails.Upstream.value * 1e9
	}
	used.Cost, used.HasCost = int64(math.Round(billionths)), u.Cost.isSet || u.Ticks.isSet
	return used
}
