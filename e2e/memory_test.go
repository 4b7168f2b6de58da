package e2e

import (
	"net/url"
	"testing"

	"github.com/elizago/elizago"
)

var (
	elizaMemory  = "/api/memory/" + string(elizago.DeriveID("Eliza"))
	elizaRecords = "/api/agents/" + string(elizago.DeriveID("Eliza"))
)

// sessionAndRoom opens a session of a person with Eliza.
func (s *server) sessionAndRoom(person string) (session, room string) {
	s.Helper()
	made := s.want(s.call("POST", sessions, object{"agentId": elizago.DeriveID("Eliza"), "userId": elizago.DeriveID(person)}), 201)
	return sessions + "/" + made.str("sessionId"), made.str("channelId")
}

// runOf returns the id of the run that answered a text.
func (s *server) runOf(session, text string) string {
	s.Helper()
	return s.want(s.say(session, "http", text), 201).str("userMessage.id")
}

func TestMemoriesAreListedAndChanged(t *testing.T) {
	s := newServer(t).start()
	session, room := s.sessionAndRoom("ann")
	first := s.runOf(session, "pelicans [say:One.]")
	s.runOf(session, modelKey+" [say:Two.]")

	for _, path := range []string{elizaMemory + "/memories", elizaRecords + "/memories?channelId=" + room, elizaMemory + "/rooms/" + room + "/memories"} {
		got := s.wantNone(s.want(s.call("GET", path, nil), 200, `"total":4,"hasMore":false`, `"type":"messages"`), modelKey)
		if got.str("data.memories.0.content.text") != "Two." || got.str("data.memories.3.id") != first {
			t.Errorf("%s gave %s", path, got.text)
		}
	}
	for query, fragment := range map[string]string{
		"limit=3": `"total":4,"hasMore":true`, "limit=3&page=2": "pelicans", "search=pelican": "pelicans", "tableName=facts": `"memories":[]`,
		"before=1000": `"total":0`, "from=2020-01-01": `"total":4`, "to=" + url.QueryEscape("Wed Jan 01 2020 01:00:00 GMT+0100 (Central European Time)"): `"total":0`,
	} {
		s.want(s.call("GET", elizaMemory+"/memories?"+query, nil), 200, fragment)
	}
	s.want(s.call("GET", elizaMemory+"/memories?from=soon", nil), 400, "from must be")

	one := elizaMemory + "/memories/" + first
	s.want(s.call("PATCH", one, object{"content": object{"text": "herons", "mood": "calm"}}), 200, `"mood":"calm"`, `"roomId":"`+room)
	s.want(s.call("GET", elizaMemory+"/memories?search=heron", nil), 200, first)
	s.want(s.call("DELETE", one, nil), 200, `"deleted":1`)
	s.wantNone(s.call("GET", elizaRecords+"/logs", nil), "pelicans")
	s.want(s.call("DELETE", one, nil), 404)
	s.want(s.call("PATCH", one, object{}), 404)
}

func TestClearingLeavesNothingInTraces(t *testing.T) {
	s := newServer(t).start()
	session, room := s.sessionAndRoom("ann")
	other, _ := s.sessionAndRoom("bo")
	s.runOf(session, "pelicans [say:One.]")
	s.runOf(other, "herons [say:Two.]")
	underWay := s.sayInBackground(session, "[hold:Three.]")
	<-s.model.held

	s.want(s.call("GET", elizaRecords+"/logs", nil), 200, "pelicans", "herons")
	s.want(s.call("DELETE", elizaMemory+"/memories/all/"+room, nil), 204)
	s.model.release()
	s.want(<-underWay, 201, "Three.")
	for _, path := range []string{"/logs", "/memories"} {
		s.wantNone(s.want(s.call("GET", elizaRecords+path, nil), 200, "herons"), "pelicans")
	}

	s.want(s.call("DELETE", elizaMemory+"/memories", nil), 200, `"deleted":3`)
	s.want(s.call("GET", elizaRecords+"/logs", nil), 200, `"data":[]`)
	s.wantNone(s.want(s.call("GET", elizaRecords+"/runs", nil), 200, `"total":3`), `"traced":true`)
}

func TestRoomsAndGroups(t *testing.T) {
	s := newServer(t).withCharacter("eliza.json", `{"name":"Eliza"}`).withCharacter("bob.json", `{"name":"Bob"}`).start()
	made := s.want(s.call("POST", elizaMemory+"/rooms", object{"name": "Den", "metadata": object{"apiKey": "hush", "price": object{"value": 3}}}), 201, `"type":"DM"`, `"source":"client"`)
	s.wantNone(s.want(s.call("GET", elizaRecords+"/rooms/"+made.str("data.id"), nil), 200, `"worldName":"Den"`, `"value":3`), "hush")
	s.want(s.call("GET", elizaMemory+"/rooms?limit=1&offset=1", nil), 200, `"name":"Den"`, `"total":2,"hasMore":false`)
	s.want(s.call("POST", elizaMemory+"/rooms", object{"name": "Den", "type": "cave"}), 400, "GROUP")

	server := string(elizago.NewID())
	group := "/api/memory/groups/" + server
	s.want(s.call("POST", group, object{"name": "Guild", "agentIds": []elizago.ID{elizago.DeriveID("Bob"), user}}), 404)
	s.want(s.call("POST", group, object{"name": "Guild", "agentIds": []elizago.ID{elizago.DeriveID("Bob")}}), 201, `"data":[{"id"`)
	s.want(s.call("POST", group, object{"name": "Guild"}), 201, `"data":{"worldId":"`+server)
	// The room has the id that ElizaOS derives for each agent.
	room := s.want(s.call("GET", elizaMemory+"/rooms/"+server, nil), 200, `"messageServerId":"`+server).str("data.id")

	session, _ := s.sessionAndRoom("ann")
	s.want(s.call("PATCH", elizaMemory+"/memories/"+s.runOf(session, "pelicans"), object{"roomId": room}), 200)
	s.want(s.call("GET", elizaMemory+"/memories?channelId="+server, nil), 200, "pelicans")
	// An agent that is stopped loses the world too, but never its own.
	s.want(s.call("POST", agentAt("Eliza")+"/stop", nil), 200)
	s.want(s.call("DELETE", group+"/memories", nil), 200, `"deleted":1`)
	s.want(s.call("DELETE", group, nil), 204)
	s.want(s.call("DELETE", "/api/memory/groups/"+string(elizago.DeriveID("Eliza")), nil), 400, "own world")
	s.want(s.call("POST", agentAt("Eliza")+"/start", nil), 200)
	s.wantNone(s.call("GET", "/api/agents/worlds", nil), "Guild")
	s.want(s.call("GET", elizaMemory+"/rooms/"+room, nil), 404)
	s.want(s.call("DELETE", group, nil), 404)
}

func TestWorldsKeepTheirSecrets(t *testing.T) {
	s := newServer(t).withCharacter("eliza.json", `{"name":"Eliza"}`).withCharacter("bob.json", `{"name":"Bob"}`).start()
	const cipher = "00112233445566778899aabbccddeeff:00112233445566778899aabbccddeeff"
	secrets := []string{"hush", "73519", cipher, modelKey}
	made := s.wantNone(s.call("POST", elizaRecords+"/worlds", object{"name": "Guild", "metadata": object{
		"secrets": object{"a": []any{"hush", 73519}}, "botToken": "hush", "imported": cipher, "note": "uses " + modelKey, "db": "postgres://u:hush@db/x",
		"settings": object{
			"WALLET": object{"name": "Wallet", "secret": true, "value": "hush-of-the-wallet"},
			"PIN":    object{"name": "Pin", "value": 73519},
			"MOTTO":  object{"name": "Motto", "secret": false, "value": "Onward"},
		},
	}}), secrets...)
	id := s.want(made, 201, "Onward").str("data.world.id")
	world := elizaRecords + "/worlds/" + id

	// What was masked is sent back, now declared to be no secret.
	shown := made.get("data.world.metadata").(object)
	for _, setting := range shown["settings"].(object) {
		setting.(object)["secret"] = false
	}
	s.wantNone(s.want(s.call("PATCH", world, object{"name": "Club", "metadata": shown}), 200, `"name":"Club"`), secrets...)
	changed := s.wantNone(s.call("PATCH", world, object{"settings": object{"MOTTO": "Upward", "WALLET": "hush-anew", "theme": "dark"}}), secrets...)
	if changed.str("data.settings.MOTTO.value") != "Upward" || changed.str("data.settings.WALLET.value") != "[redacted]" || changed.str("data.settings.theme") != "dark" {
		t.Errorf("settings: %s", changed.text)
	}

	bobWorlds := "/api/agents/" + string(elizago.DeriveID("Bob")) + "/worlds"
	s.want(s.call("POST", bobWorlds, object{"worldId": id}), 201, `"name":"Club"`, `"metadata":{}`)
	s.want(s.call("POST", bobWorlds, object{"worldId": user}), 404)
	s.want(s.call("POST", bobWorlds, object{}), 400, "name")
	s.stop()
	s.wantNone(s.want(s.start().call("GET", "/api/agents/worlds", nil), 200, `"total":4`, "Upward"), secrets...)
}
