// Package anthropic provides Claude models through Anthropic's Messages API.
// The settings are listed in docs/models.md.
package anthropic

import (
	"context"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/maker"
)

const (
	pluginName = "anthropic"
	// apiVersion is not the newest, but it is the one that gateways speak too.
	apiVersion = "2023-06-01"
)

// The default models answer without thinking first, which suits a conversation.
var (
	keySetting       = modelapi.Setting{Name: "ANTHROPIC_API_KEY", About: "The API key."}
	baseURLSetting   = modelapi.Setting{Name: "ANTHROPIC_BASE_URL", About: "The address of the API, with or without /v1.", Default: "https://api.anthropic.com"}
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
	return modelapi.Vendor{
		Name:        pluginName,
		Description: "Anthropic's Claude models",
		Key:         keySetting,
		BaseURL:     baseURLSetting,
		Settings:    []modelapi.Setting{smallSetting, largeSetting, visionSetting, lengthSetting, effortSetting, maxTokensSetting},
		Models:      models,
	}.Plugin()
}

func models(settings *modelapi.Settings) []elizago.Model {
	server := settings.Server(baseURLSetting, keySetting)
	// ElizaOS writes this setting with the suffix, and Anthropic's SDKs without.
	server.URL.Path = strings.TrimSuffix(server.URL.Path, "/v1")
	server.Header.Set("Anthropic-Version", apiVersion)
	if key := settings.Header(keySetting); key != "" {
		server.Header.Set("X-Api-Key", key)
	}
	maxTokens, length := settings.Count(maxTokensSetting), settings.Count(lengthSetting)
	effort := settings.Word(effortSetting, "none", "low", "medium", "high", "xhigh", "max")

	serves := func(name string) bool {
		origin := maker.Of(name) // Other servers speak this API too.
		return origin == maker.Anthropic || origin == "" && !server.Official
	}
	profile := func(context.Context) elizago.ModelProfile { return elizago.ModelProfile{ContextLength: length} }
	text := func(choice modelapi.Choice) modelapi.TextModel {
		return modelapi.TextModel{Text: newModel(server, choice, maxTokens, effort, settings.Logger()).text, Profile: profile}
	}
	vision := func(choice modelapi.Choice) modelapi.Handler {
		return newModel(server, choice, maxTokens, "", settings.Logger()).describe
	}
	return append(settings.TextModels(smallSetting, largeSetting, serves, text), settings.Model(elizago.ImageDescription, visionSetting, vision)...)
}
