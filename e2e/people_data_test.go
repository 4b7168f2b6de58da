package e2e

import (
	"bytes"
	"encoding/base64"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// peopleCommand runs "elizago people" against the server.
func (s *server) peopleCommand(check func(string, ...string), want string, args ...string) {
	s.Helper()
	own := s.args
	s.args = []string{"--remote-url", s.url}
	check(want, append([]string{"people"}, args...)...)
	s.args = own
}

func TestAPersonIsExportedAndErased(t *testing.T) {
	const userID, name = "iquistgaard@example.com", "Ingeborg"
	reflection := `"[say:<response><facts><fact><claim>User has an axolotl</claim></fact></facts></response>]"`
	s := newServer(t, "OPENAI_EMBEDDING_MODEL=ruler", "CONVERSATION_LENGTH=2").
		withCharacter("a.json", `{"name": "Ada", "plugins": ["probe"], "settings": {"REFLECTION_INTERVAL": 2, "APPROVAL_REQUIRED": "PAY"}, "templates": {"reflectionTemplate": `+reflection+`}}`).
		withCharacter("b.json", `{"name": "Bob", "secrets": {"BOBS_KEY": "hunter2-hunter2"}}`).start()
	her, ada, named := elizago.PersonID(userID), elizago.DeriveID("Ada"), object{"user_display_name": name}
	open := func(agent string) string {
		body := object{"agentId": elizago.DeriveID(agent), "userId": userID, "metadata": object{"hobby": "falconry"}}
		return sessions + "/" + s.want(s.call("POST", sessions, body), 201).str("sessionId")
	}
	say := func(session, text string, files ...object) {
		s.want(s.call("POST", session+"/messages", object{"content": text, "transport": "http", "metadata": named, "attachments": files}), 201)
	}
	upload := func(route, content string) object {
		return object{"url": s.want(s.uploadFile(route, "note.txt", "text/plain", content), 200).str("data.url")}
	}

	s.want(s.call("POST", "/v1/chat/completions", object{"model": "Ada", "user": userID, "messages": []object{
		{"role": "system", "content": "Speak like a pangolin."}, {"role": "user", "content": "[say:Noted.] The okapi"},
	}}), 200)
	session := open("Ada")
	say(session, "[say:A fine zebrafish.] I keep a zebrafish.", upload(s.channelOf(session)+"/upload-media", "A file on the quokka"))
	say(session, "[say:Noted.] And an axolotl.", upload("/api/media/agents/"+string(ada)+"/upload-media", "A file on the jackdaw"))
	say(session, `My email is wombat@example.org [do:UPDATE_CONTACT:{"platform":"email","field":"address","value":"wombat@example.org"}]`)
	say(open("Ada"), `Set a reminder [do:SET_REMINDER:{"text":"feed the kestrel","delay":"PT9H"}]`)
	s.request(open("Ada"), `[do:PAY:{"to":"Gannet"}]`)
	say(open("Bob"), "[say:Noted.] The vicuna knows hunter2-hunter2.")
	s.want(s.call("POST", messagingAPI+"/jobs", object{"agentId": ada, "userId": her, "content": "[say:Noted.] The narwhal"}), 201)
	shared := messagingAPI + "/channels/" + s.want(s.call("POST", messagingAPI+"/channels", object{
		"name": name + " and friends", "type": "DM", "message_server_id": defaultServer, "metadata": object{"createdBy": her},
		"participantCentralUserIds": []elizago.ID{her, user, elizago.DeriveID("Bob")},
	}), 201).str("data.id")
	s.want(s.call("POST", shared+"/messages", object{
		"author_id": her, "content": "[say:A fine ocelot.] I saw an ocelot.", "transport": "http", "metadata": named,
		"attachments": []object{upload(shared+"/upload-media", "A file on the marmoset")},
	}), 201)
	s.want(s.post(shared, "http", "[say:Good.] I saw an albatross."), 201)
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "ocelot"}), 200, "ocelot")
	for _, table := range []string{"facts", "history_summaries"} { // Evaluators give no signal outside the server.
		for strings.Contains(s.want(s.call("GET", agentAt("Ada")+"/memories?tableName="+table, nil), 200).text, `"total":0`) {
		}
	}
	s.awaitIdle("Ada")
	s.tellAgent("Bob", "stop")
	s.want(s.say(open("Ada"), "", "[hold:The tapir.]"), 201)
	<-s.model.held

	words := []string{"zebrafish", "axolotl", "quokka", "jackdaw", "wombat", "kestrel", "Gannet", "vicuna", "narwhal", "pangolin", "okapi", "ocelot", "marmoset", "tapir", "falconry", name, userID, string(her)}
	s.peopleCommand(s.succeeds, "Wrote", "export", userID, "--output", "export.json")
	doc, err := os.ReadFile(filepath.Join(s.dir, "export.json"))
	s.check(err)
	export := s.want(reply{200, string(doc)}, 200, append(words, base64.StdEncoding.EncodeToString([]byte("A file on the marmoset")))...)
	if export.get("usage.total.totalTokens") == nil || strings.Contains(export.text, "albatross") || strings.Contains(export.text, "hunter2") {
		t.Errorf("the export lacks her usage, or has another's words or a secret:\n%s", doc)
	}

	s.peopleCommand(s.fails, "add --yes", "erase", userID)
	s.peopleCommand(s.succeeds, "3 files, 7 rooms, 5 channels, 5 sessions, 1 job", "delete", userID, "--yes")
	s.wantInBackup("albatross", words...)
	if !onPostgres {
		s.wantNotInFiles(filepath.Join(s.dir, ".elizago"), words)
	}
	s.want(s.call("DELETE", "/api/people/"+userID, nil), 404)
	s.want(s.call("DELETE", "/api/people/"+string(ada), nil), 400)
	s.peopleCommand(s.fails, "nobody has the id", "export", userID)
	s.wantLog(shared, "[say:Good.] I saw an albatross.", "Good.")
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "albatross"}), 200, "albatross")
	s.tellAgent("Bob", "start")
	s.want(s.call("GET", agentAt("Bob")+"/memories?roomId="+path.Base(shared), nil), 200, "albatross", `"total":2`)
}

// wantNotInFiles looks at the names and the bytes of all files in a folder.
func (s *server) wantNotInFiles(dir string, words []string) {
	s.check(filepath.WalkDir(dir, func(name string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(name) // A folder has only its name.
		content = append(content, name...)
		for _, word := range words {
			if at := bytes.Index(content, []byte(word)); at >= 0 {
				s.Errorf("%s has %s: %q", name, word, content[max(at-100, 0):min(at+100, len(content))])
			}
		}
		return err
	}))
}

func TestAnErasureEndsTurnsOnOtherNodes(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.start()
	session := a.session("Eliza")
	a.want(a.say(session, "", "[hold:The tapir.]"), 201)
	<-a.model.held
	b.want(b.say(session, "", "[say:The okapi.]"), 201)
	b.want(b.call("DELETE", "/api/people/"+string(user), nil), 200, `"runs":2`, `"pendingAgentIds":[]`)
	a.model.release()
	a.stop()
	b.wantInBackup(string(elizago.DeriveID("Eliza")), "tapir", "okapi", string(user))
}
