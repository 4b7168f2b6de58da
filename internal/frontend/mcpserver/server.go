// Package mcpserver offers an agent, and the actions of its plugins, as the tools of an MCP server.
//
// Every call is a turn of the agent, so validation, approvals and traces apply. The caller
// is the operator's client, so it passes every role gate, but it cannot approve.
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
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
	if err := s.separate(ctx); err != nil {
		end()
		return nil, fmt.Errorf("separating the conversations: %w", err)
	}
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

const (
	chatTool     = "chat"
	approvalTool = "check_approval"
	// maxToolName is what the models behind most clients take.
	maxToolName = 64
	// messageArgument gives an action the text that it would have read in a conversation.
	messageArgument = "message"
)

type tool struct {
	*sdk.Tool
	handle sdk.ToolHandler
}

// syncTools changes only the tools that differ, since every change is announced to the clients.
// It returns a channel that is closed when there is more to do.
func (s *Server) syncTools() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.outdated:
	default:
		if s.listed != nil {
			return s.outdated
		}
	}
	snapshot, listed := s.agent.Snapshot(), map[string]*sdk.Tool{}
	for _, t := range s.tools(snapshot.Components) {
		listed[t.Name] = t.Tool
		if !reflect.DeepEqual(t.Tool, s.listed[t.Name]) {
			s.add(t)
		}
	}
	for name := range s.listed {
		if listed[name] == nil {
			s.RemoveTools(name)
		}
	}
	s.outdated, s.listed = snapshot.Outdated, listed
	return s.outdated
}

// add survives a plugin's schema that MCP forbids, at which the SDK panics.
func (s *Server) add(t tool) {
	defer func() {
		if cause := recover(); cause != nil {
			s.agent.Logger().Warn("an action cannot be offered over MCP", "error", cause)
		}
	}()
	s.AddTool(t.Tool, t.handle)
}

// tools leaves out the actions of bootstrap, which steer a conversation.
func (s *Server) tools(components []elizago.Registration) []tool {
	tools := []tool{s.chatTool()}
	for _, r := range components {
		if action, ok := r.Component.(elizago.Action); ok && !engine.BuiltIn(r.Plugin) {
			tools = append(tools, s.actionTool(action))
		}
	}
	if slices.ContainsFunc(s.agent.Actions(), func(action elizago.Action) bool { return action.NeedsApproval }) {
		tools = append(tools, s.approvalTool())
	}
	return tools
}

func (s *Server) actionTool(action elizago.Action) tool {
	schema, added := inputSchema(action)
	t := &sdk.Tool{Name: toolName(action.Name), Description: cmp.Or(action.Description, action.Name), InputSchema: schema}
	if action.NeedsApproval {
		t.Description += "\nA call does not run until a person has approved it."
	}
	if action.Relayed {
		t.Meta = sdk.Meta{"elizago/relayed": true} // The MCP plugin of another agent leaves these alone.
	}
	return tool{t, s.runAction(action.Name, added && len(action.Schema) > 0)}
}

// inputSchema adds the message argument for an action that may read the message: one
// without a schema takes its details from there, and Validate often looks for words in it.
func inputSchema(action elizago.Action) (_ json.RawMessage, added bool) {
	var schema, properties map[string]json.RawMessage
	if json.Unmarshal(action.Schema, &schema) != nil || schema == nil {
		schema = map[string]json.RawMessage{}
	}
	if json.Unmarshal(schema["properties"], &properties) != nil || properties == nil {
		properties = map[string]json.RawMessage{}
	}
	added = properties[messageArgument] == nil && (len(action.Schema) == 0 || action.Validate != nil)
	if added {
		properties[messageArgument] = json.RawMessage(`{"type":"string","description":"The request in words, with all its details, as a person would put it to the agent"}`)
	}
	// All of this was read from JSON.
	schema["type"] = json.RawMessage(`"object"`)
	schema["properties"], _ = json.Marshal(properties)
	encoded, _ := json.Marshal(schema)
	return encoded, added
}

// toolName is the action's name, unless clients would refuse that or it is taken.
func toolName(action string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, action)
	if name == action && len(name) <= maxToolName && name != chatTool && name != approvalTool {
		return name
	}
	return fmt.Sprintf("%.*s_%08x", maxToolName-len("_00000000"), name, crc32.ChecksumIEEE([]byte(action)))
}
