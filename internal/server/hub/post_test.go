package hub_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
)

func TestAMessageIsStoredAnnouncedAndAnswered(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel hub.Channel) {
		f.say(channel, "say:hello")
		f.want(f.history(channel), "say:hello", "Ada says hello")
		f.want(f.remembered(ada, channel, elizago.TableMessages), "say:hello", "Ada says hello")
		events := []string{"say:hello", "Ada says hello", "messageComplete completed"}
		if channel.Session != "" {
			events = events[1:]
		}
		f.want(f.clients.take(channel), events...)

		page, _, err := f.hub.History(f.Context(), channel, elizago.MemoryQuery{Limit: 2})
		f.check(err)
		f.want([]string{page[0].Content.Source, page[1].Content.Source}, hub.SourceAgent, "user")
	})
}

func TestTheSameIDTwiceIsOneMessage(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel hub.Channel) {
		f.hold(channel, "once")
		again := must(f.send(channel, "hold:once"))
		f.model.release()
		f.want([]string{must(again.Wait(f.Context())).Text(), f.say(channel, "hold:once").Text()}, "Ada says once", "Ada says once")
		f.want(f.history(channel), "hold:once", "Ada says once")
	})
}

func TestOnlyASessionMovesAWaitingMessageBehindEarlierReplies(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel hub.Channel) {
		f.hold(channel, "one")
		second := must(f.send(channel, "say:two"))
		f.want(f.history(channel), "hold:one", "say:two")
		for !time.Now().Truncate(time.Millisecond).After(second.Message().CreatedAt) { //nolint:revive // The reply needs a later date.
		}
		f.model.release()
		must(second.Wait(f.Context()))
		if channel.Session != "" {
			f.want(f.history(channel), "hold:one", "Ada says one", "say:two", "Ada says two")
		} else {
			f.want(f.history(channel), "hold:one", "say:two", "Ada says one", "Ada says two")
		}
	})
}

func TestARefusedMessageIsNotKept(t *testing.T) {
	start(t, "ROOM_QUEUE_LIMIT=1").eachKind(func(f *fixture, channel hub.Channel) {
		f.hold(channel, "one")
		_, err := f.send(channel, "say:two")
		f.wantStatus(err, http.StatusTooManyRequests)
		f.want(f.history(channel), "hold:one")
	})
}

func TestAMessageNeedsNoAgentUnlessItSaysSo(t *testing.T) {
	f := start(t)
	channel := f.channel(sam)
	_, _, err := f.hub.Post(f.Context(), hub.Post{Channel: channel, Message: message(channel, "Anyone?"), NeedsAgent: true})
	f.wantStatus(err, http.StatusBadRequest)
	must(f.send(channel, "Just me."))
	f.want(f.history(channel), "Just me.")
	f.want(f.clients.take(channel), "Just me.")

	_, run, err := f.hub.Post(f.Context(), hub.Post{Channel: channel, Message: message(channel, "say:here"), Target: bob})
	f.check(err)
	f.want([]string{must(run.Wait(f.Context())).Text()}, "Bob says here")
}

func TestAgentsStopAnsweringEachOtherButStillLearnWhatIsSaid(t *testing.T) {
	f := start(t, "CHANNEL_AGENT_REPLIES=2")
	channel := f.channel(sam, ada, bob)
	f.check(hub.Join(f.Context(), f.agent(ada), channel, elizago.Entity{ID: sam}))
	must(f.agent(ada).Send(f.Context(), channel.ID, elizago.Content{Text: "say:hello"}))
	f.agent(bob).Drain()
	f.agent(ada).Drain()
	f.want(f.history(channel), "say:hello", "Bob says hello")
	f.want(f.remembered(ada, channel, elizago.TableMessages), "say:hello", "Bob says hello")
}

func TestAnAgentKnowsOfThoseWhoOnlyRead(t *testing.T) {
	f := start(t)
	reader := elizago.NewID()
	channel := f.channel(sam, ada, reader)
	knows := func() bool {
		return slices.ContainsFunc(must(f.agent(ada).Store().Participants(f.Context(), channel.ID)), func(p elizago.Participant) bool { return p.EntityID == reader })
	}
	f.say(channel, "say:hello")
	before := knows()
	f.check(f.hub.Dismiss(f.Context(), channel.ID, reader))
	if after := knows(); !before || after {
		t.Errorf("the agent knew of the reader: %t while they were in the channel, and %t after", before, after)
	}
}
