package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// What the other nodes broadcast to the one that leads.
const (
	taskChanged    cluster.Topic[elizago.ID] = "task"
	memoriesStored cluster.Topic[struct{}]   = "memories"
)

// leader looks after the work that only one of an agent's nodes does: its singleton
// services, which run the tasks, and the embedding. A change that is made on any node reaches it.
type leader struct {
	agent       *Agent
	unsubscribe []func()
}

// pinsTurns reports whether a plugin's turns may need a service that runs on only one node.
func pinsTurns(plugin elizago.Plugin) bool {
	return slices.ContainsFunc(plugin.Services, func(s elizago.Service) bool { return s.Singleton && !s.Background })
}

func (l *leader) subscribe() {
	a, nodes := l.agent, l.agent.installation.Cluster()
	l.unsubscribe = []func(){
		taskChanged.For(a.id).Subscribe(nodes, func(id elizago.ID) {
			if a.scheduler.Leads() {
				go a.events.announce(a.life, elizago.Event{Type: elizago.EventTaskChanged, Name: string(id)})
			}
		}),
		memoriesStored.For(a.id).Subscribe(nodes, func(struct{}) {
			if a.scheduler.Leads() {
				a.index.Wake()
			}
		}),
	}
}

func (l *leader) taskChanged(id elizago.ID) {
	if a := l.agent; !a.scheduler.Leads() {
		taskChanged.For(a.id).Broadcast(a.installation.Cluster(), id)
	}
}

func (l *leader) memoriesStored() {
	if a := l.agent; a.scheduler.Leads() {
		a.index.Wake()
	} else {
		memoriesStored.For(a.id).Broadcast(a.installation.Cluster(), struct{}{})
	}
}

// componentsAdded wakes the background work that may have been waiting for these components.
func (l *leader) componentsAdded(ctx context.Context, added []elizago.Component) {
	a := l.agent
	for _, component := range added {
		switch c := component.(type) {
		case elizago.TaskWorker:
			a.events.announce(ctx, elizago.Event{Type: elizago.EventTaskChanged})
		case elizago.Model:
			if c.Type == elizago.TextEmbedding && a.index != nil {
				a.index.Wake()
			}
		}
	}
}

// start is for a node that takes over. It starts the singleton services,
// whose plugins then get AGENT_READY once more.
func (l *leader) start(ctx context.Context) error {
	a, all := l.agent, l.agent.registry.snapshot()
	a.logger.Info("this node now runs the agent's singleton services")
	singletons := slices.DeleteFunc(slices.Clone(all.entries), func(e *entry) bool {
		service, ok := e.component.(elizago.Service)
		return !ok || !service.Singleton
	})
	if err := a.registry.startServices(ctx, singletons); err != nil {
		return fmt.Errorf("taking over from another node: %w", err)
	}
	handlers := slices.DeleteFunc(slices.Clone(a.events.handlers(elizago.EventAgentReady)), func(h eventHandler) bool {
		return !slices.ContainsFunc(singletons, func(e *entry) bool { return e.plugin == h.plugin })
	})
	a.events.announceTo(ctx, handlers, &elizago.Event{Type: elizago.EventAgentReady})
	a.index.Start()
	return nil
}

func (l *leader) stop() {
	for _, unsubscribe := range l.unsubscribe {
		unsubscribe()
	}
	if l.agent.index != nil { // A start may fail before there is one.
		l.agent.index.Stop()
	}
}
