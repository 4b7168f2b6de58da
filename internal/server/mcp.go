package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/frontend/mcpserver"
	"github.com/elizago/elizago/internal/server/api"
)

// mcpEndpoint serves each running agent over MCP's streamable HTTP. It keeps
// no sessions, so a client outlasts a restart and an idle one costs nothing.
type mcpEndpoint struct {
	*api.Host
	mu sync.Mutex
	// handlers has the agents that a client has asked for.
	handlers map[*engine.Agent]http.Handler
}

type mcpAddress struct {
	Agent        string `path:"agent"`
	Conversation string `query:"conversation" jsonschema:"The conversation of the calls that name none. The default is main."`
	User         string `query:"user" jsonschema:"The user id of the person who makes the calls that name none."`
}

func mcpRoutes(host *api.Host) api.Group {
	e := &mcpEndpoint{Host: host, handlers: map[*engine.Agent]http.Handler{}}
	post := api.Raw[json.RawMessage]("POST /mcp/{agent}", "Send an MCP message to an agent, by its name or id", e.serve).
		Also("POST /mcp").Taking(api.Object{}).Sending(api.EventStream)
	// Older clients ask for a stream of notifications, and take only this status for a no.
	get := api.Raw[api.None]("GET /mcp/{agent}", "Learn that MCP is spoken by POST alone", refuseStream).Also("GET /mcp").Answering(http.StatusMethodNotAllowed)
	return api.Group{Name: "mcp", Routes: []api.Route{post, get}}
}

func refuseStream(w http.ResponseWriter, _ *http.Request, _ api.None) error {
	w.Header().Set("Allow", http.MethodPost)
	return api.Errorf(http.StatusMethodNotAllowed, "METHOD_NOT_ALLOWED", "give this address to an MCP client, with the transport streamable HTTP")
}

func (e *mcpEndpoint) serve(w http.ResponseWriter, r *http.Request, in mcpAddress) error {
	agent, err := e.find(in.Agent)
	if err != nil {
		return err
	}
	handler, err := e.handler(r.Context(), agent)
	if err == nil {
		handler.ServeHTTP(w, r.WithContext(mcpserver.InConversation(r.Context(), in.Conversation, in.User)))
	}
	return err
}

// find needs no name if only one agent runs.
func (e *mcpEndpoint) find(name string) (*engine.Agent, error) {
	agents := e.Fleet.Running()
	if name != "" {
		agents = e.AgentsCalled(name)
	}
	switch len(agents) {
	case 0:
		return nil, api.NotFound("no such agent is running; GET /api/agents lists them")
	case 1:
		return agents[0], nil
	}
	return nil, api.Invalid("%d agents could be meant; use /mcp/ID, with an id from GET /api/agents", len(agents))
}

func (e *mcpEndpoint) handler(ctx context.Context, agent *engine.Agent) (http.Handler, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if handler, ok := e.handlers[agent]; ok {
		return handler, nil
	}
	server, err := mcpserver.New(ctx, agent, e.Version)
	if err != nil {
		return nil, err
	}
	e.handlers[agent] = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server.Server }, &sdk.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: mcpserver.MaxMessageBytes,
		// The server checks the host itself, and with a token allows that of a proxy.
		DisableLocalhostProtection: true,
	})
	context.AfterFunc(server.Life, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.handlers, agent)
	})
	return e.handlers[agent], nil
}
