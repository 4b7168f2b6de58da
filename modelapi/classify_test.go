package modelapi_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

func TestFailures(t *testing.T) {
	const (
		refused   = elizago.FaultRefused
		temporary = elizago.FaultTemporary
		tooLong   = elizago.FaultPromptTooLong
		declined  = elizago.FaultDeclined
		noTools   = elizago.FaultNoTools
	)
	tests := []struct {
		name   string
		status int
		body   string
		fault  elizago.ModelFault
		words  string
	}{
		{"timeout", 408, ``, temporary, "408"},
		{"conflict", 409, `{}`, temporary, "409"},
		{"rate limit", 429, `{"error":{"message":"slow down","code":"rate_limit_exceeded"}}`, temporary, "slow down"},
		{"rate limit that passes", 429, `{"error":{"message":"(TPM): Limit 6000, Used 5000, Requested 1500. See billing."}}`, temporary, ""},
		{"Google's rate limit", 429, `[{"error":{"code":429,"message":"You exceeded your current quota"}}]`, temporary, ": You exceeded"},
		{"proxy page", 502, "<html>\n<b>Bad gateway</b>", temporary, "<html> <b>Bad"},
		{"overloaded", 529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, temporary, "Overloaded"},
		{"malformed call at Groq", 400, `{"error":{"message":"Failed","code":"tool_use_failed"}}`, temporary, ""},
		{"success that is not JSON", 200, `<html>`, temporary, "THE_URL"},
		{"error in a success", 200, `{"error":{"code":502,"message":"Provider error","metadata":{"raw":"it fell over"}}}`, temporary, "it fell over"},
		{"bare error in a success", 200, `{"error":"runner stopped"}`, temporary, "runner stopped"},

		{"refusal in a success", 200, `{"error":{"code":401,"message":"who?"}}`, refused, "THE_KEY"},
		{"quota", 429, `{"error":{"message":"none left","type":"insufficient_quota","code":null}}`, refused, "add credit"},
		{"payment", 402, `{"error":{"code":402,"message":"none left"}}`, refused, "add credit"},
		{"Anthropic's balance", 400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, refused, "add credit"},
		{"bad key", 401, `{"error":{"message":"no"}}`, refused, "THE_KEY"},
		{"forbidden", 403, `no`, refused, "THE_KEY"},
		{"Google's bad key", 400, `[{"error":{"code":400,"message":"API key not valid."}}]`, refused, "THE_KEY"},
		{"unknown model", 404, `{"error":"model 'x' not found"}`, refused, "THE_MODEL"},
		{"not implemented", 501, `{"error":{"code":501,"message":"no embeddings"}}`, refused, "THE_MODEL"},

		{"Azure's filter", 400, `{"error":{"message":"The response was filtered.","param":"prompt","code":"content_filter"}}`, declined, "filtered"},
		{"OpenAI's filter", 400, `{"error":{"message":"Invalid prompt.","code":"invalid_prompt"}}`, declined, ""},
		{"OpenAI's filter of images", 400, `{"error":{"code":"content_policy_violation"}}`, declined, ""},
		{"OpenRouter's moderation", 403, `{"error":{"code":403,"message":"Your input was flagged for violence."}}`, declined, ""},
		{"Anthropic's filter", 400, `{"error":{"message":"Output blocked by content filtering policy"}}`, declined, ""},
		{"Google's filter", 400, `[{"error":{"code":400,"message":"Request blocked: PROHIBITED_CONTENT"}}]`, declined, ""},

		{"context code", 400, `{"error":{"code":"context_length_exceeded"}}`, tooLong, ""},
		{"llama.cpp's context", 400, `{"error":{"code":400,"type":"exceed_context_size_error"}}`, tooLong, ""},
		{"vLLM's context", 400, `{"object":"error","message":"This model's maximum context length is 4096 tokens.","code":400}`, tooLong, ": This model"},
		{"Anthropic's context", 400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, tooLong, ""},
		{"Google's context", 400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, tooLong, ""},
		{"LM Studio's context", 400, `{"error":"Trying to keep the first 9000 tokens when context the overflows."}`, tooLong, ""},
		{"LM Studio's newer words", 400, `{"error":"Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)"}`, tooLong, ""},
		{"large body", 413, ``, tooLong, ""},
		{"more than the allowance", 429, `{"error":{"message":"(TPM): Limit 6000, Requested 6294, please","code":"rate_limit_exceeded"}}`, tooLong, ""},

		{"llama.cpp's tools", 500, `{"error":{"code":500,"message":"tools param requires --jinja flag"}}`, noTools, ""},
		{"Ollama's tools", 400, `{"error":{"message":"library/gemma3:latest does not support tools"}}`, noTools, ""},
		{"vLLM's tools", 400, `{"error":{"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}}`, noTools, ""},
		{"OpenRouter's tools", 404, `{"error":{"code":404,"message":"No endpoints found that support tool use."}}`, noTools, ""},
		{"tools while reasoning", 400, `{"error":{"message":"Function tools with reasoning_effort are not supported for gpt-5.6"}}`, noTools, ""},
		{"one bad tool", 400, `{"error":{"message":"Invalid 'tools[0].function.name': this is not supported"}}`, refused, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server := vendortest.NewCanned(t, vendortest.Vendor{}, vendortest.Reply(test.status, test.body))
			err := endpointAt(t, server.URL).Call(t.Context(), "hi", &struct{}{})
			vendortest.WantFault(t, err, test.fault, test.words)
			vendortest.Equal(t, len(server.Requests()), 1)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	wait := func(body string, header ...string) time.Duration {
		server := vendortest.NewCanned(t, vendortest.Vendor{}, vendortest.Reply(http.StatusTooManyRequests, body, header...))
		err := endpointAt(t, server.URL).Call(t.Context(), "hi", &struct{}{})
		failure, ok := errors.AsType[*elizago.ModelError](err)
		if !ok {
			t.Fatalf("got %v, want a ModelError", err)
		}
		return failure.RetryAfter
	}
	vendortest.Equal(t, wait(""), 0)
	vendortest.Equal(t, wait("", "Retry-After", "7"), 7*time.Second)
	vendortest.Equal(t, wait("", "Retry-After", "7", "Retry-After-Ms", "250.5"), 250500*time.Microsecond)
	vendortest.Equal(t, wait("", "Retry-After", "-1"), 0)
	vendortest.Equal(t, wait("", "Retry-After", "soon"), 0)
	vendortest.Equal(t, wait("", "Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT"), 0)
	vendortest.Equal(t, wait(`[{"error":{"details":[{},{"retryDelay":"34s"}]}}]`), 34*time.Second)

	const day = 24 * time.Hour
	tomorrow := time.Now().Add(day).UTC().Format(http.TimeFormat)
	vendortest.Equal(t, wait("", "Retry-After", tomorrow).Round(time.Hour), day)
}

func TestLongFailureIsCutBetweenWords(t *testing.T) {
	err := endpointAt(t, "http://localhost").Fail([]byte(`"` + strings.Repeat("a-secret-key ", 1000) + `"`))
	if text := err.Error(); len(text) > 1000 || !strings.HasSuffix(text, " a-secret-key …") {
		t.Errorf("got %q", text)
	}
}
