// Package bootstrap is the plugin that every agent loads first: what it takes to
// hold a conversation. Its components have the names, and its providers the
// state values, that ElizaOS's templates and plugins expect.
package bootstrap

import "github.com/elizago/elizago"

// Plugin returns the bootstrap plugin. Packages agent, cli and plugintest add it themselves.
func Plugin() elizago.Plugin {
	return withBackground(elizago.Plugin{
		Name:        "bootstrap",
		Description: "The actions and providers of a conversation",
		Parameters: []elizago.Parameter{
			{Name: conversationLength, Description: "How many recent messages the model always sees", Default: "32"},
		},
		Init: checkSettings,
		Actions: []elizago.Action{
			reply(), ignore, none, followRoom, unfollowRoom, muteRoom, unmuteRoom, sendMessage(),
			updateContact(), chooseOption(), updateRole(), updateSettings(), generateImage(),
		},
		Providers: []elizago.Provider{
			characterProvider, actionsProvider, anxietyProvider, rolesProvider, settingsProvider, choiceProvider, providersProvider,
			speakerProvider, recentMessagesProvider, actionStateProvider, timeProvider,
			entitiesProvider, attachmentsProvider, worldProvider, evaluatorsProvider,
		},
		Events: eventHandlers(),
	})
}
