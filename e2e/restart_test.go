package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func TestAKilledTurnIsAnsweredOnce(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	s.want(s.say(session, "", "[hold:First.]"), 201)
	s.want(s.say(session, "", "[say:Second.]"), 201)
	<-s.model.held
	s.kill()
	s.model.release()

	s.start().want(s.say(session, "http", "[say:Third.]"), 201)
	s.kill()
	want := []string{"[hold:First.]", "First.", "[say:Second.]", "Second.", "[say:Third.]", "Third."}
	if got := s.start().history(session); !slices.Equal(got, want) {
		t.Errorf("history: %q", got)
	}
}

func TestAKilledActionIsNotRunAgain(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	message := object{"content": "[do:CALL_OUT:{}]", "messageId": "m1"}
	s.want(s.call("POST", session+"/messages", message), 201)
	<-s.model.held
	s.kill()
	s.model.release()

	message["transport"] = "http"
	s.start().want(s.call("POST", session+"/messages", message), 500, `"status":"interrupted"`, "CALL_OUT", `"text":"Afterwards."`)
	if count, prompt := s.model.effects.Load(), s.model.lastPrompt(); count != 1 || !strings.Contains(prompt, "a restart interrupted it") {
		t.Errorf("the action ran %d times, and the model was told:\n%s", count, prompt)
	}
}

func TestSIGTERMDrains(t *testing.T) {
	s := newServer(t).start()
	session := s.session("Eliza")
	waiting := s.sayInBackground(session, "[hold:Finished.]")
	<-s.model.held
	s.check(s.process.Process.Signal(syscall.SIGTERM))
	for s.call("GET", "/health", nil).status == 200 { //nolint:revive // The closed port is the signal.
	}
	s.model.release()
	s.want(<-waiting, 201, `"text":"Finished."`)
	s.check(s.process.Wait())
}

func TestATurnThatOutlastsTheDrainIsAnsweredLater(t *testing.T) {
	s := newServer(t, "SHUTDOWN_TIMEOUT_MS=0").start()
	session := s.session("Eliza")
	waiting := s.sayInBackground(session, "[hold:Late.]")
	<-s.model.held
	s.stop()
	s.want(<-waiting, 503, "will be answered when it starts again")
	s.model.release()

	s.start().want(s.say(session, "http", "[say:Next.]"), 201)
	if got := s.history(session); !slices.Equal(got, []string{"[hold:Late.]", "Late.", "[say:Next.]", "Next."}) {
		t.Errorf("history: %q", got)
	}
}

func TestASecondServerIsRefused(t *testing.T) {
	s := newServer(t).onlyOnSQLite().start()
	output, err := s.command("start", "--port", "0").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "in use by another Elizago process") {
		t.Errorf("got %v: %s", err, output)
	}
	s.want(s.say(s.session("Eliza"), "http", "[say:Still here.]"), 201)
}

func TestChatKeepsARecoveredAnswerOutOfItsOutput(t *testing.T) {
	s := newServer(t).onlyOnSQLite()
	killed := s.command("chat", "--message", "[hold:First.]")
	s.check(killed.Start())
	<-s.model.held
	s.check(killed.Process.Kill())
	_ = killed.Wait()
	s.model.release()

	var log strings.Builder
	next := s.command("chat", "--message", "[say:Second.]")
	next.Stderr = &log
	if output, err := next.Output(); err != nil || string(output) != "Second.\n" || !strings.Contains(log.String(), "Eliza also says: First.") {
		t.Errorf("got %v, %q and %q", err, output, &log)
	}
}

// judge has three evaluators, of which the second waits for the test.
func judge() elizago.Plugin {
	reporting := func(name string) elizago.Evaluator {
		return elizago.Evaluator{Name: name, Handler: func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			seen := fmt.Sprint(name, " ", turn.Replies[0].Content.Text, " ", turn.Steps[0].Action, " ", turn.State.Values["last"])
			return elizago.Result{Values: object{"last": name}}, report(ctx, turn.Runtime, seen)
		}}
	}
	slow := func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) { return callOut(ctx, turn, nil) }
	return elizago.Plugin{Name: "judge", Evaluators: []elizago.Evaluator{reporting("first"), {Name: "slow", Handler: slow}, reporting("third")}}
}

// killAmidEvaluators leaves one turn's evaluators half done, and the next one's waiting.
func (s *server) killAmidEvaluators() (session string) {
	session = s.session("Eliza")
	s.want(s.say(session, "http", "[say:One.]"), 201)
	s.want(s.say(session, "http", "[say:Two.]"), 201)
	s.wantReports("first One. REPLY <nil>")
	<-s.model.held
	s.kill()
	s.model.release()
	return session
}

var remainingReports = []string{"third One. REPLY first", "first Two. REPLY <nil>", "third Two. REPLY first"}

func TestEvaluatorsRunAfterAKill(t *testing.T) {
	s := newServer(t)
	s.program = "elizago-judge"
	session := s.start().killAmidEvaluators()
	s.start().wantReports(remainingReports...)
	s.stop()
	s.start().want(s.say(session, "http", "[say:Three.]"), 201)
	s.wantReports("first Three. REPLY <nil>")
}

func TestEvaluatorsMoveToAnotherNode(t *testing.T) {
	a, b := twoNodes(t, pgtest.Database, "CLUSTER_LEASE_MS=2000")
	a.program, b.program = "elizago-judge", "elizago-judge"
	b.start()
	a.start().killAmidEvaluators()
	b.wantReports(remainingReports...)
}
