package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// withProfile starts an agent whose model says what it is.
func (f *fixture) withProfile(profile elizago.ModelProfile, actions ...elizago.Action) {
	platform := f.platform()
	platform.Models[0].Profile = func(context.Context) elizago.ModelProfile { return profile }
	must(f.t, f.load(platform, elizago.Plugin{Name: "subject", Actions: actions}))
}

func (f *fixture) isMuted() bool {
	self, err := f.Store().Participant(f.t.Context(), home.ID, f.AgentID())
	must(f.t, err)
	return self.Attention == elizago.Muted
}

func TestPlainTalkGetsAPlainPrompt(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		f.ask("Give me a riddle.", say("No."))
		f.wantInPrompt(0, map[string]bool{
			"MUTE_ROOM": false, "UPDATE_CONTACT": false, "IGNORE": false, "NONE": false, "GET_CONTEXT": false, "ENTITIES": false, "FIND_ACTIONS": true,
		})
		f.ask("Sei bitte still.", call("MUTE_ROOM"))
		f.wantInPrompt(1, map[string]bool{"MUTE_ROOM": true, "UPDATE_CONTACT": false})
		equal(t, f.isMuted(), true)
	})
}

func TestASmallModelIsOfferedNothingInPlainTalk(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.withProfile(elizago.ModelProfile{Parameters: 3e9})
		f.ask("Give me a riddle.", say("No."))
		f.answer(message(group, "@Ada give me a riddle."), say("No."))
		for n, request := range f.model.requests.all() {
			equal(t, len(request.Tools), 0)
			f.wantInPrompt(n, map[string]bool{"FIND_ACTIONS": false, "IGNORE": false, "ENTITIES": false, "It is now": false, "name is": false})
		}
		f.wantInPrompt(1, map[string]bool{"People in this room": true})
		f.ask("What day is it, and what is my name?", say("Saturday, Sam."))
		f.wantInPrompt(2, map[string]bool{"It is now Saturday": true, `name is "Sam"`: true})
		f.ask("Be quiet.", call("MUTE_ROOM"))
		f.wantInPrompt(3, map[string]bool{"MUTE_ROOM": true})
	})
}

func TestATinyModelChoosesFirstAndSpeaksInCharacterAfter(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.System = "Never gamble."
		f.withProfile(elizago.ModelProfile{Parameters: 350e6}, f.action("ROLL_DIE", silent))
		f.streamsOnly("Who are you?", "Ada.", say("No tool does that."), say("Ada."))
		f.wantInPrompt(0, map[string]bool{"Never gamble.": true, "ROLL_DIE": true, "You are Ada": false})
		f.wantInPrompt(1, map[string]bool{"Never gamble.": true, "ROLL_DIE": false, "You are Ada": true})

		replied(t, f.ask("Roll one", say("How many sides?")), "How many sides?")
		replied(t, f.ask("Six", call("ROLL_DIE"), say("Four.")), "Four.")
		f.wantInPrompt(4, map[string]bool{"You are Ada": true})
	})
}

func TestHousekeepingIsFoundInAnyLanguage(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		f.ask("Egon isilik, mesedez.", call(`FIND_ACTIONS{"query": "be quiet"}`), call("MUTE_ROOM"))
		f.wantInPrompt(0, map[string]bool{"MUTE_ROOM": false})
		if f.chat {
			equal(t, f.model.requests.all()[1].Tools[0].Name, "MUTE_ROOM")
		}
		f.wantInPrompt(1, map[string]bool{"MUTE_ROOM": true})
		equal(t, f.isMuted(), true)
	})
}

func TestASearchWithTheMessagesOwnWordsLeavesNoTrace(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		outcome := f.ask("How do I mute my microphone?", call(`FIND_ACTIONS{"query": "mute microphone"}`), say("Press M."))
		replied(t, outcome, "Press M.")
		equal(t, len(outcome.Steps), 1)
		f.wantInPrompt(1, map[string]bool{"MUTE_ROOM": false, "FIND_ACTIONS": false})
	})
}

func TestAnInventedValueIsNotActedOn(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		save := f.action("SAVE", speaks("saved"))
		save.Verbatim = []string{"value"}
		f.start(save, f.action("LOOK_UP", returns(elizago.Result{Text: "It is 0x12AB."})))
		f.ask("I am Samuel, at 555 0100. 私は田中です", say("Or shall I use made@up.example?"))
		for value, given := range map[string]bool{
			`"555-0100"`: true, `5550100`: true, `"SAMUEL"`: true, `"田中"`: true, `"0x12ab"`: true, `""`: true, `true`: true,
			`"Samu"`: false, `"made@up.example"`: false, `"555 01001"`: false, `["Samuel", "Bo"]`: false,
		} {
			answers := []answer{call("LOOK_UP"), call(`SAVE{"value": ` + value + `}`)}
			if given {
				replied(t, f.ask("save it", answers...), "saved")
			} else {
				outcome := f.ask("save it", append(answers, say("Which?"))...)
				mentions(t, outcome.Steps[1].Error, "nobody gave that value")
			}
		}
		direct := message(home, "/SAVE")
		direct.Call = &elizago.Call{Action: "SAVE", Args: json.RawMessage(`{"value": "the operator's"}`)}
		replied(t, f.answer(direct), "saved")
	})
}

func TestAQuestionDoesNotEndInSilenceByAccident(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(f.action("LIST", silent))
		replied(t, f.ask("Why?", call("IGNORE"), say("Because.")), "Because.")
		replied(t, f.ask("どうして？", call("LIST"), call("NONE"), say("Because.")), "Because.")
		replied(t, f.ask("Why?", raw("IGNORE"), say("Because.")), "Because.")
		ended(t, f.ask("Why?", call("NONE"), call("NONE"), call("NONE")), elizago.StatusFailed)
		ended(t, f.ask("Are you stupid?", call("IGNORE"), call("IGNORE")), elizago.StatusIgnored)
	})
}

func TestAnEmptyAnswerEndsATurnThatHasSpoken(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(f.action("SAVE", silent))
		replied(t, f.ask("Can you save it?", plan("Saving it.", "SAVE"), raw("")), "Saving it.")
		replied(t, f.ask("Can you save it?", call("SAVE"), raw(""), say("Saved.")), "Saved.")
	})
}

// streamsOnly checks that a turn shows one reply, and nothing else on the way to it.
func (f *fixture) streamsOnly(question, reply string, answers ...answer) {
	f.t.Helper()
	incoming := message(home, question)
	incoming.Stream = true
	f.model.will(answers...)
	run, shown := f.submit(incoming), ""
	for update := range run.Updates(f.t.Context()) {
		shown += update.Text
	}
	replied(f.t, f.wait(run), reply)
	equal(f.t, shown, reply)
}

func TestNothingRawReachesAPerson(t *testing.T) {
	const question = "What is the capital of Peru?"
	inForm := func(text string) string {
		return "<response><actions>REPLY</actions><text>" + text + "</text></response>"
	}
	for name, answers := range map[string][]string{
		"reasoning":           {"<think>They ask.</think>Lima."},
		"unopened reasoning":  {"They ask.\n</think>\n\nLima."},
		"Mistral's reasoning": {"[THINK]They ask.[/THINK]Lima."},
		"a thought":           {"<thought>They ask.</thought>Lima."},
		"reasoning in form":   {inForm("<think>They ask.</think>Lima.")},
		"a template's token":  {"Lima.<|im_end|>"},
		"own name":            {"Ada: Lima."},
		"0.x's plan":          {`{"user": "Ada", "text": "Lima.", "action": "CONTINUE"}`},
		"open element":        {"<actions><action><name>REPLY</name></actions><text>Lima.</text>"},
		"CONTINUE":            {"<response><actions>REPLY, CONTINUE</actions><text>Lima.</text></response>"},
		"call as JSON":        {`{"name": "ATLAS", "arguments": {"of": "Peru"}}`, "Lima."},
		"call as code":        {`[ATLAS(of="Peru")]`, "Lima."},
		"call in form":        {inForm(`{"name": "ATLAS", "arguments": {}}`), "Lima."},
		"broken call":         {`[TOOL_CALLS]ATLAS[ARGS]{"of":`, "Lima."},
		"echo":                {question, inForm("Sam: " + question), "Lima."},
		"placeholder":         {inForm("your message"), inForm("…"), "Lima."},
		"the prompt":          {"(Background for you only; it is noon.)", "Lima."},
	} {
		t.Run(name, func(t *testing.T) {
			inBothDialects(t, func(t *testing.T, f *fixture) {
				f.start(f.action("ATLAS", silent))
				for _, text := range answers {
					f.model.will(raw(text))
				}
				f.streamsOnly(question, "Lima.")
				equal(t, len(f.model.requests.all()), len(answers))
				equal(t, len(f.notes.all()) == 1, strings.HasPrefix(name, "call"))
			})
		})
	}
}

func TestAnEchoStandsOnlyIfTheModelInsistsAndNothingWasAsked(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		const statement, question = "This line has no mistakes.", "Where is it?"
		replied(t, f.ask("Good morning", say("Good morning!")), "Good morning!")
		replied(t, f.ask(statement, say(statement), say(statement), say(statement)), statement)
		ended(t, f.ask(question, say(question), say(question), say(question)), elizago.StatusFailed)
	})
}

func TestTheGateReadsPastReasoningAndAsksForASchema(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		replied(t, f.answer(message(group, "anyone?"), raw("No reason to stay out.\n</think>\n{\"action\": \"RESPOND\"}"), say("Me.")), "Me.")
		mentions(t, string(f.model.requests.all()[0].Schema), `"enum":["RESPOND","IGNORE"]`)
	})
}

func TestReasoningStateGoesBackWithItsWholeMessage(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		thinking := func(state string, then answer) answer {
			return func(ctx context.Context, request elizago.ModelRequest) (elizago.ModelResponse, error) {
				response, err := then(ctx, request)
				response.Opaque = json.RawMessage(state)
				return response, err
			}
		}
		assistants := func(n int) (found []string) {
			for _, message := range f.model.requests.all()[n].Messages {
				if message.Role != elizago.ChatUser {
					found = append(found, fmt.Sprint(message.Text, "|", len(message.ToolCalls), "|", string(message.Opaque)))
				}
			}
			return found
		}
		f.start(f.action("BREAK", does(fail)), f.action("LIST", silent))
		outcome := f.ask("go", thinking(`"one"`, plan("Wait.", "BREAK", "LIST")), thinking(`"two"`, say("It broke.")))
		lists(t, assistants(1), `Wait.|2|"one"`, "Failed: boom|0|", "Not run.|0|")
		equal(t, len(outcome.Replies[1].Metadata)+len(f.delivered.all()[1].Metadata), 0)

		must(t, f.Stop(t.Context()))
		f.start()
		f.ask("again", say("No."))
		lists(t, assistants(2), "Wait.\n\nIt broke.|0|\"two\"")
	})
}
