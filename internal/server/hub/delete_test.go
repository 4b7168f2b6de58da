package hub_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

func (f *fixture) learn(agent elizago.ID, channel store.Channel, fact string) {
	f.check(f.agent(agent).Store().PutMemories(f.Context(), elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableFacts, RoomID: channel.ID, EntityID: sam, Content: elizago.Content{Text: fact},
	}))
}

func TestDeletingAMessageCancelsItsTurn(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.say(channel, "say:one")
		run := f.hold(channel, "two")
		f.clients.take(channel)
		f.check(f.hub.DeleteMessage(f.Context(), channel, run.Message().ID))
		f.want(f.clients.take(channel), "messageComplete cancelled", "messageDeleted")
		f.want(f.history(channel), "say:one", "Ada says one")
		f.want(f.remembered(ada, channel, elizago.TableMessages), "say:one", "Ada says one")
		f.wantStatus(f.hub.DeleteMessage(f.Context(), channel, run.Message().ID), http.StatusNotFound)
	})
}

func TestClearingTakesWaitingMessagesAndFactsToo(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.hold(channel, "one")
		must(f.send(channel, "hold:two"))
		f.learn(ada, channel, "Keeps a walrus")
		f.check(f.hub.Clear(f.Context(), channel))
		f.want(f.history(channel))
		f.want(f.remembered(ada, channel, elizago.TableMessages))
		f.want(f.remembered(ada, channel, elizago.TableFacts))
		for len(f.model.held) > 0 { // The second turn may have come as far as the model.
			<-f.model.held
		}
		f.say(channel, "say:three")
		f.want(f.history(channel), "say:three", "Ada says three")
	})
}

func TestDeletingAChannelReachesAnAgentThatHasLeftIt(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.say(channel, "say:one")
		f.check(f.hub.RemoveParticipant(f.Context(), channel.ID, ada))
		f.clients.take(channel)
		f.check(f.hub.DeleteChannel(f.Context(), must(f.hub.Channel(f.Context(), channel.ID))))
		f.want(f.clients.take(channel), "channelDeleted")
		_, err := f.hub.Message(f.Context(), hub.MessageID(channel.ID, "say:one"))
		f.wantStatus(err, http.StatusNotFound)
		if _, err := f.agent(ada).Store().Room(f.Context(), channel.ID); !errors.Is(err, elizago.ErrNotFound) {
			f.Errorf("reading the agent's room gave %v", err)
		}
	})
}

func TestADroppedAgentLeavesItsChannelsAndTakesItsSessions(t *testing.T) {
	f := start(t)
	channel, session := f.channel(sam, ada), f.session()
	f.say(channel, "say:one")
	f.check(f.host.Fleet.StopAgent(f.Context(), ada))
	f.check(f.hub.DropAgent(f.Context(), ada))
	left := must(f.hub.Channels(f.Context(), hub.DefaultServer))
	if len(left) != 1 || left[0].ID == session.ID || !slices.Equal(left[0].Participants, []elizago.ID{sam}) {
		t.Errorf("the channels are %+v", left)
	}
	f.want(f.history(channel), "say:one", "Ada says one")
}

func TestAServerHasItsOwnAgentsAndChannels(t *testing.T) {
	f := start(t)
	server := must(f.hub.CreateServer(f.Context(), store.MessageServer{Name: "Harbour", SourceType: "test"}))
	channel := must(f.hub.EnsureChannel(f.Context(), store.Channel{ID: elizago.NewID(), ServerID: server.ID, Type: elizago.RoomDM, Participants: []elizago.ID{ada, bob}}))
	f.check(f.hub.SetMember(f.Context(), server.ID, ada, false))
	f.say(channel, "say:hello")
	f.want(f.history(channel), "say:hello", "Bob says hello")

	f.check(f.hub.DeleteServer(f.Context(), server.ID))
	_, err := f.hub.Channel(f.Context(), channel.ID)
	f.wantStatus(err, http.StatusNotFound)
	f.want(f.remembered(bob, channel, elizago.TableMessages))
	if servers := must(f.hub.Servers(f.Context())); len(servers) != 1 || servers[0].ID != hub.DefaultServer {
		t.Errorf("the servers are %+v", servers)
	}
}
