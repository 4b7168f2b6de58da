package cue_test

import (
	"strings"
	"testing"

	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

func check(t *testing.T, matches func(cue.Message) bool, want bool, messages string) {
	t.Helper()
	for message := range strings.Lines(strings.TrimSpace(messages)) {
		if got := matches(cue.Read(strings.TrimSpace(message), "Ada")); got != want {
			t.Errorf("%q gave %v", strings.TrimSpace(message), got)
		}
	}
}

const plainTalk = `
	hi
	Tell me a riddle.
	Can you keep quiet about the present I bought?
	Please stay silent about this to my wife.
	My cat has been very quiet lately.
	My boss told me to shut up today.
	Silence is golden, they say.
	How do I mute my microphone?
	How do I stop talking so fast?
	Stop me if you've heard this one.
	What does "cállate" mean?
	Guarda silencio sobre la fiesta.
	Wie stelle ich mein Handy stumm?
	このことは母には黙っていて。
	Help me write an email to my landlord.
	My phone is broken.
	My ticket number is 7731.
	What is 1234567 times 3?
	What is a good address for a business?
	My name is Priya and I play the cello.
	@Ada good morning`

func TestPlainTalkMatchesNothing(t *testing.T) {
	check(t, func(m cue.Message) bool {
		return m.Mute() || m.Follow() || m.Unfollow() || m.NoAnswer() || m.Contact() || m.Send() || m.Role()
	}, false, plainTalk)
}

func TestMute(t *testing.T) {
	check(t, cue.Message.Mute, true, `
		Please be quiet until I call you.
		Ada shut up
		@Ada, could you stop replying in this channel for now?
		Thanks. Mute this room.
		Could you mute this chat for me?
		Don't talk unless I ask.
		Sei bitte still.
		¡CALLATE, por favor!
		Tais-toi jusqu'à ce que je t'appelle.
		Замолчи, пожалуйста.
		しばらく黙っていて。
		请你闭嘴
		좀 조용히 해 줘
		اسكت من فضلك
		चुप रहो`)
}

func TestContact(t *testing.T) {
	check(t, cue.Message.Contact, true, `
		My email is sam@example.org
		Can you save sam@example.org for me?
		sam@example.org
		Remember that my GitHub username is samwise.
		my github is samwise
		I'm samwise on Discord
		Forget my phone number.
		Guarda mi teléfono: 555 0134
		Mein Twitter-Name ist @sam_k, bitte speichern.
		私のメールはsam@example.orgです。`)
}

func TestOtherRequests(t *testing.T) {
	check(t, cue.Message.Unmute, true, "Ada, you can talk again\nAda, vuelve")
	check(t, cue.Message.Follow, true, "Ada, follow this channel\nJoin in whenever you like")
	check(t, cue.Message.Unfollow, true, "Stop following this room\nBe quiet")
	check(t, cue.Message.NoAnswer, true, "Just a test, no need to reply.")
	check(t, cue.Message.Send, true, "Tell Bo that I am late\nEnvoie ça à Bo")
	check(t, cue.Message.Time, true, "What day is it?\nWie spät ist es?\n明天下雨吗")
	check(t, cue.Message.OwnName, true, "Do you know my name?")
	check(t, cue.Message.IsQuestion, true, "Why?\nΓιατί\u037e\nԻնչո՞ւ\nለምን፧")
	check(t, cue.Message.Role, true, "make Bo admin\nСделай Бо админом")
}

func FuzzRead(f *testing.F) {
	f.Add(plainTalk, "Ada")
	f.Fuzz(func(t *testing.T, text, name string) {
		m := cue.Read(text, name)
		if m.Mute() && !m.Unfollow() || m.Contact() && m.Words() == 0 && name == "" {
			t.Errorf("the cues disagree about %q", text)
		}
	})
}
