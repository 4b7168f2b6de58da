// Package anthropic provides Claude models through Anthropic's Messages API.
// The settings are listed in docs/models.md.
package anthropic

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
)

const (
	pluginName = "anthropic"
	vendorHost = "api.anthropic.com"
	// apiVersion is not the newest, but it is the one that gateways speak too.
	apiVersion = "2023-06-01"
)

// The default models answer without thinking first, which suits a conversation.
var (
	keySetting       = modelapi.Setting{Name: "ANTHROPIC_API_KEY", About: "The API key.", Sensitive: true}
	baseURLSetting   = modelapi.Setting{Name: "ANTHROPIC_BASE_URL", About: "The address of the API, with or without /v1.", Default: "https://" + vendorHost}
	smallSetting     = modelapi.Setting{Name: "ANTHROPIC_SMALL_MODEL", About: "The model for quick decisions.", Default: "claude-haiku-4-5"}
	largeSetting     = modelapi.Setting{Name: "ANTHROPIC_LARGE_MODEL", About: "The model for plans and replies.", Default: "claude-sonnet-4-6"}
	visionSetting    = modelapi.Setting{Name: "ANTHROPIC_IMAGE_DESCRIPTION_MODEL", About: "The model that describes images.", Default: "claude-haiku-4-5"}
	lengthSetting    = modelapi.Setting{Name: "ANTHROPIC_CONTEXT_LENGTH", About: "The most tokens that the text models hold."}
	effortSetting    = modelapi.Setting{Name: "ANTHROPIC_REASONING_EFFORT", About: "How hard the text models think: none, low, medium, high, xhigh or max."}
	maxTokensSetting = modelapi.Setting{Name: "ANTHROPIC_MAX_TOKENS", About: "The most tokens in an answer, when the request sets no limit.", Default: "8192"}
)

// Plugin provides Claude when ANTHROPIC_API_KEY is set, or when ANTHROPIC_BASE_URL
// names a gateway. With neither it logs a warning and provides no models, so that
// another plugin can answer. It does not call the server before a model is used.
func Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        pluginName,
		Description: "Anthropic's Claude models",
		Loading:     elizago.Loading{Kind: elizago.PluginVendor, Settings: []string{keySetting.Name, baseURLSetting.Name}},
		Parameters:  modelapi.Parameters(keySetting, baseURLSetting, smallSetting, largeSetting, visionSetting, lengthSetting, effortSetting, maxTokensSetting),
		Init:        modelapi.Init(models),
	}
}

// models returns what one agent's settings make available.
func models(settings *modelapi.Settings, logger *slog.Logger) []elizago.Model {
	server := newServer(settings)
	if !settings.IsSet(keySetting) && server.URL.Hostname() == vendorHost {
		logger.Warn("the plugin provides no models until it has a key", "plugin", pluginName, "setting", keySetting.Name)
		return nil
	}
	maxTokens := settings.Count(maxTokensSetting)
	length := settings.Count(lengthSetting)
	effort := settings.Word(effortSetting, "none", "low", "medium", "high", "xhigh", "max")
	small, large := settings.TextModels(smallSetting, largeSetting, func(name string) bool {
		maker := modelapi.MakerOf(name) // Other servers speak this API too.
		return maker == modelapi.Anthropic || maker == "" && server.URL.Hostname() != vendorHost
	}, logger)

	var models []elizago.Model
	addText := func(choice modelapi.Choice, text, object elizago.ModelType) {
		m := newModel(server, choice, maxTokens, effort, logger)
		models = append(models, choice.Text(text, object, func(context.Context) elizago.ModelProfile { return elizago.ModelProfile{ContextLength: length} }, m.text, m.text)...)
	}
	addText(small, elizago.TextSmall, elizago.ObjectSmall)
	addText(large, elizago.TextLarge, elizago.ObjectLarge)
	if choice := settings.Choose(visionSetting); choice.Name != "" {
		m := newModel(server, choice, maxTokens, "", logger)
		models = append(models, elizago.Model{Type: elizago.ImageDescription, Name: m.name, Handler: m.describe})
	}
	return models
}

func newServer(settings *modelapi.Settings) modelapi.Server {
	address := settings.URL(baseURLSetting)
	// ElizaOS writes this setting with the suffix, and Anthropic's SDKs without.
	address.Path = strings.TrimSuffix(address.Path, "/v1")
	header := http.Header{"Anthropic-Version": {apiVersion}}
	if key := settings.Header(keySetting); key != "" {
		header.Set("X-Api-Key", key)
	}
	return modelapi.Server{URL: address, Header: header, URLSetting: baseURLSetting.Name, KeySetting: keySetting.Name}
}
