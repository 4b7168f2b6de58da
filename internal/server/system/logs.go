package system

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/server/api"
)

const (
	defaultLines = 100
	maxSubmitted = 100
)

type logQuery struct {
	Level     string    `query:"level"`
	AgentName string    `query:"agentName"`
	AgentID   string    `query:"agentId"`
	Since     time.Time `query:"since"`
	Limit     int       `query:"limit"`
}

type logPage struct {
	Logs           []logbook.Entry `json:"logs"`
	Count          int             `json:"count"`
	Total          int             `json:"total"`
	RequestedLevel string          `json:"requestedLevel"`
	AgentName      string          `json:"agentName"`
	AgentID        string          `json:"agentId"`
	Levels         []string        `json:"levels"`
}

func (s system) readLog(_ context.Context, in logQuery) (logPage, error) {
	lines := s.Logbook.Lines()
	page := logPage{
		Total: len(lines), RequestedLevel: cmp.Or(strings.ToLower(in.Level), logbook.All),
		AgentName: cmp.Or(in.AgentName, logbook.All), AgentID: cmp.Or(in.AgentID, logbook.All),
		Levels: slices.SortedFunc(maps.Keys(logbook.Levels), func(a, b string) int { return logbook.Levels[b] - logbook.Levels[a] }),
	}
	// As in ElizaOS this is one level, where the socket's filter is a least one.
	level, oneLevel := logbook.Levels[page.RequestedLevel]
	if !oneLevel && page.RequestedLevel != logbook.All {
		return page, api.Invalid("level must be all or one of %s", strings.Join(page.Levels, ", "))
	}
	byName, byID := logbook.Filter{AgentName: in.AgentName}, logbook.Filter{}
	if page.AgentID != logbook.All {
		agent, err := s.Agent(elizago.ID(strings.ToLower(in.AgentID)))
		if err != nil {
			return page, err
		}
		byID.AgentName = agent.Character().Name
	}
	lines = slices.DeleteFunc(lines, func(line logbook.Line) bool {
		return line.Time.Before(in.Since) || oneLevel && line.Entry().Level != level || !byName.Matches(line) || !byID.Matches(line)
	})
	page.Count = min(len(lines), cmp.Or(in.Limit, defaultLines))
	page.Logs = make([]logbook.Entry, page.Count)
	for i, line := range lines[len(lines)-page.Count:] {
		// A child process may have printed a secret before its agent knew of it.
		line.Text = s.Redact(line.Text)
		page.Logs[i] = line.Entry()
	}
	return page, nil
}

type logSubmission struct {
	logQuery
	Body struct {
		Logs []clientLine `json:"logs,omitempty"`
	}
}

type clientLine struct {
	Level    string     `json:"level,omitempty"`
	Message  string     `json:"message"`
	Source   string     `json:"source,omitempty"`
	Metadata api.Object `json:"metadata,omitempty"`
}

type logReceipt struct {
	logPage
	Received int `json:"received"`
}

var clientLevels = map[string]slog.Level{"": slog.LevelInfo, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

func (s system) submitLog(ctx context.Context, in logSubmission) (logReceipt, error) {
	if len(in.Body.Logs) > maxSubmitted {
		return logReceipt{}, api.Invalid("send at most %d lines at a time", maxSubmitted)
	}
	for i, line := range in.Body.Logs {
		if _, known := clientLevels[line.Level]; !known || line.Message == "" {
			return logReceipt{}, api.Invalid("logs[%d] needs a message, and a level of debug, info, warn or error", i)
		}
		if err := api.CheckMetadata(line.Metadata); err != nil {
			return logReceipt{}, err
		}
	}
	for _, line := range in.Body.Logs {
		// The attribute tells a client's words from the server's own.
		attrs := []slog.Attr{slog.String("client", s.Redact(cmp.Or(line.Source, api.Source)))}
		if len(line.Metadata) > 0 {
			doc, _ := jsonx.Marshal(line.Metadata) // CheckMetadata has encoded it.
			attrs = append(attrs, slog.String("metadata", s.Redact(string(doc))))
		}
		s.Logger.LogAttrs(ctx, clientLevels[line.Level], s.Redact(line.Message), attrs...)
	}
	page, err := s.readLog(ctx, in.logQuery)
	return logReceipt{page, len(in.Body.Logs)}, err
}

type logCleared struct {
	Status  string `json:"status"`
	Message string `json:"message"`
	Cleared int    `json:"cleared"`
}

func (s system) clearLog(context.Context, api.None) (logCleared, error) {
	return logCleared{"success", "The log was cleared", s.Logbook.Clear()}, nil
}
