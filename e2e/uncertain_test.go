package e2e

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

const (
	slowCall = "[do:CALL_OUT:{}]"
	inDoubt  = "may or may not have taken effect"
)

func TestAnActionThatIsCutOffHasNotFailed(t *testing.T) {
	t.Parallel()
	runs := "/api/agents/" + string(elizago.DeriveID("Eliza")) + "/runs"
	for name, test := range map[string]struct {
		env  string
		send func(s *server, session string) reply
	}{
		"cancelled": {send: func(s *server, session string) reply {
			answer := s.sayInBackground(session, slowCall)
			<-s.model.held
			s.want(s.call("POST", runs+"/"+s.call("GET", runs, nil).str("data.runs.0.runId")+"/cancel", nil), 204)
			return s.want(<-answer, 500, `"status":"cancelled"`)
		}},
		"out of time": {"TURN_TIMEOUT_MS=1000", func(s *server, session string) reply {
			return s.want(s.say(session, "http", slowCall), 500, `"status":"interrupted"`, "TURN_TIMEOUT_MS")
		}},
		"approved, and cancelled": {"APPROVAL_REQUIRED=CALL_OUT", func(s *server, session string) reply {
			request, answer := s.request(session, slowCall), make(chan reply)
			go func() { answer <- s.call("POST", request+"/approve", object{}) }()
			<-s.model.held
			s.want(s.call("POST", runs+strings.TrimPrefix(request, approvalsAPI)+"/cancel", nil), 204)
			return <-answer
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, test.env).start()
			session := s.session("Eliza")
			answer := test.send(s, session).text
			run := s.want(s.call("GET", runs+"/"+s.call("GET", runs, nil).str("data.runs.0.runId"), nil), 200, `"uncertain":true`).text
			history := strings.Join(s.history(session), "\n")
			s.want(s.say(session, "http", "[say:Next.]"), 201)
			for place, text := range map[string]string{"the answer": answer, "the run": run, "the history": history, "the next prompt": s.model.lastPrompt()} {
				if !strings.Contains(text, inDoubt) || strings.Contains(strings.ToLower(text), "failed") {
					t.Errorf("%s: %s", place, text)
				}
			}
			if strings.Count(history, inDoubt) != 1 || s.model.effects.Load() != 1 {
				t.Errorf("the action ran %d times, and the room has:\n%s", s.model.effects.Load(), history)
			}
		})
	}
}
