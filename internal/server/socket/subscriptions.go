package socket

import (
	"context"
	"strings"

	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/server/api"
)

// What a client can subscribe to.
const logTopic, approvalTopic = "log", "approval"

type subscription struct {
	Subscribed bool   `json:"subscribed"`
	Message    string `json:"message"`
}

type logEvent struct {
	Type    string        `json:"type"`
	Payload logbook.Entry `json:"payload"`
}

// subscriber returns the handler that begins a client's subscription with follow, or ends it for nil.
func (c *client) subscriber(name, message string, follow func() (stop func())) func(context.Context, []byte) error {
	return func(context.Context, []byte) error {
		c.subscribe(name, follow)
		c.send(name+"_subscription_confirmed", subscription{follow != nil, message})
		return nil
	}
}

func (c *client) subscribe(name string, follow func() (stop func())) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch stop := c.subscriptions[name]; {
	case follow != nil && stop == nil && c.socket.Connected():
		c.subscriptions[name] = follow()
	case follow == nil && stop != nil:
		stop()
		delete(c.subscriptions, name)
	}
}

func (c *client) followApprovals() (stop func()) {
	return c.server.approvals.Follow(func(view api.ApprovalView) { c.send(api.ApprovalEvent, view) })
}

func (c *client) followLog() (stop func()) {
	return c.server.host.Logbook.Follow(func(line logbook.Line) {
		if c.filter.Load().Matches(line) {
			c.send("log_stream", logEvent{"log_entry", line.Entry()})
		}
	})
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
