package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestAFileAndTheAPIKeepEachOthersEdits(t *testing.T) {
	s := newServer(t).withEditedAda()
	s.want(s.call("PATCH", agentAt("Ada"), `{"bio": ["Sails.", "Reads.", "Knits."], "system": "From the API."}`), 200)
	s.lay("ada.json", `{"name": "Ada", "bio": ["Rows.", "Reads."], "settings": {"MOOD": "calm"}}`)
	s.startAgain().wantAdasEdits(`["Rows.","Reads.","Knits."]`, `"MOOD":"calm"`, "From the API.")
	s.startAgain().wantPrompt(s.session("Ada"), "Knits.")
	s.stop()

	d := s.develop().listening()
	s.want(s.call("PATCH", agentAt("Ada"), `{"topics": ["tides"]}`), 200)
	s.save("ada.json", `{"name": "Ada", "bio": ["Rows."], "system": "From the file."}`)
	d.await("Reloaded", "replaces what was set over the API", "at=system")
	if got := s.wantAdasEdits(`["Rows.","Knits."]`, "tides", "From the file."); strings.Contains(got.text, "MOOD") {
		t.Errorf("a setting that left the file has stayed: %s", got.text)
	}
}

func TestAFileTakesOverAnAgentOfFormat1WithItsSecrets(t *testing.T) {
	eachFormat1(t, "testdata/format1", func(s *server) {
		s.withCharacter("bob.json", `{"name": "Bob", "bio": "Mends sails."}`).start()
		s.want(s.call("GET", agentAt("Bob"), nil), 200, `["Mends sails."]`, "NET_KEY")
	})
}

func TestANewNameKeepsTheAgentOrSaysHowTo(t *testing.T) {
	s := newServer(t)
	s.succeeds("ada.json", "create", "ada", "--type", "agent")
	var created elizago.Character
	s.check(json.Unmarshal([]byte(s.read("ada.json")), &created))
	s.args = []string{"--character", "ada.json"}
	s.succeeds("Noted.", "chat", "--message", "[say:Noted.] I keep bees.")
	s.lay("ada.json", strings.ReplaceAll(s.read("ada.json"), "Ada", "Adele"))
	s.succeeds("Yes.", "chat", "--message", "[say:Yes.]")
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "Adele") || !strings.Contains(prompt, "I keep bees.") {
		t.Errorf("the renamed agent's prompt is:\n%s", prompt)
	}

	s.lay("ada.json", `{"name": "Bea"}`)
	s.start().wantInLog("Bea is a new agent", "go on as Adele", "id to "+string(created.ID))
}

// vault has a secret whose name does not give it away.
func vault() elizago.Plugin {
	return elizago.Plugin{Name: "vault", Parameters: []elizago.Parameter{{Name: "COMBINATION", Sensitive: true}}}
}

func TestASensitiveSettingIsMaskedWhileItsAgentIsStopped(t *testing.T) {
	s := newServer(t, trustSetting+"=true").on("node")
	s.lay("safe/package.json", `{"main": "index.mjs", "agentConfig": {"pluginParameters": {"DIAL": {"sensitive": true}, "TUMBLERS": {"sensitive": true}}}}`)
	s.lay("safe/index.mjs", `console.error("the dial is", process.env.DIAL); export default { name: "safe" }`)
	ada := `{"name": "Ada", "plugins": ["./safe"], "Secrets": {"A": "hidden-4"}, "settings": {"DIAL": "hidden-1", "TUMBLERS": {"first": 90210731}, "FEED": "https://feed.example/?api_key=hidden-2", "MOOD": "calm"}}`
	bob, _ := json.Marshal(object{"name": "Bob", "plugins": []string{installed(t, "vault-child")}, "settings": object{"COMBINATION": "hidden-3", "MOOD": "calm"}})
	wantMasked := func(text string) {
		t.Helper()
		if strings.Contains(text, "hidden") || strings.Contains(text, "90210731") || !strings.Contains(text, "[redacted]") {
			t.Fatalf("got %s", text)
		}
	}
	s.start()
	for name, character := range map[string]string{"Ada": ada, "Bob": string(bob)} {
		checked, err := s.command("check", "--json", s.lay(name+".json", character)).Output()
		s.check(err)
		wantMasked(string(checked))
		wantMasked(s.want(s.createAgent(character), 201).text)
		s.tellAgent(name, "start")
		s.tellAgent(name, "stop")
	}
	s.startAgain()
	for _, name := range []string{"Ada", "Bob"} {
		shown := s.want(s.call("GET", agentAt(name), nil), 200, `"MOOD":"calm"`)
		wantMasked(shown.text)
		wantMasked(s.want(s.call("PATCH", agentAt(name), shown.get("data")), 200).text)
		wantMasked(s.want(s.call("PATCH", agentAt(name), `{"plugins": null}`), 200).text)
		s.succeeds("Saved", "agent", "get", "--name", name, "--output", "saved"+name, "--remote-url", s.url)
		wantMasked(s.read("saved" + name + ".json"))
	}
	s.wantInLog("the dial is")
	wantMasked(s.log.String())
}

func TestARestoreRunsTheAgentsThatRan(t *testing.T) {
	first := newServer(t).withCharacter("cy.json", `{"name": "Cy"}`).start()
	first.args = nil
	first.withCharacter("bob.json", `{"name": "Bob"}`).stop()
	first.withEditedAda().tellAgent("Bob", "stop")
	first.args = nil
	backup := filepath.Join(t.TempDir(), "backup.zip")
	first.succeeds("Wrote", "backup", backup)
	first.stop()
	first.check(os.RemoveAll(first.dir))

	second := serverFor(t, first.model)
	second.succeeds("Restored", "restore", backup)
	second.succeeds("Hello.", "chat", "--message", "[say:Hello.]")
	second.start().wantAgents("Ada active, Bob inactive, Cy inactive")
	second.wantPrompt(second.session("Ada"), "Sails.")
	second.startAgain().wantAgents("Ada active, Bob inactive, Cy inactive")
}
