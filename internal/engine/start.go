package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/recall"
	"github.com/elizago/elizago/internal/engine/rights"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/engine/throttle"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/store"
)

// Start loads an agent's plugins and returns it ready for messages. If that
// fails, all that had started is stopped again. The agent outlives ctx.
func Start(ctx context.Context, config Config) (*Agent, error) {
	if strings.TrimSpace(config.Character.Name) == "" {
		return nil, errors.New("the character has no name")
	}
	a := &Agent{id: config.Character.AgentID(), installation: config.Installation, hooks: config.Hooks}
	a.screen = screen{&a.redactor.Talk}
	a.logger = slog.New(a.redactor.Handler(config.Logger.Handler())).With("agent", config.Character.Name)
	a.life, a.abandon = context.WithCancelCause(context.Background())
	if err := (startup{a, config}).run(ctx); err != nil {
		a.abandon(elizago.ErrStopped)
		return nil, a.redactor.Error(fmt.Errorf("agent %s: %w", config.Character.Name, err))
	}
	if a.scheduler.Leads() {
		a.index.Start()
	}
	a.approvals.Expire()
	startup{a, config}.announceQueued(ctx)
	a.events.announce(ctx, elizago.Event{Type: elizago.EventAgentReady})
	policy := a.limits.rights
	for _, patterns := range []rights.Patterns{policy.Public, policy.ForAdmins, policy.ForOwners, policy.ForApproval} {
		for _, entry := range patterns.Unmatched(a.Actions()) {
			a.logger.Warn(patterns.Setting+" names no action that is loaded; check the spelling", "entry", entry)
		}
	}
	for _, setting := range []string{"OWNERS", "ADMINS", "APPROVERS"} {
		for _, sender := range a.Senders() {
			if slices.ContainsFunc(list(a.Setting(setting)), func(entry string) bool { return strings.HasPrefix(entry, sender.Source+":") }) {
				a.logger.Warn(setting+" takes a handle for a user id, so it gives that account nothing; list the id that elizago people show gives for it", "platform", sender.Source)
			}
		}
	}
	if _, ok := config.Character.Settings[usage.PricesSetting]; ok {
		a.logger.Warn(usage.PricesSetting + " is the server's, and has no effect in a character; move it to the environment")
	}
	a.scheduler.Serve()
	return a, nil
}

// startup has the steps that take an agent from its config to loaded plugins.
type startup struct {
	agent  *Agent
	config Config
}

func (s startup) run(ctx context.Context) error {
	if err := s.configure(); err != nil {
		return err
	}
	builtIn, err := s.assemble(ctx)
	if err != nil {
		return err
	}
	// From here on there is something to stop.
	if err := s.load(ctx, builtIn); err != nil {
		s.agent.abandon(elizago.ErrStopped)
		return errors.Join(err, s.agent.Stop(ctx))
	}
	return nil
}

// configure reads and checks all that can be without touching the data.
func (s startup) configure() (err error) {
	a, config := s.agent, s.config
	a.settings = settings.New(config.Character, config.Env, config.Plugins...)
	a.granted = settings.New(*cmp.Or(config.Granted, &config.Character), config.Env, config.Plugins...)
	a.installation.keys.Teach(&a.redactor)
	a.settings.Teach(&a.redactor)
	a.granted.Teach(&a.redactor)
	a.SetCharacter(config.Character)

	a.limits, err = readLimits(a.settings)
	if err != nil {
		return err
	}
	if a.sandbox = config.Sandbox; a.sandbox == nil {
		a.sandbox, err = sandbox.New(sandbox.Server{DataDir: a.installation.dir, Env: config.Env}, a.id, a.granted.Get)
		if err != nil {
			return err
		}
	}
	// The environment alone counts: a character must not open the network to itself.
	policy, err := fetch.ParsePolicy(config.Env[fetch.Setting])
	if err != nil {
		return err
	}
	a.attachments = attachments.NewReader(a, a.installation.Uploads(), policy, a.limits.models.Timeout)
	a.plugins, err = inLoadOrder(config.Plugins)
	if err != nil {
		return err
	}
	if missing := Missing(a.plugins, a.settings); missing != nil {
		return missing
	}
	return nil
}

// assemble makes the parts. No plugin's code runs before they are all there.
func (s startup) assemble(ctx context.Context) (builtIn elizago.Store, err error) {
	a := s.agent
	builtIn, a.journal, err = a.installation.Register(ctx, s.config.Character)
	if err != nil {
		return nil, fmt.Errorf("saving the character: %w", err)
	}
	a.registry.agent, a.events.agent, a.composer.agent, a.leader.agent = a, a, a, a
	a.evaluations.agent, a.evaluations.Queue = a, schedule.NewQueue(a.limits.roomQueue, a.limits.agentQueue)
	a.meter = a.newMeter()
	a.models = models.NewRouter(models.Config{
		Limits: a.limits.models, Runtime: a, Redactor: &a.redactor,
		Handlers: a.registry.modelHandlers, Admit: a.meter.Admit, Before: worker{a}.beforeModelCall, After: worker{a}.afterModelCall,
	})
	a.throttle = throttle.New(a.limits.personRate, a.limits.personBurst)
	a.approvals = approvals.New(approvals.Config{
		Policy: a.limits.approvals, Runtime: a, Journal: a.journal, Redactor: &a.redactor, Life: a.life,
		Identities: a.Identities, Resume: worker{a}.resume, Requested: worker{a}.approvalRequested,
	})
	a.scheduler, err = schedule.New(ctx, schedule.Config{
		Agent: a.id, Worker: worker{a}, Journal: a.journal, Cluster: a.installation.Cluster(), Logger: a.logger, Redactor: &a.redactor, Life: a.life,
		Terms:     store.LeaseTerms{Pinned: slices.ContainsFunc(a.plugins, pinsTurns), Sole: s.config.Sole},
		RoomLimit: a.limits.roomQueue, AgentLimit: a.limits.agentQueue, PersonLimit: a.limits.personTurns,
	})
	return builtIn, err
}

func (s startup) load(ctx context.Context, builtIn elizago.Store) error {
	a := s.agent
	data, err := s.chooseStore(ctx, builtIn)
	if err != nil {
		return err
	}
	a.directory.data, a.directory.atomic = data, store.Atomic(data, a.installation.Cluster(), a.id)
	a.store, a.runtimeStore, a.index = data, newRuntimeStore(a, data), recall.New(a, data)
	a.admin = a.installation.newAdmin(a.id, data, a.runtimeStore, a.journal, &a.redactor)
	a.leader.subscribe()

	// The agent's own entity, world and room share its id, as in ElizaOS.
	name := s.config.Character.Name
	err = a.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: a.id, Names: []string{name}},
		Room:   elizago.Room{ID: a.id, Name: name, Type: elizago.RoomSelf},
		World:  elizago.World{ID: a.id, Name: name},
	})
	if err != nil {
		return err
	}
	if err := s.eraseQueued(ctx); err != nil {
		return err
	}
	// Before any service can submit, so that older messages stay ahead in their rooms.
	if err := a.scheduler.Recover(ctx); err != nil {
		return fmt.Errorf("reading unanswered messages: %w", err)
	}
	for i := range a.plugins {
		if err := s.loadPlugin(ctx, &a.plugins[i]); err != nil {
			return fmt.Errorf("plugin %s: %w", a.plugins[i].Name, err)
		}
	}
	return nil
}

// chooseStore opens the store of the first plugin that brings one, if any does.
func (s startup) chooseStore(ctx context.Context, builtIn elizago.Store) (elizago.Store, error) {
	a := s.agent
	owners := slices.DeleteFunc(slices.Clone(a.plugins), func(plugin elizago.Plugin) bool { return plugin.OpenStore == nil })
	if len(owners) == 0 {
		return builtIn, nil
	}
	owner := owners[0]
	for _, other := range owners[1:] {
		a.logger.Warn("two plugins bring a store; the first stays", "kept", owner.Name, "dropped", other.Name)
	}
	data, err := guard.Call(ctx, a.limits.startup, func(ctx context.Context) (elizago.Store, error) { return owner.OpenStore(ctx, a) })
	if err != nil {
		return nil, fmt.Errorf("plugin %s: opening its store: %w", owner.Name, err)
	}
	if data == nil {
		return nil, fmt.Errorf("plugin %s: OpenStore returned no store", owner.Name)
	}
	a.pluginStore, _ = data.(io.Closer)
	return data, nil
}

func (s startup) loadPlugin(ctx context.Context, plugin *elizago.Plugin) error {
	a := s.agent
	ctx = withScope(ctx, scope{agent: a, plugin: plugin})
	if plugin.Init != nil {
		config := map[string]string{}
		maps.Copy(config, plugin.Config)
		for name := range config {
			if setting := a.Setting(name); setting.IsSet() {
				config[name] = setting.String()
			}
		}
		if err := guard.Do(ctx, a.limits.startup, func(ctx context.Context) error { return plugin.Init(ctx, a, config) }); err != nil {
			return fmt.Errorf("init: %w", err)
		}
	}
	_, err := a.Add(ctx, plugin.Components()...)
	return err
}
