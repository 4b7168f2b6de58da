package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// unpackedBackup returns the files of a new backup by name.
func (s *server) unpackedBackup() map[string][]byte {
	s.Helper()
	file, args := filepath.Join(s.TempDir(), "backup.zip"), s.args
	s.args = nil
	s.succeeds("Wrote", "backup", file)
	s.args = args
	archive, err := zip.OpenReader(file)
	s.check(err)
	defer archive.Close()
	files := map[string][]byte{}
	for _, entry := range archive.File {
		content, err := entry.Open()
		s.check(err)
		files[entry.Name], err = io.ReadAll(content)
		s.check(err)
	}
	return files
}

// wantInBackup looks for words in its raw bytes. An index may keep the first letter of a word apart.
func (s *server) wantInBackup(kept string, gone ...string) {
	s.Helper()
	files := s.unpackedBackup()
	if !bytes.Contains(files["elizago.db"], []byte(kept)) {
		s.Errorf("the backup lacks %q", kept)
	}
	for name, content := range files {
		for _, word := range gone {
			if at := bytes.Index(content, []byte(word[1:])); at >= 0 {
				s.Errorf("%s has %s: %q", name, word, content[max(at-100, 0):min(at+100, len(content))])
			}
		}
	}
}

func TestWhatIsDeletedLeavesNoTrace(t *testing.T) {
	s := newServer(t, "OPENAI_EMBEDDING_MODEL=ruler").withCharacter("a.json", `{"name": "Ada"}`).withCharacter("b.json", `{"name": "Bob"}`).start()
	say := func(channel, word string) string {
		file := s.want(s.uploadFile(channel+"/upload-media", "note.txt", "text/plain", "A file on the "+word), 200).str("data.url")
		body := object{"author_id": user, "content": "[say:Noted.] The " + word, "transport": "http", "attachments": []object{{"url": file}}}
		return s.want(s.call("POST", channel+"/messages", body), 201).str("userMessage.id")
	}
	kept, cleared, deleted, bobs := s.channel("DM", "Ada"), s.channel("DM", "Ada"), s.channelOf(s.session("Ada")), s.channelOf(s.session("Bob"))
	say(kept, "albatross")
	message := say(kept, "zebrafish")
	say(cleared, "quokka")
	say(deleted, "jackdaw")
	say(bobs, "wombat")
	job := func(agent, word string) string {
		body := object{"agentId": elizago.DeriveID(agent), "userId": user, "content": "[say:Noted.] The " + word}
		id := s.want(s.call("POST", messagingAPI+"/jobs", body), 201).str("jobId")
		s.awaitIdle(agent)
		return id
	}
	room, memory := job("Ada", "kestrel"), job("Ada", "gannet")
	job("Bob", "vicuna")
	// Words are indexed when somebody searches.
	s.want(s.call("POST", messagingAPI+"/messages/search", object{"query": "jackdaw"}), 200, "jackdaw")
	s.want(s.call("GET", agentAt("Ada")+"/memories?search=quokka", nil), 200, "quokka")

	s.want(s.call("DELETE", kept+"/messages/"+message, nil), 204)
	s.want(s.call("DELETE", cleared+"/messages", nil), 204)
	s.want(s.call("DELETE", deleted, nil), 204)
	s.want(s.call("DELETE", agentAt("Ada")+"/memories/all/"+room, nil), 204)
	s.want(s.call("DELETE", agentAt("Ada")+"/memories/"+memory, nil), 200)
	s.want(s.call("DELETE", agentAt("Bob"), nil), 204)
	s.want(s.call("GET", agentAt("Ada")+"/memories?search=quokka+zebrafish+jackdaw+kestrel+gannet", nil), 200, `"memories":[]`)
	s.wantInBackup("albatross", "zebrafish", "quokka", "jackdaw", "wombat", "kestrel", "gannet", "vicuna")
}

func TestADeletedDocumentLeavesNoTrace(t *testing.T) {
	s := newServer(t).withCharacter("ada.json", `{"name": "Ada", "plugins": ["knowledge"]}`)
	s.program = "elizago-keyed"
	documents := agentAt("Ada") + "/plugins/knowledge/documents"
	s.start()
	upload := s.want(s.uploadFile(documents, "tank.txt", "text/plain", "The aquarium holds a zebrafish."), 200)
	s.want(s.say(s.session("Ada"), "http", "[say:Yes.] What is in the aquarium?"), 201)
	if !strings.Contains(s.model.lastPrompt(), "zebrafish") {
		t.Fatal("the document is not in the prompt")
	}
	s.want(s.call("DELETE", documents+"/"+upload.str("data.0.id"), nil), 204)
	s.wantInBackup("aquarium", "zebrafish")
}

func TestAFactGoesWithItsMessage(t *testing.T) {
	var answer strings.Builder
	for _, claim := range []string{"User keeps a zebrafish", "User plays the xylophone", "User breeds quokkas", "User paints albatrosses"} {
		answer.WriteString("<fact><claim>" + claim + "</claim></fact>")
	}
	character := `{"name": "Ada", "templates": {"reflectionTemplate": "[say:<response><facts>` + answer.String() + `</facts><relationships><relationship>` +
		`<sourceEntityId>` + string(user) + `</sourceEntityId><targetEntityId>Ada</targetEntityId><tags>zebrafish</tags></relationship></relationships></response>]"}}`
	s := newServer(t, "REFLECTION_INTERVAL=4").withCharacter("ada.json", character).start()
	channel := s.channel("DM", "Ada")
	var ids []string
	for _, text := range []string{"I keep a zebrafish.", "I play the xylophone.", "I breed quokkas.", "I paint albatrosses."} {
		ids = append(ids, s.want(s.post(channel, "http", text), 201).str("userMessage.id"))
	}
	for reflected := false; !reflected; { // Its task goes when all is stored.
		reflected = strings.Contains(s.call("GET", agentAt("Ada")+"/memories?tableName=facts", nil).text, `"total":4`) &&
			!strings.Contains(s.call("GET", agentAt("Ada")+"/tasks", nil).text, "REFLECTION")
	}

	s.want(s.call("PATCH", messagingAPI+"/messages/"+ids[1], object{"content": "I play the flute."}), 200)
	s.want(s.call("DELETE", channel+"/messages/"+ids[2], nil), 204)
	s.tellAgent("Ada", "stop")
	s.want(s.call("DELETE", channel+"/messages/"+ids[0], nil), 204)
	s.tellAgent("Ada", "start")
	s.wantPrompt(s.session("Ada"), "User paints albatrosses")
	if prompt := s.model.lastPrompt(); strings.Count(prompt, "- User ") != 1 {
		t.Errorf("the prompt has a fact whose message is gone:\n%s", prompt)
	}
	s.wantInBackup("albatross", "zebrafish", "xylophone", "quokka")
}
