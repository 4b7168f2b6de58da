package openai

import (
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
)

type setting = modelapi.Setting

// vendor is all that differs between the plugins of this package. A setting that
// is left zero stands for something that the vendor does not offer.
type vendor struct {
	name, description string
	// generic says that another base URL means another kind of server, and not
	// a gateway to the same vendor.
	generic bool
	// keyless says that the default base URL works without a key.
	keyless bool
	// locate turns the configured address into the base URL, if they differ.
	locate func(*url.URL)

	// listsLengths says that the server can be asked for a model's context length.
	listsLengths bool
	software     software

	quirks        quirk
	imagesByChat  bool
	imageEncoding string
	speechFormat  string

	key, baseURL, appURL, appName, small, large, contextLength setting
	embedding, embeddingWidth, embeddingURL, embeddingKey      setting
	vision, visionTokens, image                                setting
	transcription, speech, voice, delivery                     setting
}

func (v vendor) plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        v.name,
		Description: v.description,
		Parameters: modelapi.Parameters(
			v.key, v.baseURL, v.appURL, v.appName, v.small, v.large, v.contextLength,
			v.embedding, v.embeddingWidth, v.embeddingURL, v.embeddingKey,
			v.vision, v.visionTokens, v.image,
			v.transcription, v.speech, v.voice, v.delivery,
		),
		Init: modelapi.Init(v.models),
	}
}

// models returns what one agent's settings make available.
func (v vendor) models(settings *modelapi.Settings, logger *slog.Logger) []elizago.Model {
	a := account{vendor: v, settings: settings, logger: logger, server: v.server(settings)}
	atVendor := v.owns(a.server.URL)
	if atVendor && !v.keyless && !settings.IsSet(v.key) {
		logger.Warn("the plugin provides no models until it has a key", "plugin", v.name, "setting", v.key.Name)
		return nil
	}
	if v.generic && !atVendor {
		// Most compatible servers offer no more than text and embeddings.
		a.quirks, a.listsLengths = 0, true
		a.vision.Default, a.image.Default, a.transcription.Default, a.speech.Default = "", "", "", ""
	}
	return slices.Concat(
		a.textModels(a.small, elizago.TextSmall, elizago.ObjectSmall),
		a.textModels(a.large, elizago.TextLarge, elizago.ObjectLarge),
		a.embeddingModels(),
		a.visionModels(),
		a.imageModels(),
		a.transcriptionModels(),
		a.speechModels(),
	)
}

func (v vendor) server(settings *modelapi.Settings) modelapi.Server {
	address := settings.URL(v.baseURL)
	if v.locate != nil {
		v.locate(address)
	}
	header := http.Header{}
	if key := settings.Header(v.key); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if link := settings.Header(v.appURL); link != "" {
		header.Set("HTTP-Referer", link)
	}
	if name := settings.Header(v.appName); name != "" {
		header.Set("X-OpenRouter-Title", name)
	}
	return modelapi.Server{URL: address, Header: header, URLSetting: v.baseURL.Name, KeySetting: v.key.Name}
}

// owns reports whether an address is the vendor's own, or a region of it.
func (v vendor) owns(address *url.URL) bool {
	own, err := url.Parse(v.baseURL.Default)
	return err == nil && strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+own.Hostname())
}

// account is a vendor as one agent has set it up. Each of its methods that
// returns models returns none if the setting for them names no model.
type account struct {
	vendor
	settings *modelapi.Settings
	logger   *slog.Logger
	server   modelapi.Server
}
