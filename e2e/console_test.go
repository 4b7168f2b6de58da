package e2e

import (
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/cli"
	"github.com/elizago/elizago/plugins/knowledge"
)

const observatory = "clients/console/observatory.mjs"

// consoleProgram is "elizago-keyed", which has a plugin that cannot start without its key.
func consoleProgram() {
	keyed := elizago.Plugin{Name: "keyed", Parameters: []elizago.Parameter{{Name: "VAULT_KEY", Required: true, Sensitive: true}}}
	cli.Main(probe(), knowledge.Plugin(), keyed)
}

// The routes that ElizaOS lacks and the console reads.
func TestConsoleRoutes(t *testing.T) {
	s := newServer(t).withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe", "@acme/plugin-absent"]}`)
	s.program = "elizago-keyed"
	s.on("node").withPlugin(observatory).start()
	run := func(name string, test func(*server)) {
		t.Run(name, func(t *testing.T) {
			test(&server{T: t, model: s.model, url: s.url, header: s.header})
		})
	}
	run("direct calls", directCallsAreListed)
	run("cancel", aRunIsCancelled)
	run("usage", usageIsCounted)
	run("tasks", tasksAreListedAndDeleted)
	run("check", aChangeIsChecked)
	run("participant", channelsAreListedByParticipant)
	run("start", aFailedStartIsReported)
	// Last, as it restarts the plugin, whose init then schedules its task again.
	run("plugins", pluginsAreReported)
}

func (s *server) postCall(channel string, call any, changes object) reply {
	body := object{"author_id": user, "content": "/call", "transport": "http", "call": call, "metadata": object{"targetAgentId": elizago.DeriveID("Eliza")}}
	maps.Copy(body, changes)
	return s.call("POST", channel+"/messages", body)
}

func directCallsAreListed(s *server) {
	channel := s.channel("DM", "Eliza")
	s.want(s.postCall(channel, object{"action": "pay", "args": object{"to": "Bo", "amount": "5"}}, nil), 201, "Paid 5 to Bo.")
	s.postCall(channel, object{"action": "TAKE_EXPOSURE"}, nil)
	s.want(s.postCall(channel, object{"action": "PAY", "args": []int{5}}, nil), 400, "call.args must be an object")
	s.want(s.postCall(channel, object{"action": "PAY"}, object{"metadata": object{}}), 400, "metadata.targetAgentId")
	s.want(s.postCall(channel, object{"action": "PAY"}, object{"metadata": object{"targetAgentId": user}}), 404)

	runs := elizaRecords + "/runs?roomId=" + path.Base(channel)
	s.wantNone(s.call("GET", runs, nil), `"calls"`)
	listed := s.want(s.call("GET", runs+"&includeCalls=true", nil), 200, `"total":2`, `"modelCalls":0`, `"args":{"amount":5,"to":"Bo"}`)
	if !strings.Contains(listed.str("data.runs.0.calls.0.error"), "the camera does not answer") || listed.str("data.runs.1.calls.0.action") != "PAY" {
		s.Errorf("got %s", listed.text)
	}
}

func aRunIsCancelled(s *server) {
	session, room := s.sessionAndRoom("ann")
	answer := s.sayInBackground(session, "[hold:Too late.]")
	<-s.model.held
	run := elizaRecords + "/runs/" + s.call("GET", elizaRecords+"/runs?roomId="+room, nil).str("data.runs.0.runId")
	s.want(s.call("POST", run+"/cancel", nil), 204)
	if got := <-answer; !strings.Contains(got.text, "cancelled") {
		s.Errorf("got %s", got.text)
	}
	s.want(s.call("POST", run+"/cancel", nil), 204)
	s.want(s.call("GET", run, nil), 200, `"outcome":"cancelled"`)
	s.want(s.call("POST", elizaRecords+"/runs/"+room+"/cancel", nil), 404)
}

func usageIsCounted(s *server) {
	agent := "/api/agents/" + s.want(s.call("POST", "/api/agents", object{"characterJson": object{"name": "Tally"}}), 201).str("data.id")
	s.want(s.call("POST", agent+"/start", nil), 200)
	session, now := s.session("Tally"), time.Now().UnixMilli()
	for _, text := range []string{"[say:One.]", "[say:Two.]", "[status:401]"} {
		s.say(session, "http", text)
	}
	const hour = 3_600_000
	s.want(s.call("GET", fmt.Sprintf("%s/usage?stepMs=3600000&from=%d&to=%d", agent, now-hour*3/2, now+hour), nil), 200,
		fmt.Sprintf(`[{"start":%d,"runs":0,`, now-hour*3/2), fmt.Sprintf(`{"start":%d,"runs":3,"failed":1,"usage":{"input":20,"output":2}}`, now-hour/2))
	s.want(s.call("GET", agent+"/usage", nil), 200, `"stepMs":86400000`, `"runs":3`)
	for _, query := range []string{"stepMs=1", "stepMs=-1", "from=2000&to=1000", "from=soon"} {
		s.want(s.call("GET", agent+"/usage?"+query, nil), 400)
	}
}

func tasksAreListedAndDeleted(s *server) {
	tasks := elizaRecords + "/tasks"
	task := tasks + "/" + s.want(s.call("GET", tasks, nil), 200, `"name":"LOG_SEEING"`, `"hasWorker":true`, `"total":1`).str("data.tasks.0.id")
	s.want(s.call("GET", tasks+"?offset=1", nil), 200, `"tasks":[]`)
	s.want(s.call("DELETE", task, nil), 204)
	s.want(s.call("DELETE", task, nil), 404, "no task with this id")
}

func aChangeIsChecked(s *server) {
	s.want(s.call("POST", elizaRecords+"/check", object{"system": "Be brief."}), 200, `"problems":[]`)
	if got := s.want(s.call("POST", elizaRecords+"/check", object{"name": nil, "topics": 5}), 200); len(got.get("data.problems").([]any)) != 2 {
		s.Errorf("got %s", got.text)
	}
	s.wantNone(s.call("GET", elizaRecords, nil), "Be brief.")
	s.want(s.call("POST", "/api/agents/"+string(user)+"/check", object{}), 404)
}

func channelsAreListedByParticipant(s *server) {
	s.channel("DM", "Eliza")
	shared := s.channel("GROUP", "Eliza", "a guest")
	list := messagingAPI + "/message-servers/" + defaultServer + "/channels?participantId=" + string(elizago.DeriveID("a guest"))
	s.want(s.call("GET", list, nil), 200, path.Base(shared), `"total":1`)
}

// plugin finds one in an agent's report.
func (s *server) plugin(name string) object {
	s.Helper()
	report := s.want(s.call("GET", elizaRecords+"/plugins", nil), 200, `"running":true`, `"notFound":["@acme/plugin-absent"]`)
	for _, plugin := range report.get("data.plugins").([]any) {
		if plugin.(object)["name"] == name {
			return plugin.(object)
		}
	}
	s.Fatalf("%s is not in %s", name, report.text)
	return nil
}

func pluginsAreReported(s *server) {
	want := func(name string, fragments ...string) {
		s.Helper()
		s.want(reply{200, fmt.Sprint(s.plugin(name))}, 200, fragments...)
	}
	want("probe", "kind:linked", "health:ok", "kind:action name:PAY schema:map[", "kind:route name:GET /panic")
	want("observatory", "kind:typescript", "restarts:0", "kind:provider name:DOME")

	channel := s.channel("DM", "Eliza")
	s.postCall(channel, object{"action": "TRIP_FUSE"}, nil)
	s.want(s.postCall(channel, object{"action": "SKY_FORECAST", "args": object{"place": "Oslo"}}, nil), 201, "Clear over Oslo")
	want("observatory", "health:ok", "restarts:1", "exit status 3")
}

func aFailedStartIsReported(s *server) {
	character := object{"name": "Mute", "plugins": []string{"probe"}, "settings": object{"PROBE_BROKEN": true}, "secrets": object{"PROBE_KEY": "key-of-the-probe"}}
	agent := "/api/agents/" + s.want(s.call("POST", "/api/agents", object{"characterJson": character}), 201).str("data.id")
	s.want(s.call("POST", agent+"/start", nil), 422)
	s.wantNone(s.want(s.call("GET", agent+"/plugins", nil), 200, `"running":false`, "cannot log in"), "key-of-the-probe")

	s.want(s.call("PATCH", agent, object{"plugins": []string{"keyed"}}), 200)
	s.want(s.call("POST", agent+"/start", nil), 422)
	s.want(s.call("GET", agent+"/plugins", nil), 200, `"missing":[{"name":"VAULT_KEY","plugin":"keyed"`)
	s.want(s.call("GET", "/api/agents/"+string(user)+"/plugins", nil), 404)
}
