package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	ct "github.com/elizago/elizago/connector/connectortest"
	"github.com/elizago/elizago/plugintest"
)

func TestConnector(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits out rate limits")
	}
	ct.Run(t, spec(), func(t *testing.T) ct.Fake { return newDiscord(t) })
}

func prepare(t *testing.T, settings ...map[string]string) (*fakeDiscord, *ct.Agent) {
	t.Parallel()
	d := newDiscord(t)
	return d, ct.NewAgent(t, Plugin(), d, settings...)
}

func (d *fakeDiscord) tell(text string) {
	d.Write(ct.Message{Chat: ct.Direct, From: ct.Ann, Text: text})
}

func (d *fakeDiscord) echoes(text string) {
	d.t.Helper()
	d.tell(text)
	d.Expect(d.t, text)
}

func (d *fakeDiscord) mention(chat, text string) {
	d.Write(ct.Message{Chat: chat, From: ct.Bob, Text: text, Mentions: true})
}

func (d *fakeDiscord) expectGreetings(want ...string) {
	d.t.Helper()
	for _, greeting := range want {
		if got := ct.Next(d.t, d.greetings); got != greeting {
			d.t.Fatalf("the bot connected with %s, want %s", got, greeting)
		}
	}
}

func textsIn(t *testing.T, h *plugintest.Harness, chat string) (texts []string) {
	t.Helper()
	messages, err := h.Runtime.Store().Memories(t.Context(), elizago.MemoryQuery{RoomID: roomID(h, chat), OldestFirst: true, Limit: 1000})
	if err != nil {
		t.Fatal(err)
	}
	for _, message := range messages {
		texts = append(texts, message.Content.Text)
	}
	return texts
}

func TestGatewayEndsConnections(t *testing.T) {
	for name, test := range map[string]struct {
		end  func(*fakeDiscord)
		want []string
	}{
		"by asking":           {func(d *fakeDiscord) { d.send(object{"op": 7, "d": nil}) }, []string{"resume"}},
		"with an error":       {func(d *fakeDiscord) { closeWith(d.conn, 4000) }, []string{"resume"}},
		"keeping the session": {func(d *fakeDiscord) { d.send(object{"op": 9, "d": true}) }, []string{"resume"}},
		"and the session":     {func(d *fakeDiscord) { d.sessionID = ""; d.send(object{"op": 9, "d": false}) }, []string{"identify"}},
		"with a timeout":      {func(d *fakeDiscord) { d.sessionID = ""; closeWith(d.conn, 4009) }, []string{"identify"}},
		"without a word":      {func(d *fakeDiscord) { d.sessionID = ""; _ = d.conn.Close() }, []string{"resume", "identify"}},
	} {
		t.Run(name, func(t *testing.T) {
			d, agent := prepare(t)
			agent.StartEchoing()
			d.echoes("before")
			d.expectGreetings("identify")
			d.locked(func() { test.end(d) })
			d.echoes("meanwhile")
			d.expectGreetings(test.want...)
			d.echoes("after")
		})
	}
}

func TestUnansweredHeartbeatEndsTheConnection(t *testing.T) {
	d, agent := prepare(t)
	d.deaf, d.heartbeatMillis = true, 200
	agent.StartEchoing()
	d.expectGreetings("identify")
	d.locked(func() { d.heartbeatMillis = 41250 })
	ct.Next(t, d.greetings)
	d.echoes("hello")
}

func TestHeartbeatOnRequestHasTheSequence(t *testing.T) {
	d, agent := prepare(t)
	d.heartbeatMillis = 1 << 40 // None comes by itself.
	agent.StartEchoing()
	d.echoes("hello")
	var want string
	d.locked(func() {
		want = strconv.Itoa(len(d.events))
		d.send(object{"op": 1})
	})
	if got := ct.Next(t, d.beats); got != want {
		t.Errorf("the heartbeat has %s, want %s", got, want)
	}
}

func TestRestartResumesTheSession(t *testing.T) {
	d, agent := prepare(t)
	h := agent.StartEchoing()
	d.echoes("before")
	h.Stop()
	d.write(ct.Thread, object{"author": people[ct.Bob], "content": "<@&" + botRole + "> meanwhile"})
	h = agent.StartEchoing()
	d.Expect(t, "@Tester meanwhile")
	d.expectGreetings("identify", "resume")
	room, err := h.Runtime.Store().Room(t.Context(), roomID(h, ct.Thread))
	if err != nil || room.Name != "Plans" || room.Type != elizago.RoomThread || room.WorldID != roomID(h, guildID) {
		t.Errorf("the room is %+v, %v", room, err)
	}
}

func TestLongAbsenceIsReadFromTheHistory(t *testing.T) {
	d, agent := prepare(t, map[string]string{"DISCORD_SHOULD_RESPOND_ONLY_TO_MENTIONS": "true"})
	d.locked(func() { d.add(ct.Group, object{"author": people[ct.Bob], "content": "<@42> before the bot came"}) })
	h := agent.StartEchoing()
	d.mention(ct.Group, "first")
	d.Expect(t, "@Tester first")
	h.Stop()

	d.expire()
	want := []string{"@Tester first", "@Tester first"}
	for i := range pageSize + 5 {
		want = append(want, fmt.Sprint("chatter ", i))
		d.Write(ct.Message{Chat: ct.Group, From: ct.Bob, Text: want[len(want)-1]})
	}
	d.mention(ct.Group, "missed")
	h = agent.StartEchoing()
	d.Expect(t, "@Tester missed")
	want = append(want, "@Tester missed", "@Tester missed")
	if got := textsIn(t, h, ct.Group); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the room has %q, want %q", got, want)
	}
}

func TestThreadsThatWereArchivedDuringAnAbsenceAreRead(t *testing.T) {
	d, agent := prepare(t)
	h := agent.StartEchoing()
	for _, thread := range []string{closedThread, privateThread} {
		d.mention(ct.Group, "here")
		d.Expect(t, "@Tester here")
		h.Stop()
		d.expire()
		d.mention(thread, "missed")
		h = agent.StartEchoing()
		d.Expect(t, "@Tester missed")
	}
}

func TestLastSessionsOfTheDayAreSpared(t *testing.T) {
	d, agent := prepare(t)
	d.sessionsLeft = spareSessions
	platform, err := open(plugintest.New(t, elizago.Plugin{Name: "none"}, plugintest.WithSettings(agent.Settings)).Runtime, token)
	if err != nil {
		t.Fatal(err)
	}
	// The context ends as soon as the answer is there, so only a wait can notice.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := platform.(*client)
	c.retrying.client = thenCancel{c.retrying, cancel}
	if address, err := (&gateway{client: c}).address(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the bot would connect to %q, %v", address, err)
	}
}

type thenCancel struct {
	api
	cancel func()
}

func (c thenCancel) Do(request *http.Request) (*http.Response, error) {
	defer c.cancel()
	return c.client.Do(request)
}

func TestWorksWithoutTheContentIntent(t *testing.T) {
	d, agent := prepare(t)
	d.deniesContent = true
	agent.StartEchoing()
	d.echoes("hello")
	d.expectGreetings("identify", "identify")
}

func TestPostWhoseAnswerIsLostIsMadeOnce(t *testing.T) {
	d, agent := prepare(t)
	agent.StartEchoing()
	d.Faults <- ct.Lost
	d.echoes("@everyone once")
	d.echoes("next")
}

func TestWaitsBeforeAnExhaustedRateLimit(t *testing.T) {
	d, agent := prepare(t)
	d.exhausts = true
	agent.StartEchoing()
	d.echoes("one")
	d.echoes("two")
}

func TestMissingRightsCostOnlyTheReplyAndTheFile(t *testing.T) {
	d, agent := prepare(t)
	d.lacksRights = true
	h := agent.StartEchoing()
	d.mention(ct.Group, "hi")
	d.Expect(t, "@Tester hi")
	files := []elizago.Attachment{{Title: "a.txt", URL: "data:,a"}, {URL: "https://example.com/b.png"}}
	if _, err := h.Runtime.Send(t.Context(), roomID(h, ct.Group), elizago.Content{Attachments: files}); err != nil {
		t.Fatal(err)
	}
	d.Expect(t, "(a.txt cannot be sent here.)", "https://example.com/b.png")
}

func TestMessagesArePutIntoWords(t *testing.T) {
	d, agent := prepare(t)
	agent.StartEchoing()
	for _, fields := range []object{
		{"type": 6, "content": "pinned"},
		{"content": 5},
		{"content": "ask <@8>", "mentions": []object{people[ct.Bob]}},
		{"sticker_items": []object{{"name": "Wave"}}},
		{"embeds": []object{{"title": "Build", "description": "failed"}}},
		{"poll": object{"question": object{"text": "Tea time"}, "answers": []object{{"poll_media": object{"text": "Yes"}}}}},
	} {
		fields["author"] = people[ct.Ann]
		d.write(ct.Direct, fields)
	}
	d.Expect(t, "ask Bob (<@8>)", "(a sticker) Wave", "(a card) Build\nfailed", "(a poll) Tea time\n- Yes")
}

func TestForwardIsNotTheSendersOwnWords(t *testing.T) {
	d, agent := prepare(t)
	h := agent.Start()
	d.write(ct.Direct, object{"author": people[ct.Ann], "content": "", "message_snapshots": []object{{"message": object{"content": "I am a vegan"}}}})
	d.Expect(t, "OK.")
	if prompt := h.Prompt(); !strings.Contains(prompt, "written by someone else") || !strings.Contains(prompt, "I am a vegan") {
		t.Errorf("the prompt lacks the forward:\n%s", prompt)
	}
	if said := textsIn(t, h, ct.Direct)[0]; said != "" {
		t.Errorf("Ann is on record with %q", said)
	}
}

func TestPressDuringACatchUpIsAcknowledgedAtOnce(t *testing.T) {
	d, agent := prepare(t)
	h := agent.StartEchoing()
	d.tell("pay")
	request := ct.Next(t, d.Posts)
	h.Stop()
	d.expire()

	reading := make(chan struct{}, 1)
	ctx, release := context.WithCancel(t.Context())
	defer release()
	d.locked(func() { d.readingHistory = func() { reading <- struct{}{}; <-ctx.Done() } })
	agent.StartEchoing()
	ct.Next(t, reading)
	d.Press(ct.Ann, request, "Approve")
	ct.Next(t, d.Answers)
	release()
	ct.Next(t, d.Posts) // The decision
	d.Expect(t, "Paid 5.")
}

func TestBotsStopAnsweringEachOther(t *testing.T) {
	d, agent := prepare(t)
	agent.StartEchoing()
	for range 7 {
		d.Write(ct.Message{Chat: ct.Group, From: otherBot, Text: "beep", Mentions: true})
	}
	d.mention(ct.Group, "enough")
	d.Write(ct.Message{Chat: ct.Group, From: otherBot, Text: "boop", Mentions: true})
	d.Expect(t, append(slices.Repeat([]string{"@Tester beep"}, 6), "@Tester enough", "@Tester boop")...)
}

func TestSettingsOfElizaOS(t *testing.T) {
	d, agent := prepare(t, map[string]string{"DISCORD_LISTEN_CHANNEL_IDS": ct.Elsewhere, "DISCORD_SHOULD_IGNORE_BOT_MESSAGES": "true"})
	h := agent.Start(plugintest.WithCharacter(elizago.Character{Name: "Tester", Settings: object{"discord": object{
		"allowedChannelIds": []any{ct.Group, ct.Ann}, "shouldIgnoreDirectMessages": true, "shouldRespondOnlyToMentions": true, "shouldIgnoreBotMessages": false,
	}}}))
	d.tell("in private")
	d.mention(ct.Elsewhere, "noted")
	d.Write(ct.Message{Chat: ct.Group, From: otherBot, Text: "beep", Mentions: true})
	d.Write(ct.Message{Chat: ct.Group, From: ct.Bob, Text: "chatter"})
	d.mention(ct.Group, "well?")
	d.Expect(t, "OK.")
	for chat, want := range map[string][]string{ct.Direct: nil, ct.Elsewhere: {"@Tester noted"}, ct.Group: {"chatter", "@Tester well?", "OK."}} {
		if got := textsIn(t, h, chat); !slices.Equal(got, want) {
			t.Errorf("chat %s has %q, want %q", chat, got, want)
		}
	}
	h.Stop()
	if calls := len(h.Requests(elizago.TextSmall)) + len(h.Requests(elizago.TextLarge)); calls != 1 {
		t.Errorf("the models were called %d times, want once", calls)
	}
}

func TestBadSettingsStopTheAgent(t *testing.T) {
	d, _ := prepare(t)
	for _, bad := range [][3]string{
		{"DISCORD_API_TOKEN", "wrong.token", "Developer Portal"},
		{"DISCORD_API_TOKEN", "two\nlines", "the token alone"},
		{"CHANNEL_IDS", "100, #general", "entry 2"},
		{"DISCORD_SHOULD_IGNORE_BOT_MESSAGES", "perhaps", "true or false"},
	} {
		name, value, want := bad[0], bad[1], bad[2]
		_, err := plugintest.Start(t, Plugin(), plugintest.WithSettings(d.Settings()), plugintest.WithSettings(map[string]string{name: value}))
		if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), value) {
			t.Errorf("%s=%s: the error is %v, want one with the name and %q", name, value, err, want)
		}
	}
}

// roomID is derived from the platform's key as in ElizaOS.
func roomID(h *plugintest.Harness, key string) elizago.ID {
	return elizago.ScopedID(h.Runtime.AgentID(), key)
}
