package reminders_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestActionsAreListedOnlyOnACue(t *testing.T) {
	bubble(t, func(a *agent) {
		a.Script(plugintest.Call("SET_REMINDER", `{"text": "tea", "day": "tomorrow"}`))
		a.Send("Remind me tomorrow at 9")
		for _, step := range [][2]string{
			{"My train is at 10", ""},
			{"Remind me what my ticket number was", ""}, {"at 5", ""}, {"I'm in Tokyo", ""}, {"cancel it", ""},
			{"Remind me to call Ana", "SET_REMINDER"}, {"at 5", "SET_REMINDER"},
			{"Every weekday at 8, tell me what is due", "SCHEDULE_REQUEST"}, {"What are my reminders?", "LIST_REMINDERS"},
			{"", ""}, {"cancel it", "CANCEL_REMINDER"}, {"", ""}, {"No, I'm in Tokyo", "SET_TIMEZONE"},
			{"Actually make that 10", ""}, {"", ""}, {"Actually make that 10", "SET_REMINDER SCHEDULE_REQUEST CANCEL_REMINDER"},
			{"", ""}, {"snooze that for 10 minutes", "SET_REMINDER"}, {"I'm in Tokyo, remind me tomorrow at 9", "SET_REMINDER SET_TIMEZONE"},
		} {
			if step[0] == "" {
				a.set("tea", "tomorrow")
				continue
			}
			a.Send(step[0])
			for name := range strings.FieldsSeq("SET_REMINDER SCHEDULE_REQUEST LIST_REMINDERS CANCEL_REMINDER SET_TIMEZONE") {
				if strings.Contains(a.Prompt(), name+":") != strings.Contains(step[1], name) {
					a.t.Errorf("%q is wrong about %s:\n%s", step[0], name, a.Prompt())
				}
			}
		}
	})
}

func TestALargeModelFindsTheAction(t *testing.T) {
	bubble(t, func(a *agent) {
		a.Script(plugintest.Call("FIND_ACTIONS", `{"query": "set reminder"}`), plugintest.Call("SET_REMINDER", `{"text": "chai", "delay": "1 hour"}`))
		if outcome := a.Send("Nikumbushe chai baada ya saa moja"); len(outcome.Steps) != 3 || len(a.tasks()) != 1 {
			a.t.Errorf("got %+v", outcome)
		}
	})
}

func TestNobodySeesOrCancelsWhatIsNotForThem(t *testing.T) {
	bubble(t, func(a *agent) {
		a.enter("Bo", "private", elizago.RoomDM, "")
		a.set("the clinic", "tomorrow")
		a.enter("Bo", "team", elizago.RoomGroup, "")
		a.want("LIST_REMINDERS", `{}`, "no reminders")
		a.set("standup", "in 1 hour")
		if got := a.want("LIST_REMINDERS", `{}`, "#1 On Saturday").Text() + a.want("CANCEL_REMINDER", `{"which": "clinic"}`, "Nothing was cancelled").Text() +
			a.want("SET_TIMEZONE", `{"zone": "London"}`, "00:00 UTC for you").Text(); strings.Contains(got, "the clinic") {
			a.t.Errorf("the group was told %q", got)
		}
		a.enter("Cy", "team", elizago.RoomGroup, "")
		a.want("LIST_REMINDERS", `{}`, "no reminders")
		a.want("CANCEL_REMINDER", `{"which": "all"}`, "no reminders")
		a.enter("Bo", "private", elizago.RoomDM, "")
		a.want("LIST_REMINDERS", `{}`, "in another conversation: standup\n- #2 On Sunday")
		pass(2 * day)
		a.enter("Cy", "team", elizago.RoomGroup, "")
		a.wantSent("Jan 1 01:00 Reminder for Bo: standup")
	})
}

func TestCancelling(t *testing.T) {
	for _, c := range []struct {
		small                bool
		message, which, want string
	}{
		{false, "", "the reminder to call Bo", "call Bo"},
		{false, "", "rent tomorrow", "pay rent"},
		{false, "", "开会", "下午开会"},
		{false, "", "#2", "call Bo's mum"},
		{false, "", "call Ana", ""},
		{false, "", "pay gas", ""},
		{false, "", "call", ""},
		{false, "", "2 and 9", ""},
		{false, "Cancel that", "all", ""},
		{false, "Cancel all of them", "all", "call Bo,call Bo's mum,pay rent,下午开会"},
		{true, "Tester, could you delete the rent reminder?", "1", "pay rent"},
		{true, "Cancel reminder 3", "3", "pay rent"},
		{true, "Cancel it", "rent", "pay rent"},
		{true, "Cancel it", "1", ""},
		{true, "Cancel the gas reminder", "1", ""},
		{true, "Cancel the gas reminder", "pay rent", ""},
	} {
		var plugins []elizago.Plugin
		if c.small {
			plugins = append(plugins, small)
		}
		bubble(t, func(a *agent) {
			texts := []string{"call Bo", "call Bo's mum", "pay rent", "下午开会"}
			for i, text := range texts {
				a.set(text, fmt.Sprintf("tomorrow at %d", i+7))
			}
			a.Script(plugintest.Call("CANCEL_REMINDER", map[string]string{"which": c.which}))
			a.Send(cmp.Or(c.message, "Cancel a reminder"))
			for _, task := range a.tasks() {
				texts = slices.DeleteFunc(texts, func(text string) bool { return text == task.Description })
			}
			if got := strings.Join(texts, ","); got != c.want {
				a.t.Errorf("%+v cancelled %q", c, got)
			}
		}, plugins...)
	}
}

func TestANumberKeepsItsMeaning(t *testing.T) {
	bubble(t, func(a *agent) {
		a.set("rent", "Monday")
		a.set("gym", "Tuesday")
		a.set("vet", "Wednesday")
		a.want("CANCEL_REMINDER", `{"which": "1"}`, ": rent")
		a.set("tea", "tomorrow")
		a.want("CANCEL_REMINDER", `{"which": "2"}`, ": gym")
		a.want("CANCEL_REMINDER", `{"which": "1"}`, "Nothing was cancelled")
		a.want("LIST_REMINDERS", `{}`, "tea\n- #3 On Wednesday")
	})
}

func TestRefusalsAreSaidWithoutTheModel(t *testing.T) {
	bubble(t, func(a *agent) {
		for args, want := range map[string]string{
			`{"text": "x", "day": "yesterday"}`:                           "has passed",
			`{"text": "x", "repeat": "5 minutes"}`:                        "at most every 15 minutes",
			`{"text": "x", "repeat": "0,5 9 1 * *"}`:                      "at most every 15 minutes",
			`{"delay": "1h", "text": "` + strings.Repeat("é", 501) + `"}`: "the limit is 500",
		} {
			a.Script(plugintest.Call("SET_REMINDER", args))
			if got := a.Send("Set a reminder").Text(); !strings.HasPrefix(got, "No reminder was set") || !strings.Contains(got, want) || strings.Contains(got, "OK.") {
				a.t.Errorf("%.50s gave %q", args, got)
			}
		}
		if got := a.schedule("Every 30 minutes, tell me the news", "every 30 minutes").Text(); !strings.Contains(got, "every 60 minutes") || len(a.tasks()) > 0 {
			a.t.Errorf("said %q, and stored %v", got, a.tasks())
		}
	}, small)
}

func TestRoomsCannotRacePastTheLimit(t *testing.T) {
	a := start(t, setting("REMINDER_LIMIT", "3"))
	var messages []elizago.Memory
	for i := range 12 {
		a.enter("Bo", fmt.Sprint("room ", i), elizago.RoomDM, "")
		messages = append(messages, a.Message("go"))
	}
	confirmed := make(chan bool)
	for _, message := range messages {
		go func() {
			var outcome elizago.Outcome
			run, err := a.Runtime.Submit(t.Context(), elizago.Incoming{Message: message, Call: &elizago.Call{Action: "SET_REMINDER", Args: fmt.Appendf(nil, `{"text": %q, "day": "tomorrow"}`, message.RoomID)}})
			if err == nil {
				outcome, _ = run.Wait(t.Context())
			}
			confirmed <- strings.HasPrefix(outcome.Text(), "I will")
		}()
	}
	count := 0
	for range messages {
		if <-confirmed {
			count++
		}
	}
	if count != 3 || len(a.tasks()) != 3 {
		t.Errorf("confirmed %d, and stored %d", count, len(a.tasks()))
	}
	a.enter("Cy", "other", elizago.RoomDM, "")
	a.set("x", "tomorrow")
	a.set("x", "tomorrow") // The same one again takes no place.
	if len(a.tasks()) != 4 {
		t.Errorf("stored %d", len(a.tasks()))
	}
}

func TestRemindersFollowAZoneThatIsTold(t *testing.T) {
	bubble(t, func(a *agent) {
		a.set("once", "tomorrow at 9")
		a.set("bins", "every Monday at 8")
		a.set("timer", "in 5 hours")
		a.set("meeting", "tomorrow at 10 UTC")
		a.set("soon", "today at 04:00") // That has passed in Tokyo.
		a.want("SET_TIMEZONE", `{"zone": "IST"}`, "not changed")
		a.want("SET_TIMEZONE", `{"zone": "Tokyo"}`, "Sunday, 2 January 2000 at 09:00 UTC+9 (Asia/Tokyo): once")
		pass(3 * day)
		a.wantSent("Jan 1 03:00 Reminder: soon", "Jan 1 05:00 Reminder: timer", "Jan 2 00:00 Reminder: once", "Jan 2 10:00 Reminder: meeting", "Jan 2 23:00 Reminder: bins")
	})
}

func TestALargeModelIsTrustedWithItsArguments(t *testing.T) {
	bubble(t, func(a *agent) {
		for _, c := range [][4]string{
			{"Remind me to check in for my flight on Monday at 6am", "SET_REMINDER", `{"text": "x", "day": "Sunday", "time": "06:00"}`, "Sunday, 2 January 2000 at 06:00"},
			{"Remind me to book a table for Saturday at 8pm", "SET_REMINDER", `{"text": "x", "day": "tomorrow", "time": "10:00"}`, "2 January 2000 at 10:00"},
			{"Remind me to end the trial that ends on 15 January", "SET_REMINDER", `{"text": "x", "day": "2000-01-14"}`, "14 January 2000 at 09:00"},
			{"明日の朝6時に起こして", "SET_REMINDER", `{"text": "y", "day": "tomorrow", "time": "6:00"}`, "2 January 2000 at 06:00"},
			{"Remind me to pay", "SET_REMINDER", `{"text": "x", "day": "31", "repeat": "monthly"}`, "on day 31 of every month"},
			{"Every day at 8, tell me what is due. Also, what is 2+2?", "SCHEDULE_REQUEST", `{"request": "tell me what is due", "time": "08:00", "repeat": "daily"}`, ": tell me what is due"},
		} {
			a.Script(plugintest.Call(c[1], c[2]))
			if got := a.Send(c[0]).Text(); !strings.Contains(got, c[3]) || strings.Contains(got, "2+2") {
				a.t.Errorf("%q gave %q, want %q", c[0], got, c[3])
			}
		}
	})
}

func TestALargeModelGoesOnAfterAnAction(t *testing.T) {
	bubble(t, func(a *agent) {
		set := func(at string) plugintest.Answer {
			return plugintest.Call("SET_REMINDER", `{"text": "call Ana", "day": "tomorrow", "time": "`+at+`"}`)
		}
		a.Script(plugintest.Call("SET_TIMEZONE", `{"zone": "Seattle"}`), plugintest.Call("SET_TIMEZONE", `{"zone": "America/Los_Angeles"}`), set("09:00"), plugintest.Say("Lima."))
		if got := a.Send("I'm in Seattle, remind me tomorrow at 9 to call Ana. What's the capital of Peru?").Text(); !strings.Contains(got, "09:00 UTC-8") || !strings.HasSuffix(got, "Lima.") {
			a.t.Errorf("said %q", got)
		}
		a.Script(plugintest.Call("LIST_REMINDERS", nil), plugintest.Call("CANCEL_REMINDER", `{"which": "1"}`), set("10:00"), plugintest.Say(""))
		if got := a.Send("Actually make that 10"); got.Err != nil || len(got.Replies) != 3 || len(a.tasks()) != 1 || a.tasks()[0].DueAt.UTC().Hour() != 18 {
			a.t.Errorf("said %q (%v), and stored %v", got.Text(), got.Err, a.tasks())
		}
		a.Script(set("teatime"), plugintest.Say("Done!"))
		if got := a.Send("Remind me at teatime to call Ana").Text(); !strings.HasPrefix(got, "No reminder was set") {
			a.t.Errorf("said %q", got)
		}
	})
}

func TestAReminderThatIsAskedForAgainMoves(t *testing.T) {
	bubble(t, func(a *agent) {
		a.enter("Bo", "team", elizago.RoomGroup, "")
		a.set("rent", "tomorrow")
		for _, room := range []string{"first", "second"} {
			a.enter("Bo", room, elizago.RoomAPI, "")
			a.set("rent", "tomorrow")
			a.set("tea", "in 1 hour")
			pass(time.Minute)
		}
		if len(a.tasks()) != 3 {
			a.t.Errorf("stored %v", a.tasks())
		}
		pass(2 * day)
		a.wantSent("Jan 1 01:01 Reminder: tea", "Jan 2 08:00 Reminder: rent")
	})
}

func TestASmallModelsZoneGivesWayToTheMessage(t *testing.T) {
	bubble(t, func(a *agent) {
		a.Script(plugintest.Call("SET_TIMEZONE", `{"zone": "Australia/Sydney"}`))
		if got := a.Send("My time zone is New York.").Text(); !strings.Contains(got, "America/New_York") {
			a.t.Errorf("confirmed %q", got)
		}
	}, small)
}
