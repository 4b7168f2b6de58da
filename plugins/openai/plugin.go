// Package openai provides models from OpenAI, and from every server that speaks
// its Chat Completions API. The settings are listed in docs/models.md.
//
// A plugin that has neither a key nor a base URL logs a warning and provides no
// models, so that another one can answer. None of them calls its server before
// a model is used.
package openai

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/maker"
)

// Plugin provides OpenAI's models when OPENAI_API_KEY is set, or those of the
// compatible server that OPENAI_BASE_URL names, such as llama.cpp, vLLM or LM Studio.
func Plugin() elizago.Plugin { return openAI().plugin() }

// Azure provides the models that are deployed at AZURE_OPENAI_ENDPOINT.
func Azure() elizago.Plugin { return azure().plugin() }

// Ollama provides the models of the Ollama server at OLLAMA_API_ENDPOINT, or on
// this machine. It needs no settings.
func Ollama() elizago.Plugin { return ollama().plugin() }

// OpenRouter provides models through OpenRouter when OPENROUTER_API_KEY is set.
func OpenRouter() elizago.Plugin { return openRouter().plugin() }

// Groq provides Groq's models when GROQ_API_KEY is set.
func Groq() elizago.Plugin { return groq().plugin() }

// Gemini provides Google's models when GOOGLE_GENERATIVE_AI_API_KEY is set.
func Gemini() elizago.Plugin { return gemini().plugin() }

type setting = modelapi.Setting

// vendor is all that differs between the plugins of this package. A setting that
// is left zero stands for something that the vendor does not offer.
type vendor struct {
	name, description string
	// generic says that another base URL means another kind of server, and not
	// a gateway to the same vendor.
	generic bool
	azure   bool
	// keyless says that the default base URL works without a key.
	keyless bool
	// locate turns the configured address into the base URL, if they differ.
	locate func(*url.URL)
	// serves reports whether the name of a model could be one of the vendor's.
	serves func(model string) bool
	// routes says that a model's name is MAKER/NAME, and the maker's rules for schemas apply.
	routes bool

	// listsLengths says that the server can be asked for a model's context length.
	listsLengths bool
	software     software

	quirks          quirk
	dialect         modelapi.Dialect
	parsesReasoning bool
	imagesByChat    bool
	imageEncoding   string
	speechFormat    string

	key, baseURL, apiVersion, appURL, appName             setting
	deployment, small, large, contextLength, effort       setting
	embedding, embeddingWidth, embeddingURL, embeddingKey setting
	vision, visionTokens, image                           setting
	transcription, speech, voice, delivery                setting
}

func (v vendor) plugin() elizago.Plugin {
	return modelapi.Vendor{
		Name: v.name, Description: v.description, Key: v.key, BaseURL: v.baseURL, Keyless: v.keyless, Models: v.models,
		Settings: []setting{
			v.apiVersion, v.appURL, v.appName,
			v.deployment, v.small, v.large, v.contextLength, v.effort,
			v.embedding, v.embeddingWidth, v.embeddingURL, v.embeddingKey,
			v.vision, v.visionTokens, v.image,
			v.transcription, v.speech, v.voice, v.delivery,
		},
	}.Plugin()
}

func (v vendor) models(settings *modelapi.Settings) []elizago.Model {
	a := account{vendor: v, settings: settings, site: v.newSite(settings, v.baseURL, v.key)}
	if v.generic && !a.site.Official {
		a.adaptToServer()
	}
	return slices.Concat(
		a.textModels(),
		a.embeddingModels(),
		settings.Model(elizago.ImageDescription, a.vision, a.describer),
		settings.Model(elizago.Image, a.image, a.painter),
		settings.Model(elizago.Transcription, a.transcription, a.transcriber),
		settings.Model(elizago.TextToSpeech, a.speech, a.speaker),
	)
}

// account is a vendor as one agent has set it up.
type account struct {
	vendor
	settings *modelapi.Settings
	site     site
	// elsewhere says that the server only speaks the vendor's API.
	elsewhere bool
}

func (a *account) adaptToServer() {
	// Most compatible servers offer no more than text and embeddings.
	a.vision.Default, a.image.Default, a.transcription.Default, a.speech.Default = "", "", "", ""
	a.serves = func(model string) bool {
		// It may be a gateway to any vendor, but one that is set up itself is the better guess.
		origin := maker.Of(model)
		return origin == "" || origin == maker.OpenAI || !a.settings.IsSet(setting{Name: string(origin)})
	}
	if !a.site.azure {
		a.elsewhere, a.listsLengths, a.quirks, a.dialect = true, true, 0, modelapi.DialectLocal
		if large := a.settings.Choose(a.large).Name; large != "" && maker.Of(large) != maker.OpenAI {
			a.small.Default = large // The server has shown that it is no gateway to OpenAI.
		}
		return
	}
	if a.site.version != "" {
		a.quirks |= wantsShortDescriptions
	}
	// Nothing is deployed at Azure unasked, so one model does for both sizes.
	a.large.Default = cmp.Or(a.site.deployment, a.settings.Text(a.deployment), a.large.Default)
	a.small.Default = a.settings.Text(a.large)
}
