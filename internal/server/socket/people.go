package socket

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
)

// forOperator keeps people from an event.
func forOperator(handle handler) handler {
	return func(ctx context.Context, payload []byte) error {
		if api.PersonOf(ctx) != nil {
			return api.ErrOperatorOnly
		}
		return handle(ctx, payload)
	}
}

// followVisit disconnects a person when their token expires or is revoked.
func (c *client) followVisit() {
	c.visit.EndAtExpiry()
	// A connection may close before it is a socket.
	conn := c.socket.Conn()
	closed := func(...any) { c.visit.Leave() }
	_ = conn.On("close", closed) // It refuses only reserved names.
	if conn.ReadyState() == "closed" {
		closed()
	}
	context.AfterFunc(c.visit.Context, func() {
		failure, ok := errors.AsType[*api.Error](context.Cause(c.visit.Context))
		if !ok {
			return
		}
		select {
		case <-c.welcomed:
		case <-time.After(handshakeTimeout):
		}
		c.refuse(nil, failure)
		if failure.Status == http.StatusUnauthorized {
			c.socket.Disconnect(false)
		} else { // The token could not be checked. After a lost connection the client tries again.
			conn.Close(false)
		}
	})
}

// begin returns the context of one of the client's events. It outlasts the socket, as a message that was sent is kept.
func (c *client) begin(payload []byte) (context.Context, error) {
	if c.visit == nil {
		return context.Background(), nil
	}
	if failure, ok := errors.AsType[*api.Error](context.Cause(c.visit.Context)); ok {
		return nil, failure
	}
	return context.WithoutCancel(c.visit.Context), c.visit.Count(len(payload))
}

// pass sends the client what it may read of a channel's event.
func (c *client) pass(event channelEvent) {
	switch {
	case c.visit == nil:
		c.sendJSON(event.Name, event.Payload)
	case c.visit.Context.Err() != nil, string(event.Screened) == "null":
	case event.Screened != nil:
		c.sendJSON(event.Name, event.Screened)
	default:
		c.sendJSON(event.Name, event.Payload)
	}
}

// dismissals reach the clients of the other nodes.
const dismissals cluster.Topic[dismissal] = "dismissal"

type dismissal struct {
	Channel elizago.ID   `json:"channel"`
	People  []elizago.ID `json:"people"`
}

// Dismiss implements [hub.Audience].
func (s *Server) Dismiss(channel elizago.ID, people []elizago.ID) {
	s.dismiss(dismissal{channel, people})
	dismissals.Broadcast(s.host.Data.Cluster(), dismissal{channel, people})
}

func (s *Server) dismiss(d dismissal) {
	for _, c := range s.listeners(d.Channel) {
		if c.visit != nil && slices.Contains(d.People, c.entity) {
			s.leave(c, d.Channel)
		}
	}
}
