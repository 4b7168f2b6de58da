package cue_test

import (
	"testing"

	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

func TestTalkOfTimeAsksForNothing(t *testing.T) {
	check(t, func(m cue.Message) bool {
		return m.Remind() || m.Schedule() || m.ListReminders() || m.CancelReminder() || m.OwnZone()
	}, false, plainTalk+`
		Remind me what my ticket number was.
		Can you remind me again when we meet tomorrow?
		Remind me of my ticket number
		Remind me, what did I say on Monday?
		That reminds me of a song.
		These photos remind me of Sunday mornings.
		You remind me of my brother.
		Write a reminder email to my client.
		How do I set a reminder on my phone?
		Thanks for the reminder!
		I run every day at 7, tell me if that is too much.
		Tell me what I should eat every day.
		Tell me a story about a man who wakes up at 5.
		Give me a workout for every day of the week.
		Tell me the history of Rome in 5 minutes.
		Give me a daily routine.
		What is due on my invoice?
		What time zone is Lisbon in?
		I live in Oslo.
		I am on time.
		They ping me every day about the invoice.
		Recuérdame cómo se llama tu gato.
		Напомни, как тебя зовут
		파이썬 3 설치 방법 알려줘`)
}

func TestRemind(t *testing.T) {
	check(t, cue.Message.Remind, true, `
		Remind me tomorrow at 9
		@Ada could you remind me to call mum?
		In 20 minutes, remind me about the pizza.
		On Mondays remind me to put the bins out
		Remind me about the rent on March 3rd
		remind me to cancel my gym tomorrow
		Set a reminder for 6pm
		Ping me at 5pm about the oven
		notify me in 10 minutes
		Don't let me forget the keys tonight.
		Recuérdame mañana llamar a Ana
		Erinnere mich um 9 an den Termin
		Напомни завтра позвонить маме
		明天九点提醒我开会
		내일 9시에 알려줘`)
}

func TestSchedule(t *testing.T) {
	check(t, cue.Message.Schedule, true, `
		every weekday at 8, tell me what is due
		Tell me a joke every morning at 7:30.
		Tomorrow at 9, check the weather in Oslo
		In 10 minutes, check whether the build passed.
		Every morning remind me what is on my calendar
		Dime cada día a las 8 qué tengo pendiente
		每天早上8点告诉我天气`)
}

func TestManagingReminders(t *testing.T) {
	check(t, cue.Message.ListReminders, true, "What reminders do I have?\nreminders\nTell me what is due\n¿Qué recordatorios tengo?")
	check(t, cue.Message.CancelReminder, true, "Cancel the dentist reminder\nStop reminding me to stretch\nУдали напоминание\n取消提醒")
	check(t, cue.Message.OwnZone, true, "My time zone is Asia/Tokyo\nCan you set my timezone to UTC+5:30?\nI'm on Pacific time\nMeine Zeitzone ist Berlin")
}
