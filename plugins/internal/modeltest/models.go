package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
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

// Load runs the function that a plugin gives to [modelapi.Init].
func Load(t testing.TB, build Build, values Settings) *Models {
	return LoadCharacter(t, build, nil, values)
}

// Build makes a plugin's models.
type Build = func(*modelapi.Settings, *slog.Logger) []elizago.Model

// LoadCharacter is Load for an agent whose character has settings, which come before the environment.
func LoadCharacter(t testing.TB, build Build, character map[string]any, env Settings) *Models {
	m := &Models{t: t}
	settings := &modelapi.Settings{Character: character, Lookup: func(name string) string {
		return cmp.Or(elizago.Setting{Value: character[name]}.String(), env[name])
	}}
	m.list = build(settings, slog.New(slog.NewTextHandler(&m.log, nil)))
	m.Err = settings.Err()
	return m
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
