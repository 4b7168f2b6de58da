// Package knowledge lets an agent answer from documents: the strings, files,
// folders and URLs of its character, and uploads. It reads what [elizago.Runtime.ReadDocument] does.
//
// The passages that bear on a message go into its prompt, each with its source.
// docs/knowledge.md lists the settings, routes and limits.
package knowledge

import (
	"context"
	"net/http"

	"github.com/elizago/elizago"
)

// Plugin returns the knowledge plugin.
func Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        "knowledge",
		Description: "Answers from the character's documents and from uploads",
		Loading:     elizago.Loading{Settings: []string{settingPath}, When: hasDocuments, LacksNPMServices: true},
		Parameters: []elizago.Parameter{
			{Name: settingPath, Description: "A folder of documents to read"},
			{Name: settingLoad, Description: "Whether to read that folder, or " + defaultFolder + " if none is named"},
			{Name: settingTokens, Description: "The most tokens of passages in a prompt", Default: "2000"},
			{Name: settingSimilarity, Description: "How like a message a passage must be when they share no word", Default: "0.4"},
			{Name: settingFileSize, Description: "The largest document, in bytes", Default: "52428800"},
			{Name: settingWatch, Description: "Whether to follow changes to files and folders while the agent runs", Default: "true"},
			{Name: settingRefresh, Description: "How many milliseconds pass before a URL is fetched again", Default: "86400000"},
		},
		Services: []elizago.Service{
			{Type: "knowledge", Description: "Keeps the agent's documents", Start: startLibrary},
			{Type: "knowledge loader", Description: "Follows the character's files and URLs", Start: startLoader, Singleton: true, Background: true},
		},
		Events:    []elizago.EventHandler{{On: elizago.EventAgentReady, Handle: beginWork}},
		Providers: []elizago.Provider{{Name: providerName, Description: "Passages of the agent's documents that bear on the message", Get: provide}},
		Actions:   []elizago.Action{searchAction()},
		Routes: []elizago.Route{
			route(http.MethodPost, "/documents", uploadDocuments),
			route(http.MethodGet, "/documents", listDocuments),
			route(http.MethodGet, "/documents/{id}", showDocument),
			route(http.MethodDelete, "/documents/{id}", deleteDocument),
			route(http.MethodGet, "/search", searchDocuments),
			route(http.MethodGet, "/status", showStatus),
		},
	}
}

func hasDocuments(character elizago.Character, setting func(string) elizago.Setting) bool {
	return len(character.Knowledge) > 0 || setting(settingLoad).Bool()
}

// beginWork waits for the last plugin, as that may bring the model that reads scans.
func beginWork(_ context.Context, rt elizago.Runtime, _ elizago.Event) error {
	if l, err := elizago.ServiceOf[*library](rt); err == nil {
		l.outgrown()
	}
	if l, leads := loaderOf(rt); leads {
		l.begin()
	}
	return nil
}
