// Package hub is the message server: the channels in which the API's clients and the
// agents meet. A channel and its messages are kept in [store.Channels], which is all
// that clients read. Each agent in a channel remembers it in a room of its own, under
// the channel's id; copies.go makes that copy follow edits and deletions.
package hub

import (
	"context"
	"math"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// maxUndelivered is how many replies are remembered between their commit and their delivery. One more costs only a write.
const maxUndelivered = 4096

// Audience is the clients that listen to channels. Its methods never block.
type Audience interface {
	Emit(channel elizago.ID, event string, payload any)
	HasListeners(channel elizago.ID) bool
	// Dismiss ends the listening of people who are no longer in a channel.
	Dismiss(channel elizago.ID, people []elizago.ID)
}

// Hub carries messages among the clients and agents of an installation's channels. A message
// is on disk before anybody learns of it, and the same id twice is one message.
type Hub struct {
	host     *api.Host
	store    store.Channels
	audience Audience
	// agentReplies is how many messages of agents may follow a person's before they stop answering each other.
	agentReplies int

	drafts sync.Map // turnKey → *draft
	// undelivered has the channels of the replies that are in them and have not been announced.
	undelivered *lru.Cache[elizago.ID, store.Channel]
	// posting is held for a message until all agents have it. A retry, an edit and a deletion wait for that.
	posting cluster.Locks
	// inUse is shared by the posts to a channel, and held alone while it is cleared or deleted.
	inUse cluster.Locks
	// copying lets one change at a time reach a channel's copies, so that an edit writes back nothing stale or deleted.
	copying cluster.Locks
}

// New returns the hub of a host.
func New(host *api.Host, audience Audience) (*Hub, error) {
	replies, err := settings.Between(host.Env.Get("CHANNEL_AGENT_REPLIES"), 6, 1, math.MaxInt32)
	undelivered, _ := lru.New[elizago.ID, store.Channel](maxUndelivered) // The size is positive.
	h := &Hub{host: host, store: host.Data.Channels(), audience: audience, agentReplies: replies, undelivered: undelivered}
	changeQueued.Subscribe(host.Data.Cluster(), h.followOtherNode)
	return h, err
}

// Plugin makes the API a source that an agent can send to, and brings the agent's copies up to date as it starts.
func (h *Hub) Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:    "server",
		Senders: []elizago.Sender{{Source: api.Source, Send: h.deliver}},
		Events: []elizago.EventHandler{
			{On: elizago.EventControlMessage, Handle: h.passControl},
			{On: elizago.EventRunUpdated, Handle: h.onUpdate},
			{On: elizago.EventRunEnded, Handle: h.onEnd},
			{On: elizago.EventAgentReady, Handle: h.followAtStart},
		},
	}
}

// passControl lets a plugin disable and enable a client's input.
func (h *Hub) passControl(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
	payload := api.Fields(event.Data)
	payload["channelId"], payload["roomId"] = event.Room.ID, event.Room.ID
	h.audience.Emit(event.Room.ID, "controlMessage", payload)
	return nil
}
