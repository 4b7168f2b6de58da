package vendortest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	anthropicSDK = "npm @anthropic-ai/sdk 1.25.0, src/"
	// anthropicSampling is a release that still has the sampling fields.
	anthropicSampling = "npm @anthropic-ai/sdk 0.95.0, src/resources/messages/messages.ts"
	messagesSource    = anthropicSDK + "resources/messages/messages.ts"
	extraInputs       = "%s: Extra inputs are not permitted"
)

var (
	claudeUpTo46 = model(`^claude-(3|[a-z]+-4(-[0-6])?(-20.*)?$)`)
	claudeUpTo45 = model(`^claude-(3|[a-z]+-4(-[0-5])?(-20.*)?$)`)
)

// Anthropic has the Messages API.
var Anthropic = Vendor{
	Name: "Anthropic", Path: "/v1", Model: "claude-sonnet-5", Context: 200_000,
	apis: []API{Messages}, errorBody: anthropicError,
	rules: []rule{
		{name: "key", source: anthropicSDK + "client.ts", status: 401, code: "authentication_error", check: keyIn("invalid x-api-key", "x-api-key", "Authorization")},
		{name: "version", source: anthropicSDK + "client.ts", check: anthropicVersion},
		{name: "required fields", source: messagesSource, check: required("model messages max_tokens")},
		{name: "retiring model", source: anthropicSDK + "internal/data/deprecated-models.ts, and the models in resources/messages/messages.ts", status: 404, code: "not_found_error",
			check: when(model(`^claude-(2|3|instant|(opus|sonnet)-4(-[0-5])?(-20.*)?$)`), never("", "model: %s"))},
		{name: "unknown field", source: messagesSource, check: onlyFields(extraInputs, `max_tokens messages model cache_control container diagnostics inference_geo
			metadata output_config service_tier speed stop_sequences stream system thinking tool_choice tools temperature top_k top_p`)},
		{name: "message fields", source: messagesSource, check: all(
			onlyFieldsIn("messages", "role", extraInputs, map[string]string{"user": "content", "assistant": "content", "system": "content"}),
			onlyFieldsIn("messages.#.content|@flatten", "type", extraInputs, map[string]string{
				"": "", "text": "text cache_control citations", "image": "source cache_control", "document": "source cache_control citations context title",
				"thinking": "thinking signature", "redacted_thinking": "data", "tool_use": "id name input cache_control caller toolset_name",
				"tool_result": "tool_use_id content is_error status cache_control toolset_name",
			}))},
		{name: "content", source: github + "aliasrobotics/cai/issues/182", check: emptyBlocks},
		{name: "sampling", source: anthropicSampling, check: all(between("temperature", 0, 1), between("top_p", 0, 1))},
		{name: "temperature and top_p", source: github + "openJiuwen-ai/agent-core/issues/287", check: when(
			func(r *Request) bool { return r.has("temperature") }, noFields("`temperature` and `%s` cannot both be specified for this model.", "top_p"))},
		{name: "sampling on newer models", source: anthropicSampling, check: when(func(r *Request) bool { return !claudeUpTo46(r) }, noSampling)},
		{name: "thinking", source: messagesSource + ", and https://www.developersdigest.tech/errors/api/anthropic-api/400-invalid-request-error", check: thinkingConfig},
		{name: "prefill", source: messagesSource, check: prefill},
		{name: "tool names", source: github + "anthropics/claude-code/issues/5835", check: toolNames(`^[a-zA-Z0-9_-]{1,128}$`)},
		{name: "object at the root", source: messagesSource, check: atRoot(notAnObject)},
		{name: "combinator at the root", source: github + "nspady/google-calendar-mcp/issues/39", check: atRoot(keywords("oneOf", "anyOf", "allOf"))},
		{name: "valid schema", source: github + "MarkusPfundstein/mcp-gsuite/issues/53", check: anywhere(invalid)},
		{name: "property names", source: github + "anthropics/claude-code/issues/79418", check: atRoot(propertyNames)},
		{name: "arguments", source: messagesSource, check: jsonArguments},
		{name: "call IDs", source: github + "maximhq/bifrost/issues/5097, and " + github + "trycua/cua/issues/524", check: toolUseIDs},
		{name: "cache marks", source: github + "tghamm/Anthropic.SDK/issues/50", check: cacheMarks},
		{name: "tool results", source: github + "anthropics/claude-code/issues/8210", check: results(
			"`tool_use` ids were found without `tool_result` blocks immediately after: %s.", "unexpected `tool_use_id` found in `tool_result` blocks: %s.")},
		{name: "signed reasoning", source: messagesSource, check: signed("Invalid `signature` in `thinking` block")},
		{name: "whole reasoning", source: messagesSource, check: whole(
			"`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.", everyPart)},
		{name: "same prefix", source: "https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks", check: when(bindsThinking, samePrefix)},
		{name: "context length", source: anthropicSDK + "resources/models.ts", check: fits("prompt is too long: %d tokens > %d maximum")},
	},
}

func anthropicError(r *Refusal) any {
	return object{"type": "error", "error": object{"type": cmp.Or(r.Code, "invalid_request_error"), "message": r.Message}}
}

func anthropicVersion(r *Request) *Refusal {
	if r.http.Header.Get("anthropic-version") == "" {
		return refuse("", "anthropic-version: header is required")
	}
	return nil
}

func emptyBlocks(r *Request) *Refusal {
	contents := append(r.Body.Get("messages.#.content").Array(), r.Body.Get("system"))
	for _, content := range contents {
		if content.Exists() && len(content.Array()) == 0 {
			return refuse("", "messages: all messages must have non-empty content")
		}
		for _, block := range content.Array() {
			if (block.Type == gjson.String || block.Get("type").Str == "text") && strings.TrimSpace(block.Str+block.Get("text").Str) == "" {
				return refuse("", "messages: text content blocks must be non-empty")
			}
		}
	}
	return nil
}

func noSampling(r *Request) *Refusal {
	refusal := all(between("temperature", 1, 1), between("top_p", 0.99, 1), noFields("%s", "top_k"))(r)
	if refusal != nil {
		refusal.Message = "`" + refusal.Param + "` is deprecated for this model."
	}
	return refusal
}

func thinkingConfig(r *Request) *Refusal {
	kind := r.Body.Get("thinking.type").Str
	switch {
	case kind == "enabled" && !claudeUpTo46(r), kind == "adaptive" && claudeUpTo45(r):
		return refuse("", `"thinking.type.%s" is not supported for this model.`, kind)
	case r.has("thinking.block_binding") && !strings.Contains(r.http.Header.Get("anthropic-beta"), "thinking-binding-controls-2026-08-01"):
		return refuse("", extraInputs, "thinking.block_binding")
	case kind == "enabled":
		return all(required("thinking.budget_tokens"), between("thinking.budget_tokens", 1024, r.Body.Get("max_tokens").Num-1))(r)
	}
	return nil
}

func prefill(r *Request) *Refusal {
	if n := len(r.Messages); n > 0 && r.Messages[n-1].Role == "assistant" && !claudeUpTo45(r) {
		return refuse("", "This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return nil
}

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func toolUseIDs(r *Request) *Refusal {
	seen := map[string]bool{}
	for _, message := range r.Messages {
		for _, call := range message.calls() {
			if seen[call.id] || !toolUseID.MatchString(call.id) {
				return refuse("", "`tool_use` ids must be unique, and should match pattern '%s'", toolUseID)
			}
			seen[call.id] = true
		}
	}
	return nil
}

func cacheMarks(r *Request) *Refusal {
	marks := r.Body.Get("[cache_control,tools.#.cache_control,system.#.cache_control,messages.#.content.#.cache_control]").Get(`@flatten:{"deep":true}`)
	if n := len(marks.Array()); n > 4 {
		return refuse("", "A maximum of 4 blocks with cache_control may be provided. Found %d.", n)
	}
	return nil
}

var propertyName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

func propertyNames(schema, _ gjson.Result) string {
	for name := range schema.Get("properties").ForEach {
		if !propertyName.MatchString(name.Str) {
			return "Property keys should match pattern '" + propertyName.String() + "'"
		}
	}
	return ""
}
