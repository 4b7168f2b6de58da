package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/recall"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Start loads an agent's plugins and returns it ready for messages. If that
// fails, all that had started is stopped again. The agent outlives ctx.
func Start(ctx context.Context, config Config) (*Agent, error) {
	if strings.TrimSpace(config.Character.Name) == "" {
		return nil, errors.New("the character has no name")
	}
	a := &Agent{id: config.Character.AgentID(), keys: config.Installation.keys, pacer: config.Installation.pacer, observers: config.Observers, ready: make(chan struct{})}
	a.cluster = config.Installation.Cluster()
	a.logger = slog.New(a.redactor.Handler(config.Logger.Handler())).With("agent", config.Character.Name)
	a.life, a.abandon = context.WithCancelCause(context.Background())
	if err := a.start(ctx, config); err != nil {
		a.abandon(elizago.ErrStopped)
		err = errors.Join(err, a.Stop(ctx))
		return nil, a.redactor.Error(fmt.Errorf("agent %s: %w", config.Character.Name, err))
	}
	if a.leads() {
		a.index.Start()
	}
	a.expireApprovals()
	a.announce(ctx, elizago.Event{Type: elizago.EventAgentReady})
	a.warnOfIdleMarkers()
	close(a.ready)
	if s := a.seat.Load(); s != nil {
		s.tending.Go(func() { a.tend(s) })
	}
	return a, nil
}

func (a *Agent) start(ctx context.Context, config Config) (err error) {
	a.settings = settings.New(config.Character, config.Env, config.Plugins...)
	a.settings.Teach(&a.redactor)
	a.SetCharacter(config.Character)

	a.limits, err = readLimits(a.settings)
	a.turns = newLocalQueue(a.limits.roomQueue, a.limits.agentQueue)
	a.evaluations = newLocalQueue(a.limits.roomQueue, a.limits.agentQueue)
	if err != nil {
		return err
	}
	if a.sources, err = newSources(config); err != nil {
		return err
	}
	if a.plugins, err = inLoadOrder(config.Plugins); err != nil {
		return err
	}
	if err := a.checkParameters(); err != nil {
		return err
	}
	if err := a.openStore(ctx, config); err != nil {
		return err
	}
	if err := a.openAllowance(ctx); err != nil {
		return err
	}
	if err := a.takeSeat(ctx, config.Sole); err != nil {
		return err
	}
	// Before any service can submit, so that older messages stay ahead in their rooms.
	if err := a.requeueOpenRuns(ctx); err != nil {
		return fmt.Errorf("reading unanswered messages: %w", err)
	}
	for i := range a.plugins {
		if err := a.load(ctx, &a.plugins[i]); err != nil {
			return fmt.Errorf("plugin %s: %w", a.plugins[i].Name, err)
		}
	}
	return nil
}

func (a *Agent) openStore(ctx context.Context, config Config) error {
	data, journal, err := config.Installation.Enrol(ctx, config.Character)
	if err != nil {
		return fmt.Errorf("saving the character: %w", err)
	}
	owner := ""
	for _, plugin := range a.plugins {
		switch {
		case plugin.OpenStore == nil:
		case owner != "":
			a.logger.Warn("two plugins bring a store; the first stays", "kept", owner, "dropped", plugin.Name)
		default:
			owner = plugin.Name
			data, err = guarded(ctx, a.limits.startup, func(ctx context.Context) (elizago.Store, error) { return plugin.OpenStore(ctx, a) })
			if err != nil {
				return fmt.Errorf("plugin %s: opening its store: %w", owner, err)
			}
			if data == nil {
				return fmt.Errorf("plugin %s: OpenStore returned no store", owner)
			}
			a.pluginStore, _ = data.(io.Closer)
		}
	}
	a.store, a.journal, a.index = data, journal, recall.New(a, data)
	a.runtimeStore = newRuntimeStore(a, data)
	a.admin = &Admin{id: a.id, data: data, journal: journal, visible: a.runtimeStore, redactor: &a.redactor}
	// The agent's own entity, world and room share its id, as in ElizaOS.
	return a.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: a.id, Names: []string{config.Character.Name}},
		Room:   elizago.Room{ID: a.id, Name: config.Character.Name, Type: elizago.RoomSelf},
		World:  elizago.World{ID: a.id, Name: config.Character.Name},
	})
}

func (a *Agent) load(ctx context.Context, plugin *elizago.Plugin) error {
	ctx = withScope(ctx, scope{agent: a, plugin: plugin})
	if plugin.Init != nil {
		config := map[string]string{}
		maps.Copy(config, plugin.Config)
		for name := range config {
			if setting := a.Setting(name); setting.IsSet() {
				config[name] = setting.String()
			}
		}
		if err := guard(ctx, a.limits.startup, func(ctx context.Context) error { return plugin.Init(ctx, a, config) }); err != nil {
			return fmt.Errorf("init: %w", err)
		}
	}
	_, err := a.Add(ctx, plugin.Components()...)
	return err
}

// Drain returns once no turn is queued and the evaluators have caught up.
func (a *Agent) Drain() {
	a.turns.drain()
	a.evaluations.drain()
}

// Stop refuses new messages, finishes the accepted ones, and stops the services
// in reverse order. Turns that outlast ctx stay open in the journal, and are
// answered at the next start. Later calls wait for the first and return nil.
func (a *Agent) Stop(ctx context.Context) (err error) {
	a.stopOnce.Do(func() {
		a.stopping.Store(true)
		giveUp := context.AfterFunc(ctx, func() { a.abandon(elizago.ErrStopped) })
		defer giveUp()
		a.approvals.stop()
		s := a.seat.Load()
		if s != nil {
			_ = s.Drain(a.life) // Whatever is placed here nonetheless moves on with the seat's end.
		}
		a.turns.close()
		a.evaluations.close()
		a.abandon(elizago.ErrStopped)
		if s != nil {
			s.tending.Wait()
		}
		if a.index != nil {
			a.index.Stop()
		}

		err = a.stopServices(context.WithoutCancel(ctx), a.registry.snapshot().entries)
		if a.pluginStore != nil {
			err = errors.Join(err, a.pluginStore.Close())
		}
		if s != nil {
			err = errors.Join(err, a.leave(ctx, s))
		}
		err = a.redactor.Error(err)
	})
	return err
}
