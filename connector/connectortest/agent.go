package connectortest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// childSetting tells a test's process to be an agent, and holds its [Agent].
const childSetting = "CONNECTORTEST_AGENT"

// Agent can be started many times, with the same data.
type Agent struct {
	Dir      string
	Settings map[string]string

	t      *testing.T
	plugin elizago.Plugin
}

// NewAgent prepares an agent for a fake. Its model says "OK." unless it is scripted,
// and takes no interest in a group's talk. Its action PAY needs approval.
func NewAgent(t *testing.T, plugin elizago.Plugin, fake Fake, more ...map[string]string) *Agent {
	a := &Agent{Dir: t.TempDir(), Settings: fake.Settings(), t: t, plugin: plugin}
	a.Settings["FETCH_ALLOWED_NETWORKS"] = "127.0.0.1"
	for _, settings := range more {
		maps.Copy(a.Settings, settings)
	}
	return a
}

// Start runs the agent until it is stopped or the test ends.
func (a *Agent) Start(options ...plugintest.Option) *plugintest.Harness {
	a.t.Helper()
	common := []plugintest.Option{plugintest.WithSettings(a.Settings), plugintest.WithDataDir(a.Dir), plugintest.WithPlugins(bank())}
	return plugintest.New(a.t, a.plugin, slices.Concat(common, options)...)
}

// StartEchoing starts the agent with a model that repeats the message that it answers.
func (a *Agent) StartEchoing() *plugintest.Harness {
	a.t.Helper()
	return a.Start(plugintest.WithoutModel(), plugintest.WithPlugins(echo()))
}

// startProcess is StartEchoing in another process, which runs the named test as far as [Run].
func (a *Agent) startProcess(test string) (kill func()) {
	a.t.Helper()
	doc, err := json.Marshal(a)
	if err != nil {
		a.t.Fatal(err)
	}
	child := exec.CommandContext(a.t.Context(), os.Args[0], "-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$") //nolint:gosec // It is this test.
	child.Env = append(os.Environ(), childSetting+"="+string(doc), "TMPDIR="+a.t.TempDir())
	child.Stderr = os.Stderr
	_, err = child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		a.t.Fatal(err)
	}
	kill = func() { _, _ = child.Process.Kill(), child.Wait() }
	a.t.Cleanup(kill)
	return kill
}

// serveAsChild lasts as long as the parent does.
func serveAsChild(t *testing.T, plugin elizago.Plugin, doc string) {
	a := &Agent{t: t, plugin: plugin}
	if err := json.Unmarshal([]byte(doc), a); err != nil {
		t.Fatal(err)
	}
	a.StartEchoing()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

type payment struct {
	Amount int `json:"amount"`
}

func bank() elizago.Plugin {
	pay := elizago.NewAction("PAY", "Pay", func(ctx context.Context, turn *elizago.Turn, args payment) (elizago.Result, error) {
		return elizago.Result{}, turn.Say(ctx, fmt.Sprintf("Paid %d.", args.Amount))
	})
	pay.NeedsApproval = true
	return elizago.Plugin{Name: "bank", Actions: []elizago.Action{pay}}
}

// echo answers a message with its text, and the message "pay" with a call of PAY.
func echo() elizago.Plugin {
	const open, end = "⟦", "⟧"
	quote := elizago.Provider{Name: "ECHO", Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		return elizago.ProviderResult{Text: open + turn.Message.Content.Text + end}, nil
	}}
	plan := func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
		prompt := []string{request.System, request.Prompt}
		for _, message := range request.Messages {
			prompt = append(prompt, message.Text)
		}
		_, text, _ := strings.Cut(strings.Join(prompt, ""), open)
		text, _, _ = strings.Cut(text, end)
		if text == "pay" {
			return plugintest.Call("PAY", payment{5})(request)
		}
		return plugintest.Say(text)(request)
	}
	model := func(modelType elizago.ModelType, answer plugintest.Answer) elizago.Model {
		handle := func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			return answer(request)
		}
		return elizago.Model{Type: modelType, Provider: "echo", Chat: true, Handler: handle}
	}
	return elizago.Plugin{
		Name: "echo", Providers: []elizago.Provider{quote},
		Models: []elizago.Model{model(elizago.TextLarge, plan), model(elizago.TextSmall, plugintest.Say("IGNORE"))},
	}
}
