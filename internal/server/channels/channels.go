package channels

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

const (
	maxChannelsListed = 10_000
	maxBatch          = 1000
)

type inChannel struct {
	Channel elizago.ID `path:"channel"`
}

// knownChannel is the input of a route whose channel has to exist.
type knownChannel struct {
	inChannel
	channel store.Channel
}

func (in *knownChannel) Resolve(ctx context.Context, h *api.Host) (err error) {
	in.channel, err = h.Data.Channels().Channel(ctx, in.Channel)
	return api.OrNotFound(err, "%v", hub.ErrNoChannel)
}

// onServer is the part of a body that names a message server.
type onServer struct {
	MessageServerID elizago.ID `json:"message_server_id,omitempty"`
	OlderServerID   elizago.ID `json:"server_id,omitempty"`
}

func (o onServer) server() elizago.ID { return cmp.Or(o.MessageServerID, o.OlderServerID) }

type listChannelsInput struct {
	inServer
	Limit  int `query:"limit"`
	Offset int `query:"offset"`
	// Participant selects the channels that have this one.
	Participant elizago.ID `query:"participantId"`
}

type channelList struct {
	Channels []hub.ChannelView `json:"channels"`
	Total    int               `json:"total"`
}

func (s *service) listChannels(ctx context.Context, in listChannelsInput) (channelList, error) {
	channels, err := s.hub.Channels(ctx, in.Server)
	if in.Participant != "" {
		channels = slices.DeleteFunc(channels, func(c store.Channel) bool { return !slices.Contains(c.Participants, in.Participant) })
	}
	slices.Reverse(channels)
	page, extent := api.Cut(channels, api.Page{Limit: in.Limit, Offset: in.Offset}, maxChannelsListed, maxChannelsListed)
	return channelList{api.Map(page, hub.View), extent.Total}, err
}

type createChannelInput struct {
	Body struct {
		Name string `json:"name"`
		onServer
		Type         elizago.RoomType `json:"type,omitempty"`
		Participants []elizago.ID     `json:"participantCentralUserIds,omitempty"`
		Metadata     api.Metadata     `json:"metadata,omitempty"`
	}
}

func (s *service) createChannel(ctx context.Context, in createChannelInput) (hub.ChannelView, error) {
	body := in.Body
	channel, err := s.hub.EnsureChannel(ctx, store.Channel{
		ID: elizago.NewID(), ServerID: body.server(), Name: body.Name, Type: upper(body.Type), Participants: body.Participants, Metadata: body.Metadata,
	})
	return hub.View(channel), err
}

func upper(t elizago.RoomType) elizago.RoomType { return elizago.RoomType(strings.ToUpper(string(t))) }

type directInput struct {
	User   elizago.ID `query:"currentUserId"`
	Target elizago.ID `query:"targetUserId"`
	Server elizago.ID `query:"dmServerId"`
}

func (s *service) directChannel(ctx context.Context, in directInput) (hub.ChannelView, error) {
	if in.User == "" || in.Target == "" || in.User == in.Target {
		return hub.ChannelView{}, api.Invalid("currentUserId and targetUserId must be two different ids")
	}
	server, name := cmp.Or(in.Server, hub.DefaultServer), "DM-"+string(min(in.User, in.Target))+"-"+string(max(in.User, in.Target))
	channel, err := s.hub.EnsureChannel(ctx, store.Channel{
		ID: elizago.ScopedID(server, name), ServerID: server, Name: name, Type: elizago.RoomDM, Participants: []elizago.ID{in.User, in.Target},
		Metadata: api.Object{"user1": min(in.User, in.Target), "user2": max(in.User, in.Target)},
	})
	if err == nil { // One of them may have left, as an agent has that was deleted and made again.
		channel, err = s.hub.AddParticipants(ctx, channel, in.User, in.Target)
	}
	return hub.View(channel), err
}

func (s *service) getChannel(_ context.Context, in knownChannel) (hub.ChannelView, error) {
	return hub.View(in.channel), nil
}

type changeChannelInput struct {
	inChannel
	Body struct {
		Name         string       `json:"name,omitempty"`
		Participants []elizago.ID `json:"participantCentralUserIds,omitempty"`
		Metadata     api.Metadata `json:"metadata,omitempty"`
	}
}

func (s *service) changeChannel(ctx context.Context, in changeChannelInput) (channelReply, error) {
	body := in.Body
	channel, err := s.hub.EditChannel(ctx, in.Channel, func(channel *store.Channel) {
		channel.Name = cmp.Or(body.Name, channel.Name)
		if body.Participants != nil {
			channel.Participants = body.Participants
		}
		if body.Metadata != nil {
			channel.Metadata = body.Metadata
		}
	})
	view := hub.View(channel)
	return channelReply{view, envelop(view)}, err
}

func (s *service) deleteChannel(ctx context.Context, in knownChannel) error {
	return s.hub.DeleteChannel(ctx, in.channel.ID)
}

type syncInput struct {
	inServer
	Body struct {
		Channels []struct {
			Name     string           `json:"name"`
			Type     elizago.RoomType `json:"type,omitempty"`
			SourceID string           `json:"sourceId"`
		} `json:"channels"`
	}
}

type synced struct {
	Synced   int               `json:"synced"`
	Channels []hub.ChannelView `json:"channels"`
}

func (s *service) syncChannels(ctx context.Context, in syncInput) (synced, error) {
	server, err := s.hub.Server(ctx, in.Server)
	if len(in.Body.Channels) > maxBatch {
		err = api.Invalid("send at most %d channels at a time", maxBatch)
	}
	for i, given := range in.Body.Channels {
		if given.Name == "" || given.SourceID == "" {
			err = errors.Join(err, api.Invalid("channel %d needs a name and a sourceId", i+1))
		}
	}
	out := synced{Channels: []hub.ChannelView{}}
	for _, given := range in.Body.Channels {
		if err != nil {
			break
		}
		var channel store.Channel
		channel, err = s.hub.EnsureChannel(ctx, store.Channel{
			ID: externalID(server.SourceType, given.SourceID), ServerID: server.ID, Name: given.Name, Type: upper(given.Type),
			SourceType: server.SourceType, SourceID: given.SourceID, Participants: s.hub.Members(server),
		})
		if err == nil && channel.Name != given.Name {
			channel, err = s.hub.EditChannel(ctx, channel.ID, func(c *store.Channel) { c.Name = given.Name })
		}
		out.Synced, out.Channels = out.Synced+1, append(out.Channels, hub.View(channel))
	}
	return out, err
}

// externalID gives an id to something that another platform names. A UUID stays as it is.
func externalID(platform, name string) elizago.ID {
	if id, err := elizago.ParseID(name); err == nil {
		return id
	}
	return elizago.DeriveID(platform + ":" + name)
}

func (s *service) listParticipants(_ context.Context, in knownChannel) ([]elizago.ID, error) {
	return api.List(in.channel.Participants), nil
}

type participants struct {
	Channel      elizago.ID   `json:"channelId"`
	Participants []elizago.ID `json:"participants"`
}

func (s *service) listAgents(_ context.Context, in knownChannel) (participants, error) {
	return participants{in.Channel, api.List(in.channel.Participants)}, nil
}

type participation struct {
	Success bool       `json:"success"`
	Channel elizago.ID `json:"channelId"`
	Agent   elizago.ID `json:"agentId"`
	Message string     `json:"message"`
}

type addAgentInput struct {
	inChannel
	Body namedAgent
}

func (s *service) addAgent(ctx context.Context, in addAgentInput) (participation, error) {
	agent := in.Body.AgentID
	if _, err := s.Admin(ctx, agent); err != nil {
		return participation{}, err
	}
	_, err := s.hub.EditChannel(ctx, in.Channel, func(c *store.Channel) { c.Participants = append(c.Participants, agent) })
	return participation{true, in.Channel, agent, "Agent added"}, err
}

type removeAgentInput struct {
	inChannel
	inAgent
}

func (s *service) removeAgent(ctx context.Context, in removeAgentInput) (participation, error) {
	return participation{true, in.Channel, in.Agent, "Agent removed"}, s.hub.RemoveParticipant(ctx, in.Channel, in.Agent)
}
