package openai

import (
	"cmp"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/toolschema"
)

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
	dialect         toolschema.Dialect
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
	switches := []string{v.key.Name, v.baseURL.Name, v.baseURL.Alias}
	if v.keyless || v.baseURL.Default == "" {
		switches = switches[1:]
	}
	switches = slices.DeleteFunc(switches, func(name string) bool { return name == "" })
	return elizago.Plugin{
		Name:        v.name,
		Description: v.description,
		Loading:     elizago.Loading{Kind: elizago.PluginVendor, Settings: switches, NeedsNoSetting: v.keyless},
		Parameters: modelapi.Parameters(
			v.key, v.baseURL, v.apiVersion, v.appURL, v.appName,
			v.deployment, v.small, v.large, v.contextLength, v.effort,
			v.embedding, v.embeddingWidth, v.embeddingURL, v.embeddingKey,
			v.vision, v.visionTokens, v.image,
			v.transcription, v.speech, v.voice, v.delivery,
		),
		Init: modelapi.Init(v.models),
	}
}

// models returns what one agent's settings make available.
func (v vendor) models(settings *modelapi.Settings, logger *slog.Logger) []elizago.Model {
	if settings.Text(v.baseURL) == "" {
		logger.Warn("the plugin provides no models until it has an address", "plugin", v.name, "setting", v.baseURL.Name)
		return nil
	}
	a := account{vendor: v, settings: settings, logger: logger, site: v.newSite(settings, v.baseURL, v.key)}
	atVendor := v.owns(a.site.URL)
	if atVendor && !v.keyless && !settings.IsSet(v.key) {
		logger.Warn("the plugin provides no models until it has a key", "plugin", v.name, "setting", v.key.Name)
		return nil
	}
	if v.generic && !atVendor {
		a.adaptToServer()
	}
	return slices.Concat(
		a.textModels(),
		a.embeddingModels(),
		a.visionModels(),
		a.imageModels(),
		a.transcriptionModels(),
		a.speechModels(),
	)
}

// owns reports whether an address is the vendor's own, or a region of it.
func (v vendor) owns(address *url.URL) bool {
	own, err := url.Parse(v.baseURL.Default)
	return err == nil && own.Host != "" && strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+own.Hostname())
}

// account is a vendor as one agent has set it up. Each of its methods that
// returns models returns none if the setting for them names no model.
type account struct {
	vendor
	settings *modelapi.Settings
	logger   *slog.Logger
	site     site
	// elsewhere says that the server only speaks the vendor's API.
	elsewhere bool
}

func (a *account) adaptToServer() {
	// Most compatible servers offer no more than text and embeddings.
	a.vision.Default, a.image.Default, a.transcription.Default, a.speech.Default = "", "", "", ""
	a.serves = func(model string) bool {
		// It may be a gateway to any vendor, but one that is set up itself is the better guess.
		maker := modelapi.MakerOf(model)
		return maker == "" || maker == modelapi.OpenAI || a.settings.Lookup(string(maker)) == ""
	}
	if !a.site.azure {
		a.elsewhere, a.listsLengths, a.quirks, a.dialect = true, true, 0, toolschema.Local
		if large := a.settings.Model(a.large); large != "" && modelapi.MakerOf(large) != modelapi.OpenAI {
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
