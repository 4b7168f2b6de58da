package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// DefaultServer is ElizaOS's id for the message server that every installation has.
const DefaultServer = store.DefaultServer

// Server finds a message server.
func (h *Hub) Server(ctx context.Context, id elizago.ID) (store.MessageServer, error) {
	server, err := h.store.MessageServer(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) {
		return h.unstoredServer(id)
	}
	return server, err
}

// unstoredServer returns the default one, which is stored only once it is changed.
func (h *Hub) unstoredServer(id elizago.ID) (store.MessageServer, error) {
	if id != DefaultServer {
		return store.MessageServer{}, api.NotFound("no message server has this id; GET /api/messaging/message-servers lists them")
	}
	return store.MessageServer{ID: id, Name: "Default Server", SourceType: "eliza_default", CreatedAt: h.host.Started, UpdatedAt: h.host.Started}, nil
}

// Servers lists the message servers, the default one first.
func (h *Hub) Servers(ctx context.Context) ([]store.MessageServer, error) {
	first, err := h.Server(ctx, DefaultServer)
	if err != nil {
		return nil, err
	}
	servers, err := h.store.MessageServers(ctx)
	servers = slices.DeleteFunc(servers, func(server store.MessageServer) bool { return server.ID == DefaultServer })
	return slices.Insert(servers, 0, first), err
}

// CreateServer gives a server its id, and stores it.
func (h *Hub) CreateServer(ctx context.Context, server store.MessageServer) (store.MessageServer, error) {
	if err := cmp.Or(api.CheckLabel("name", server.Name), checkSource(server.SourceType, server.SourceID)); err != nil {
		return server, err
	}
	now := time.Now()
	server.ID, server.CreatedAt, server.UpdatedAt = elizago.NewID(), now, now
	return server, h.store.UpdateMessageServer(ctx, server.ID, store.CreateOnly(server))
}

func checkSource(sourceType, sourceID string) error {
	return cmp.Or(api.CheckLabel("sourceType", sourceType), api.CheckLabel("sourceId", sourceID))
}

// SetMember adds an agent to a server, or removes it.
func (h *Hub) SetMember(ctx context.Context, id, agent elizago.ID, member bool) error {
	return h.editMembers(ctx, id, func(members map[elizago.ID]bool) { members[agent] = member })
}

func (h *Hub) editMembers(ctx context.Context, id elizago.ID, edit func(map[elizago.ID]bool)) error {
	return h.store.UpdateMessageServer(ctx, id, func(server *store.MessageServer, found bool) (err error) {
		if !found {
			*server, err = h.unstoredServer(id)
		}
		if server.Agents == nil {
			server.Agents = map[elizago.ID]bool{}
		}
		edit(server.Agents)
		server.UpdatedAt = time.Now()
		return err
	})
}

// Members lists a server's agents. Those that run are in the default one unless they were removed.
func (h *Hub) Members(server store.MessageServer) []elizago.ID {
	members := map[elizago.ID]bool{}
	if server.ID == DefaultServer {
		for _, agent := range h.host.Fleet.Running() {
			members[agent.AgentID()] = true
		}
	}
	maps.Copy(members, server.Agents)
	maps.DeleteFunc(members, func(_ elizago.ID, member bool) bool { return !member })
	return slices.Sorted(maps.Keys(members))
}

// DeleteServer deletes a server with its channels.
func (h *Hub) DeleteServer(ctx context.Context, id elizago.ID) error {
	if id == DefaultServer {
		return api.Invalid("the default message server cannot be deleted")
	}
	channels, err := h.Channels(ctx, id)
	if err != nil {
		return err
	}
	for _, channel := range channels {
		if err := h.DeleteChannel(ctx, channel.ID); err != nil {
			return err
		}
	}
	return h.store.DeleteMessageServer(ctx, id)
}
