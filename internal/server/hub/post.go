package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// Post is a message on its way into a channel.
type Post struct {
	Channel store.Channel
	// Message needs an EntityID. Give it an ID if it may be posted twice.
	Message elizago.Memory
	// Target is the agent that the message is meant for, if any. It joins the channel.
	Target elizago.ID
	// Call has the target run one action, without asking its model.
	Call *elizago.Call
	// Stream asks for text as it is written, even if no socket listens.
	Stream bool
	// NeedsAgent refuses the message if no agent would get it, or its target would not.
	NeedsAgent bool
	// Announce takes the place of the broadcast, for a sender who gets a copy of its own.
	Announce func(message Broadcast, fresh bool)
	// Ended is called for the turns that are already over, if the message has been posted before.
	Ended func(End)
}

// Post stores a message, announces it and submits it to the channel's agents. The run is
// that of the target, or else of the first agent to accept, and nil if there is no agent.
// A message that its target refuses, or that every agent does, is not stored.
func (h *Hub) Post(ctx context.Context, post Post) (elizago.Memory, elizago.Run, error) {
	channel, unlock, err := h.use(ctx, post.Channel.ID)
	defer unlock()
	if err != nil {
		return elizago.Memory{}, nil, err
	}
	post.Channel = channel
	return h.post(ctx, post)
}

// use reads a channel, and keeps it from being cleared or deleted until unlock, which is never nil.
func (h *Hub) use(ctx context.Context, id elizago.ID) (channel store.Channel, unlock func(), err error) {
	unlock, _ = h.inUse.Share(context.Background(), string(id)) // This context never ends.
	channel, err = h.Channel(ctx, id)
	return channel, unlock, err
}

func (h *Hub) post(ctx context.Context, post Post) (elizago.Memory, elizago.Run, error) {
	ctx = context.WithoutCancel(ctx) // All of the agents get it, whether or not the client stays.
	post.Message.ID, post.Message.RoomID, post.Message.CreatedAt = cmp.Or(post.Message.ID, elizago.NewID()), post.Channel.ID, time.Now()
	unlock, _ := h.posting.Lock(ctx, string(post.Message.ID)) // It fails only with ctx.
	defer unlock()
	channel, agents, err := h.route(ctx, post)
	if err != nil {
		return elizago.Memory{}, nil, err
	}
	stored, err := h.store.Message(ctx, post.Message.ID)
	fresh := errors.Is(err, elizago.ErrNotFound)
	if !fresh && err != nil {
		return elizago.Memory{}, nil, err
	}

	// The message joins the channel as the first agent accepts it, and is announced before that turn begins.
	write := &store.ChannelWrite{Message: fromPerson(post.Message)}
	write.OnDone = func() {
		if broadcast := describe(channel, write.Message); post.Announce != nil {
			post.Announce(broadcast, fresh)
		} else if fresh {
			h.announce(broadcast)
		}
	}
	if !fresh {
		post.Message, write.Message = stored, stored
		write.Finish()
		reportEnded(ctx, post, agents)
	}
	run, err := h.submitToAll(write.Share(ctx), post, channel, agents)
	if err == nil && run == nil {
		err = h.store.Commit(ctx, write)
	} else if err == nil && !write.Done { // The agents have had it before, and it has been deleted since.
		reportEnded(ctx, post, agents)
	}
	return write.Message, run, err
}

// awaitPosted returns once a message that is being posted has reached all of its agents.
func (h *Hub) awaitPosted(id elizago.ID) {
	unlock, _ := h.posting.Lock(context.Background(), string(id)) // This context never ends.
	unlock()
}

// route makes participants of a post's author and target, and lists the agents that get it, the target first.
func (h *Hub) route(ctx context.Context, post Post) (store.Channel, []*engine.Agent, error) {
	if _, err := h.sessionAgent(post.Channel); err != nil {
		return post.Channel, nil, err
	}
	channel, err := h.AddParticipants(ctx, post.Channel, post.Message.EntityID, post.Target)
	if err != nil {
		return channel, nil, err
	}
	agents, err := h.recipients(ctx, channel, post.Message.EntityID)
	switch at := slices.IndexFunc(agents, func(a *engine.Agent) bool { return a.AgentID() == post.Target }); {
	case err != nil:
	case at >= 0:
		agents[0], agents[at] = agents[at], agents[0]
	case post.NeedsAgent && len(agents) == 0:
		err = api.Invalid("no running agent is in the channel; add one, or name one in metadata.targetAgentId")
	case post.NeedsAgent && post.Target != "", post.Call != nil:
		err = api.Invalid("the agent of metadata.targetAgentId does not answer in this channel; start it, or add it to the message server")
	}
	return channel, agents, err
}

// sessionAgent returns the agent of a session's channel, and nil for any other channel.
// A session takes no new message while its agent is stopped, since that would never get it.
func (h *Hub) sessionAgent(channel store.Channel) (*engine.Agent, error) {
	agent, running := h.host.Fleet.Agent(channel.SessionAgent)
	if channel.SessionAgent != "" && !running {
		return nil, api.Errorf(http.StatusNotFound, "AGENT_NOT_FOUND", "the agent of this session is not running; start it")
	}
	return agent, nil
}

// fromPerson returns a posted message as its channel has it.
func fromPerson(message elizago.Memory) elizago.Memory {
	message.Content.Source = cmp.Or(message.Content.Source, store.UserSource)
	return message
}

func reportEnded(ctx context.Context, post Post, agents []*engine.Agent) {
	for i := 0; i < len(agents) && post.Ended != nil; i++ {
		if ending, err := agents[i].Admin().Ending(ctx, post.Message.ID); err == nil && ending.Status != elizago.StatusQueued {
			post.Ended(End{post.Channel.ID, post.Channel.ID, agents[i].AgentID(), post.Message.ID, ending.Status, ending.Error})
		}
	}
}

func (h *Hub) submitToAll(ctx context.Context, post Post, channel store.Channel, agents []*engine.Agent) (first elizago.Run, err error) {
	refusals := map[elizago.ID]error{}
	for _, agent := range agents {
		own, isTarget := elizago.Incoming{Message: post.Message, Stream: post.Stream, Trust: api.TrustOf(ctx)}, agent.AgentID() == post.Target
		own.Message.Content.Mention.IsMention = isTarget
		if isTarget {
			own.Call = post.Call
		}
		run, refusal := h.submit(ctx, agent, channel, own)
		switch {
		case refusal != nil && isTarget:
			return nil, refusal
		case refusal != nil:
			refusals[agent.AgentID()], err = refusal, errors.Join(err, refusal)
		case first == nil:
			first = run
		}
	}
	if first == nil {
		return nil, err
	}
	for agent, refusal := range refusals {
		h.AnnounceEnd(End{ChannelID: channel.ID, AgentID: agent, MessageID: post.Message.ID, Status: elizago.StatusFailed, Error: h.host.Explain("channel", refusal).Error()})
	}
	return first, nil
}

// submit starts an agent's turn.
func (h *Hub) submit(ctx context.Context, agent *engine.Agent, channel store.Channel, incoming elizago.Incoming) (elizago.Run, error) {
	message := incoming.Message
	if err := Join(ctx, agent, channel, elizago.Entity{ID: message.EntityID, Names: Names(message.Metadata)}); err != nil {
		return nil, err
	}
	incoming.Stream = incoming.Stream || h.audience.HasListeners(channel.ID)
	return api.Submit(ctx, agent, incoming)
}

// PostToSession is Post for a session's own user. As in ElizaOS, it is not broadcast.
func (h *Hub) PostToSession(ctx context.Context, agent *engine.Agent, message elizago.Memory, stream bool) (elizago.Run, error) {
	channel, unlock, err := h.use(ctx, message.RoomID)
	defer unlock()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(channel.Participants, []elizago.ID{message.EntityID, agent.AgentID()}) {
		_, run, err := h.post(ctx, Post{Channel: channel, Message: message, Target: agent.AgentID(), Stream: stream, NeedsAgent: true})
		return run, err
	}
	// The journal, which is never a plugin's, makes the write unless it has had this id before.
	message.ID = cmp.Or(message.ID, elizago.NewID())
	ctx = (&store.ChannelWrite{Message: fromPerson(message)}).Share(ctx)
	incoming := elizago.Incoming{Message: message, Stream: stream || h.audience.HasListeners(channel.ID), Trust: api.TrustOf(ctx)}
	run, err := api.Submit(ctx, agent, incoming)
	if errors.Is(err, elizago.ErrNotFound) { // The agent's room has been deleted.
		return h.submit(ctx, agent, channel, incoming)
	}
	return run, err
}

// ShareWrite puts an agent's reply in its channel, in the commit in which the agent stores it.
// A session reads as its agent remembers it, so there a message takes its new date and its attachments' text too.
func (h *Hub) ShareWrite(ctx context.Context, own engine.MessageWrite, put func(context.Context) error) error {
	if own.Room.Source != api.Source || !own.Outgoing && !own.Redated && !own.Described {
		return put(ctx)
	}
	channel, err := h.Channel(ctx, own.Room.ID)
	write := &store.ChannelWrite{Message: own.Message, DateOnly: true}
	switch {
	case err != nil && !errors.Is(err, ErrNoChannel):
		return err
	case err != nil, !own.Outgoing && channel.SessionAgent != own.Agent.AgentID():
		return put(ctx)
	case own.Outgoing:
		write = &store.ChannelWrite{Message: fromAgent(own.Agent, own.Message), OnDone: func() { h.undelivered.Add(own.Message.ID, channel) }}
	case own.Described:
		_, err := h.store.UpdateMessage(ctx, own.Message.ID, func(message *elizago.Memory) error {
			message.Content.Attachments = own.Message.Content.Attachments
			return nil
		})
		if err != nil && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		return put(ctx)
	}
	if err := put(write.Share(ctx)); err != nil {
		return err
	}
	return h.store.Commit(context.WithoutCancel(ctx), write)
}

// fromAgent returns an agent's message as its channel has it.
func fromAgent(rt elizago.Runtime, message elizago.Memory) elizago.Memory {
	message.Content.Source, message.Content.Mention, message.WorldID = store.AgentSource, elizago.Mention{}, ""
	message.Metadata = api.Fields(maps.Clone(message.Metadata))
	message.Metadata["agentName"] = rt.Character().Name
	delete(message.Metadata, elizago.MetadataOpaque)
	return message
}

// deliver takes an agent's message to the clients and the other agents.
func (h *Hub) deliver(ctx context.Context, rt elizago.Runtime, room elizago.Room, message elizago.Memory) (err error) {
	message = fromAgent(rt, message)
	channel, isInChannel := h.undelivered.Peek(message.ID)
	h.undelivered.Remove(message.ID)
	if message.Metadata[elizago.MetadataNotice] == true {
		if channel, err := h.Channel(ctx, room.ID); err == nil { // Elsewhere the refusal of the request says the same.
			h.announce(describe(channel, message))
		}
		return nil
	}
	if !isInChannel { // It may be from before a crash, and in a plugin's store alone.
		channel, err = h.Channel(ctx, room.ID)
		if err == nil {
			err = h.store.Commit(ctx, &store.ChannelWrite{Message: message})
		}
	}
	if errors.Is(err, ErrNoChannel) {
		return nil // The room is a job's, or another that its client reads directly.
	} else if err != nil {
		return err
	}
	h.announce(describe(channel, message))
	// A new context, as this is no call nested in the sender's turn.
	return h.relay(context.Background(), channel, message)
}

// relay gives an agent's message to the others. Once agents have talked among
// themselves for long enough, they still learn of it but take no turn.
func (h *Hub) relay(ctx context.Context, channel store.Channel, message elizago.Memory) error {
	others, err := h.recipients(ctx, channel, message.EntityID)
	if err != nil || len(others) == 0 {
		return err
	}
	// Not History, whose page may end early and so pass for a short conversation.
	latest, err := h.store.Messages(ctx, elizago.MemoryQuery{RoomID: channel.ID, Limit: h.agentReplies}, "")
	if err != nil {
		return err
	}
	mayAnswer := len(latest) < h.agentReplies || slices.ContainsFunc(latest, func(m elizago.Memory) bool { return !isFromAgent(m) })

	message.Content.Thought, message.Content.Actions, message.Content.Approval, message.Content.ScheduledBy = "", nil, nil, ""
	for _, agent := range others {
		if mayAnswer {
			if _, err := h.submit(ctx, agent, channel, elizago.Incoming{Message: message}); err == nil {
				continue
			}
		}
		err := Join(ctx, agent, channel, elizago.Entity{ID: message.EntityID, Names: Names(message.Metadata)})
		if err == nil {
			err = agent.Store().PutMemories(ctx, message)
		}
		if err != nil { // One agent's trouble must not fail another's turn.
			agent.Logger().Warn("another agent's message could not be stored", "channel", channel.ID, "error", err)
		}
	}
	return nil
}
