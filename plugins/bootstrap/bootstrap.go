// Package bootstrap is the plugin that every agent loads first: what it takes to
// hold a conversation. Its components have the names, and its providers the
// state values, that ElizaOS's templates and plugins expect.
package bootstrap

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
	"github.com/elizago/elizago/plugins/bootstrap/internal/reflection"
	"github.com/elizago/elizago/plugins/bootstrap/internal/reminders"
	"github.com/elizago/elizago/plugins/bootstrap/internal/tasks"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// Plugin returns the bootstrap plugin. Packages agent, cli and plugintest add it themselves.
func Plugin() elizago.Plugin {
	plugin := elizago.Plugin{
		Name:        "bootstrap",
		Description: "The actions and providers of a conversation",
		Parameters: []elizago.Parameter{
			{Name: conversationLength, Description: "How many recent messages the model always sees", Default: "32"},
			{Name: summarySetting, Description: "Whether the small model sums up the messages before those", Default: "true"},
			{Name: recallSetting, Description: "The most tokens of older messages in a prompt; 0 is none", Default: "2500"},
		},
		Init: checkSettings,
		Actions: []elizago.Action{
			reply(), ignore, none, followRoom, unfollowRoom, muteRoom, unmuteRoom, sendMessage(),
			updateContact(), chooseOption(), updateRole(), updateSettings(), generateImage(), searchHistory(), readAttachment(),
		},
		Providers: []elizago.Provider{
			characterProvider, actionsProvider, anxietyProvider, rolesProvider, settingsProvider, choiceProvider, providersProvider,
			speakerProvider, recentMessagesProvider, recallProvider, filesProvider, actionStateProvider, timeProvider,
			entitiesProvider, attachmentsProvider, worldProvider, evaluatorsProvider,
		},
		Events: eventHandlers(),
	}
	zone.AddTo(&plugin)
	tasks.AddTo(&plugin)
	reminders.AddTo(&plugin)
	reflection.AddTo(&plugin)
	plugin.Evaluators = append(plugin.Evaluators, summaryEvaluator)
	plugin.Services = append(plugin.Services, scenarioService)
	return plugin
}

// checkSettings fails at the start what would otherwise fail in every turn, or unseen in the background.
func checkSettings(_ context.Context, rt elizago.Runtime, _ map[string]string) error {
	_, lengthErr := lookup.Number(rt, conversationLength, 1, maxLength)
	_, recallErr := lookup.Number(rt, recallSetting, 0, maxRecallTokens)
	return errors.Join(zone.Check(rt), reminders.Check(rt), reflection.Check(rt), lengthErr, recallErr, rt.Setting(summarySetting).Decode(new(bool)))
}
