package hub

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// Post is a message on its way into a channel.
type Post struct {
	Channel Channel
	// Message needs an EntityID. Give it an ID if it may be posted twice.
	Message elizago.Memory
	// Target is the agent that the message is meant for, if any. It joins the channel.
	Target elizago.ID
	// Call has the target run one action, without asking its model.
	Call *elizago.Call
	// Stream asks for text as it is written, even if no socket listens.
	Stream bool
	// NeedsAgent refuses the message if no agent would hear it.
	NeedsAgent bool
	// Announce takes the place of the broadcast, for a sender who gets a copy of its own.
	Announce func(message Broadcast, fresh bool)
	// Ended is told of the turns that are already over, if the message has been posted before.
	Ended func(End)
}

// Post stores a message, tells the channel's clients and hands it to its agents.
// The run is that of the target, or else of the first agent, and nil if there is
// no agent. A message that every agent refuses is taken back.
func (h *Hub) Post(ctx context.Context, post Post) (message elizago.Memory, first elizago.Run, err error) {
	ctx = context.WithoutCancel(ctx) // All of the agents get it, whether or not the client stays.
	if post.Message.ID != "" {
		posted, _ := h.posting.Lock(ctx, string(post.Message.ID)) // It fails only with ctx.
		defer posted()
	}
	channel, err := h.Admit(ctx, post.Channel, post.Message.EntityID, post.Target)
	if err != nil {
		return message, nil, err
	}
	agents, err := h.Listeners(ctx, channel, post.Message.EntityID)
	if err != nil {
		return message, nil, err
	}
	if post.NeedsAgent && len(agents) == 0 {
		return message, nil, api.Invalid("no running agent is in the channel; add one, or name one in metadata.targetAgentId")
	}
	if at := slices.IndexFunc(agents, func(a *engine.Agent) bool { return a.AgentID() == post.Target }); at > 0 {
		agents[0], agents[at] = agents[at], agents[0]
	}
	message, fresh, err := h.record(ctx, channel, post.Message, agents)
	if err != nil {
		return message, nil, err
	}
	if broadcast := describe(channel, message); post.Announce != nil {
		post.Announce(broadcast, fresh)
	} else if fresh {
		h.Announce(broadcast)
	}

	var refusals error
	for _, agent := range agents {
		if !fresh && post.Ended != nil {
			if ending, err := agent.Admin().Ending(ctx, message.ID); err == nil && ending.Status != elizago.StatusQueued {
				post.Ended(End{channel.ID, channel.ID, agent.AgentID(), message.ID, ending.Status, ending.Error})
			}
		}
		own := elizago.Incoming{Message: message, Stream: post.Stream}
		if own.Message.Content.Mention.IsMention = agent.AgentID() == post.Target; agent.AgentID() == post.Target {
			own.Call = post.Call
		}
		run, err := h.hand(ctx, agent, channel, own)
		if err != nil {
			refusals = errors.Join(refusals, err)
			h.tellEnd(channel.ID, agent.AgentID(), message.ID, elizago.StatusFailed, h.host.Explain("channel", err))
		} else if first == nil {
			first = run
		}
	}
	if first == nil && refusals != nil {
		if fresh {
			refusals = errors.Join(refusals, h.withdraw(ctx, channel, message.ID))
		}
		return message, nil, refusals
	}
	return message, first, nil
}

// record puts a message in the log, unless it is there or its keeper is about to get it.
func (h *Hub) record(ctx context.Context, channel Channel, message elizago.Memory, agents []*engine.Agent) (_ elizago.Memory, fresh bool, err error) {
	log, err := h.log(channel)
	if err != nil {
		return message, false, err
	}
	if message.ID != "" {
		waiting, err := h.waiting(ctx, channel)
		if err != nil {
			return message, false, err
		}
		if at := slices.IndexFunc(waiting, func(m elizago.Memory) bool { return m.ID == message.ID }); at >= 0 {
			return waiting[at], false, nil
		}
		if stored, err := log.Memory(ctx, message.ID); !errors.Is(err, elizago.ErrNotFound) {
			return stored, false, err
		}
	}
	message.ID, message.RoomID, message.CreatedAt = cmp.Or(message.ID, elizago.NewID()), channel.ID, time.Now()
	if slices.ContainsFunc(agents, func(a *engine.Agent) bool { return a.AgentID() == channel.Keeper }) {
		return message, true, nil
	}
	return message, true, log.PutMemories(ctx, message)
}

// hand starts an agent's turn.
func (h *Hub) hand(ctx context.Context, agent *engine.Agent, channel Channel, incoming elizago.Incoming) (elizago.Run, error) {
	message := incoming.Message
	if err := Join(ctx, agent, channel, elizago.Entity{ID: message.EntityID, Names: Names(message.Metadata)}); err != nil {
		return nil, err
	}
	incoming.Stream = incoming.Stream || h.audience.Listens(channel.ID)
	return agent.Submit(ctx, incoming)
}

// PostToSession is Post for a session's own user. As in ElizaOS, it is not broadcast.
func (h *Hub) PostToSession(ctx context.Context, agent *engine.Agent, message elizago.Memory, stream bool) (elizago.Run, error) {
	channel, err := h.Channel(ctx, message.RoomID)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(channel.Participants, []elizago.ID{message.EntityID, agent.AgentID()}) {
		_, run, err := h.Post(ctx, Post{Channel: channel, Message: message, Target: agent.AgentID(), Stream: stream, NeedsAgent: true})
		return run, err
	}
	incoming := elizago.Incoming{Message: message, Stream: stream || h.audience.Listens(channel.ID)}
	run, err := agent.Submit(ctx, incoming)
	if errors.Is(err, elizago.ErrNotFound) { // The agent's memory has been cleared.
		return h.hand(ctx, agent, channel, incoming)
	}
	return run, err
}
