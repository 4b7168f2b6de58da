package socket

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

// ElizaOS numbers these events.
const (
	joinEvent = "1"
	sendEvent = "2"
)

// typed takes the form {type, payload} of the numbered events.
func (c *client) typed(ctx context.Context, doc []byte) error {
	var event struct {
		Type    json.Number     `json:"type"`
		Payload json.RawMessage `json:"payload"`
	}
	if err := api.Decode(doc, &event); err != nil {
		return err
	}
	switch event.Type {
	case joinEvent:
		return c.join(ctx, event.Payload)
	case sendEvent:
		return c.post(ctx, event.Payload)
	}
	return api.Invalid("type must be 1 to join a channel, or 2 to send a message")
}

type inChannel struct {
	ChannelID elizago.ID `json:"channelId,omitempty"`
	RoomID    elizago.ID `json:"roomId,omitempty"`
}

func (in inChannel) channel() (elizago.ID, error) {
	if id := cmp.Or(in.ChannelID, in.RoomID); id != "" {
		return id, nil
	}
	return "", api.Invalid("channelId is required")
}

type joined struct {
	inChannel
	Message string `json:"message,omitempty"`
	AgentID string `json:"agentId,omitempty"`
}

func (c *client) join(ctx context.Context, doc []byte) error {
	var request joined
	if err := api.Decode(doc, &request); err != nil {
		return err
	}
	channel, err := request.channel()
	if err == nil {
		err = hub.CheckChannel(ctx, c.server.host, channel)
	}
	if err == nil {
		err = c.server.enter(c, channel)
	}
	if err != nil {
		return err
	}
	reply := joined{inChannel{channel, channel}, "Joined the channel", request.AgentID}
	c.send("channel_joined", reply)
	c.send("room_joined", reply)
	return nil
}

type sendRequest struct {
	inChannel
	ServerID    elizago.ID      `json:"messageServerId,omitempty"`
	SenderID    string          `json:"senderId,omitempty"`
	SenderName  string          `json:"senderName,omitempty"`
	TargetID    elizago.ID      `json:"targetUserId,omitempty"`
	Message     string          `json:"message,omitempty"`
	MessageID   string          `json:"messageId,omitempty"`
	Source      string          `json:"source,omitempty"`
	Attachments hub.Attachments `json:"attachments,omitempty"`
	Metadata    api.Object      `json:"metadata,omitempty"`
}

type acknowledgement struct {
	inChannel
	ClientMessageID string     `json:"clientMessageId,omitempty"`
	MessageID       elizago.ID `json:"messageId"`
	Status          string     `json:"status"`
}

func (c *client) post(ctx context.Context, doc []byte) error {
	var request sendRequest
	if err := api.Decode(doc, &request); err != nil {
		return err
	}
	id, err := request.channel()
	if err != nil {
		return err
	}
	sender, err := c.server.host.Speaker(ctx, "senderId", request.SenderID)
	if err != nil {
		return err
	}
	message := elizago.Memory{
		ID: hub.MessageID(id, request.MessageID), EntityID: cmp.Or(sender, c.entity), Metadata: api.Fields(request.Metadata),
		Content: elizago.Content{Text: request.Message, Source: cmp.Or(request.Source, socketSource), Attachments: request.Attachments.Read()},
	}
	hub.LiftAttachments(&message)
	if request.SenderName != "" {
		message.Metadata[hub.NameKey] = request.SenderName
	}
	if err := hub.Check(message, c.server.host.MaxMessageLength); err != nil {
		return err
	}
	channel, target, err := c.destination(ctx, id, request, &message)
	if err != nil {
		return err
	}
	message, _, err = c.server.Hub.Post(ctx, hub.Post{
		Channel: channel, Message: message, Target: target,
		Announce: func(broadcast hub.Broadcast, fresh bool) {
			if fresh {
				c.server.emitToOthers(c, id, hub.BroadcastEvent, broadcast)
			}
			broadcast.ClientMessageID = request.MessageID
			c.pass(newChannelEvent(id, hub.BroadcastEvent, broadcast))
		},
		// A client sends again when it has missed events, and would wait for this one for ever.
		Ended: func(end hub.End) { c.pass(newChannelEvent(id, hub.EndEvent, end)) },
	})
	if err == nil {
		c.send("messageAck", acknowledgement{inChannel{id, id}, request.MessageID, message.ID, "received_by_server_and_processing"})
	}
	return err
}

const socketSource = "socketio_client"

// destination returns the channel of a message, and the agent that it is meant for, if any. The operator's message
// may create the one and bring in the other. A person's does neither, and cannot pass for an agent's by its source.
func (c *client) destination(ctx context.Context, id elizago.ID, request sendRequest, message *elizago.Memory) (store.Channel, elizago.ID, error) {
	host, target := c.server.host, hub.IDIn(message.Metadata, "targetAgentId")
	person := api.PersonOf(ctx)
	if person == nil {
		first := hub.FirstChannel(id, request.ServerID, message.EntityID, message.Metadata)
		first.Participants = append(first.Participants, request.TargetID)
		channel, err := c.server.Hub.EnsureChannel(ctx, first)
		return channel, target, err
	}
	message.Content.Source = socketSource
	if err := cmp.Or(hub.CheckChannel(ctx, host, id), hub.CheckAttachments(ctx, host, message.Content.Attachments)); err != nil {
		return store.Channel{}, "", err
	}
	channel, err := c.server.Hub.Channel(ctx, id)
	if err == nil && target != "" && (!person.MayUse(target) || !slices.Contains(channel.Participants, target)) {
		err = api.ErrOtherAgent
	}
	return channel, target, err
}
