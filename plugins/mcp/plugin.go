// Package mcp gives an agent the tools and resources of Model Context Protocol servers.
//
// Each tool becomes an action named SERVER_TOOL. docs/mcp.md lists the settings and limits.
package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// Plugin returns the MCP plugin. It adds nothing to an agent that has no servers.
func Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        "mcp",
		Description: "Uses the tools and resources of MCP servers",
		Loading:     elizago.Loading{Settings: []string{"mcp", "mcpServers"}, LacksNPMServices: true},
		Init:        setUp,
	}
}

func setUp(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
	configs, err := readConfigs(rt)
	if err != nil || len(configs) == 0 {
		return err
	}
	_, err = rt.Add(ctx, elizago.Service{
		Type: "mcp", Description: "Keeps the connections to MCP servers",
		Start: func(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
			return startPool(ctx, rt, configs), nil
		},
	})
	return err
}

// pool is an agent's servers.
type pool struct {
	rt      elizago.Runtime
	servers []*server
	end     context.CancelFunc
	running sync.WaitGroup

	// mu guards the changing of the agent's components.
	mu sync.Mutex
	// open is unset while the first connections are awaited.
	open         bool
	hasResources bool
}

// startPool waits for each server's first attempt, but not so long that a slow one would stop the agent.
func startPool(ctx context.Context, rt elizago.Runtime, configs []config) *pool {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	p := &pool{rt: rt, end: end}
	var attempts []*link
	for _, c := range configs {
		s := newServer(c, rt)
		p.servers, attempts = append(p.servers, s), append(attempts, s.link.Load())
	}
	for _, s := range p.servers {
		p.running.Go(func() { s.supervise(life, func() { p.publish(life, s) }) })
	}

	limited := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	for i, attempt := range attempts {
		select {
		case <-attempt.settled:
		case <-limited.Done():
			if !attempt.isSettled() {
				p.servers[i].log.Warn("an MCP server is slow to start; its tools are added when it answers")
			}
		}
	}

	// In the order of their names and not of their answers, so that every start gives the same prompt.
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = true
	for _, s := range p.servers {
		p.register(life, s)
	}
	return p
}

// publish brings the agent's components in line with what a server has now.
func (p *pool) publish(ctx context.Context, s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open {
		p.register(ctx, s)
	}
}

func (p *pool) register(ctx context.Context, s *server) {
	offer := s.offer.Load()
	if offer == nil {
		return
	}
	if offer.hasResources && !p.hasResources {
		_, err := p.rt.Add(ctx, p.resourceProvider(), p.readAction())
		p.hasResources = err == nil // Only an agent that has stopped refuses them.
	}
	s.registerTools(ctx, offer.tools)
}

// Stop implements [elizago.Stopper].
func (p *pool) Stop(context.Context) error {
	p.end()
	p.running.Wait()
	return nil
}
