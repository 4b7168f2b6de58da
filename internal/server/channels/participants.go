package channels

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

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
