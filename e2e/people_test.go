package e2e

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// The fixture has what format 1 stored for three users of /v1, of whom Ann also spoke to the audio routes.
func TestAUserIDIsOnePersonEverywhere(t *testing.T) {
	const ann, skipper = "auth0|ann/1", "5c3cb098-d52d-4b3f-a7e9-7b7fba960c4c"
	s := newServer(t, mediaModels...)
	fixture, _ := filepath.Abs("testdata/format1/users/backup.zip")
	s.succeeds("Restored", "restore", fixture)
	s.start()
	eliza, annsPath := elizago.DeriveID("Eliza"), "/api/people/"+url.PathEscape(ann)
	const question = "What are my parrot and my boat called, and what is my locker code? [say:Hm.]"
	f := &frontEnd{server: s}
	inSession := func(userID string) {
		opened := s.want(s.call("POST", sessions, object{"agentId": eliza, "userId": userID}), 201)
		s.want(s.say(sessions+"/"+opened.str("sessionId"), "http", question), 201)
	}

	inSession(ann)
	f.wantPrompt([]string{"Keeps a walrus", "Iago"}, "Petrel", "4711")
	inSession(skipper)
	f.wantPrompt([]string{"Petrel"}, "walrus", "Iago")
	f.branch(0, object{"safety_identifier": ann}).ask("My boat is called Tern. [say:Noted.]")
	f.wantPrompt([]string{"Keeps a walrus"})
	s.want(s.call("POST", audioRoutes+"speech/conversation", object{"text": question, "entityId": ann}), 200)
	f.wantPrompt([]string{"\nMy parrot is called Iago", "Keeps a walrus", "Ann: My boat is called Tern"})
	posted := object{"author_id": ann, "content": "Hello", "transport": "websocket"}
	s.want(s.call("POST", messagingAPI+"/channels/"+string(elizago.NewID())+"/messages", posted), 201, string(elizago.PersonID(ann)))
	s.want(s.call("POST", messagingAPI+"/jobs", object{"userId": ann, "content": "[say:Done.]"}), 201, string(elizago.PersonID(ann)))
	s.awaitIdle("Eliza")
	f.branch(0, object{"user": ann, "safety_identifier": "somebody"}).ask(question)
	f.wantPrompt(nil, "walrus", "Tern")

	// A conversation of format 1 goes on in its room.
	f.branch(0, object{"user": "bo"}).add("user", "My locker code is 4711. [say:Noted.]").add("assistant", "Noted.").ask(question)
	if found := s.want(s.call("GET", "/api/memory/"+string(eliza)+"/memories?tableName=messages&search=4711", nil), 200); strings.Count(found.text, "is 4711") != 1 {
		t.Errorf("the conversation was stored again: %s", found.text)
	}

	for user, refusal := range map[string]string{string(eliza): "the agent's own", strings.Repeat("x", 513): "512 bytes"} {
		s.want(f.branch(0, object{"user": user}).add("user", "Hello").submit(), 400, refusal)
	}

	s.want(s.call("GET", "/api/people", nil), 200, `"total":4`, `"userId":"bo"`)
	s.want(s.call("GET", "/api/people?limit=1&offset=1&agentId="+string(eliza), nil), 200, `"hasMore":true`)
	s.want(s.call("GET", annsPath, nil), 200, `"userId":"auth0|ann/1"`, `"names":["Ann"]`, `"lastSeenAt"`, string(eliza))
	s.want(s.call("GET", "/api/people/nobody", nil), 404, "people list")
	s.want(s.call("POST", annsPath+"/links", object{"id": eliza}), 400, "an agent")
	s.want(s.call("POST", annsPath+"/links", object{}), 400, "userId")

	s.peopleCommand(s.succeeds, "bo ", "link", ann, "bo")
	inSession("bo")
	f.wantPrompt([]string{"Keeps a walrus", "Tern"}, "Petrel")
	s.tellAgent("Eliza", "stop")
	s.peopleCommand(s.succeeds, `"userId": "auth0|ann/1"`, "list", "BO", "--json", "--agent", "eliza")
	s.peopleCommand(s.succeeds, "Eliza", "show", "bo")
	s.peopleCommand(s.succeeds, "bo ", "unlink", "bo", ann)
	s.peopleCommand(s.fails, "not linked", "unlink", "bo", ann)
	s.tellAgent("Eliza", "start")
	inSession("bo")
	f.wantPrompt([]string{"4711"}, "walrus", "Tern")
}
