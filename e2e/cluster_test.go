package e2e

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// twoNodes have a folder each, and share a model and a database.
func twoNodes(t *testing.T, url func(testing.TB) string, env ...string) (a, b *server) {
	if onPostgres {
		t.Skip("it is on Postgres in the first run too")
	}
	a = newServer(t)
	database := url(t)
	a.usePostgres(database)
	a.env = slices.Clip(append(a.env, env...))
	b = serverFor(t, a.model)
	b.env = a.env
	return a, b
}

// awaitStatus polls, as a node has no other way to say that it has recovered.
func (s *server) awaitStatus(path string, status int) reply {
	s.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if got := s.call("GET", path, nil); got.status == status || time.Now().After(deadline) {
			return s.want(got, status)
		}
	}
}

func (s *server) wantHistory(session string, want ...string) {
	s.Helper()
	if got := s.history(session); !slices.Equal(got, want) {
		s.Fatalf("the history is %q, want %q", got, want)
	}
}

func TestAnyNodeTakesAnyRequest(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.start()
	session := a.session("Eliza")
	first := object{"content": "[hold:First.]", "messageId": "m1"}
	a.want(a.call("POST", session+"/messages", first), 201)
	<-a.model.held
	b.want(b.say(session, "", "[say:Second.]"), 201)
	a.want(a.say(session, "", "[say:Third.]"), 201)
	repeat := make(chan reply)
	first["transport"] = "http"
	go func() { repeat <- b.call("POST", session+"/messages", first) }()
	a.model.release()
	b.want(<-repeat, 201, `"text":"First."`)
	b.want(b.say(session, "sse", "[say:Fourth.]"), 200, "event: chunk", "event: done")
	a.wantHistory(session, "[hold:First.]", "First.", "[say:Second.]", "Second.", "[say:Third.]", "Third.", "[say:Fourth.]", "Fourth.")

	file := a.want(a.uploadFile(agentUploads, "tides.txt", "text/plain", "High at noon."), 200).str("data.url")
	b.want(b.call("GET", file, nil), 200, "High at noon.")
}

func TestSocketsHearTurnsOnOtherNodes(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.runClients("socket/nodes.test.mjs", "TRANSPORT=websocket", "OTHER_NODE="+a.url)
}

func TestChangesToAgentsReachAllNodes(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.start()
	a.want(a.createAgent(`{"name": "Bob", "bio": "Mends nets."}`), 201)
	b.tellAgent("Bob", "start")
	a.wantAgents("Bob active, Eliza active")
	session := a.session("Bob")
	a.want(a.call("PATCH", agentAt("Bob"), object{"bio": "Mends sails."}), 200)
	b.wantPrompt(session, "Mends sails.")
	b.tellAgent("Eliza", "stop")
	a.wantAgents("Bob active, Eliza inactive")
	a.startAgain().wantAgents("Bob active, Eliza inactive")
	b.want(b.call("DELETE", agentAt("Bob"), nil), 204)
	a.wantAgents("Eliza inactive")
}

func TestAnApprovalIsDecidedOnAnyNode(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.program, b.program = "elizago-bank", "elizago-bank"
	a.start()
	wantEvent := b.start().followApprovals()
	request := a.request(a.session("Eliza"), `[do:BANK_TRANSFER:{"amount":5,"to":"Bo"}]`)
	wantEvent(request, "pending")
	b.want(b.call("POST", request+"/approve", nil), 200)
	a.want(a.call("POST", request+"/approve", nil), 409)
	if got := <-a.model.reports; got != `{"amount":5,"to":"Bo"}` || len(a.model.reports) > 0 {
		t.Errorf("the call was %s, and %d more", got, len(a.model.reports))
	}
}

type lamp struct{}

func (lamp) Stop(context.Context) error { return nil }

// beacon reports on which node its singleton service starts, and its task runs.
func beacon() elizago.Plugin {
	here := func(ctx context.Context, rt elizago.Runtime, what string) error {
		return report(ctx, rt, what+" on "+rt.Setting("NODE").String())
	}
	return elizago.Plugin{
		Name: "beacon",
		Services: []elizago.Service{{Type: "lamp", Singleton: true, Background: true, Start: func(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
			return lamp{}, here(ctx, rt, "lit")
		}}},
		TaskWorkers: []elizago.TaskWorker{{Name: "flash", Run: func(ctx context.Context, rt elizago.Runtime, _ elizago.Task, _ map[string]any) error {
			return here(ctx, rt, "flashed")
		}}},
		Actions: []elizago.Action{elizago.NewAction("FLASH", "Flash soon", func(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
			return elizago.Result{}, turn.Runtime.Store().PutTask(ctx, elizago.Task{ID: elizago.NewID(), Name: "flash", DueAt: time.Now()})
		})},
	}
}

func (s *server) wantReports(want ...string) {
	s.Helper()
	for _, want := range want {
		if got := <-s.model.reports; got != want {
			s.Fatalf("got the report %q, want %q", got, want)
		}
	}
}

func TestATypeScriptServiceRunsOnOneNode(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.on("node").withPlugin("testdata/children/lamp.mjs").start()
	session := b.on("node").withPlugin("testdata/children/lamp.mjs").start().session("Eliza")
	a.wantReports("lit")
	b.want(b.say(session, "sse", "[do:READ_LAMP:{}]"), 200, "The lamp is lit.", "event: chunk")
	if len(a.model.reports) > 0 {
		t.Fatal("the service has started on both nodes")
	}
	a.stop()
	b.want(b.say(session, "http", "[do:READ_LAMP:{}]"), 201, "The lamp is lit.")
	b.wantReports("lit")
}

func TestANodeWithoutTheKeyIsRefused(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database)
	a.start()
	b.fails("share an agent with none", "chat", "--message", "Hello")
	for salt, want := range map[string]string{"": "needs SECRET_SALT", "other": "another SECRET_SALT"} {
		b.env = append(slices.Clone(a.env), "SECRET_SALT="+salt)
		b.fails(want, "start", "--port", "0")
	}
}
