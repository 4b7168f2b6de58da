// Package hub is the message server: the channels in which the API's clients and
// the agents meet. It keeps them in the installation's common store, where a
// message server is a world and a channel is a room. Each agent in a channel has
// a room of its own under the channel's id.
package hub

import (
	"context"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

// Audience is the clients that listen to channels. Its methods never block.
type Audience interface {
	Tell(channel elizago.ID, event string, payload any)
	Listens(channel elizago.ID) bool
}

// Hub holds the channels of an installation.
type Hub struct {
	host     *api.Host
	store    elizago.Store
	audience Audience
	// agentReplies is how many messages of agents may follow a person's before they stop answering each other.
	agentReplies int

	drafts sync.Map // turnKey → *draft
	// posting makes a retry wait until the message that it repeats has been posted.
	posting cluster.Locks
}

// New returns the hub of a host.
func New(host *api.Host, audience Audience) (*Hub, error) {
	replies, err := settings.Positive(host.Env.Get("CHANNEL_AGENT_REPLIES"), 6)
	return &Hub{host: host, store: host.Data.Common(), audience: audience, agentReplies: replies}, err
}

// editing makes the read and the write of a channel or a server one step.
func (h *Hub) editing(ctx context.Context, id elizago.ID) (done func(), err error) {
	return h.host.Data.Cluster().Lock(ctx, "hub "+string(id))
}

// Plugin makes the API a source that an agent can send to.
func (h *Hub) Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:    "server",
		Senders: []elizago.Sender{{Source: api.Source, Send: h.deliver}},
		Events:  []elizago.EventHandler{{On: elizago.EventControlMessage, Handle: h.passControl}},
	}
}

// passControl lets a plugin disable and enable a client's input.
func (h *Hub) passControl(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
	payload := api.Fields(event.Data)
	payload["channelId"], payload["roomId"] = event.Room.ID, event.Room.ID
	h.audience.Tell(event.Room.ID, "controlMessage", payload)
	return nil
}

// Recode converts a value by way of its JSON, such as a record into the metadata of its room.
func Recode[To any](from any) (to To, err error) {
	doc, err := jsonx.Marshal(from)
	if err == nil {
		err = jsonx.Unmarshal(doc, &to)
	}
	return to, err
}
