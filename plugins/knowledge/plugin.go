// Package knowledge lets an agent answer from documents: the strings, files and
// folders of its character, and uploads. It reads text, Markdown, HTML and PDF.
//
// The passages that bear on a message go into its prompt, each with its source.
// docs/knowledge.md lists the settings, routes and limits.
package knowledge

import (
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
			{Name: settingPath, Description: "A folder of documents to read at the start"},
			{Name: settingLoad, Description: "Whether to read that folder, or " + defaultFolder + " if none is named"},
			{Name: settingTokens, Description: "The most tokens of passages in a prompt", Default: "2000"},
			{Name: settingSimilarity, Description: "How like a message a passage must be when they share no word", Default: "0.4"},
			{Name: settingFileSize, Description: "The largest document, in bytes", Default: "52428800"},
		},
		Services:  []elizago.Service{{Type: "knowledge", Description: "Keeps the agent's documents", Start: startLibrary}},
		Providers: []elizago.Provider{{Name: "KNOWLEDGE", Description: "Passages of the agent's documents that bear on the message", Get: provide}},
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
