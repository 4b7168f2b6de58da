// Package plugintest tests a plugin against the real engine, with a throwaway
// store and a scripted model.
//
// Start an agent with [New], tell the model what to answer with [Harness.Script],
// and talk to it with [Harness.Send]. [Harness.Run] runs one action by itself.
package plugintest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/bootstrap"
)

// stopTimeout is how long a test that has ended waits for turns that have not.
const stopTimeout = 5 * time.Second

// Harness is an agent in a private conversation with one user, who is its operator until
// [Harness.SetRole]. It is stopped when the test ends.
type Harness struct {
	Runtime elizago.Runtime
	// User and Room are those of [Harness.Send] and [Harness.Run].
	User elizago.Entity
	Room elizago.Room

	t     testing.TB
	agent *engine.Agent
	data  *engine.Installation
	model *script
	trust elizago.Trust
}

// Option configures [New].
type Option func(*config)

type config struct {
	character  elizago.Character
	plugins    []elizago.Plugin
	env        settings.Environment
	dir        string
	unscripted bool
}

// WithPlugins loads further plugins, such as dependencies.
func WithPlugins(plugins ...elizago.Plugin) Option {
	return func(c *config) { c.plugins = append(c.plugins, plugins...) }
}

// WithSettings stands in for the environment. That of the process is never read.
// Reflection and summaries are off unless REFLECTION_INTERVAL or CONVERSATION_SUMMARY is given,
// and so are the limits on people.
func WithSettings(values map[string]string) Option {
	return func(c *config) { maps.Copy(c.env, values) }
}

// WithCharacter replaces the default character, whose name is Tester.
func WithCharacter(character elizago.Character) Option {
	return func(c *config) { c.character = character }
}

// WithoutModel leaves the scripted model out, to test a plugin that brings its own.
func WithoutModel() Option {
	return func(c *config) { c.unscripted = true }
}

// WithDataDir keeps the data in dir, so that a second harness can find it after [Harness.Stop].
func WithDataDir(dir string) Option {
	return func(c *config) { c.dir = dir }
}

// New starts an agent with the plugin, or fails the test.
func New(t testing.TB, plugin elizago.Plugin, options ...Option) *Harness {
	t.Helper()
	h, err := Start(t, plugin, options...)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// Start is [New] for a test that expects the plugin to refuse to start.
func Start(t testing.TB, plugin elizago.Plugin, options ...Option) (*Harness, error) {
	t.Helper()
	c := config{character: elizago.Character{Name: "Tester"}, dir: t.TempDir(), env: settings.Environment{
		"MODEL_RETRY_DELAY_MS": "1",
		"REFLECTION_INTERVAL":  "0", // These two would take answers that were scripted for something else.
		"CONVERSATION_SUMMARY": "false",

		"PERSON_MESSAGES_PER_MINUTE": "0", "PERSON_DAILY_TOKEN_LIMIT": "0", "PERSON_TURN_LIMIT": "0",
	}}
	for _, option := range options {
		option(&c)
	}
	h := &Harness{
		t:     t,
		trust: elizago.TrustOperator,
		model: &script{answers: map[elizago.ModelType][]Answer{}, requests: map[elizago.ModelType][]elizago.ModelRequest{}},
		User:  elizago.Entity{ID: elizago.DeriveID("plugintest user"), Names: []string{"User"}},
		Room:  elizago.Room{ID: elizago.DeriveID("plugintest room"), Type: elizago.RoomDM, Source: source},
	}
	plugins := append([]elizago.Plugin{bootstrap.Plugin(), h.plugin(!c.unscripted), plugin}, c.plugins...)

	var err error
	h.data, err = engine.OpenInstallation(t.Context(), c.dir, c.env)
	if err != nil {
		return nil, err
	}
	h.agent, err = engine.Start(t.Context(), engine.Config{
		Character: c.character, Plugins: plugins, Env: c.env, Installation: h.data, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	if err != nil {
		return nil, errors.Join(err, h.data.Close())
	}
	h.Runtime = h.agent
	t.Cleanup(func() {
		h.Stop()
		if left := h.model.unused(); left > 0 && !t.Failed() {
			t.Errorf("plugintest: the model was never asked for %d of its scripted answers", left)
		}
	})
	return h, h.Runtime.Connect(t.Context(), elizago.Connection{Entity: h.User, Room: h.Room})
}

const source = "plugintest"

func (h *Harness) plugin(scripted bool) elizago.Plugin {
	plugin := elizago.Plugin{
		Name: source,
		// Tests read replies from the outcome or the store, so there is nowhere to send them.
		Senders: []elizago.Sender{{Source: source, Send: func(context.Context, elizago.Runtime, elizago.Room, elizago.Memory) error { return nil }}},
	}
	if scripted {
		plugin.Models = []elizago.Model{h.model.handler(elizago.TextLarge), h.model.handler(elizago.TextSmall)}
	}
	return plugin
}

// Stop stops the agent before the test ends.
func (h *Harness) Stop() {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if err := errors.Join(h.agent.Stop(ctx), h.data.Close()); err != nil {
		h.t.Error(err)
	}
}

// Send has the user say text, and returns once the turn and its evaluators have
// ended. A failed turn does not fail the test: look at the outcome.
func (h *Harness) Send(text string) elizago.Outcome {
	h.t.Helper()
	return h.submit(elizago.Incoming{Message: h.Message(text)})
}

// Run runs one action without the model. Args is JSON text, or a value to encode.
func (h *Harness) Run(action string, args any) elizago.Outcome {
	h.t.Helper()
	encoded, err := encodeArgs(args)
	if err != nil {
		h.t.Fatal(err)
	}
	return h.submit(elizago.Incoming{Message: h.Message("/" + action), Call: &elizago.Call{Action: action, Args: encoded}})
}

// SetRole makes the user a person with that role in the room, for [Harness.Send] and
// [Harness.Run]. [elizago.RoleNone] is a stranger, and [elizago.RoleOperator] passes every gate again.
func (h *Harness) SetRole(role elizago.Role) {
	h.t.Helper()
	h.trust = elizago.TrustPerson
	if role == elizago.RoleOperator {
		h.trust = elizago.TrustOperator
	}
	ctx, data := h.t.Context(), h.Runtime.Store()
	stored, _ := data.Room(ctx, h.Room.ID) // Connect makes one that is missing.
	h.Room.WorldID = cmp.Or(h.Room.WorldID, stored.WorldID, h.Room.ID)
	err := h.Runtime.Connect(ctx, elizago.Connection{Entity: h.User, Room: h.Room, World: elizago.World{ID: h.Room.WorldID}})
	if err == nil {
		err = data.(elizago.AtomicStore).UpdateWorld(ctx, h.Room.WorldID, func(world *elizago.World, _ bool) error {
			*world = world.WithRole(h.User.ID, role)
			return nil
		})
	}
	if err != nil {
		h.t.Fatal(err)
	}
}

// Message returns a new message from the user, for [elizago.Runtime.Submit] or
// [elizago.Runtime.ComposeState].
func (h *Harness) Message(text string) elizago.Memory {
	return elizago.Memory{ID: elizago.NewID(), EntityID: h.User.ID, RoomID: h.Room.ID, Content: elizago.Content{Text: text}}
}

// Serve gives a request to a plugin's route, without a server or its token. The
// path starts with the plugin's name. If no route matches, the status is 404.
func (h *Harness) Serve(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler, _ := h.agent.Route(request)
	if handler == nil {
		handler = http.NotFoundHandler()
	}
	handler.ServeHTTP(response, request)
	return response
}

// Scenario returns the service that stages other worlds, rooms and people. Its
// Send does not wait for evaluators; for that, set User and Room and use [Harness.Send].
func (h *Harness) Scenario() *bootstrap.Scenario {
	h.t.Helper()
	scenario, err := elizago.ServiceOf[*bootstrap.Scenario](h.Runtime)
	if err != nil {
		h.t.Fatal(err)
	}
	return scenario
}

func (h *Harness) submit(incoming elizago.Incoming) elizago.Outcome {
	h.t.Helper()
	incoming.Trust = h.trust
	run, err := h.Runtime.Submit(h.t.Context(), incoming)
	if err != nil {
		h.t.Fatal(err)
	}
	outcome, err := run.Wait(h.t.Context())
	if err != nil {
		h.t.Fatal(err)
	}
	h.agent.Drain()
	return outcome
}

func encodeArgs(args any) (json.RawMessage, error) {
	switch args := args.(type) {
	case nil:
		return json.RawMessage("{}"), nil
	case string:
		return json.RawMessage(args), nil
	}
	return json.Marshal(args)
}

// RunTests runs each of a plugin's own Tests as a subtest, in an agent of its own.
func RunTests(t *testing.T, plugin elizago.Plugin, options ...Option) {
	t.Helper()
	if len(plugin.Tests) == 0 {
		t.Fatalf("plugin %s has no Tests", plugin.Name)
	}
	for _, test := range plugin.Tests {
		t.Run(test.Name, func(t *testing.T) {
			if err := test.Run(t.Context(), New(t, plugin, options...).Runtime); err != nil {
				t.Error(err)
			}
		})
	}
}
