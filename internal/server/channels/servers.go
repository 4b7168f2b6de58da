package channels

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

type inServer struct {
	Server elizago.ID `path:"server"`
}

type serverView struct {
	ID         elizago.ID `json:"id"`
	Name       string     `json:"name"`
	SourceType string     `json:"sourceType"`
	SourceID   string     `json:"sourceId,omitempty"`
	Metadata   api.Object `json:"metadata,omitempty"`
	CreatedAt  api.Time   `json:"createdAt"`
	UpdatedAt  api.Time   `json:"updatedAt"`
}

func describeServer(s store.MessageServer) serverView {
	return serverView{s.ID, s.Name, s.SourceType, s.SourceID, s.Metadata, api.Time(s.CreatedAt), api.Time(s.UpdatedAt)}
}

type currentServer struct {
	ID elizago.ID `json:"messageServerId"`
}

func (s *service) currentServer(context.Context, api.None) (currentServer, error) {
	return currentServer{hub.DefaultServer}, nil
}

type serverList struct {
	MessageServers []serverView `json:"messageServers"`
	// Servers is the name that the older route gave it.
	Servers []serverView `json:"servers"`
}

func (s *service) listServers(ctx context.Context, _ api.None) (serverList, error) {
	servers, err := s.hub.Servers(ctx)
	views := api.Map(servers, describeServer)
	return serverList{views, views}, err
}

type countedServers struct {
	Servers []serverView `json:"servers"`
	Count   int          `json:"count"`
}

type debugReply struct {
	countedServers
	api.Envelope[countedServers]
}

func (s *service) debugServers(ctx context.Context, none api.None) (debugReply, error) {
	list, err := s.listServers(ctx, none)
	counted := countedServers{list.Servers, len(list.Servers)}
	return debugReply{counted, envelop(counted)}, err
}

type createServerInput struct {
	Body struct {
		Name       string       `json:"name"`
		SourceType string       `json:"sourceType"`
		SourceID   string       `json:"sourceId,omitempty"`
		Metadata   api.Metadata `json:"metadata,omitempty"`
	}
}

// createdServer is the server twice: ElizaOS nests it, and its client expects it flat.
type createdServer struct {
	serverView
	Server serverView `json:"server"`
}

func (s *service) createServer(ctx context.Context, in createServerInput) (createdServer, error) {
	body := in.Body
	server, err := s.hub.CreateServer(ctx, store.MessageServer{Name: body.Name, SourceType: body.SourceType, SourceID: body.SourceID, Metadata: body.Metadata})
	return createdServer{describeServer(server), describeServer(server)}, err
}

func (s *service) deleteServer(ctx context.Context, in inServer) error {
	return s.hub.DeleteServer(ctx, in.Server)
}

type members struct {
	Server elizago.ID   `json:"messageServerId"`
	Agents []elizago.ID `json:"agents"`
}

func (s *service) listMembers(ctx context.Context, in inServer) (membersReply, error) {
	server, err := s.hub.Server(ctx, in.Server)
	out := members{in.Server, api.List(s.hub.Members(server))}
	return membersReply{out, envelop(out)}, err
}

type membership struct {
	Server  elizago.ID `json:"messageServerId"`
	Agent   elizago.ID `json:"agentId"`
	Message string     `json:"message"`
}

type namedAgent struct {
	AgentID elizago.ID `json:"agentId"`
}

type addMemberInput struct {
	inServer
	Body namedAgent
}

func (s *service) addMember(ctx context.Context, in addMemberInput) (membershipReply, error) {
	if _, err := s.Admin(ctx, in.Body.AgentID); err != nil {
		return membershipReply{}, err
	}
	out := membership{in.Server, in.Body.AgentID, "Agent added"}
	return membershipReply{out, envelop(out)}, s.hub.SetMember(ctx, in.Server, in.Body.AgentID, true)
}

type inAgent struct {
	Agent elizago.ID `path:"agent"`
}

type removeMemberInput struct {
	inServer
	inAgent
}

func (s *service) removeMember(ctx context.Context, in removeMemberInput) (membershipReply, error) {
	out := membership{in.Server, in.Agent, "Agent removed"}
	return membershipReply{out, envelop(out)}, s.hub.SetMember(ctx, in.Server, in.Agent, false)
}

type agentServers struct {
	Agent   elizago.ID   `json:"agentId"`
	Servers []elizago.ID `json:"messageServers"`
}

func (s *service) serversOfAgent(ctx context.Context, in inAgent) (agentServersReply, error) {
	servers, err := s.hub.Servers(ctx)
	out := agentServers{in.Agent, []elizago.ID{}}
	for _, server := range servers {
		if slices.Contains(s.hub.Members(server), in.Agent) {
			out.Servers = append(out.Servers, server.ID)
		}
	}
	return agentServersReply{out, envelop(out)}, err
}
