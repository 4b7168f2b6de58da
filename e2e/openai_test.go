package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

const completions = "/v1/chat/completions"

// whereAmI lets a test see the room and the person of a turn.
var whereAmI = elizago.NewAction("WHERE", "Name the room", func(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
	count, err := turn.Runtime.Store().CountMemories(ctx, elizago.MemoryQuery{RoomID: turn.Room.ID})
	if err != nil {
		return elizago.Result{}, err
	}
	return elizago.Result{}, turn.Say(ctx, fmt.Sprint(turn.Room.ID, " ", turn.Message.EntityID, " ", count))
})

// frontEndPlugin has what the tests of chat front ends need.
func frontEndPlugin() elizago.Plugin {
	twice := elizago.NewAction("TWICE", "Speak twice", func(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
		if err := turn.Say(ctx, "First."); err != nil {
			return elizago.Result{}, err
		}
		return elizago.Result{}, turn.Say(ctx, "Second.")
	})
	remind := func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
		if _, err := rt.Send(r.Context(), elizago.ID(r.PathValue("room")), elizago.Content{Text: "A reminder."}); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
	return elizago.Plugin{Name: "front", Actions: []elizago.Action{whereAmI, twice}, Routes: []elizago.Route{{Path: "/remind/{room}", Handler: remind}}}
}

// frontEnd keeps a history, as a chat application does.
type frontEnd struct {
	*server
	options  object
	messages []object
}

func newFrontEnd(t *testing.T, env ...string) *frontEnd {
	s := newServer(t, env...)
	s.program = "elizago-front"
	return &frontEnd{server: s.start()}
}

// branch begins another conversation with the first messages of this one.
func (f *frontEnd) branch(messages int, options object) *frontEnd {
	return &frontEnd{f.server, options, slices.Clone(f.messages[:messages])}
}

func (f *frontEnd) add(role string, content any) *frontEnd {
	f.messages = append(f.messages, object{"role": role, "content": content})
	return f
}

func (f *frontEnd) submit() reply {
	body := object{"model": "Eliza", "messages": f.messages}
	maps.Copy(body, f.options)
	return f.call("POST", completions, body)
}

func (f *frontEnd) ask(content any) string {
	f.Helper()
	answer := f.want(f.add("user", content).submit(), 200).str("choices.0.message.content")
	f.add("assistant", answer)
	return answer
}

type whereabouts struct{ room, person, messages string }

func (f *frontEnd) where() whereabouts {
	f.Helper()
	words := strings.Fields(f.ask("[do:WHERE:{}]"))
	return whereabouts{words[0], words[1], words[2]}
}

// streamed returns the text of a stream, and its events.
func (f *frontEnd) streamed(content string) (text string, events []reply) {
	f.Helper()
	for event := range strings.SplitSeq(strings.TrimSpace(f.want(f.add("user", content).submit(), 200).text), "\n\n") {
		if data, ok := strings.CutPrefix(event, "data: "); ok {
			events = append(events, reply{200, data})
			text += reply{text: data}.str("choices.0.delta.content")
		}
	}
	f.add("assistant", text)
	return text, events
}

func (f *frontEnd) wantPrompt(has []string, lacks ...string) {
	f.Helper()
	prompt := f.model.lastPrompt()
	rest := prompt
	for _, fragment := range has {
		var found bool
		if _, rest, found = strings.Cut(rest, fragment); !found {
			f.Fatalf("the prompt lacks %q, in this order:\n%s", fragment, prompt)
		}
	}
	for _, fragment := range lacks {
		if strings.Contains(prompt, fragment) {
			f.Fatalf("the prompt has %q:\n%s", fragment, prompt)
		}
	}
}

func TestAgentsAreModels(t *testing.T) {
	twin := string(elizago.DeriveID("twin"))
	s := newServer(t).withCharacter("ada.json", `{"name": "Ada L/2"}`).
		withCharacter("bob.json", `{"name": "Bob"}`).withCharacter("twin.json", `{"name": "bob", "id": "`+twin+`"}`).start()
	s.want(s.call("GET", "/v1/models", nil), 200, `"object":"list"`, `{"id":"Ada L/2","object":"model","created":1`, `"id":"`+twin)
	s.want(s.call("GET", "/v1/models/ada%20l%2F2", nil), 200, `"id":"Ada L/2"`)
	s.want(s.call("GET", "/v1/models/Bob", nil), 400, "several agents")
	s.want(s.call("GET", "/v1/models/gpt", nil), 404, `"code":"model_not_found"`)
	s.want(s.call("POST", "/v1/responses", nil), 404, `"type":"invalid_request_error"`)

	f := &frontEnd{server: s, options: object{"model": twin, "temperature": 0.2, "n": 1, "tool_choice": "auto", "tools": []object{{}}, "stop": nil}}
	s.want(f.add("user", "[say:Hi.]").submit(), 200, `"id":"chatcmpl-`, `"object":"chat.completion"`, `"model":"`+twin,
		`"message":{"role":"assistant","content":"Hi.","refusal":null},"logprobs":null,"finish_reason":"stop"`,
		`"prompt_tokens":10,"completion_tokens":1,"total_tokens":11`)
	f.wantPrompt([]string{"You are bob"})
}

func TestTheAgentSeesTheHistoryThatWasSent(t *testing.T) {
	f := newFrontEnd(t).add("system", "Be terse.").add("developer", []object{{"type": "text", "text": "Use metres."}})
	order := []string{"Be terse.\n\nUse metres."}
	for i := range 60 {
		f.add("user", fmt.Sprintf("Question %d.", i)).add("assistant", fmt.Sprintf("Answer %d.", i))
		order = append(order, fmt.Sprintf("user: Question %d.\nassistant: Answer %d.\n", i, i))
	}
	long := strings.Repeat("word ", 10_000) + "end"
	f.ask(long)
	f.wantPrompt(append(order, long))

	f.messages[0]["content"], f.messages[4]["content"] = "Be kind.", "Edited."
	f.ask("More.")
	f.wantPrompt([]string{"Be kind.", "Answer 0.\nuser: Edited.\nassistant: Answer 1.", "More."}, "Be terse.", "Question 1.")

	f.branch(4, nil).ask("Another way.")
	f.wantPrompt([]string{"Answer 0.", "Another way."}, "Edited.", "More.")
}

func TestImagesAndSoundsInAHistory(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	image := func(of string) object {
		return object{"type": "image_url", "image_url": object{"url": "data:image/png;base64," + encode(of)}}
	}
	f := newFrontEnd(t, mediaModels...).add("user", []object{image("a heron")}).add("assistant", "Nice.")
	f.ask([]object{
		{"type": "text", "text": "And this?"}, image("an otter"),
		{"type": "input_audio", "input_audio": object{"format": "mp3", "data": encode("words in $FILE")}},
		{"type": "file", "file": object{"filename": "notes.md", "file_data": encode("The plan." + strings.Repeat(" ", 2<<20))}},
	})
	f.wantPrompt([]string{"A picture of a heron", "Nice.", "The plan.", "And this?", "A picture of an otter", "words in audio.mp3"})
	f.ask("Go on.")
	f.wantPrompt([]string{"A picture of a heron", "A picture of an otter", "Go on."})
}

func TestAConversationKeepsItsRoom(t *testing.T) {
	f := newFrontEnd(t).add("system", "It is noon.")
	first := f.where()
	f.ask("[do:TWICE:{}]")
	f.ask("[do:IGNORE:{}]")
	f.want(f.call("GET", "/front/remind/"+first.room, nil), 200)
	f.kill()
	f.start()
	f.ask("[say:Back.]")
	f.wantPrompt([]string{"First.\n\nSecond."}, "A reminder.")

	// It also outlasts a failure, a stream and new instructions.
	f.want(f.branch(len(f.messages), nil).add("user", "[status:401]").submit(), 500, `"type":"server_error"`, "[redacted]")
	f.options, f.messages[0]["content"] = object{"stream": true}, "It is one."
	f.streamed("[say:Still here.]")
	f.wantPrompt([]string{"It is one."}, "It is noon.", "[status")
	f.options = nil
	if got, want := f.where(), (whereabouts{first.room, first.person, "11"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestConversationsNeverShareARoom(t *testing.T) {
	start := newFrontEnd(t)
	open := func(options object) *frontEnd {
		f := start.branch(0, options)
		f.ask("[say:Hello.]")
		return f
	}
	ann := object{"user": "ann"}
	fronts := []*frontEnd{open(ann), open(ann), open(object{"user": "bob"}), open(object{"user": "ann", "safety_identifier": "7"}), open(nil), open(nil)}
	rooms, people := map[string]bool{}, map[string]bool{}
	for _, f := range fronts {
		// The second time, it is regenerated.
		for _, got := range []whereabouts{f.where(), f.branch(2, f.options).where()} {
			rooms[got.room], people[got.person] = true, true
			if got.messages != "3" {
				t.Errorf("%v is in a room of %s messages", f.options, got.messages)
			}
		}
	}
	// Three have names, and those without are someone else in each room.
	if len(rooms) != 2*len(fronts) || len(people) != 3+4 {
		t.Errorf("there are %d rooms and %d people", len(rooms), len(people))
	}
}

func TestCompletionsStream(t *testing.T) {
	f := newFrontEnd(t)
	f.options = object{"stream": true, "stream_options": object{"include_usage": true}}
	text, events := f.streamed("[say:A reply in pieces.]")
	if last := len(events) - 1; text != "A reply in pieces." || last < 6 || events[last].text != "[DONE]" {
		t.Fatalf("got %v", events)
	} else {
		f.want(events[0], 200, `"object":"chat.completion.chunk"`, `"delta":{"role":"assistant","content":""}`, `"finish_reason":null`, `"usage":null`)
		f.want(events[last-2], 200, events[0].str("id"), `"delta":{}`, `"finish_reason":"stop"`)
		f.want(events[last-1], 200, `"choices":[]`, `"total_tokens":11`)
	}
	f.options = object{"stream": true}
	if text, events = f.streamed("[do:TWICE:{}]"); text != "First.\n\nSecond." || events[len(events)-2].str("choices.0.finish_reason") != "stop" {
		t.Errorf("got %v", events)
	}
	_, events = f.streamed("[status:401]")
	f.want(events[len(events)-1], 200, `{"error":{"message":`, "[redacted]", "turn_failed")
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	f := newFrontEnd(t).add("user", "Hi")
	only := func(role string, content any) object {
		return object{"messages": []object{{"role": role, "content": content}}}
	}
	for cause, options := range map[string]object{
		"n must be 1":          {"n": 2},
		"its own actions":      {"tool_choice": object{"type": "function", "function": object{"name": "f"}}},
		"response_format":      {"response_format": object{"type": "json_object"}},
		"logprobs":             {"logprobs": true},
		"model is required":    {"model": ""},
		"must end with":        only("assistant", "Hi"),
		"is empty":             only("user", " "),
		"messages[0]: role":    only("narrator", "Hi"),
		"must be a string, or": only("user", 7),
		"bytes of text":        only("user", strings.Repeat("x", 1<<20+1)),
		"IMAGE_DESCRIPTION":    only("user", []object{{"type": "image_url", "image_url": object{"url": "data:image/png,x"}}}),
		"no file ids":          only("user", []object{{"type": "file", "file": object{"file_id": "file-1"}}}),
		"at most 2000":         {"messages": slices.Repeat(f.messages, 2001)},
	} {
		f.want(f.branch(1, options).submit(), 400, cause, `"type":"invalid_request_error"`)
	}
	f.want(f.announceBody(completions, 33<<20), 413)

	_, response := f.sendBody("POST", completions, "application/json", strings.NewReader(`{"model": "Eliza", "messages": [{"role": "user", "content": "[status:401]"}]}`))
	if response.StatusCode != http.StatusInternalServerError || response.Header.Get("X-Should-Retry") != "false" {
		t.Errorf("a client would repeat a failed turn: %d %v", response.StatusCode, response.Header)
	}
}
