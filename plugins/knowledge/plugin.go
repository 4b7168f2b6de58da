// Package knowledge lets an agent answer from documents: the strings, files and
// folders of its character, and uploads. It reads text, Markdown, HTML and PDF.
//
// The passages that bear on a message go into its prompt, each with its source.
// docs/knowledge.md lists the settings, routes and limits.
package knowledge

import (
	"cmp"
	"errors"
	"fmt"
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

const (
	settingPath       = "KNOWLEDGE_PATH"
	settingLoad       = "LOAD_DOCS_ON_STARTUP"
	settingTokens     = "KNOWLEDGE_MAX_TOKENS"
	settingSimilarity = "KNOWLEDGE_MIN_SIMILARITY"
	settingFileSize   = "KNOWLEDGE_MAX_FILE_SIZE"

	defaultFolder = "docs"
	// minTokens leaves room for a source's name and a few lines.
	minTokens = 200
)

type settings struct {
	// folder is empty if no setting speaks of one.
	folder        string
	loadFolder    bool
	maxTokens     int
	minSimilarity float64
	maxFileSize   int64
}

func readSettings(rt elizago.Runtime) (settings, error) {
	s := settings{folder: rt.Setting(settingPath).String(), loadFolder: true}
	if rt.Setting(settingLoad).IsSet() {
		s.folder = cmp.Or(s.folder, defaultFolder)
	}
	err := errors.Join(
		rt.Setting(settingLoad).Decode(&s.loadFolder),
		rt.Setting(settingTokens).Decode(&s.maxTokens),
		rt.Setting(settingSimilarity).Decode(&s.minSimilarity),
		rt.Setting(settingFileSize).Decode(&s.maxFileSize),
	)
	switch {
	case err != nil:
	case s.maxTokens < minTokens:
		err = fmt.Errorf("setting %s must be at least %d", settingTokens, minTokens)
	case s.minSimilarity <= 0 || s.minSimilarity > 1:
		err = fmt.Errorf("setting %s must be above 0 and at most 1", settingSimilarity)
	case s.maxFileSize < 1:
		err = fmt.Errorf("setting %s must be at least 1", settingFileSize)
	}
	return s, err
}
