package knowledge

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
)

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
