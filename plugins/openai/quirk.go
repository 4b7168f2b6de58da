package openai

import (
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/toolschema"
)

// quirk is a set of ways in which a model's requests differ from the common form.
// Some are foreseen from its vendor and its name, and the rest are learned.
type quirk uint32

const (
	wantsCompletionTokens quirk = 1 << iota
	noCompletionTokens
	wantsResponses
	noResponses
	// noReasoningWithTools is the last resort where a model wants Responses and the server lacks it.
	noReasoningWithTools
	wantsSignatures
	// wantsReasoning asks for reasoning_content on every earlier answer.
	wantsReasoning
	noReasoning
	// wantsParsedReasoning is for Groq's models that would think aloud in their text.
	wantsParsedReasoning
	noReasoningFormat
	wantsShortDescriptions
	noEffort
	noTemperature
	noPenalties
	noSeed
	noStop
	noExtendedSampling
	noStreamOptions
	noJSONSchema
	noJSONObject
	noGrammar

	// notThisForm is for a schema or a grammar that the server cannot enforce.
	notThisForm
	// noReplay is for signed reasoning that the server no longer accepts.
	noReplay
	passing = notThisForm | noReplay

	openAIQuirks   = wantsCompletionTokens | noExtendedSampling
	geminiQuirks   = wantsSignatures | noPenalties | noSeed | noExtendedSampling
	reasonerQuirks = noTemperature | noPenalties
)

func (q quirk) has(some quirk) bool { return q&some != 0 }

func (q quirk) useResponses() bool { return q.has(wantsResponses) && !q.has(noResponses) }

var (
	// From gpt-5.5 on, Chat Completions has no tools for a model that reasons. Some models are not there at all.
	needsResponses = modelapi.LazyPattern(`(?i)^gpt-(5\.([5-9]|\d\d)|[6-9]\b|daybreak|rosalind)|-(pro|codex|deep-research)\b`)
	deepSeeksOwn   = modelapi.LazyPattern(`^deepseek-(chat|reasoner|flash|pro|v[4-9])[^:/]*$`)
	thinksAloud    = modelapi.LazyPattern(`(?i)qwen3|minimax|deepseek`)
)

// foresee returns what is known of a model before it is asked.
func (a account) foresee(choice modelapi.Choice, effort string) (quirk, toolschema.Dialect) {
	quirks, name := a.quirks, choice.Name
	switch {
	case a.routes:
		_, name, _ = strings.Cut(name, "/")
		return quirks, dialectOf(modelapi.MakerOf(name), a.dialect)
	case a.parsesReasoning && thinksAloud().MatchString(name):
		return quirks | wantsParsedReasoning, a.dialect
	case !a.generic:
		return quirks, a.dialect
	}
	maker := modelapi.MakerOf(name)
	switch {
	case maker == modelapi.OpenAI && a.elsewhere && choice.Default: // A local server answers to any name.
		return quirks, a.dialect
	case maker == modelapi.OpenAI:
		quirks |= openAIQuirks
		reasons := effort != "" && effort != "none"
		if needsResponses().MatchString(name) || reasons && strings.HasPrefix(name, "gpt-5.4") {
			quirks, reasons = quirks|wantsResponses, effort != "none"
		}
		if reasons {
			quirks |= reasonerQuirks
		}
	case maker == modelapi.Google:
		quirks |= geminiQuirks
	case deepSeeksOwn().MatchString(name):
		quirks |= wantsReasoning | noJSONSchema
	case strings.Contains(strings.ToLower(name), "deepseek"):
		quirks |= wantsReasoning
	}
	return quirks, dialectOf(maker, a.dialect)
}

func dialectOf(maker modelapi.Maker, otherwise toolschema.Dialect) toolschema.Dialect {
	switch maker {
	case modelapi.OpenAI:
		return toolschema.OpenAI
	case modelapi.Anthropic:
		return toolschema.Claude
	case modelapi.Google:
		return toolschema.Gemini
	}
	return otherwise
}

var (
	// A model that refuses a temperature is one that reasons, and those refuse
	// penalties too. Assuming so saves a request.
	quirkOfField = map[string]quirk{
		"max_tokens":           wantsCompletionTokens,
		"temperature":          reasonerQuirks,
		"top_p":                reasonerQuirks,
		"frequency_penalty":    noPenalties,
		"presence_penalty":     noPenalties,
		"seed":                 noSeed,
		"stop":                 noStop,
		"top_k":                noExtendedSampling,
		"min_p":                noExtendedSampling,
		"repetition_penalty":   noExtendedSampling,
		"repeat_penalty":       noExtendedSampling,
		"stream_options":       noStreamOptions,
		"reasoning_content":    noReasoning,
		"reasoning":            noReasoning,
		"reasoning_format":     noReasoningFormat,
		"grammar":              noGrammar,
		"structured_outputs":   noGrammar,
		"chat_template_kwargs": noGrammar,
	}
	fieldName = modelapi.LazyPattern(`[a-z_]+`)
	// unknownField tells a field that has no place from one whose value is out of range.
	unknownField = modelapi.LazyPattern(`(?i)unsupported|not support|unknown|unrecognized|not permitted|not allowed|deprecated`)

	aboutResponses   = modelapi.LazyPattern(`(?i)v1/responses|responses API|not a chat model|chatCompletion operation does not work|OperationNotSupported`)
	lacksResponses   = modelapi.LazyPattern(`(?i)(unsupported|unknown|invalid) (endpoint|route|path|url)|responses API|api.version`)
	lacksReasoning   = modelapi.LazyPattern(`(?i)reasoning_content.*(passed back|missing|required)|missing.*reasoning_content`)
	lacksSignature   = modelapi.LazyPattern(`(?i)missing a thought.signature`)
	aboutReplay      = modelapi.LazyPattern(`(?i)signature|encrypted.content|thinking\W* block|reasoning\W* (item|block)|type 'reasoning'|item with id`)
	aboutEffort      = modelapi.LazyPattern(`(?i)reasoning.effort|reasoning value|not support (thinking|reasoning)|thinking.(level|budget)`)
	aboutDescription = modelapi.LazyPattern(`(?i)description.*(too long|maximum length)|too long.*description`)
	aboutTool        = modelapi.LazyPattern(`(?i)\btools[.\[]|for function\b`)
	badForm          = modelapi.LazyPattern(`(?i)invalid (json )?(schema|grammar)|schema conversion|parse grammar|response_schema`)
	aboutFormat      = modelapi.LazyPattern(`(?i)response.format|text\.format|json_schema|structured output`)
	wantsSchema      = modelapi.LazyPattern(`must be 'json_schema'`)
)

// findQuirks reads a complaint. Words are all that there is to go by, as no two servers share a code.
func findQuirks(c modelapi.Complaint, request elizago.ModelRequest, known quirk) quirk {
	noRoute := c.Status == http.StatusNotFound || c.Status == http.StatusMethodNotAllowed || c.Status == http.StatusNotImplemented
	switch text := c.Text; {
	case aboutReplay().MatchString(text) && !lacksSignature().MatchString(text) && !aboutTool().MatchString(text):
		return noReplay
	case known.useResponses() && (noRoute || lacksResponses().MatchString(text)):
		return noResponses
	case aboutResponses().MatchString(text) && known.has(wantsResponses):
		return noReasoningWithTools
	case aboutResponses().MatchString(text):
		return wantsResponses
	case noRoute:
		return 0
	case aboutDescription().MatchString(text):
		return wantsShortDescriptions
	case aboutTool().MatchString(text):
		return 0
	case lacksReasoning().MatchString(text):
		return wantsReasoning
	case lacksSignature().MatchString(text):
		return wantsSignatures
	case aboutEffort().MatchString(text):
		return noEffort
	case len(request.Schema)+len(request.Grammar) > 0 && badForm().MatchString(text):
		return notThisForm
	case aboutFormat().MatchString(text) && (known.has(noJSONSchema) || wantsSchema().MatchString(text)):
		return noJSONObject
	case aboutFormat().MatchString(text):
		return noJSONSchema
	case c.Status == http.StatusInternalServerError && request.Grammar != "": // llama.cpp could not read what a grammar made the model say.
		return noGrammar
	}
	return refusedFields(c.Text, known)
}

func refusedFields(complaint string, known quirk) (found quirk) {
	if !unknownField().MatchString(complaint) {
		return 0
	}
	for _, word := range fieldName().FindAllString(complaint, -1) {
		found |= quirkOfField[word]
		if word == "max_completion_tokens" && known.has(wantsCompletionTokens) {
			found |= noCompletionTokens
		}
	}
	return found
}
