package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

func TestSecretsStayOutOfLogsTracesErrorsAndFiles(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		const marker = "hunter2"
		f.character.Secrets = map[string]string{"TOP": marker + "-top"}
		f.character.Settings = map[string]any{"secrets": map[string]any{"NESTED": marker + "-nested"}}
		f.env["SOME_API_KEY"] = marker + "-env"
		secrets := marker + "-top " + marker + "-nested " + marker + "-env"
		leak := func() error { return errors.New(secrets) }
		masked := func(value any) {
			t.Helper()
			mentions(t, value, "[redacted]")
			omits(t, value, marker)
		}

		masked(f.load(elizago.Plugin{Name: "p", Services: []elizago.Service{f.service("s", leak)}}))
		optional := f.service("optional", leak)
		optional.Optional = true
		f.start(optional, provider("LEAKY", 0, secrets), f.action("FAIL", does(leak)), f.action("TELL", returns(elizago.Result{Text: secrets})),
			f.evaluator("PANIC", does(func() error { panic(secrets) })),
			elizago.EventHandler{On: "LEAK", Handle: func(context.Context, elizago.Runtime, elizago.Event) error { return leak() }})
		omits(t, f.Character(), marker)

		incoming := message(home, "go")
		masked(f.answer(incoming, call("TELL", "FAIL"), say("sorry")).Steps[1].Error)
		masked(f.ask("go", refuse(leak())).Err)
		direct := message(home, "/TELL")
		direct.Call = &elizago.Call{Action: "TELL"}
		masked(f.answer(direct).Text())
		f.Drain()
		masked(*f.span(incoming.Message.ID, engine.SpanModel, "TEXT_LARGE").Request)

		_, err := elizago.ServiceOf[stopper](f)
		masked(err)
		_, err = f.Add(t.Context(), f.service("added", leak))
		masked(err)
		masked(f.Emit(t.Context(), elizago.Event{Type: "LEAK"}))
		f.onSend = func(context.Context) error { return leak() }
		_, err = f.Send(t.Context(), home.ID, elizago.Content{Text: "news"})
		masked(err)
		masked(&f.logs)

		files, err := os.ReadDir(f.dir)
		must(t, err)
		for _, file := range files {
			if content, _ := os.ReadFile(filepath.Join(f.dir, file.Name())); bytes.Contains(content, []byte(marker)) {
				t.Errorf("%s holds a secret", file.Name())
			}
		}
		agents, err := f.data.Agents(t.Context())
		must(t, err)
		saved, _, err := engine.DecryptRecord(f.data.Keys(), agents[0])
		must(t, err)
		equal(t, saved.Secrets, f.character.Secrets)
	})
}

func TestSignedReasoningIsReplayedWholeOrNotAtAll(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["SOME_API_KEY"] = "hunter2-env"
		f.start()
		reasoning := json.RawMessage(`{"signed":"I saw hunter2-env"}`)
		calls := []elizago.ToolCall{{Name: "LOGIN", Arguments: `{"key":"hunter2-env"}`}}
		f.model.will(raw("ok"))
		_, err := f.UseModel(t.Context(), elizago.TextLarge, elizago.ModelRequest{Messages: []elizago.ChatMessage{
			{Role: elizago.ChatAssistant, Text: "Hello.", Opaque: reasoning}, {Role: elizago.ChatAssistant, ToolCalls: calls, Opaque: reasoning},
		}})
		must(t, err)
		sent := f.model.requests.all()[0].Messages
		equal(t, []json.RawMessage{sent[0].Opaque, sent[1].Opaque}, []json.RawMessage{nil, reasoning})
		lists(t, []string{sent[1].ToolCalls[0].Arguments, calls[0].Arguments}, `{"key":"[redacted]"}`, `{"key":"hunter2-env"}`)
	})
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		const key = "QQQQ0QQQQ1QQQQ2QQQQ3QQQQ4QQQQ5QQQQ6QQQQ7"
		f.env["SOME_API_KEY"], f.env["PROMPT_TOKEN_BUDGET"] = key, "2000"
		f.start(provider("LONG", 0, strings.Repeat(key+" ", 1000)))
		f.ask("hi", say("hello"))
		mentions(t, f.model.prompt(0), "[...]")
		omits(t, f.model.prompt(0), "QQ")
	})
}
