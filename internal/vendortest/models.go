package vendortest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Settings are an agent's settings.
type Settings = map[string]string

// Models is what a plugin makes of some settings, without an engine around it.
type Models struct {
	// Err describes the bad settings.
	Err error

	t    testing.TB
	list []elizago.Model
	log  strings.Builder
}

// Load runs a plugin's Init.
func Load(t testing.TB, plugin elizago.Plugin, env Settings) *Models {
	return LoadCharacter(t, plugin, nil, env)
}

// LoadCharacter is Load for an agent whose character has settings, which come before the environment.
func LoadCharacter(t testing.TB, plugin elizago.Plugin, character map[string]any, env Settings) *Models {
	m := &Models{t: t}
	c := elizago.Character{Settings: character}
	m.Err = plugin.Init(t.Context(), initRuntime{models: m, character: c, settings: settings.New(c, env)}, nil)
	return m
}

// initRuntime has as much of a runtime as a vendor's Init uses.
type initRuntime struct {
	elizago.Runtime
	models    *Models
	character elizago.Character
	settings  *settings.Settings
}

func (rt initRuntime) Character() elizago.Character        { return rt.character }
func (rt initRuntime) Setting(name string) elizago.Setting { return rt.settings.Get(name) }
func (rt initRuntime) Logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(&rt.models.log, nil))
}

func (rt initRuntime) Add(_ context.Context, components ...elizago.Component) (func(context.Context) error, error) {
	for _, model := range components {
		rt.models.list = append(rt.models.list, model.(elizago.Model))
	}
	return nil, nil
}

// Thinking makes a script of the model of package modeltest. It thinks before each thing that it says, once in secret.
func Thinking(model func(elizago.ModelRequest) elizago.ModelResponse) Script {
	return func(r *Request) []Part {
		var request elizago.ModelRequest
		for _, tool := range r.Tools {
			request.Tools = append(request.Tools, elizago.Tool{Name: tool.Name})
		}
		for _, m := range r.Messages {
			if m.Role == "system" {
				request.System += m.Text()
				continue
			}
			message := elizago.ChatMessage{Role: elizago.ChatRole(m.Role), Text: m.Text(), ToolCallID: m.CallID}
			for _, call := range m.calls() {
				message.ToolCalls = append(message.ToolCalls, elizago.ToolCall{ID: call.id, Name: call.Tool, Arguments: call.Args})
			}
			request.Messages = append(request.Messages, message)
		}
		response := model(request)
		parts := []Part{{Thought: "Secretly, I wonder."}, {Text: response.Text}}
		for i, call := range response.ToolCalls {
			if i > 0 {
				parts = append(parts, Part{Thought: "Secretly sealed.", Redacted: true}, Part{Thought: "Secretly, once more."})
			}
			parts = append(parts, Part{Tool: call.Name, Args: call.Arguments})
		}
		return parts
	}
}

// Names returns the name of the model of each type.
func (m *Models) Names() map[elizago.ModelType]string {
	names := map[elizago.ModelType]string{}
	for _, model := range m.list {
		names[model.Type] = model.Name
	}
	return names
}

// Logged returns the lines logged so far.
func (m *Models) Logged() []string { return slices.Collect(strings.Lines(m.log.String())) }

// Call makes one attempt with the model of a type.
func (m *Models) Call(modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	m.t.Helper()
	return m.Model(modelType).Handler(m.t.Context(), nil, request)
}

// ContextLength asks for that of the large text model.
func (m *Models) ContextLength() int {
	m.t.Helper()
	return m.Model(elizago.TextLarge).Profile(m.t.Context()).ContextLength
}

// Model returns the model of a type.
func (m *Models) Model(modelType elizago.ModelType) elizago.Model {
	m.t.Helper()
	i := slices.IndexFunc(m.list, func(model elizago.Model) bool { return model.Type == modelType })
	if m.Err != nil || i < 0 {
		m.t.Fatalf("no %s model (bad settings: %v)", modelType, m.Err)
	}
	return m.list[i]
}

// MustCall is Call for an attempt that should succeed.
func (m *Models) MustCall(modelType elizago.ModelType, request elizago.ModelRequest) elizago.ModelResponse {
	m.t.Helper()
	response, err := m.Call(modelType, request)
	if err != nil {
		m.t.Fatal(err)
	}
	return response
}

// Equal checks that two values are deeply equal.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// WantFault checks an error's fault, and that its message has the given words.
func WantFault(t testing.TB, err error, fault elizago.ModelFault, words string) {
	t.Helper()
	failure, ok := errors.AsType[*elizago.ModelError](err)
	if !ok {
		t.Fatalf("got %v, want a ModelError", err)
	}
	if failure.Fault != fault || !strings.Contains(err.Error(), words) {
		t.Errorf("got %s: %v\nwant %s, with %q", failure.Fault, err, fault, words)
	}
}

// WantDocumented checks that a plugin's table in the manual is its parameters.
// It is for the tests of a package directly under plugins.
func WantDocumented(t testing.TB, plugin elizago.Plugin) {
	t.Helper()
	manual, err := os.ReadFile("../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	var section strings.Builder
	fmt.Fprintf(&section, "### %s\n\n| Setting | Meaning |\n|---|---|\n", plugin.Name)
	for _, parameter := range plugin.Parameters {
		fmt.Fprintf(&section, "| `%s` | %s |\n", parameter.Name, parameter.Description)
	}
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), section.String()+"\n") {
		t.Errorf("docs/models.md should have this section:\n%s", section.String())
	}
}
