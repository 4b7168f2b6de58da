package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

const (
	messagingAPI  = "/api/messaging"
	defaultServer = "00000000-0000-0000-0000-000000000000"
)

// channel creates one with the user and the named agents, and returns its path.
func (s *server) channel(kind string, agents ...string) string {
	s.Helper()
	participants := []elizago.ID{user}
	for _, name := range agents {
		participants = append(participants, elizago.DeriveID(name))
	}
	body := object{"name": "Lounge", "type": kind, "message_server_id": defaultServer, "participantCentralUserIds": participants}
	return messagingAPI + "/channels/" + s.want(s.call("POST", messagingAPI+"/channels", body), 201).str("data.id")
}

func (s *server) post(channel, transport, text string) reply {
	return s.call("POST", channel+"/messages", object{"author_id": user, "content": text, "transport": transport})
}

// channelLog returns the texts of a channel, oldest first.
func (s *server) channelLog(channel string) []string {
	s.Helper()
	var texts []string
	for _, message := range slices.Backward(s.want(s.call("GET", channel+"/messages", nil), 200).get("data.messages").([]any)) {
		texts = append(texts, message.(object)["content"].(string))
	}
	return texts
}

func (s *server) wantLog(channel string, want ...string) {
	s.Helper()
	if got := s.channelLog(channel); !slices.Equal(got, want) {
		s.Fatalf("the channel has %q, want %q", got, want)
	}
}

func TestChannelOnEveryTransport(t *testing.T) {
	s := newServer(t).start()
	channel := s.channel("DM", "Eliza")
	s.want(s.post(channel, "websocket", "[say:One.]"), 201, `"status":"queued"`)
	s.want(s.post(channel, "sse", "[say:Two.]"), 200, "event: chunk", "event: done")
	answer := s.want(s.post(channel, "http", "[say:Three.]"), 201)
	if answer.str("agentResponse.text") != "Three." || answer.str("data.agentResponse.text") != "Three." {
		t.Errorf("got %s", answer.text)
	}
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "One.") {
		t.Errorf("the prompt lacks the conversation:\n%s", prompt)
	}
	before := s.channelLog(channel)
	if len(before) != 6 {
		t.Fatalf("the channel has %q", before)
	}
	s.kill()
	s.start().wantLog(channel, before...)
}

func TestFirstMessageOpensItsChannel(t *testing.T) {
	s := newServer(t).start()
	channel := messagingAPI + "/central-channels/" + string(elizago.NewID())
	s.wantLog(channel)
	body := object{
		"author_id": user, "content": "[say:Hello.]", "server_id": defaultServer, "transport": "http", "messageId": "once",
		"metadata": object{"isDm": true, "targetUserId": elizago.DeriveID("Eliza"), "user_display_name": "Sam"},
	}
	for range 2 {
		s.want(s.call("POST", channel+"/messages", body), 201, `"text":"Hello."`)
	}
	s.wantLog(channel, "[say:Hello.]", "Hello.")
	s.want(s.call("GET", channel+"/details", nil), 200, `"type":"DM"`)
}

func TestChannelWithoutAnAgent(t *testing.T) {
	s := newServer(t).start()
	channel, eliza := s.channel("GROUP"), elizago.DeriveID("Eliza")
	s.want(s.post(channel, "http", "Anyone?"), 400, `"error":"no running agent`)
	s.want(s.post(channel, "", "Just us."), 201)
	s.want(s.call("POST", channel+"/agents", object{"agentId": elizago.NewID()}), 404)
	s.want(s.call("POST", channel+"/agents", object{"agentId": eliza}), 201)
	s.want(s.post(channel, "http", "@Eliza [say:Here.]"), 201, "Here.")

	member := fmt.Sprintf("%s/message-servers/%s/agents/%s", messagingAPI, defaultServer, eliza)
	s.want(s.call("DELETE", member, nil), 200)
	s.want(s.post(channel, "http", "@Eliza?"), 400)
	s.wantLog(channel, "Just us.", "@Eliza [say:Here.]", "Here.")
}

func TestAgentsStopAnsweringEachOther(t *testing.T) {
	s := newServer(t, "CHANNEL_AGENT_REPLIES=4").
		withCharacter("a.json", `{"name": "Ada"}`).withCharacter("b.json", `{"name": "Bob"}`).withCharacter("c.json", `{"name": "Cy"}`).start()
	channel := s.channel("DM", "Ada", "Bob", "Cy") // In a direct channel they answer everything.
	s.want(s.post(channel, "http", "[say:Me too.]"), 201)
	for before := -1; before != len(s.channelLog(channel)); {
		before = len(s.channelLog(channel))
		for _, name := range []string{"Ada", "Bob", "Cy"} {
			s.awaitIdle(name)
		}
	}
	// Each answers the person, and two answer each of the first three replies.
	if replies := len(s.channelLog(channel)) - 1; replies < 4 || replies > 3+2*3 {
		t.Errorf("the agents wrote %d messages", replies)
	}
}

// awaitIdle returns once an agent has no open run.
func (s *server) awaitIdle(agent string) {
	for strings.Contains(s.want(s.call("GET", "/api/agents/"+string(elizago.DeriveID(agent))+"/runs?limit=100", nil), 200).text, `"status":"started"`) {
	}
}

func TestSessionIsAChannel(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	channel := s.channelOf(session)
	s.want(s.say(session, "http", "[say:One.]"), 201, `"data":{"success":true`)
	s.want(s.post(channel, "http", "[say:Two.]"), 201)
	want := []string{"[say:One.]", "One.", "[say:Two.]", "Two."}
	if got := s.history(session); !slices.Equal(got, want) {
		t.Errorf("the session has %q", got)
	}
	s.want(s.call("DELETE", session, nil), 200)
	s.wantLog(channel, want...)
}

func TestDeletedMessagesLeaveThePrompt(t *testing.T) {
	s := newServer(t).start()
	channel := s.channel("DM", "Eliza")
	heard := func(word string) bool {
		s.want(s.post(channel, "http", "[say:Yes.]"), 201)
		return strings.Contains(s.model.lastPrompt(), word)
	}
	id := s.want(s.post(channel, "http", "walrus"), 201).str("userMessage.id")
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "walrus"}), 200, id)
	s.want(s.call("PATCH", messagingAPI+"/messages/"+id, object{"content": "narwhal"}), 200, "narwhal")
	if heard("walrus") || !heard("narwhal") {
		t.Error("the agent has the text from before the change")
	}
	s.want(s.call("DELETE", channel+"/messages/"+id, nil), 204)
	s.want(s.call("GET", messagingAPI+"/messages/"+id, nil), 404)
	if heard("narwhal") {
		t.Error("the agent has a deleted message")
	}
	s.want(s.post(channel, "http", "beluga"), 201)
	s.want(s.call("DELETE", channel+"/messages", nil), 204)
	s.wantLog(channel)
	if heard("beluga") {
		t.Error("the agent has a cleared message")
	}
	s.want(s.call("DELETE", channel, nil), 204)
	s.want(s.call("GET", channel+"/details", nil), 404)
}

func TestPrivateFactsStayOutOfASharedDirectChannel(t *testing.T) {
	s := newServer(t, "REFLECTION_INTERVAL=1").start()
	eliza := elizago.DeriveID("Eliza")
	memories := "/api/memory/" + string(eliza) + "/memories"
	fact := "Noted. <fact><claim>Keeps a walrus at home</claim><type>fact</type></fact>"
	s.want(s.say(s.session("Eliza"), "http", "[say:"+fact+"]"), 201)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.call("GET", memories+"?tableName=facts", nil).text, "walrus"); {
		if time.Now().After(deadline) {
			t.Fatal("the agent has learnt no fact")
		}
	}
	knows := func(answer reply) bool {
		run := "/api/agents/" + string(eliza) + "/runs/" + s.want(answer, 201).str("userMessage.id")
		return strings.Contains(s.want(s.call("GET", run, nil), 200, "Hello").text, "walrus")
	}
	channel, session, reader := s.channel("DM", "Eliza"), s.session("Eliza"), elizago.NewID()
	if !knows(s.post(channel, "http", "Hello")) {
		t.Error("the agent lacks the fact in private")
	}
	s.want(s.call("PATCH", channel, object{"participantCentralUserIds": []elizago.ID{user, eliza, reader}}), 200)
	s.want(s.call("PATCH", s.channelOf(session), object{"participantCentralUserIds": []elizago.ID{reader, eliza}}), 200)
	if knows(s.post(channel, "http", "Hello")) || knows(s.say(session, "http", "Hello")) {
		t.Error("the prompt has a private fact although somebody else reads the channel")
	}
}

func TestARetryOfAWaitingMessageIsNoNewMessage(t *testing.T) {
	s := newServer(t).start()
	channel := s.channelOf(s.session("Eliza"))
	s.want(s.post(channel, "", "[hold:One.]"), 201)
	<-s.model.held
	for _, channel := range []string{channel, s.channel("DM")} {
		texts := make([]string, 8)
		var posts sync.WaitGroup
		for i := range texts {
			posts.Go(func() {
				texts[i] = s.call("POST", channel+"/messages", object{"author_id": user, "content": fmt.Sprint("Try ", i), "messageId": "once"}).str("userMessage.content")
			})
		}
		posts.Wait()
		if texts[0] == "" || len(slices.Compact(slices.Clone(texts))) > 1 {
			t.Errorf("the retries were taken as %q", texts)
		}
	}
}

func TestLabelsAreLimited(t *testing.T) {
	s := newServer(t).start()
	for route, fields := range map[string][]string{"/channels": {"name", "type"}, "/message-servers": {"name", "sourceType", "sourceId"}} {
		for _, field := range fields {
			body := object{"name": "Lounge", "sourceType": "test"}
			body[field] = strings.Repeat("x", 1025)
			s.want(s.call("POST", messagingAPI+route, body), 400, field+" is over the limit")
		}
	}
}

func TestAJobNeedsAUser(t *testing.T) {
	s := newServer(t).start()
	s.want(s.call("POST", messagingAPI+"/jobs", object{"userId": elizago.DeriveID("Eliza"), "content": "Hello"}), 400, "own id")
}

func TestRefusedMessageIsNotKept(t *testing.T) {
	s := newServer(t, "ROOM_QUEUE_LIMIT=1").start()
	channel := s.channel("DM", "Eliza")
	s.want(s.post(channel, "", "[hold:Done.]"), 201)
	<-s.model.held
	s.want(s.post(channel, "", "One too many."), 429, "ROOM_QUEUE_LIMIT")
	s.wantLog(channel, "[hold:Done.]")
}

func TestChannelCannotTakeOverARoom(t *testing.T) {
	s := newServer(t).start()
	eliza := elizago.DeriveID("Eliza")
	body := object{"author_id": user, "content": "Hello", "metadata": object{"targetAgentId": eliza}}
	s.want(s.call("POST", messagingAPI+"/channels/"+string(eliza)+"/messages", body), 409, "ROOM_TAKEN")
}

func TestOutsideAgentsPublish(t *testing.T) {
	s := newServer(t).start()
	channel := s.channel("DM", "Eliza")
	id, progress := channel[strings.LastIndex(channel, "/")+1:], elizago.NewID()
	body := object{"channel_id": id, "author_id": elizago.NewID(), "content": "From afar.", "raw_message": object{"thought": "why not"}}
	s.want(s.call("POST", messagingAPI+"/submit", body), 201, `"thought":"why not"`)
	body["messageId"], body["content"] = progress, "Working"
	s.want(s.call("POST", messagingAPI+"/action", body), 201, "agent_action")
	s.want(s.call("PATCH", messagingAPI+"/action/"+string(progress), object{"raw_message": object{"actionStatus": "completed"}}), 200, "completed")
	s.wantLog(channel, "From afar.", "Working")

	s.want(s.call("POST", messagingAPI+"/ingest-external", object{"channel_id": id, "author_id": user, "content": "[hold:Heard.]"}), 202, "messageId")
	<-s.model.held
}

func TestJobs(t *testing.T) {
	s := newServer(t).start()
	ask := func(text string, timeout int) string {
		return messagingAPI + "/jobs/" + s.want(s.call("POST", messagingAPI+"/jobs", object{"userId": user, "content": text, "timeoutMs": timeout}), 201).str("jobId")
	}
	await := func(job string) (answer reply) {
		for answer = s.call("GET", job, nil); answer.str("status") == "processing"; {
			answer = s.call("GET", job, nil)
		}
		return answer
	}
	answered, late := ask("[say:Forty-two.]", 60_000), ask("[hold:Never.]", 1000)
	s.want(await(ask("[status:400]", 60_000)), 200, `"status":"failed"`, "no luck")
	s.want(await(late), 200, `"status":"timeout"`)
	s.kill()
	s.start().want(await(answered), 200, `"content":"Forty-two."`)
	s.want(s.call("GET", messagingAPI+"/jobs?status=timeout", nil), 200, `"total":3,"filtered":1`)
	s.want(s.call("GET", messagingAPI+"/jobs/health", nil), 200, `"completed":1`)
	s.want(s.call("POST", messagingAPI+"/jobs", object{"userId": user, "content": "x", "timeoutMs": 5}), 400, "timeoutMs")
}

func TestASessionIsReadWhileItsAgentIsStopped(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	channel := s.channelOf(session)
	id := s.want(s.say(session, "http", "[say:Noted.] A walrus."), 201).str("userMessage.id")
	s.tellAgent("Eliza", "stop")
	s.want(s.call("GET", session+"/messages", nil), 200, "A walrus.", `"isAgent":true`, `"status":"completed"`)
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "walrus"}), 200, id)
	s.want(s.call("DELETE", channel, nil), 204)
	s.want(s.call("GET", messagingAPI+"/messages/"+id, nil), 404)
}

func TestADeletionReachesAnAgentOnAnotherNode(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.withCharacter("bob.json", `{"name": "Bob"}`).start()
	channel := b.channel("DM", "Bob")
	b.want(b.post(channel, "http", "[say:Noted.] A walrus."), 201)
	answer := make(chan reply)
	go func() { answer <- b.post(channel, "http", "[hold:Never.]") }()
	<-a.model.held
	a.want(a.post(channel, "http", "Is Bob here?"), 400, "no running agent")
	a.want(a.call("DELETE", channel+"/messages", nil), 204)
	b.want(<-answer, 201, `"status":"cancelled"`)
	b.want(b.call("GET", bobsMessages, nil), 200, `"memories":[]`)
	b.wantLog(channel)
}
