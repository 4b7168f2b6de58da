package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/plugins/bootstrap"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

// broken is a system prompt with which an agent does not start.
const broken = "Broken."

// process is a fleet as one run of the server has it. Its agents answer with their system prompt and MOOD.
type process struct {
	*fleet.Fleet
	t      *testing.T
	config fleet.Config
	// onStop runs while an agent's services stop.
	onStop func()
}

func newProcess(t *testing.T) *process {
	return &process{t: t, config: fleet.Config{DataDir: t.TempDir(), Env: settings.Environment{}, Logger: slog.New(slog.DiscardHandler), Grace: time.Minute}}
}

// service is the one that each agent has.
type service struct{ *process }

func (s service) Stop(context.Context) error {
	if s.onStop != nil {
		s.onStop()
	}
	return nil
}

func (p *process) frontEnd() fleet.FrontEnd {
	answer := func(_ context.Context, rt elizago.Runtime, _ elizago.ModelRequest) (elizago.ModelResponse, error) {
		return elizago.ModelResponse{Text: rt.Character().System + rt.Setting("MOOD").String()}, nil
	}
	start := func(_ context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
		if rt.Character().System == broken {
			return nil, errors.New("it is broken")
		}
		return service{p}, nil
	}
	return fleet.FrontEnd{Plugin: elizago.Plugin{
		Name: "front", Models: []elizago.Model{{Type: elizago.TextLarge, Chat: true, Handler: answer}}, Services: []elizago.Service{{Type: "probe", Start: start}},
	}}
}

// tryLaunch ends the earlier run, if any, and launches on the same data.
func (p *process) tryLaunch(blueprints ...fleet.Blueprint) error {
	p.t.Helper()
	if p.Fleet == nil {
		p.t.Cleanup(p.end)
	}
	p.end()
	p.config.Blueprints, p.config.Catalog = blueprints, catalog.Catalog{First: bootstrap.Plugin()}
	opened, err := fleet.Open(p.t.Context(), p.config)
	p.check(err)
	p.Fleet = opened
	return p.Launch(p.t.Context(), p.frontEnd())
}

func (p *process) launch(blueprints ...fleet.Blueprint) *process {
	p.t.Helper()
	p.check(p.tryLaunch(blueprints...))
	return p
}

func (p *process) end() {
	if p.Fleet != nil {
		p.check(errors.Join(p.Stop(), p.Close()))
		p.Fleet = nil
	}
}

func (p *process) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func file(name, system string) fleet.Blueprint {
	return fleet.Blueprint{Character: elizago.Character{Name: name, System: system, Dir: "."}}
}

func id(name string) elizago.ID { return elizago.DeriveID(name) }

// add creates and starts an agent as the API does.
func (p *process) add(name, system string) {
	p.t.Helper()
	_, err := p.Create(p.t.Context(), file(name, system).Character)
	p.check(err)
	_, err = p.StartAgent(p.t.Context(), id(name))
	p.check(err)
}

// setSystem is an edit of the system prompt.
type setSystem string

func (s setSystem) Has(value string) bool { return value == string(s) }

func (s setSystem) Apply(c elizago.Character) (elizago.Character, error) {
	c.System = string(s)
	return c, nil
}

func (p *process) change(name, system string) error {
	_, err := p.Change(p.t.Context(), id(name), setSystem(system))
	return err
}

// runs checks the running agents, in order, each as "name: its answer to a message".
func (p *process) runs(want ...string) {
	p.t.Helper()
	var got []string
	for _, agent := range p.Running() {
		got = append(got, agent.Character().Name+": "+ask(p.t.Context(), agent))
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("running: %q, want %q", got, want)
	}
}

var guest = elizago.Connection{Entity: elizago.Entity{ID: id("guest")}, Room: elizago.Room{ID: id("room"), Type: elizago.RoomDM}}

// ask returns an agent's answer, or the error in its place.
func ask(ctx context.Context, rt elizago.Runtime) string {
	if err := rt.Connect(ctx, guest); err != nil {
		return err.Error()
	}
	run, err := rt.Submit(ctx, elizago.Incoming{Message: elizago.Memory{EntityID: guest.Entity.ID, RoomID: guest.Room.ID, Content: elizago.Content{Text: "Hello"}}})
	if err != nil {
		return err.Error()
	}
	outcome, err := run.Wait(ctx)
	if err = errors.Join(err, outcome.Err); err != nil {
		return fmt.Sprint(err)
	}
	return outcome.Text()
}

// remembers checks how many messages an agent has with the guest.
func (p *process) remembers(name string, want int) {
	p.t.Helper()
	agent, _ := p.Agent(id(name))
	got, err := agent.Store().CountMemories(p.t.Context(), elizago.MemoryQuery{RoomID: guest.Room.ID})
	if p.check(err); got != want {
		p.t.Errorf("%s has %d messages, want %d", name, got, want)
	}
}
