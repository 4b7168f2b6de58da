package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

// awaitNoTasks polls, as a task's end has no signal outside the server.
func (s *server) awaitNoTasks() {
	for s.want(s.call("GET", "/api/agents/"+string(elizago.DeriveID("Eliza"))+"/tasks", nil), 200).get("data.tasks.0") != nil {
		time.Sleep(20 * time.Millisecond)
	}
}

func TestAReminderOutlivesAKilledServer(t *testing.T) {
	s := newServer(t, "TZ=:Asia/Tokyo").start()
	s.want(s.say(s.session("Eliza"), "http", "What time is it?"), 201)
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "UTC+9 (Asia/Tokyo)") {
		t.Errorf("the prompt is\n%s", prompt)
	}
	opened := s.call("POST", sessions, object{"agentId": elizago.DeriveID("Eliza"), "userId": user, "metadata": object{"timeZone": "Asia/Kolkata"}})
	session := sessions + "/" + s.want(opened, 201).str("sessionId")
	s.want(s.say(session, "http", `Set a reminder [do:SET_REMINDER:{"text":"tea","delay":"PT1S"}]`), 201, "UTC+5:30 (Asia/Kolkata): tea")
	s.kill()

	s.start().awaitNoTasks()
	if got := s.history(session); !slices.Equal(got[2:], []string{"Afterwards.", "Reminder: tea"}) {
		t.Errorf("history: %q", got)
	}
}

func TestAReminderOpensAFrontEndsNextAnswer(t *testing.T) {
	f := newFrontEnd(t)
	f.options = object{"user": "bo", "web_search_options": object{"user_location": object{"approximate": object{"timezone": "Asia/Seoul"}}}, "metadata": object{"timezone": "Local"}}
	answer := func(text string) string {
		said := f.want(f.add("user", text).submit(), 200).str("choices.0.message.content")
		f.add("assistant", said)
		return said
	}
	if got := answer(`Set a reminder [do:SET_REMINDER:{"text":"tea","delay":"PT1S"}]`); !strings.Contains(got, "(Asia/Seoul)") {
		t.Errorf("confirmed %q", got)
	}
	f.awaitNoTasks()
	f.want(f.branch(2, f.options).add("user", "[status:400]").submit(), 500)
	if got := []string{answer("[say:One.]"), answer("[say:Two.]")}; !slices.Equal(got, []string{"Reminder: tea\n\nOne.", "Two."}) {
		t.Errorf("answers: %q", got)
	}
}

func TestAReminderFollowsANamedUserToAnotherConversation(t *testing.T) {
	f := newFrontEnd(t)
	f.options = object{"user": "bo"}
	f.ask(`Set a reminder [do:SET_REMINDER:{"text":"tea","delay":"PT1S"}]`)
	f.branch(0, f.options).ask(`[say:Knock knock.] [do:SCHEDULE_REQUEST:{"request":"\u005bsay:Knock knock.\u005d","delay":"PT2S"}]`)
	f.awaitNoTasks()
	if got := f.branch(0, object{"user": "cy"}).ask("[say:Hello.]"); got != "Hello." {
		t.Errorf("another user got %q", got)
	}
	var all string
	for deadline := time.Now().Add(10 * time.Second); !strings.Contains(all, "Knock") && time.Now().Before(deadline); {
		all += strings.TrimSuffix(f.branch(0, f.options).ask("[say:Hello.]"), "Hello.")
	}
	if all += f.ask("[say:Back.]"); all != "Reminder: tea\n\nKnock knock.\n\nBack." {
		t.Errorf("the answers opened with %q", all)
	}
}

func TestClearingMemoriesLeavesNoReminder(t *testing.T) {
	s, agent := newServer(t).start(), string(elizago.DeriveID("Eliza"))
	s.want(s.say(s.session("Eliza"), "http", `Set a reminder [do:SET_REMINDER:{"text":"the clinic","day":"tomorrow"}]`), 201, "I will remind you")
	s.want(s.call("DELETE", "/api/memory/"+agent+"/memories", nil), 200)
	s.want(s.call("GET", "/api/agents/"+agent+"/tasks", nil), 200, `"tasks":[]`)
}

func TestAnEditThatDropsItsWordsEndsAReminder(t *testing.T) {
	s, agent := newServer(t).start(), string(elizago.DeriveID("Eliza"))
	asked := elizaMemory + "/memories/" + s.runOf(s.session("Eliza"), `Remind me tomorow to call Ana [do:SET_REMINDER:{"text":"call Ana","day":"tomorrow"}]`)
	tasks := func() reply { return s.want(s.call("GET", "/api/agents/"+agent+"/tasks", nil), 200) }
	s.want(s.call("PATCH", asked, object{"content": object{"text": "Remind me tomorrow to call Ana"}}), 200)
	s.want(tasks(), 200, "call Ana")
	s.want(s.call("PATCH", asked, object{"content": object{"text": "never mind"}}), 200)
	s.want(tasks(), 200, `"tasks":[]`)
}
