package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestHTTPTransport(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	got := s.want(s.say(session, "http", "[say:Hello <b>.]"), 201, `"simple":true`, `"status":"completed"`, `"renewalCount":1`)
	if got.str("agentResponse.text") != "Hello <b>." || got.str("agentResponse.inReplyTo") != got.str("userMessage.id") {
		t.Errorf("reply: %s", got.text)
	}
	s.want(s.say(session, "sync", `[do:PAY:{"to":"Bo","amount":"3"}]`), 201, `"text":"Paid 3 to Bo."`, `"actions":["PAY"]`, `"actionCallbacks"`)
	s.want(s.say(session, "http", "[do:PANIC:{}]"), 201, `"text":"Afterwards."`)
	s.want(s.say(session, "http", "[do:IGNORE:{}]"), 201, `"status":"ignored"`, `"actions":["IGNORE"]`)
}

func TestSSETransport(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	events := func(text string) (names []string, payloads []reply) {
		for event := range strings.SplitSeq(strings.TrimSpace(s.want(s.say(session, "sse", text), 200).text), "\n\n") {
			name, data, _ := strings.Cut(strings.TrimPrefix(event, "event: "), "\ndata: ")
			names, payloads = append(names, name), append(payloads, reply{text: data})
		}
		return names, payloads
	}

	names, payloads := events("[say:Streamed in pieces.]")
	done, streamed := payloads[len(payloads)-1], ""
	for _, chunk := range payloads[1 : len(payloads)-1] {
		if streamed += chunk.str("chunk"); chunk.str("messageId") != done.str("responseId") {
			t.Errorf("chunk %s is not of reply %s", chunk.text, done.text)
		}
	}
	if len(names) < 5 || fmt.Sprint(slices.Compact(names)) != "[user_message chunk done]" || streamed != "Streamed in pieces." || done.str("text") != streamed {
		t.Errorf("events %v gave %q, then %s", names, streamed, done.text)
	}
	if names, _ := events("[do:IGNORE:{}]"); fmt.Sprint(names) != "[user_message done]" {
		t.Errorf("an ignored message gave %v", names)
	}
	if names, payloads := events("[status:500]"); fmt.Sprint(names) != "[user_message error]" || !strings.Contains(payloads[1].str("error"), "500") {
		t.Errorf("a failure gave %v: %v", names, payloads)
	}
}

func TestQuickMessagesAreAnsweredInOrder(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	first := s.sayInBackground(session, "[hold:Sunny.]")
	<-s.model.held
	s.want(s.say(session, "", "[say:Noon.]"), 201, `"status":"queued"`)
	if got := s.history(session); !slices.Equal(got, []string{"[hold:Sunny.]", "[say:Noon.]"}) {
		t.Errorf("while waiting: %q", got)
	}
	s.model.release()
	s.want(<-first, 201, `"text":"Sunny."`)
	s.want(s.say(session, "http", "[say:Bye.]"), 201)

	if got := s.history(session); !slices.Equal(got, []string{"[hold:Sunny.]", "Sunny.", "[say:Noon.]", "Noon.", "[say:Bye.]", "Bye."}) {
		t.Errorf("history: %q", got)
	}
	s.stop()
	if second := s.model.prompts[1]; !strings.Contains(second, "assistant: Sunny.\nuser: ") || !strings.HasSuffix(second, "[say:Noon.]\n") {
		t.Errorf("the second prompt lacks the first reply:\n%s", second)
	}
}

func TestARetryWithTheSameIDIsOneMessage(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	for range 2 {
		s.want(s.call("POST", session+"/messages", object{"content": "[say:Once.]", "transport": "http", "messageId": "m1"}), 201, `"text":"Once."`)
	}
	if got := s.history(session); len(got) != 2 {
		t.Errorf("history: %q", got)
	}
}

func TestHistoryPagesLoseNothing(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	for i := range 5 {
		s.want(s.say(session, "http", fmt.Sprintf("[say:%d]", i)), 201)
	}
	for direction, cursor := range map[string]string{"before": "", "after": "1"} {
		seen := map[string]bool{}
		for more := true; more; {
			page := s.want(s.call("GET", session+"/messages?limit=3&"+direction+"="+cursor, nil), 200)
			for _, message := range page.get("messages").([]any) {
				seen[message.(object)["id"].(string)] = true
			}
			more, cursor = page.get("hasMore").(bool), fmt.Sprintf("%.0f", page.get("cursors."+direction))
		}
		if len(seen) != 10 {
			t.Errorf("paging by %s saw %d of 10 messages", direction, len(seen))
		}
	}
}

func TestSessionLifecycle(t *testing.T) {
	s := newServer(t).start()
	created := s.want(s.call("POST", sessions, object{
		"agentId": elizago.DeriveID("Eliza"), "userId": user, "metadata": object{"k": "v"}, "timeoutConfig": object{"timeoutMinutes": 1, "maxDurationMinutes": 5},
	}), 201, `"timeoutMinutes":5`, `"autoRenew":true`, `"k":"v"`)
	s.want(s.call("POST", sessions+"/"+created.str("sessionId")+"/renew", nil), 400, "SESSION_RENEWAL_FAILED")

	session := s.session("Eliza")
	s.want(s.call("POST", session+"/renew", nil), 200, `"renewalCount":1`)
	s.want(s.call("PATCH", session+"/timeout", object{"timeoutMinutes": 2}), 400, "from 5 to 1440")
	s.want(s.call("PATCH", session+"/timeout", object{"timeoutMinutes": 60, "autoRenew": false}), 200, `"timeoutMinutes":60`)
	s.want(s.call("POST", session+"/heartbeat", nil), 200, `"renewalCount":1`)
	s.want(s.call("GET", sessions, nil), 200, `"total":2`)
	s.want(s.call("GET", sessions+"/health", nil), 200, `"activeSessions":2`, `"expiringSoon":1`)
	s.want(s.call("DELETE", session, nil), 200)
	s.want(s.call("GET", session, nil), 404, "SESSION_NOT_FOUND")
}

func TestBadRequests(t *testing.T) {
	s := newServer(t).start()
	messages := s.session("Eliza") + "/messages"
	for _, test := range []struct {
		method, path string
		body         any
		status       int
		fragment     string
	}{
		{"POST", sessions, `{"agentId":`, 400, "not valid JSON"},
		{"POST", sessions, `[]`, 400, "the body must be an object"},
		{"POST", sessions, object{"agentId": "Eliza", "userId": user}, 400, "agentId"},
		{"POST", sessions, object{"agentId": user, "userId": elizago.NewID()}, 404, "AGENT_NOT_FOUND"},
		{"POST", sessions + "/nope/messages", object{"content": "hi"}, 404, "SESSION_NOT_FOUND"},
		{"POST", messages, object{"content": 7}, 400, "content must be a string"},
		{"POST", messages, object{"content": " "}, 400, "not empty"},
		{"POST", messages, object{"content": strings.Repeat("é", 4001)}, 400, "MAX_MESSAGE_LENGTH"},
		{"POST", messages, object{"content": "hi", "transport": "pigeon"}, 400, "transport"},
		{"POST", messages, object{"content": "hi", "metadata": object{"k": strings.Repeat("x", 11<<10)}}, 400, "metadata"},
		{"POST", messages, `{"metadata":` + strings.Repeat("[", 20_000), 413, "deep"},
		{"POST", messages, object{"content": strings.Repeat("x", 2<<20)}, 413, "PAYLOAD_TOO_LARGE"},
		{"GET", messages + "?before=yesterday", nil, 400, "before"},
		{"GET", "/api/agents/Eliza", nil, 400, "INVALID_ID"},
		{"GET", "/api/agents/" + string(user), nil, 404, "NOT_FOUND"},
		{"GET", "/api/nothing", nil, 404, "NOT_FOUND"},
	} {
		s.want(s.call(test.method, test.path, test.body), test.status, test.fragment)
	}
	s.want(s.call("POST", messages, object{"content": strings.Repeat("é", 4000), "transport": "http"}), 201)
}

func TestModelFailuresAreNamedAndPass(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	for _, status := range []string{"401", "429", "500"} {
		s.want(s.say(session, "http", "[status:"+status+"]"), 500, `"status":"failed"`, ": "+status+" ")
		s.want(s.say(session, "http", "[say:Fine.]"), 201, `"text":"Fine."`)
	}
	s.want(s.call("GET", session+"/messages", nil), 200, `"status":"failed","error":"model openai`, `"status":"completed"`)
}

func TestAFullQueueRefuses(t *testing.T) {
	s := newServer(t, "ROOM_QUEUE_LIMIT=1").start()
	session := s.session("Eliza")
	s.want(s.say(session, "", "[hold:One.]"), 201)
	s.want(s.say(session, "", "[say:Two.]"), 429, "ROOM_QUEUE_LIMIT")
	s.want(s.say(s.session("Eliza"), "http", "[say:Elsewhere.]"), 201)
}

func TestTheModelLearnsWhoWritesAndWhatTheyAttach(t *testing.T) {
	s := newServer(t).start()
	created := s.want(s.call("POST", sessions, object{"agentId": elizago.DeriveID("Eliza"), "userId": user, "metadata": object{"username": "Zelda"}}), 201)
	s.want(s.call("POST", sessions+"/"+created.str("sessionId")+"/messages", object{
		"content": "Read this.", "transport": "http", "attachments": []object{{"title": "a.txt", "url": "data:text/plain,two%20words"}},
	}), 201)
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, `name is "Zelda"`) || !strings.Contains(prompt, "Read this.") || !strings.Contains(prompt, "two words") {
		t.Errorf("the prompt:\n%s", prompt)
	}
}
