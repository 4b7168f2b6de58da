package e2e

import (
	"path"
	"testing"

	"github.com/elizago/elizago"
)

func (s *server) channelOf(session string) string {
	s.Helper()
	return messagingAPI + "/channels/" + s.want(s.call("GET", session, nil), 200).str("channelId")
}

// wantForgotten checks that an agent keeps no message of a channel.
func (s *server) wantForgotten(agent, channel string) {
	s.Helper()
	s.awaitIdle(agent)
	s.want(s.call("GET", "/api/memory/"+string(elizago.DeriveID(agent))+"/memories?roomId="+path.Base(channel), nil), 200, `"memories":[]`)
}

func TestOpenTurnsDoNotUndoADeletion(t *testing.T) {
	s := newServer(t).start()
	var channels []string
	for _, part := range []string{"", "/messages"} {
		for _, channel := range []string{s.channel("DM", "Eliza"), s.channelOf(s.session("Eliza"))} {
			s.want(s.post(channel, "", "[hold:One.]"), 201)
			<-s.model.held
			s.want(s.post(channel, "", "[say:Two.]"), 201)
			s.want(s.call("DELETE", channel+part, nil), 204)
			channels = append(channels, channel)
		}
	}
	s.model.release()
	for _, channel := range channels {
		s.wantForgotten("Eliza", channel)
		s.wantLog(channel)
	}
}

func TestDeletingAMessageEndsItsTurn(t *testing.T) {
	s := newServer(t).start()
	channel, other := s.channelOf(s.session("Eliza")), s.channel("DM", "Eliza")
	id := s.want(s.post(channel, "", "[hold:One.]"), 201).str("userMessage.id")
	<-s.model.held
	s.want(s.post(channel, "", "[say:Two.]"), 201)
	s.want(s.call("DELETE", other+"/messages/"+id, nil), 404)
	s.want(s.call("DELETE", channel+"/messages/"+id, nil), 204)
	s.model.release()
	s.awaitIdle("Eliza")
	s.wantLog(channel, "[say:Two.]", "Two.")
}

func TestClearingSilencesAgentsThatAnswerEachOther(t *testing.T) {
	s := newServer(t, "CHANNEL_AGENT_REPLIES=1000").withCharacter("a.json", `{"name": "Ada"}`).withCharacter("b.json", `{"name": "Bob"}`).start()
	channel := s.channel("DM", "Ada", "Bob")
	for range 5 {
		s.want(s.post(channel, "http", "[say:Me too.]"), 201)
		s.want(s.call("DELETE", channel+"/messages", nil), 204)
		s.wantForgotten("Ada", channel)
		s.wantForgotten("Bob", channel)
		s.wantLog(channel)
	}
}

func TestASessionEndsWithItsChannel(t *testing.T) {
	s := newServer(t).start()
	session, agent := s.session("Eliza"), "/api/agents/"+string(elizago.DeriveID("Eliza"))
	channel := s.channelOf(session)
	s.want(s.say(session, "http", "[say:One.]"), 201)
	s.want(s.call("POST", agent+"/stop", nil), 200)
	s.want(s.call("DELETE", channel, nil), 204)
	s.want(s.call("POST", agent+"/start", nil), 200)
	s.wantForgotten("Eliza", channel)
	s.want(s.say(session, "http", "Hello?"), 404, "SESSION_NOT_FOUND")
	s.want(s.call("GET", sessions, nil), 200, `"sessions":[]`)
}

func TestADeletedAgentLeavesItsChannels(t *testing.T) {
	s := newServer(t).start()
	bob := string(elizago.DeriveID("Bob"))
	members := messagingAPI + "/message-servers/" + defaultServer + "/agents"
	create := func() (direct string) {
		s.want(s.call("POST", "/api/agents", object{"characterJson": object{"name": "Bob"}}), 201)
		s.want(s.call("POST", "/api/agents/"+bob+"/start", nil), 200)
		return messagingAPI + "/channels/" + s.want(s.call("GET", messagingAPI+"/dm-channel?currentUserId="+string(user)+"&targetUserId="+bob, nil), 200).str("data.id")
	}
	direct, ended := create(), s.session("Bob")
	private := s.channelOf(ended)
	s.want(s.call("DELETE", ended, nil), 200)
	s.want(s.call("POST", members, object{"agentId": bob}), 201)
	s.want(s.post(direct, "http", "[say:One.]"), 201)

	s.want(s.call("DELETE", "/api/agents/"+bob, nil), 204)
	s.want(s.call("GET", private+"/details", nil), 404)
	s.want(s.call("GET", direct+"/participants", nil), 200, `["`+string(user)+`"]`)
	s.want(s.call("GET", members, nil), 200, `"agents":["`+string(elizago.DeriveID("Eliza"))+`"]`)

	s.want(s.post(create(), "http", "[say:Two.]"), 201)
	s.wantLog(direct, "[say:One.]", "One.", "[say:Two.]", "Two.")
}
