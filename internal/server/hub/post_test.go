package hub_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

func TestAMessageIsStoredAnnouncedAndAnswered(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.say(channel, "say:hello")
		f.want(f.history(channel), "say:hello", "Ada says hello")
		f.want(f.remembered(ada, channel, elizago.TableMessages), "say:hello", "Ada says hello")
		events := []string{"say:hello", "Ada says hello", "messageComplete completed"}
		if channel.Session != "" {
			events = events[1:]
		}
		f.want(f.clients.take(channel), events...)

		page, _, err := f.hub.History(f.Context(), channel.ID, elizago.MemoryQuery{Limit: 2})
		f.check(err)
		f.want([]string{page[0].Content.Source, page[1].Content.Source}, store.AgentSource, "user")
	})
}

func TestTheSameIDTwiceIsOneMessage(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.hold(channel, "once")
		again := must(f.send(channel, "hold:once"))
		f.model.release()
		f.want([]string{must(again.Wait(f.Context())).Text(), f.say(channel, "hold:once").Text()}, "Ada says once", "Ada says once")
		f.want(f.history(channel), "hold:once", "Ada says once")
	})
}

func TestOnlyASessionMovesAWaitingMessageBehindEarlierReplies(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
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
	start(t, "ROOM_QUEUE_LIMIT=1").eachKind(func(f *fixture, channel store.Channel) {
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
	f.check(f.hub.RemoveParticipant(f.Context(), channel.ID, reader))
	if after := knows(); !before || after {
		t.Errorf("the agent knew of the reader: %t while they were in the channel, and %t after", before, after)
	}
}

func TestATargetThatRefusesIsNotReplacedByAnotherAgent(t *testing.T) {
	f := start(t, "AGENT_QUEUE_LIMIT=1")
	channel := f.channel(sam, ada, bob)
	f.hold(f.channel(sam, ada), "elsewhere")
	post := hub.Post{Channel: channel, Message: message(channel, "say:paid"), Target: ada, Call: &elizago.Call{Action: "NONE"}}
	_, _, err := f.hub.Post(f.Context(), post)
	f.wantStatus(err, http.StatusTooManyRequests)

	f.check(f.hub.SetMember(f.Context(), hub.DefaultServer, ada, false))
	_, _, err = f.hub.Post(f.Context(), post)
	f.wantStatus(err, http.StatusBadRequest)
	f.want(f.history(channel))
	f.want(f.clients.take(channel))
}

func TestAnAgentThatRefusesHoldsUpNoOther(t *testing.T) {
	f := start(t, "AGENT_QUEUE_LIMIT=1")
	channel := f.channel(sam, ada, bob)
	f.hold(f.channel(sam, ada), "elsewhere")
	f.want([]string{f.say(channel, "say:hello").Text()}, "Bob says hello")
	if events := f.clients.take(channel); events[0] != "say:hello" || !slices.Contains(events, "messageComplete failed") {
		t.Errorf("the clients got %q", events)
	}
}

func TestAnAgentLearnsOfFewOfACrowdAndIsNeverAlone(t *testing.T) {
	f := start(t)
	people := []elizago.ID{sam, ada}
	for len(people) < 10_000 {
		people = append(people, elizago.NewID())
	}
	channel := f.channel(people...)
	wantReaders := func(least, most int) {
		t.Helper()
		if others := len(must(f.agent(ada).Store().Participants(f.Context(), channel.ID))) - 2; others < least || others > most {
			t.Fatalf("the agent knows of %d readers", others)
		}
	}
	f.say(channel, "say:hello")
	wantReaders(1, 16)
	must(f.hub.EditChannel(f.Context(), channel.ID, func(c *store.Channel) { c.Participants = []elizago.ID{sam, ada, people[9999]} }))
	wantReaders(1, 1)
}

func TestASessionTakesNoMessageThatItsAgentWouldNeverGet(t *testing.T) {
	f := start(t)
	session := f.session()
	f.check(f.host.Fleet.StopAgent(f.Context(), ada))
	_, _, err := f.hub.Post(f.Context(), hub.Post{Channel: session, Message: message(session, "Anyone?")})
	f.wantStatus(err, http.StatusNotFound)
	f.wantStatus(f.hub.Publish(f.Context(), session, message(session, "Working")), http.StatusNotFound)
	f.want(f.history(session))
}
