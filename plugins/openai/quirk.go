package openai

import (
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/lazy"
	"github.com/elizago/elizago/plugins/internal/maker"
)

// quirk is a set of ways in which a model's requests differ from the common form.
// Some are foreseen from its vendor and its name, and the rest are learned.
type quirk = modelapi.Quirks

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
	transient = notThisForm | noReplay

	openAIQuirks   = wantsCompletionTokens | noExtendedSampling
	geminiQuirks   = wantsSignatures | noPenalties | noSeed | noExtendedSampling
	reasonerQuirks = noTemperature | noPenalties
)

func usesResponses(q quirk) bool { return q.Has(wantsResponses) && !q.Has(noResponses) }

var (
	// From gpt-5.5 on, Chat Completions has no tools for a model that reasons. Some models are not there at all.
	needsResponses = lazy.Pattern(`(?i)^gpt-(5\.([5-9]|\d\d)|[6-9]\b|daybreak|rosalind)|-(pro|codex|deep-research)\b`)
	deepSeeksOwn   = lazy.Pattern(`^deepseek-(chat|reasoner|flash|pro|v[4-9])[^:/]*$`)
	thinksAloud    = lazy.Pattern(`(?i)qwen3|minimax|deepseek`)
)

// foresee returns what is known of a model before it is asked.
func (a account) foresee(choice modelapi.Choice, effort string) (quirk, modelapi.Dialect) {
	quirks, name := a.quirks, choice.Name
	switch {
	case a.routes:
		_, name, _ = strings.Cut(name, "/")
		return quirks, dialectOf(maker.Of(name), a.dialect)
	case a.parsesReasoning && thinksAloud().MatchString(name):
		return quirks | wantsParsedReasoning, a.dialect
	case !a.generic:
		return quirks, a.dialect
	}
	origin := maker.Of(name)
	switch {
	case origin == maker.OpenAI && a.elsewhere && choice.Default: // A local server answers to any name.
		return quirks, a.dialect
	case origin == maker.OpenAI:
		quirks |= openAIQuirks
		reasons := effort != "" && effort != "none"
		if needsResponses().MatchString(name) || reasons && strings.HasPrefix(name, "gpt-5.4") {
			quirks, reasons = quirks|wantsResponses, effort != "none"
		}
		if reasons {
			quirks |= reasonerQuirks
		}
	case origin == maker.Google:
		quirks |= geminiQuirks
	case deepSeeksOwn().MatchString(name):
		quirks |= wantsReasoning | noJSONSchema
	case strings.Contains(strings.ToLower(name), "deepseek"):
		quirks |= wantsReasoning
	}
	return quirks, dialectOf(origin, a.dialect)
}

func dialectOf(origin maker.Maker, otherwise modelapi.Dialect) modelapi.Dialect {
	switch origin {
	case maker.OpenAI:
		return modelapi.DialectOpenAI
	case maker.Anthropic:
		return modelapi.DialectClaude
	case maker.Google:
		return modelapi.DialectGemini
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
	fieldName = lazy.Pattern(`[a-z_]+`)
	// unknownField tells a field that has no place from one whose value is out of range.
	unknownField = lazy.Pattern(`(?i)unsupported|not support|unknown|unrecognized|not permitted|not allowed|deprecated`)

	aboutResponses   = lazy.Pattern(`(?i)v1/responses|responses API|not a chat model|chatCompletion operation does not work|OperationNotSupported`)
	lacksResponses   = lazy.Pattern(`(?i)(unsupported|unknown|invalid) (endpoint|route|path|url)|responses API|api.version`)
	lacksReasoning   = lazy.Pattern(`(?i)reasoning_content.*(passed back|missing|required)|missing.*reasoning_content`)
	lacksSignature   = lazy.Pattern(`(?i)missing a thought.signature`)
	aboutReplay      = lazy.Pattern(`(?i)signature|encrypted.content|thinking\W* block|reasoning\W* (item|block)|type 'reasoning'|item with id`)
	aboutEffort      = lazy.Pattern(`(?i)reasoning.effort|reasoning value|not support (thinking|reasoning)|thinking.(level|budget)`)
	aboutDescription = lazy.Pattern(`(?i)description.*(too long|maximum length)|too long.*description`)
	aboutTool        = lazy.Pattern(`(?i)\btools[.\[]|for function\b`)
	badForm          = lazy.Pattern(`(?i)invalid (json )?(schema|grammar)|schema conversion|parse grammar|response_schema`)
	aboutFormat      = lazy.Pattern(`(?i)response.format|text\.format|json_schema|structured output`)
	wantsSchema      = lazy.Pattern(`must be 'json_schema'`)
)

// findQuirks reads a complaint. Words are all that there is to go by, as no two servers share a code.
func findQuirks(c modelapi.Complaint, request elizago.ModelRequest, known quirk) quirk {
	noRoute := c.Status == http.StatusNotFound || c.Status == http.StatusMethodNotAllowed || c.Status == http.StatusNotImplemented
	switch text := c.Text; {
	case aboutReplay().MatchString(text) && !lacksSignature().MatchString(text) && !aboutTool().MatchString(text):
		return noReplay
	case usesResponses(known) && (noRoute || lacksResponses().MatchString(text)):
		return noResponses
	case aboutResponses().MatchString(text) && known.Has(wantsResponses):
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
	case aboutFormat().MatchString(text) && (known.Has(noJSONSchema) || wantsSchema().MatchString(text)):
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
		if word == "max_completion_tokens" && known.Has(wantsCompletionTokens) {
			found |= noCompletionTokens
		}
	}
	return found
}
