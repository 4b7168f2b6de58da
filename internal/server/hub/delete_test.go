package hub_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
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
		f.check(f.hub.Clear(f.Context(), channel.ID))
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
		f.check(f.hub.DeleteChannel(f.Context(), channel.ID))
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

// amidPosts makes a change while messages keep coming, and returns once all turns have ended.
func (f *fixture) amidPosts(channel store.Channel, round int, change func(context.Context, elizago.ID) error) {
	var posts sync.WaitGroup
	for sender := range 4 {
		posts.Go(func() {
			for i := range 3 {
				if _, err := f.send(channel, fmt.Sprintf("say:m%d_%d_%d", round, sender, i)); err != nil && !errors.Is(err, hub.ErrNoChannel) {
					f.Error(err)
				}
			}
		})
	}
	f.check(change(f.Context(), channel.ID))
	posts.Wait()
	f.agent(ada).Drain()
}

func TestAMessagePostedDuringAClearIsInBothPlacesOrNeither(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		for round := range 10 {
			f.amidPosts(channel, round, f.hub.Clear)
			f.want(slices.Sorted(slices.Values(f.remembered(ada, channel, elizago.TableMessages))), slices.Sorted(slices.Values(f.history(channel)))...)
		}
	})
}

func TestAMessagePostedDuringADeletionLeavesNoMemory(t *testing.T) {
	f := start(t)
	for round := range 5 {
		f.eachKind(func(f *fixture, channel store.Channel) {
			f.amidPosts(channel, round, func(ctx context.Context, id elizago.ID) error { return f.hub.DeleteChannel(ctx, id) })
			f.want(f.remembered(ada, channel, elizago.TableMessages))
		})
	}
}

func TestARetryDoesNotBringBackADeletedMessage(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.say(channel, "say:one")
		f.check(f.hub.DeleteMessage(f.Context(), channel, hub.MessageID(channel.ID, "say:one")))
		f.say(channel, "say:one")
		f.want(f.history(channel), "Ada says one")
	})
}

func TestAMessagePublishedToADeletedChannelLeavesNoMemory(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.check(f.hub.DeleteChannel(f.Context(), channel.ID))
		f.wantStatus(f.hub.Publish(f.Context(), channel, message(channel, "Late")), http.StatusNotFound)
		f.want(f.remembered(ada, channel, elizago.TableMessages))
	})
}

func TestDroppingAnAgentPassesOverSessionsThatEndMeanwhile(t *testing.T) {
	f := start(t)
	for range 20 {
		f.session()
	}
	var drops sync.WaitGroup
	for range 2 {
		drops.Go(func() {
			if err := f.hub.DropAgent(f.Context(), ada); err != nil {
				t.Error(err)
			}
		})
	}
	drops.Wait()
}
