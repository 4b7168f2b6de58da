package engine

import (
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// MissingParameters is the error for required settings that have no value.
type MissingParameters []MissingParameter

// MissingParameter is one such setting, and the plugin that needs it.
type MissingParameter struct {
	elizago.Parameter
	Plugin string
}

func (m MissingParameters) Error() string {
	var text strings.Builder
	text.WriteString("required settings are missing; put them in the character's secrets, the environment or .env:")
	for _, missing := range m {
		fmt.Fprintf(&text, "\n  %s (plugin %s) %s", missing.Name, missing.Plugin, missing.Description)
	}
	return text.String()
}

func checkParameters(plugins []elizago.Plugin, known *settings.Settings) error {
	var missing MissingParameters
	for _, plugin := range plugins {
		for _, parameter := range plugin.Parameters {
			if parameter.Required && !known.Get(parameter.Name).IsSet() {
				missing = append(missing, MissingParameter{parameter, plugin.Name})
			}
		}
	}
	if missing != nil {
		return missing
	}
	return nil
}
