// Package mcpserver offers an agent, and the actions of its plugins, as the tools of an MCP server.
//
// Every call is a turn of the agent, so validation, approvals and traces apply. The
// caller is a model, and so has no role in any world.
package mcpserver

import (
	"context"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// source marks the rooms of MCP clients.
const source = "mcp"

// MaxMessageBytes bounds one message from a client.
const MaxMessageBytes = 4 << 20

// Server serves one agent to any number of clients.
type Server struct {
	*sdk.Server
	// Life ends once the agent has stopped.
	Life  context.Context
	agent *engine.Agent

	mu sync.Mutex
	// outdated is closed once listed is behind the agent's actions.
	outdated <-chan struct{}
	listed   map[string]*sdk.Tool
}

// New returns a server that follows the agent's actions for as long as that runs.
func New(ctx context.Context, agent *engine.Agent, version string) (*Server, error) {
	// What the agent says unasked is kept in the conversation. MCP has no way to send it.
	keep := func(context.Context, elizago.Runtime, elizago.Room, elizago.Memory) error { return nil }
	if _, err := agent.Add(ctx, elizago.Sender{Source: source, Send: keep}); err != nil {
		return nil, err
	}
	name := agent.Character().Name
	life, end := context.WithCancel(context.Background())
	s := &Server{Life: life, agent: agent, Server: sdk.NewServer(&sdk.Implementation{Name: "elizago", Title: name, Version: version}, &sdk.ServerOptions{
		Instructions: fmt.Sprintf("These are the tools of %s, an agent. %s talks to it; the others run one of its actions directly.", name, chatTool),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})}
	s.AddReceivingMiddleware(s.prepare)
	s.syncTools()
	go func() {
		defer end()
		for {
			select {
			case <-s.syncTools():
			case <-agent.Done():
				return
			}
		}
	}()
	return s, nil
}

func (s *Server) prepare(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		s.syncTools() // A client may call a tool as soon as the call that added it has returned.
		if method == "subscriptions/listen" {
			// The client then subscribes to the agent that takes this one's place.
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(s.Life, cancel)()
		}
		return next(ctx, method, request)
	}
}
