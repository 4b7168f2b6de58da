// Package modelapi makes a plugin out of a client for a model vendor's HTTP API. The
// client writes requests and reads answers. This package does the rest: settings,
// connections and streams, what each failure means, and fitting tools to the server.
//
// Fill in a [Vendor], and test it with package modeltest. docs/model-kit.md is the guide.
package modelapi

import (
	"context"
	"errors"
	"strings"

	"github.com/elizago/elizago"
)

// Vendor describes a model plugin. Name, BaseURL and Models are required.
// Its plugin calls no server before a model is used.
type Vendor struct {
	Name, Description string
	// A value for BaseURL switches the plugin on, as does one for a Key that the default address
	// needs. Without that key it logs a warning and provides no models, so that another plugin can answer.
	Key, BaseURL Setting
	// Keyless says that the default address works without a key, as a local server's does.
	Keyless bool
	// Settings are those besides Key and BaseURL.
	Settings []Setting
	// Models returns what one agent's settings make available. A bad setting that it reads stops that agent.
	Models func(*Settings) []elizago.Model
}

// Plugin returns the plugin for the vendor.
func (v Vendor) Plugin() elizago.Plugin {
	v.Key.Sensitive = true
	plugin := elizago.Plugin{Name: v.Name, Description: v.Description, Init: v.init}
	for _, setting := range append([]Setting{v.Key, v.BaseURL}, v.Settings...) {
		if setting.Name != "" {
			plugin.Parameters = append(plugin.Parameters, setting.parameter())
		}
	}
	switches := v.BaseURL.names()
	if !v.Keyless && v.BaseURL.Default != "" {
		switches = append(v.Key.names(), switches...)
	}
	plugin.Loading = elizago.Loading{Kind: elizago.PluginVendor, Settings: switches, NeedsNoSetting: v.Keyless}
	return plugin
}

func (v Vendor) init(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
	if v.BaseURL.Name+v.BaseURL.Default == "" || v.Models == nil {
		return errors.New("a Vendor needs a BaseURL and Models")
	}
	settings := &Settings{rt: rt}
	var models []elizago.Model
	switch {
	case settings.Text(v.BaseURL) == "":
		rt.Logger().Warn("the plugin provides no models until it has an address", "plugin", v.Name, "setting", v.BaseURL.Name)
	case !v.Keyless && !settings.IsSet(v.Key) && settings.Server(v.BaseURL, v.Key).Official:
		rt.Logger().Warn("the plugin provides no models until it has a key", "plugin", v.Name, "setting", v.Key.Name)
	default:
		models = v.Models(settings)
	}
	if len(settings.problems) > 0 {
		return errors.New(strings.Join(settings.problems, "\n"))
	}
	_, err := rt.Add(ctx, elizago.Plugin{Models: models}.Components()...)
	return err
}
