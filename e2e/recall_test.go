package e2e

import (
	"strings"
	"testing"
)

func TestAnEarlierSessionIsRecalledAfterARestart(t *testing.T) {
	s := newServer(t).start()
	s.want(s.say(s.session("Eliza"), "http", "Доставка будет в пятницу, номер QX-7731."), 201)
	s.kill()

	s.start().want(s.say(s.session("Eliza"), "http", "Какой номер у доставки?"), 201)
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "QX-7731") {
		t.Errorf("the prompt is\n%s", prompt)
	}
	run := s.want(s.call("GET", agentAt("Eliza")+"/runs", nil), 200).str("data.runs.0.runId")
	s.want(s.call("GET", agentAt("Eliza")+"/runs/"+run, nil), 200, `"reason":"has номер, доставки`)
}

func TestAFrontEndsModelSeesHowAnApprovalEnded(t *testing.T) {
	f := &frontEnd{server: newServer(t, "APPROVAL_REQUIRED=PAY").start()}
	f.add("assistant", f.want(f.add("user", payBo).submit(), 200, "PAY needs the approval").str("choices.0.message.content"))
	f.want(f.call("POST", approvalsAPI+"/"+f.call("GET", approvalsAPI, nil).str("data.approvals.0.id")+"/approve", nil), 200)
	f.want(f.add("user", "[say:Yes.] Did it go through?").submit(), 200)
	if _, since, _ := strings.Cut(f.model.lastPrompt(), "PAY needs the approval"); !strings.Contains(since, "You ran these actions") {
		t.Errorf("the prompt is\n%s", f.model.lastPrompt())
	}
}
