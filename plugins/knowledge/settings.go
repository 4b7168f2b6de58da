package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/elizago/elizago"
)

const (
	settingPath       = "KNOWLEDGE_PATH"
	settingLoad       = "LOAD_DOCS_ON_STARTUP"
	settingTokens     = "KNOWLEDGE_MAX_TOKENS"
	settingSimilarity = "KNOWLEDGE_MIN_SIMILARITY"
	settingFileSize   = "KNOWLEDGE_MAX_FILE_SIZE"
	settingWatch      = "KNOWLEDGE_WATCH"
	settingRefresh    = "KNOWLEDGE_REFRESH_MS"

	defaultFolder = "docs"
	// minTokens leaves room for a source's name and a few lines.
	minTokens              = 200
	minRefresh, maxRefresh = time.Second, 10 * 365 * 24 * time.Hour
)

type settings struct {
	// folder is empty if no setting speaks of one.
	folder        string
	loadFolder    bool
	maxTokens     int
	minSimilarity float64
	maxFileSize   int64
	watch         bool
	refresh       time.Duration
}

func readSettings(rt elizago.Runtime) (settings, error) {
	s := settings{folder: rt.Setting(settingPath).String(), loadFolder: true}
	if rt.Setting(settingLoad).IsSet() {
		s.folder = cmp.Or(s.folder, defaultFolder)
	}
	var refresh int64
	err := errors.Join(
		rt.Setting(settingLoad).Decode(&s.loadFolder),
		rt.Setting(settingTokens).Decode(&s.maxTokens),
		rt.Setting(settingSimilarity).Decode(&s.minSimilarity),
		rt.Setting(settingFileSize).Decode(&s.maxFileSize),
		rt.Setting(settingWatch).Decode(&s.watch),
		rt.Setting(settingRefresh).Decode(&refresh),
	)
	s.refresh = time.Duration(min(refresh, maxRefresh.Milliseconds())) * time.Millisecond
	switch {
	case err != nil:
	case s.maxTokens < minTokens:
		err = fmt.Errorf("setting %s must be at least %d", settingTokens, minTokens)
	case s.minSimilarity <= 0 || s.minSimilarity > 1:
		err = fmt.Errorf("setting %s must be above 0 and at most 1", settingSimilarity)
	case s.maxFileSize < 1:
		err = fmt.Errorf("setting %s must be at least 1", settingFileSize)
	case refresh < minRefresh.Milliseconds():
		err = fmt.Errorf("setting %s must be at least %d", settingRefresh, minRefresh.Milliseconds())
	}
	return s, err
}

var errTooLarge = errors.New("it is too large")

func (s settings) checkSize(size int64) error {
	if size > s.maxFileSize {
		return fmt.Errorf("%w; split it, or raise %s from %d bytes", errTooLarge, settingFileSize, s.maxFileSize)
	}
	return nil
}

// readAll reads a document of the permitted size.
func (s settings) readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, s.maxFileSize))
	if err != nil {
		return nil, err
	}
	more, err := io.CopyN(io.Discard, r, 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data, s.checkSize(int64(len(data)) + more)
}
