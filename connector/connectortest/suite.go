package connectortest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
	"github.com/elizago/elizago/plugintest"
)

// Feature is something that not every platform has.
type Feature string

// The features that [Run] tests unless it is told that they are lacking.
const (
	Typing    Feature = "typing"
	Replies   Feature = "replies"
	Threads   Feature = "threads"
	Files     Feature = "files"
	Buttons   Feature = "buttons"
	AllowList Feature = "an allow list"
)

// check is one test of the suite.
type check struct {
	*testing.T
	// suite is the name of the test that called Run.
	suite   string
	spec    connector.Spec
	lacking []Feature
	fake    Fake
	record  *Record
	agent   *Agent
}

// Run tests a connector, in parallel subtests that each have a fake of their own. To crash
// an agent it runs the calling test again in another process, so that should do nothing else.
func Run(t *testing.T, spec connector.Spec, newFake func(*testing.T) Fake, lacking ...Feature) {
	if doc := os.Getenv(childSetting); doc != "" {
		serveAsChild(t, spec.Plugin(), doc)
		return
	}
	t.Parallel()
	suite := t.Name()
	for _, test := range []struct {
		name  string
		run   func(check)
		needs Feature
	}{
		{"answers a direct message", check.direct, ""},
		{"types while it answers", check.types, Typing},
		{"answers a mention in a group, and reads the rest", check.group, ""},
		{"replies, and answers a reply", check.replies, Replies},
		{"keeps a thread apart", check.thread, Threads},
		{"reads a file", check.readsFile, Files},
		{"sends text and files unasked", check.sends, Files},
		{"splits a long message", check.splits, ""},
		{"keeps to the allow list", check.allowList, AllowList},
		{"outlasts rate limits and broken connections", check.faults, ""},
		{"receives each message once across dropped links", check.drops, ""},
		{"receives each message once across a restart", check.restart, ""},
		{"serves others beside a full room, and keeps its order across a kill", check.fullRoom, ""},
		{"finishes a delayed message after a restart", check.delayed, ""},
		{"lets only an owner approve, once", check.approves, Buttons},
		{"takes a denial, and a former owner's role", check.denies, Buttons},
		{"keeps replies and approvals across a kill", check.killed, Buttons},
		{"apologises for a failed turn without the cause", check.apologises, ""},
		{"stays off the platform without a token", check.tokenless, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if slices.Contains(lacking, test.needs) {
				t.Skip("the platform lacks", test.needs)
			}
			t.Parallel()
			fake := newFake(t)
			test.run(check{t, suite, spec, lacking, fake, fake.Recorded(), NewAgent(t, spec.Plugin(), fake)})
			if len(fake.Recorded().Posts) > 0 {
				t.Errorf("the bot also posted %+v", <-fake.Recorded().Posts)
			}
		})
	}
}

// sendDirect has the agent speak first, in the direct conversation that it has had.
func (t check) sendDirect(h *plugintest.Harness, content elizago.Content) error {
	rooms, err := h.Runtime.Store().Rooms(t.Context(), elizago.RoomQuery{EntityID: h.Runtime.AgentID()})
	at := slices.IndexFunc(rooms, func(room elizago.Room) bool { return room.Source == t.agent.plugin.Name && room.Type.Direct() })
	if at < 0 {
		t.Fatalf("the agent has no direct conversation on the platform (error %v)", err)
	}
	_, err = h.Runtime.Send(t.Context(), rooms[at].ID, content)
	return err
}

func (t check) write(text string) { t.fake.Write(Message{Chat: Direct, From: Ann, Text: text}) }

// echoes also proves that no earlier message of that chat is still to be answered.
func (t check) echoes(text string) {
	t.Helper()
	t.write(text)
	t.record.Expect(t, text)
}

func (t check) wantIn(text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (t check) direct() {
	h := t.agent.Start()
	t.write("Hello there")
	if post := t.record.Expect(t, "OK."); post.Chat != Direct || post.ReplyTo != "" {
		t.Errorf("the answer is %+v, want a plain message in the same chat", post)
	}
	t.wantIn(h.Prompt(), "Hello there", "Ann")
}

func (t check) types() {
	t.agent.Start().Script(func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
		select {
		case chat := <-t.record.Typing:
			return plugintest.Say("Typed in " + chat)(request)
		case <-t.Context().Done():
			return elizago.ModelResponse{}, t.Context().Err()
		}
	})
	t.write("Hello there")
	t.record.Expect(t, "Typed in "+Direct)
}

func (t check) group() {
	h := t.agent.Start()
	t.fake.Write(Message{Chat: Group, From: Bob, Text: "Lunch is at twelve"})
	t.fake.Write(Message{Chat: Group, From: Ann, Text: "when is lunch?", Mentions: true})
	if answer := t.record.Expect(t, "OK."); answer.Chat != Group {
		t.Errorf("the answer is in %s, want %s", answer.Chat, Group)
	}
	t.wantIn(h.Prompt(), "Lunch is at twelve")
	if asked := len(h.Requests(elizago.TextSmall)); asked != 1 {
		t.Errorf("the small model was asked about %d messages, want only the first", asked)
	}
}

func (t check) replies() {
	h := t.agent.Start()
	asked := t.fake.Write(Message{Chat: Group, From: Ann, Text: "ready?", Mentions: true})
	answer := t.record.Expect(t, "OK.")
	if answer.ReplyTo != asked {
		t.Errorf("the answer is %+v, want a reply to %s", answer, asked)
	}
	t.fake.Write(Message{Chat: Group, From: Bob, Text: "Sure?", ReplyTo: &answer})
	t.record.Expect(t, "OK.")
	t.wantIn(h.Prompt(), `a reply to this one, by "Tester": "OK."`)
}

func (t check) thread() {
	h := t.agent.Start()
	for _, chat := range []string{Group, Thread} {
		t.fake.Write(Message{Chat: chat, From: Bob, Text: "said in " + chat, Mentions: true})
		if post := t.record.Expect(t, "OK."); post.Chat != chat {
			t.Errorf("the answer is in %s, want %s", post.Chat, chat)
		}
	}
	if prompt := h.Prompt(); strings.Contains(prompt, "said in "+Group) {
		t.Errorf("the thread's prompt has the group's talk:\n%s", prompt)
	}
}

func (t check) readsFile() {
	h := t.agent.Start()
	t.fake.Write(Message{Chat: Direct, From: Ann, File: &File{"list.txt", "text/plain", "Buy oats."}})
	t.record.Expect(t, "OK.")
	t.wantIn(h.Prompt(), "list.txt", "Buy oats.")
}

func (t check) sends() {
	h := t.agent.StartEchoing()
	t.echoes("hello")
	err := t.sendDirect(h, elizago.Content{Text: "Your files:", Attachments: []elizago.Attachment{
		{Title: "my notes", URL: "data:text/plain;base64,T2F0cw=="},
		{Title: "secrets.txt", URL: "/srv/secrets.txt"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.record.Expect(t, "Your files:\n\n(secrets.txt cannot be sent here.)")
	if file := t.record.Expect(t, "").File; file == nil || file.Name != "my_notes.txt" || file.Data != "Oats" {
		t.Errorf("the file is %+v", file)
	}
}

// essay is too long for one post, though each of its paragraphs would fit.
func (t check) essay() (paragraphs []string) {
	for _, word := range []string{"one", "two", "six"} {
		paragraphs = append(paragraphs, strings.TrimSpace(strings.Repeat(word+" 🙂 ", t.spec.MaxText/12)))
	}
	return paragraphs
}

// gather reads posts until they add up to the essay.
func (t check) gather(got ...string) {
	t.Helper()
	want := strings.Join(t.essay(), "\n\n")
	for len(strings.Join(got, "\n\n")) < len(want) {
		got = append(got, Next(t, t.record.Posts).Text)
	}
	if strings.Join(got, "\n\n") != want || len(got) < 2 {
		t.Errorf("the posts are %q, want whole paragraphs, each once", got)
	}
}

func (t check) splits() {
	t.agent.Start().Script(plugintest.Say(strings.Join(t.essay(), "\n\n")))
	t.write("Write an essay")
	t.gather()
}

func (t check) allowList() {
	h := t.agent.StartEchoing()
	t.echoes("before")
	h.Stop()

	maps.Copy(t.agent.Settings, t.fake.Only(Group))
	h = t.agent.Start()
	allowed := Thread // It is a part of the group.
	if slices.Contains(t.lacking, Threads) {
		allowed = Group
	}
	for _, chat := range []string{Elsewhere, Direct, allowed} {
		t.fake.Write(Message{Chat: chat, From: Ann, Text: "anyone?", Mentions: true})
	}
	if post := t.record.Expect(t, "OK."); post.Chat != allowed {
		t.Errorf("the bot talks in %s", post.Chat)
	}
	if err := t.sendDirect(h, elizago.Content{Text: "Psst"}); err == nil {
		t.Error("the bot could send to a chat that is not listed")
	}
	h.Stop()
	if turns := len(h.Requests(elizago.TextLarge)); turns != 1 {
		t.Errorf("%d messages were answered, want 1", turns)
	}
}

func (t check) faults() {
	t.agent.StartEchoing()
	for _, fault := range []Fault{Limited, BadGateway, Cut} {
		t.record.Faults <- fault
	}
	t.write("first")
	t.write("second")
	t.record.Expect(t, "first", "second")
	if len(t.record.Injected) != 3 {
		t.Errorf("%d of the faults happened", len(t.record.Injected))
	}
}

func (t check) drops() {
	t.agent.StartEchoing()
	t.echoes("hello")
	for round := range 3 {
		before, after := fmt.Sprint("before ", round), fmt.Sprint("after ", round)
		t.write(before)
		t.fake.Drop()
		t.write(after)
		t.record.Expect(t, before, after)
	}
	t.echoes("last")
}

func (t check) restart() {
	h := t.agent.StartEchoing()
	t.echoes("before")
	h.Stop()
	t.write("meanwhile")
	t.agent.StartEchoing()
	t.record.Expect(t, "meanwhile")
	t.echoes("after")
}

func (t check) fullRoom() {
	t.agent.Settings["ROOM_QUEUE_LIMIT"] = "1"
	kill := t.agent.startProcess(t.suite)
	t.write("hello")
	t.record.Expect(t, "hello")
	t.record.Faults <- Stalled
	t.write("1")
	Next(t, t.record.Injected)
	for _, text := range []string{"2", "3", "4"} {
		t.write(text)
	}
	t.fake.Write(Message{Chat: Group, From: Bob, Text: "anyone?", Mentions: true})
	if post := Next(t, t.record.Posts); post.Chat != Group {
		t.Fatalf("the bot posted %+v, want an answer in the group", post)
	}
	kill()
	t.write("5")

	t.agent.startProcess(t.suite)
	t.fake.Write(Message{Chat: Group, From: Bob, Text: "last", Mentions: true})
	// The kill may have come before the group's answer was noted, which is then posted again.
	var direct []string
	for answered := false; !answered || len(direct) < 5; {
		post := Next(t, t.record.Posts)
		if post.Chat == Direct {
			direct = append(direct, post.Text)
		}
		answered = answered || strings.HasSuffix(post.Text, "last")
	}
	if !slices.Equal(direct, []string{"1", "2", "3", "4", "5"}) {
		t.Errorf("the full room was answered with %q", direct)
	}
}

func (t check) delayed() {
	t.agent.Settings["ACTION_TIMEOUT_MS"] = "4000" // A sender waits for half of that.
	h := t.agent.Start()
	t.write("hello")
	t.record.Expect(t, "OK.")
	t.record.Faults <- None
	t.record.Faults <- Stalled
	if err := t.sendDirect(h, elizago.Content{Text: strings.Join(t.essay(), "\n\n")}); err != nil {
		t.Fatal(err)
	}
	Next(t, t.record.Injected)
	Next(t, t.record.Injected)
	h.Stop()

	t.agent.StartEchoing()
	t.gather()
	t.echoes("after")
}

func (t check) request() Post {
	t.Helper()
	t.write("pay")
	request := Next(t, t.record.Posts)
	t.wantIn(request.Text, "PAY", `"amount": 5`)
	return request
}

func (t check) press(person string, request Post, label, refusal string) {
	t.Helper()
	t.fake.Press(person, request, label)
	answer := Next(t, t.record.Answers)
	if answer == "" && refusal != "" {
		answer = Next(t, t.record.Answers)
	}
	if !strings.Contains(answer, refusal) || refusal == "" && answer != "" {
		t.Fatalf("the press was answered with %q, want %q", answer, refusal)
	}
	if setting := t.spec.Owners.Name; setting != "" && strings.Contains(answer, setting) {
		t.Errorf("a stranger is told of a setting: %q", answer)
	}
}

func (t check) settled(request Post, how string) {
	t.Helper()
	t.wantIn(Next(t, t.record.Posts).Text, how)
	if cleared := Next(t, t.record.Cleared); cleared != request.ID {
		t.Errorf("post %s lost its buttons, want %s", cleared, request.ID)
	}
}

func (t check) approves() {
	t.agent.Start().Script(plugintest.Call("PAY", payment{5}))
	t.fake.Write(Message{Chat: Group, From: Bob, Text: "pay", Mentions: true})
	request := Next(t, t.record.Posts)
	t.press(Bob, request, "Approve", "Only an owner")
	t.press(Ann, request, "Approve", "")
	t.settled(request, "was approved by Ann")
	t.record.Expect(t, "Paid 5.")
	t.press(Ann, request, "Approve", "has been decided")
}

func (t check) denies() {
	h := t.agent.StartEchoing()
	request := t.request()
	t.press(Ann, request, "Deny", "")
	t.settled(request, "was denied by Ann")

	request = t.request()
	h.Stop()
	t.agent.Settings[t.spec.Owners.Name] = Bob
	t.agent.StartEchoing()
	t.echoes("back")
	t.press(Ann, request, "Approve", "Only an owner")
}

func (t check) killed() {
	kill := t.agent.startProcess(t.suite)
	request := t.request()
	t.echoes("before")
	t.record.Faults <- Stalled
	t.write("cut off")
	Next(t, t.record.Injected)
	kill()
	t.write("meanwhile")

	t.agent.startProcess(t.suite)
	t.record.Expect(t, "cut off", "meanwhile")
	t.press(Ann, request, "Approve", "")
	t.settled(request, "was approved by Ann")
	t.record.Expect(t, "Paid 5.")
	t.echoes("after")
}

func (t check) apologises() {
	t.agent.Start().Script(plugintest.Fail(errors.New("the key sk-123 is wrong")))
	t.write("hello")
	if text := Next(t, t.record.Posts).Text; !strings.HasPrefix(text, "Sorry") || strings.Contains(text, "sk-123") {
		t.Errorf("the bot said %q", text)
	}
}

func (t check) tokenless() {
	token := t.spec.Token.Name
	delete(t.agent.Settings, token)
	h := t.agent.Start()
	h.Room = elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM, Source: t.agent.plugin.Name, ChannelID: Direct}
	if err := h.Runtime.Connect(t.Context(), elizago.Connection{Entity: h.User, Room: h.Room}); err != nil {
		t.Fatal(err)
	}
	if _, err := h.Runtime.Send(t.Context(), h.Room.ID, elizago.Content{Text: "Psst"}); err == nil || !strings.Contains(err.Error(), token) {
		t.Errorf("the error is %v, want one that names %s", err, token)
	}
}
