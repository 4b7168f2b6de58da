package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
)

const trustSetting = "SERVER_TRUST_CHARACTERS"

func agentAt(name string) string { return "/api/agents/" + string(elizago.DeriveID(name)) }

func (s *server) createAgent(character string) reply {
	return s.call("POST", "/api/agents", `{"characterJson": `+character+`}`)
}

func (s *server) tellAgent(name, order string) {
	s.Helper()
	s.want(s.call("POST", agentAt(name)+"/"+order, nil), 200)
}

// wantAgents takes them as "Ada active, Bob inactive".
func (s *server) wantAgents(want string) {
	s.Helper()
	var got []string
	for _, agent := range s.want(s.call("GET", "/api/agents", nil), 200).get("data.agents").([]any) {
		got = append(got, fmt.Sprint(agent.(object)["name"], " ", agent.(object)["status"]))
	}
	if strings.Join(got, ", ") != want {
		s.Fatalf("the agents are %q, want %q", got, want)
	}
}

func (s *server) startAgain() *server {
	s.Helper()
	s.stop()
	return s.start()
}

func (s *server) lay(name, text string) string {
	path := filepath.Join(s.dir, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *server) wantPrompt(session, fragment string) {
	s.Helper()
	s.want(s.say(session, "http", "[say:Yes.]"), 201, "Yes.")
	if !strings.Contains(s.model.lastPrompt(), fragment) {
		s.Fatalf("the prompt lacks %q:\n%s", fragment, s.model.lastPrompt())
	}
}

func TestAnAgentsLifeOutlastsTheProcess(t *testing.T) {
	s := newServer(t).start()
	s.want(s.createAgent(`{"name": "Ada", "lore": ["Once a sailor."], "modelProvider": "openai"}`), 201, string(elizago.DeriveID("Ada")), "plugin-openai")
	s.want(s.call("POST", "/api/agents", `{"agent": {"name": "Bob", "status": "active"}}`), 201)
	s.want(s.createAgent(`{"name": "Ada", "bio": "Another."}`), 201, "Once a sailor.")
	s.wantAgents("Eliza active, Ada inactive, Bob inactive")

	s.want(s.call("POST", agentAt("Ada")+"/start", nil), 200, `"name":"Ada","status":"active"`)
	session := s.session("Ada")
	s.wantPrompt(session, "Once a sailor.")
	s.kill()
	s.start().wantAgents("Ada active, Eliza active, Bob inactive")
	s.wantPrompt(session, "Once a sailor.")

	s.tellAgent("Ada", "stop")
	s.tellAgent("Eliza", "stop")
	s.startAgain().wantAgents("Ada inactive, Bob inactive, Eliza inactive")

	s.tellAgent("Ada", "start")
	var files []string
	for _, folder := range []string{"uploads/agents", "generated", "plugins"} {
		files = append(files, s.lay(filepath.Join(".elizago", folder, string(elizago.DeriveID("Ada")), "a.txt"), "a"))
	}
	channel := s.call("GET", session, nil).str("channelId")
	s.want(s.call("DELETE", agentAt("Ada"), nil), 204)
	for _, path := range []string{agentAt("Ada"), session, "/api/messaging/channels/" + channel + "/details"} {
		s.want(s.call("GET", path, nil), 404)
	}
	for _, file := range files {
		if _, err := os.Stat(filepath.Dir(file)); err == nil {
			t.Errorf("%s is still there", file)
		}
	}

	s.want(s.call("DELETE", agentAt("Eliza"), nil), 204)
	s.startAgain().wantAgents("Bob inactive")
	s.want(s.call("DELETE", agentAt("Bob"), nil), 204)
	s.wantAgents("")
	s.startAgain().wantAgents("Eliza active")
}

func TestBadRequestsAboutAgentsAreExplained(t *testing.T) {
	s := newServer(t).start()
	s.want(s.call("POST", "/api/agents", `{}`), 400, "CREATE_ERROR", "characterJson")
	s.want(s.createAgent(`{"topics": {}}`), 400, "no name", "topics")
	s.want(s.createAgent(`{"name": "Ada", "id": "../x"}`), 400, "not a UUID")
	s.want(s.createAgent(`{"name": "Ada", "secrets": {"KEY": "[redacted]"}}`), 400, "secrets.KEY")
	s.want(s.call("PATCH", agentAt("Eliza"), object{"id": user}), 400, "cannot change")
	s.want(s.call("PATCH", agentAt("Eliza"), `{"name": null}`), 400, "no name")
	s.want(s.call("PATCH", agentAt("Eliza"), `{"settings": 1}`), 400, "settings")
	for _, route := range []string{"GET ", "PATCH ", "DELETE ", "POST /start", "POST /stop", "GET /panels"} {
		method, rest, _ := strings.Cut(route, " ")
		s.want(s.call(method, agentAt("Nobody")+rest, nil), 404, "NOT_FOUND")
		s.want(s.call(method, "/api/agents/nobody"+rest, nil), 400, "INVALID_ID")
	}
	s.want(s.createAgent(`{"name": "Ada", "settings": {"PLANNER": "json"}}`), 201)
	s.want(s.call("POST", agentAt("Ada")+"/start", nil), 422, "START_ERROR", "PLANNER must be")
	s.wantAgents("Eliza active, Ada inactive")
}

func TestAChangeHoldsUntilTheFileChangesThere(t *testing.T) {
	s := newServer(t).withCharacter("ada.json", `{"name": "Ada", "system": "From the file."}`).start()
	session := s.session("Ada")
	s.want(s.call("PATCH", agentAt("Ada"), `{"name": "Adele", "system": "From the API."}`), 200, string(elizago.DeriveID("Ada")), `"status":"active"`)
	s.wantPrompt(session, "From the API.")
	s.tellAgent("Ada", "stop")
	s.startAgain().wantAgents("Adele active")
	s.wantPrompt(session, "From the API.")

	s.lay("ada.json", `{"name": "Ada", "system": "From the new file."}`)
	s.startAgain().wantPrompt(session, "From the new file.")
	s.wantInLog("replaces what was set over the API")
}

func TestAChangeMergesSettingsAndKeepsSecrets(t *testing.T) {
	s := newServer(t).start()
	s.want(s.createAgent(`{"name": "Ada", "bio": ["One.", "Two."], "plugins": ["probe"], "settings": {
		"voice": {"pitch": 1, "pace": 2}, "old": {"a": 1}, "DB": "postgres://ada:hidden-password@db/ada", "CHANNEL": 1234567890123456789,
		"secrets": {"PROBE_KEY": "hidden-key", "GONE": "hidden-too"}}}`), 201)
	changed := s.want(s.call("PATCH", agentAt("Ada"), `{"bio": "Three.", "settings": {"voice": {"pace": null, "tone": 3}, "old": {"a": null}, "secrets": {"GONE": null}}}`),
		200, `"bio":["Three."]`, `"voice":{"pitch":1,"tone":3}`, `"secrets":{"PROBE_KEY":"[redacted]"}`, "1234567890123456789")
	if strings.Contains(changed.text, "hidden") || changed.get("data.settings.old") != nil {
		t.Errorf("got %s", changed.text)
	}

	// All that was shown goes back, with a setting that makes the plugin quote its key.
	s.tellAgent("Ada", "start")
	shown := changed.get("data").(object)
	shown["system"] = "Changed."
	s.want(s.call("PATCH", agentAt("Ada"), shown), 200, "Changed.", "ada:xxxxx@db")
	shown["settings"].(object)["PROBE_BROKEN"] = true
	if failed := s.want(s.call("PATCH", agentAt("Ada"), shown), 422, "UPDATE_ERROR", "runs as it was", "cannot log in"); strings.Contains(failed.text, "hidden") {
		t.Errorf("got %s", failed.text)
	}
	s.wantPrompt(s.session("Ada"), "Changed.")
	s.startAgain().wantAgents("Ada active, Eliza active")
}

func TestMessagesAreAnsweredWhileAnAgentRestarts(t *testing.T) {
	s := newServer(t).start()
	var (
		senders sync.WaitGroup
		done    atomic.Bool
	)
	defer senders.Wait()
	defer done.Store(true)
	for range 4 {
		session := s.session("Eliza")
		senders.Go(func() {
			for !done.Load() {
				if got := s.say(session, "http", "[say:Here.]"); got.str("agentResponse.text") != "Here." {
					t.Errorf("got %d %s", got.status, got.text)
					return
				}
			}
		})
	}
	for i := range 8 {
		s.want(s.call("PATCH", agentAt("Eliza"), object{"system": fmt.Sprint(i)}), 200)
	}
}

func TestATurnThatOutlastsARestartIsAnsweredAfterIt(t *testing.T) {
	s := newServer(t, "SHUTDOWN_TIMEOUT_MS=0").start()
	session := s.session("Eliza")
	s.want(s.say(session, "websocket", "[hold:Late.]"), 201)
	<-s.model.held
	s.want(s.call("PATCH", agentAt("Eliza"), `{"system": "Restarted."}`), 200)
	s.model.release()
	s.wantPrompt(session, "Restarted.")
	if history := s.history(session); !slices.Equal(history, []string{"[hold:Late.]", "Late.", "[say:Yes.]", "Yes."}) {
		t.Errorf("the history is %q", history)
	}
}

func TestAgentsAreManagedAllAtOnce(t *testing.T) {
	s := newServer(t).start()
	var clients sync.WaitGroup
	for i := range 12 {
		name := fmt.Sprint("Agent", i%3)
		clients.Go(func() {
			for _, got := range []reply{
				s.createAgent(`{"name": "` + name + `"}`), s.call("POST", agentAt(name)+"/start", nil), s.call("GET", "/api/agents", nil),
				s.call("PATCH", agentAt(name), object{"system": fmt.Sprint(i)}), s.call("POST", agentAt(name)+"/stop", nil), s.call("DELETE", agentAt(name), nil),
			} {
				if got.status/100 != 2 && got.status != 404 {
					t.Errorf("got %d %s", got.status, got.text)
				}
			}
		})
	}
	clients.Wait()
	s.wantAgents("Eliza active")
}

func TestStoppingAnAgentEndsItsChildren(t *testing.T) {
	withEachUnrulyChild(t, nil, func(s *server) {
		bobs := s.session("Bob")
		first, second := s.pid(s.session("Ada"), "PID"), s.pid(bobs, "PID")
		s.tellAgent("Ada", "stop")
		awaitEnd(first)
		if s.pid(bobs, "PID") != second {
			s.Error("another agent's child was restarted")
		}
	})
}

// reporter is a plugin that tells what it was given.
const reporter = `export default { name: "reporter", routes: [
	{ type: "GET", path: "/page", name: "Report", public: true, handler: async (_, res, runtime) => res.json({
		variables: Object.keys(process.env), named: process.env.REPORTER_MOOD, key: runtime.getSetting("REPORTER_" + "KEY"),
		knowledge: runtime.character.knowledge }) },
	{ type: "GET", path: "/private", name: "Private", handler() {} }] }`

func TestAFileAgentKeepsItsPathsAndPlugins(t *testing.T) {
	s := newServer(t).on("node")
	s.lay("agents/reporter.mjs", reporter)
	s.withCharacter("agents/ada.json", `{"name": "Ada", "plugins": ["./reporter.mjs"], "secrets": {"REPORTER_KEY": "hidden-key"}}`).start()
	s.args = nil
	s.startAgain().wantAgents("Eliza active, Ada inactive")
	s.tellAgent("Ada", "start")

	shown := s.call("GET", agentAt("Ada"), nil).get("data").(object)
	shown["system"] = "Changed."
	s.want(s.call("PATCH", agentAt("Ada"), shown), 200)
	panels := s.want(s.call("GET", agentAt("Ada")+"/panels", nil), 200, `[{"name":"Report","path":"`+agentAt("Ada")+`/plugins/reporter/page?agentId=`)
	if len(panels.get("data").([]any)) != 1 {
		t.Errorf("got %s", panels.text)
	}
	s.want(s.call("GET", panels.str("data.0.path"), nil), 200, "hidden-key")
	s.want(s.call("PATCH", agentAt("Ada"), `{"plugins": ["./reporter.mjs", "./other.mjs"]}`), 403, "./other.mjs")

	s.stop()
	chat := s.command("chat", "--message", "[say:Alone.]")
	chat.Env = append(chat.Env, "LOG_LEVEL=info", "PLUGIN_RUNTIME=absent")
	if output, err := chat.CombinedOutput(); err != nil || strings.Contains(string(output), "Ada") {
		t.Errorf("chat tried another agent: %v\n%s", err, output)
	}
}

func TestCharactersFromTheAPIAreNotTrusted(t *testing.T) {
	s := newServer(t).on("node")
	s.lay("package.json", `{"dependencies": {"reporter": "1"}}`)
	s.lay("node_modules/reporter/package.json", `{"main": "index.mjs"}`)
	s.lay("node_modules/reporter/index.mjs", reporter)
	s.lay("bob.json", `{"name": "Bob", "plugins": ["./node_modules/reporter/index.mjs"]}`)
	s.start()
	byPath := object{"characterPath": "bob.json"}
	risky := `{"name": "Cy", "settings": {"KNOWLEDGE_PATH": "docs"}}`
	s.want(s.call("POST", "/api/agents", byPath), 403, "UNTRUSTED_CHARACTER", trustSetting)
	s.want(s.createAgent(risky), 403, "KNOWLEDGE_PATH", trustSetting)
	s.want(s.call("PATCH", agentAt("Eliza"), object{"settings": object{"OPENAI_BASE_URL": s.model.URL}}), 403, "could send OPENAI_API_KEY")

	s.want(s.createAgent(`{"name": "Ada", "plugins": ["reporter"], "knowledge": ["Makefile"], "settings": {"REPORTER_MOOD": "calm", "UNHEARD_OF": "x"}}`), 201)
	s.tellAgent("Ada", "start")
	if report := s.want(s.call("GET", "/reporter/page", nil), 200, `"named":"calm"`, `["Makefile\n"]`); strings.Contains(report.text, "UNHEARD_OF") {
		t.Errorf("a setting that the plugin does not name is in its environment: %s", report.text)
	}

	// An address of one's own needs a key of one's own, each time.
	own := object{"OPENAI_BASE_URL": s.model.URL + "/v1", "OPENAI_API_KEY": "own-key"}
	s.want(s.call("PATCH", agentAt("Ada"), object{"secrets": own}), 200)
	s.want(s.call("PATCH", agentAt("Ada"), `{"secrets": {"OPENAI_API_KEY": null}}`), 403, "could send")
	own["OPENAI_BASE_URL"] = s.model.URL + "/v2"
	s.want(s.call("PATCH", agentAt("Ada"), object{"secrets": object{"OPENAI_BASE_URL": own["OPENAI_BASE_URL"]}}), 403, "could send")
	s.want(s.call("PATCH", agentAt("Ada"), object{"secrets": own}), 200)

	untrusting := s.env
	s.env = append(slices.Clip(s.env), trustSetting+"=true")
	s.startAgain().want(s.call("POST", "/api/agents", byPath), 201, "Bob")
	s.want(s.call("POST", "/api/agents", object{"characterPath": "absent.json"}), 400, "absent.json")
	s.want(s.createAgent(risky), 201)
	s.tellAgent("Bob", "start")
	s.tellAgent("Cy", "start")

	s.env = untrusting
	s.startAgain().wantAgents("Ada active, Bob active, Eliza active, Cy inactive")
	s.want(s.call("POST", agentAt("Cy")+"/start", nil), 403, trustSetting)
}

func TestAGoPluginTellsTheOperatorsSettingsFromTheAPIs(t *testing.T) {
	for kind, load := range map[string]func(*server){
		"linked":   func(s *server) { s.program, s.args = "elizago-conform", append(s.args, "--plugin", "conformance") },
		"Go child": func(s *server) { s.withPlugin(installed(s.T, "conformance-child")) },
	} {
		t.Run(kind, func(t *testing.T) {
			s := newServer(t).withCharacter("ada.json", `{"name": "Ada", "settings": {"MOOD": "calm"}}`)
			load(s)
			s.start().want(s.call("PATCH", agentAt("Ada"), object{"settings": object{"MOOD": "bold"}}), 200)
			s.want(s.say(s.session("Ada"), "http", "[do:MOOD:{}]"), 201, "bold, given as calm")

			s.env = append(s.env, trustSetting+"=true")
			s.startAgain().want(s.say(s.session("Ada"), "http", "[do:MOOD:{}]"), 201, "bold, given as bold")
		})
	}
}

func TestTheAgentCommandManagesAServer(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN=the-token").start()
	s.header.Set("X-API-KEY", "the-token")
	run := func(line string, succeeds bool, fragments ...string) {
		t.Helper()
		output, err := s.command(append(strings.Fields("agent "+line), "--remote-url", s.url)...).CombinedOutput()
		for _, fragment := range fragments {
			if (err == nil) != succeeds || !strings.Contains(string(output), fragment) || strings.Contains(string(output), "hidden") {
				t.Fatalf("agent %s: %v\n%s\nwant %q", line, err, output, fragment)
			}
		}
	}
	web := httptest.NewServer(http.FileServer(http.Dir(s.dir)))
	defer web.Close()
	s.lay("ada.json", `{"name": "Ada", /* 0.x */ "lore": ["Once a sailor."], "secrets": {"KEY": "hidden-key"}}`)
	s.lay("bob.json", `{"name": "Bob"}`)
	s.lay("change.json", `{"topics": ["tides"],}`)

	run("list --auth-token wrong", false, "refused the token", "--auth-token")
	run("start --path ada.json", true, "Started Ada")
	run("start --path ada.json", true, "has Ada already")
	run("s --remote-character "+web.URL+"/bob.json", true, "Started Bob")
	run("start --remote-character "+web.URL+"/absent.json", false, "404")
	run("stop --name bob", true, "Stopped Bob")
	run("ls", true, "2  Bob    "+string(elizago.DeriveID("Bob"))+"  inactive")
	run("list --json", true, `"Name": "Ada"`, `"Status": "active"`)
	run("start -n 2", true, "Started Bob")
	run(`set -n Ada --config {"system":"Brief."}`, true, "Changed Ada")
	run("set -n Ada --file change.json", true, "Changed Ada")
	run(`set -n Ada --config {"plugins":["./a.js"]}`, false, trustSetting)
	run("set -n Ada --config {", false, "--config is not valid JSON")
	run("get -n "+string(elizago.DeriveID("Ada")), true, "Brief.", "tides", "Once a sailor.", "KEY=[redacted]")
	run("get -n Ada --json", true, `"system": "Brief."`)
	run("get -n Ada --output saved", true, "Saved saved.json")
	run("set -n Ada --file saved.json", true, "Changed Ada")
	run("get -n Eliza --output", true, "Saved Eliza.json")
	run("get -n Eliza --output", false, "name another file")
	run("get -n Nobody", false, "elizago agent list")

	s.want(s.say(s.session("Ada"), "http", "[say:Yes.]"), 201)
	run("clear-memories -n Ada", true, "Deleted 2 memories of Ada")
	run("rm -n Bob", true, "Removed Bob")
	run("stop --all", true, "Stopped Ada", "Stopped Eliza")
	s.wantAgents("Ada inactive, Eliza inactive")

	s.env = nil
	run("list", false, "wants a token")
	s.stop()
	run("list", false, "no server answers at "+s.url, "elizago start")
}
