// Package channels serves message servers, their channels and the messages in those.
package channels

import (
	"net/http"
	"strings"

	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
)

type service struct {
	*api.Host
	hub *hub.Hub
}

// Routes returns the group.
func Routes(host *api.Host, channels *hub.Hub) api.Group {
	s := &service{host, channels}
	const (
		root, created    = "/api/messaging", http.StatusCreated
		servers, server  = root + "/message-servers", root + "/message-servers/{server}"
		channel, message = root + "/channels/{channel}", root + "/messages/{message}"
	)
	routes := []api.Route{
		api.Data("GET "+root+"/message-server/current", "Name the default message server", s.currentServer),
		api.Data("GET "+servers, "List the message servers", s.listServers).Also("GET " + root + "/central-servers"),
		api.Data("POST "+servers, "Create a message server", s.createServer).Answering(created).Also("POST " + root + "/servers"),
		api.Empty("DELETE "+server, "Delete a message server with its channels", s.deleteServer),
		api.Data("GET "+server+"/channels", "List a server's channels, newest first", s.listChannels).Also("GET " + root + "/central-servers/{server}/channels"),
		api.Data("POST "+server+"/sync-channels", "Create or rename channels by their ids on another platform", s.syncChannels),
		api.Data("GET "+server+"/agents", "List a server's agents", s.listMembers).Also("GET " + root + "/servers/{server}/agents"),
		api.Data("POST "+server+"/agents", "Add an agent to a server", s.addMember).Answering(created).Also("POST " + root + "/servers/{server}/agents"),
		api.Data("DELETE "+server+"/agents/{agent}", "Remove an agent from a server", s.removeMember).Also("DELETE " + root + "/servers/{server}/agents/{agent}"),
		api.Data("GET "+root+"/agents/{agent}/message-servers", "List an agent's servers", s.serversOfAgent),
		api.Bare("GET /api/server/debug/servers", "List the message servers, with a count", s.debugServers),

		api.Data("POST "+root+"/channels", "Create a channel", s.createChannel).Answering(created),
		api.Data("GET "+root+"/dm-channel", "Find or create the direct channel of two participants", s.directChannel),
		api.Data("GET "+channel+"/details", "Read a channel", s.getChannel),
		api.Data("PATCH "+channel, "Change a channel", s.changeChannel),
		api.Empty("DELETE "+channel, "Delete a channel with its messages", s.deleteChannel),
		api.Data("POST "+channel+"/generate-title", "Have an agent think of a title", s.generateTitle),
		api.Data("GET "+channel+"/participants", "List a channel's participants", s.listParticipants),
		api.Data("GET "+channel+"/agents", "List a channel's participants, with its id", s.listAgents),
		api.Data("POST "+channel+"/agents", "Add an agent to a channel", s.addAgent).Answering(created),
		api.Data("DELETE "+channel+"/agents/{agent}", "Remove an agent from a channel", s.removeAgent),

		api.Raw[postReply]("POST "+channel+"/messages", "Send a message", s.postMessage).Answering(created).Sending(api.EventStream),
		api.Data("GET "+channel+"/messages", "Read the history, newest first", s.listMessages).ForPeople(),
		api.Empty("DELETE "+channel+"/messages", "Delete all messages of a channel", s.clear),
		api.Empty("DELETE "+channel+"/messages/{message}", "Delete a message", s.deleteMessage),
		api.Data("GET "+message, "Read a message", s.getMessage),
		api.Data("PATCH "+message, "Change a message's text", s.changeMessage),
		api.Data("POST "+root+"/messages/search", "Search the messages of channels", s.search),

		api.Data("POST "+root+"/submit", "Publish an agent's message; no agent answers", s.submit).Answering(created),
		api.Data("POST "+root+"/action", "Publish the progress of an action", s.submitAction).Answering(created),
		api.Data("PATCH "+root+"/action/{message}", "Change the progress of an action", s.changeAction),
		api.Data("POST "+root+"/complete", "Tell clients that a message has been dealt with", s.complete),
		api.Data("POST "+root+"/ingest-external", "Take messages from another platform; agents answer", s.ingest).Answering(http.StatusAccepted),
	}
	for i, route := range routes {
		if older := strings.Replace(route.Pattern, root+"/channels", root+"/central-channels", 1); older != route.Pattern {
			routes[i] = route.Also(older)
		}
	}
	return api.Group{Name: "channels", Errors: api.ErrorText, Routes: routes}
}

// The official client unwraps an envelope, and declares that it returns one. So these have a second.
type (
	membersReply struct {
		members
		api.Envelope[members]
	}
	membershipReply struct {
		membership
		api.Envelope[membership]
	}
	agentServersReply struct {
		agentServers
		api.Envelope[agentServers]
	}
	channelReply struct {
		hub.ChannelView
		api.Envelope[hub.ChannelView]
	}
)

func envelop[T any](data T) api.Envelope[T] { return api.Envelope[T]{Success: true, Data: data} }
