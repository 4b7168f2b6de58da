package socket

import (
	"encoding/json"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
)

const maxRoomsPerClient = 10_000

// channelEvents reach the clients of the other nodes.
const channelEvents cluster.Topic[channelEvent] = "channel"

type channelEvent struct {
	Channel elizago.ID      `json:"channel"`
	Name    string          `json:"name"`
	Payload json.RawMessage `json:"payload"`
}

// Emit implements [hub.Audience].
func (s *Server) Emit(channel elizago.ID, event string, payload any) {
	s.emitToOthers(nil, channel, event, payload)
}

// HasListeners implements [hub.Audience]. A node does not know the clients of the others.
func (s *Server) HasListeners(channel elizago.ID) bool {
	return len(s.listeners(channel)) > 0 || s.host.Data.Cluster().HasPeers()
}

func (s *Server) emitToOthers(except *client, channel elizago.ID, event string, payload any) {
	if s.HasListeners(channel) {
		encoded := channelEvent{channel, event, encode(payload)}
		s.pass(except, encoded)
		channelEvents.Broadcast(s.host.Data.Cluster(), encoded)
	}
}

func (s *Server) pass(except *client, encoded channelEvent) {
	for _, c := range s.listeners(encoded.Channel) {
		if c != except {
			c.sendJSON(encoded.Name, encoded.Payload)
		}
	}
}

// listeners returns a slice that nobody changes.
func (s *Server) listeners(channel elizago.ID) []*client {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.rooms[channel]
}

func (s *Server) enter(c *client, channel elizago.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.rooms == nil, c.rooms[channel]:
	case len(c.rooms) == maxRoomsPerClient:
		return api.Invalid("a socket joins at most %d channels; open another", maxRoomsPerClient)
	default:
		c.rooms[channel], s.rooms[channel] = true, append(slices.Clip(s.rooms[channel]), c)
	}
	return nil
}

func (s *Server) leaveAll(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for channel := range c.rooms {
		s.rooms[channel] = slices.DeleteFunc(slices.Clone(s.rooms[channel]), func(other *client) bool { return other == c })
		if len(s.rooms[channel]) == 0 {
			delete(s.rooms, channel)
		}
	}
	c.rooms = nil
}
