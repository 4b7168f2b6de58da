package socket

import (
	"context"
	"strings"

	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/server/api"
)

type subscription struct {
	Subscribed bool   `json:"subscribed"`
	Message    string `json:"message"`
}

type logEvent struct {
	Type    string        `json:"type"`
	Payload logbook.Entry `json:"payload"`
}

func (c *client) subscribeLogs(context.Context, []byte) error {
	c.followLogs(true)
	c.send("log_subscription_confirmed", subscription{true, "Subscribed to the log"})
	return nil
}

func (c *client) unsubscribeLogs(context.Context, []byte) error {
	c.followLogs(false)
	c.send("log_subscription_confirmed", subscription{false, "Unsubscribed from the log"})
	return nil
}

func (c *client) followLogs(follow bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopLogs != nil {
		c.stopLogs()
		c.stopLogs = nil
	}
	if follow && c.socket.Connected() {
		c.stopLogs = c.server.host.Logbook.Follow(func(line logbook.Line) {
			if c.filter.Load().Matches(line) {
				c.send("log_stream", logEvent{"log_entry", line.Entry()})
			}
		})
	}
}

type logFilters struct {
	AgentName string `json:"agentName,omitempty"`
	Level     string `json:"level,omitempty"`
}

// filterLogs changes only the filters that are given.
func (c *client) filterLogs(_ context.Context, doc []byte) error {
	filters := logFilters(*c.filter.Load())
	err := api.Decode(doc, &filters)
	if level := strings.ToLower(filters.Level); err == nil && level != "" && level != logbook.All && logbook.Levels[level] == 0 {
		err = api.Invalid("level must be all, or a least level such as debug, info, warn or error")
	}
	if err != nil {
		c.send("log_filters_updated", api.Object{"success": false, "error": err.Error()})
		return nil
	}
	c.filter.Store(new(logbook.Filter(filters)))
	c.send("log_filters_updated", api.Object{"success": true, "filters": filters})
	return nil
}
