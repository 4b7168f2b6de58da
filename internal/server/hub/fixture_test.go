package hub_test

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/plugins/bootstrap"
)

var sam, ada, bob = elizago.DeriveID("Sam"), elizago.DeriveID("Ada"), elizago.DeriveID("Bob")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a hub on a real database, with the agents Ada and Bob.
type fixture struct {
	*testing.T
	hub     *hub.Hub
	host    *api.Host
	model   *model
	clients *clients
}

// start takes settings such as "ROOM_QUEUE_LIMIT=1".
func start(t *testing.T, assignments ...string) *fixture {
	t.Parallel()
	env := settings.Environment{}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	return open(t, t.TempDir(), env)
}

func open(t *testing.T, dir string, env settings.Environment, more ...elizago.Plugin) *fixture {
	f := &fixture{T: t, clients: &clients{}, model: &model{held: make(chan struct{}, 16), released: make(chan struct{})}}
	logger := slog.New(slog.DiscardHandler)
	config := fleet.Config{
		Env: env, DataDir: dir, Logger: logger,
		Blueprints: []fleet.Blueprint{{Character: elizago.Character{Name: "Ada"}}, {Character: elizago.Character{Name: "Bob"}}},
		Catalog:    catalog.Catalog{First: bootstrap.Plugin(), Linked: append(more, f.model.plugin())},
	}
	for _, plugin := range more {
		config.Blueprints[0].Character.Plugins = append(config.Blueprints[0].Character.Plugins, plugin.Name)
	}
	agents := must(fleet.Open(t.Context(), config))
	t.Cleanup(func() {
		_ = agents.Stop()
		_ = agents.Close()
	})
	f.host = &api.Host{Fleet: agents, Data: agents.Installation(), Env: env, Logger: logger}
	f.hub = must(hub.New(f.host, f.clients))
	f.check(agents.Launch(t.Context(), fleet.FrontEnd{Plugin: f.hub.Plugin(), Hooks: engine.Hooks{ShareWrite: f.hub.ShareWrite}}))
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) want(got []string, want ...string) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Fatalf("(-want +got):\n%s", cmp.Diff(want, got))
	}
}

func (f *fixture) wantStatus(err error, status int) {
	f.Helper()
	if err == nil || api.Explain(err).Status != status {
		f.Fatalf("got %v, want status %d", err, status)
	}
}

func (f *fixture) agent(id elizago.ID) *engine.Agent { return must(f.host.Agent(id)) }

// channel creates a direct one, in which agents answer everything.
func (f *fixture) channel(participants ...elizago.ID) store.Channel {
	return must(f.hub.EnsureChannel(f.Context(), store.Channel{ID: elizago.NewID(), Type: elizago.RoomDM, Participants: participants}))
}

// session creates the channel of a session of Sam's with Ada.
func (f *fixture) session() store.Channel {
	channel := must(f.hub.EnsureChannel(f.Context(), store.Channel{
		ID: elizago.NewID(), Type: elizago.RoomDM, Participants: []elizago.ID{sam, ada}, Session: elizago.NewID(), SessionAgent: ada,
	}))
	f.check(hub.Join(f.Context(), f.agent(ada), channel, elizago.Entity{ID: sam}))
	return channel
}

// eachKind runs a test on a plain channel of Sam's with Ada, and on a session's.
func (f *fixture) eachKind(test func(f *fixture, channel store.Channel)) {
	for name, channel := range map[string]store.Channel{"channel": f.channel(sam, ada), "session": f.session()} {
		f.Run(name, func(t *testing.T) {
			own := *f
			own.T = t
			test(&own, channel)
		})
	}
}

// message is one of Sam's. Its id follows from its text.
func message(channel store.Channel, text string) elizago.Memory {
	return elizago.Memory{ID: hub.MessageID(channel.ID, text), RoomID: channel.ID, EntityID: sam, Content: elizago.Content{Text: text}}
}

// send takes the way that the channel's own routes take.
func (f *fixture) send(channel store.Channel, text string) (elizago.Run, error) {
	if channel.Session != "" {
		return f.hub.PostToSession(f.Context(), f.agent(ada), message(channel, text), false)
	}
	_, run, err := f.hub.Post(f.Context(), hub.Post{Channel: channel, Message: message(channel, text)})
	return run, err
}

// say returns once the message has been answered.
func (f *fixture) say(channel store.Channel, text string) elizago.Outcome {
	return must(must(f.send(channel, text)).Wait(f.Context()))
}

// hold returns once Ada's model is busy with a message.
func (f *fixture) hold(channel store.Channel, word string) elizago.Run {
	run := must(f.send(channel, "hold:"+word))
	<-f.model.held
	return run
}

func texts(messages []elizago.Memory) (texts []string) {
	for _, message := range messages {
		texts = append(texts, message.Content.Text)
	}
	return texts
}

// history returns the texts of a channel, oldest first.
func (f *fixture) history(channel store.Channel) []string {
	f.Helper()
	page, _, err := f.hub.History(f.Context(), channel.ID, elizago.MemoryQuery{Limit: 100})
	f.check(err)
	slices.Reverse(page)
	return texts(page)
}

// remembered returns the texts of an agent's own copy of a channel, oldest first.
func (f *fixture) remembered(agent elizago.ID, channel store.Channel, table elizago.Table) []string {
	return texts(must(must(f.host.Admin(f.Context(), agent)).Store().Memories(f.Context(), elizago.MemoryQuery{Table: table, RoomID: channel.ID, OldestFirst: true})))
}

// model answers "say:word" with "Ada says word", in the agent's own name. Ada answers
// "hold:word" likewise, once she has been released.
type model struct {
	held, released chan struct{}
}

var directive = regexp.MustCompile(`(say|hold):(\w+)`)

func (m *model) release() { m.released <- struct{}{} }

func (m *model) plugin() elizago.Plugin {
	return elizago.Plugin{Name: "script", Loading: elizago.Loading{Kind: elizago.PluginFallback}, Models: []elizago.Model{{Type: elizago.TextLarge, Chat: true, Handler: m.answer}}}
}

func (m *model) answer(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	var last []string
	for _, message := range request.Messages {
		if found := directive.FindAllStringSubmatch(message.Text, -1); found != nil {
			last = found[len(found)-1]
		}
	}
	if last == nil {
		return elizago.ModelResponse{Text: "Hm."}, nil
	}
	if last[1] == "hold" && rt.AgentID() == ada {
		m.held <- struct{}{}
		select {
		case <-m.released:
		case <-ctx.Done():
			return elizago.ModelResponse{}, ctx.Err()
		}
	}
	return elizago.ModelResponse{Text: rt.Character().Name + " says " + last[2]}, nil
}

// clients is an audience that listens to every channel, and records the events.
type clients struct {
	mu     sync.Mutex
	events map[elizago.ID][]string
}

func (c *clients) HasListeners(elizago.ID) bool     { return true }
func (c *clients) Dismiss(elizago.ID, []elizago.ID) {}

func (c *clients) Emit(channel elizago.ID, event string, payload any) {
	switch payload := payload.(type) {
	case hub.Broadcast:
		event = payload.Text
	case hub.End:
		event = fmt.Sprint(event, " ", payload.Status)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.events == nil {
		c.events = map[elizago.ID][]string{}
	}
	c.events[channel] = append(c.events[channel], event)
}

// take returns the events since the last call, without the pieces of drafts. A message is given as its text.
func (c *clients) take(channel store.Channel) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.events, channel.ID)
	return slices.DeleteFunc(c.events[channel.ID], func(event string) bool { return event == "messageStreamChunk" })
}
