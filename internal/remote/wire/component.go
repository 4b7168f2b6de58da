package wire

import (
	"encoding/json"

	"github.com/elizago/elizago"
)

// Kind is the type of a component.
type Kind string

// The kinds of component.
const (
	Action    Kind = "action"
	Provider  Kind = "provider"
	Evaluator Kind = "evaluator"
	Model     Kind = "model"
	Event     Kind = "event"
	Sender    Kind = "sender"
	Worker    Kind = "worker"
	Route     Kind = "route"
	Service   Kind = "service"
)

// Component is a component without its functions. Its kind says which fields apply.
type Component struct {
	Kind        Kind   `json:"kind"`
	ID          string `json:"id,omitempty"`
	Plugin      string `json:"plugin,omitempty"`
	Name        string `json:"name,omitempty"`
	Type        string `json:"type,omitempty"`
	Description string `json:"description,omitempty"`

	Similes                []string            `json:"similes,omitempty"`
	Examples               [][]elizago.Example `json:"examples,omitempty"`
	Schema                 json.RawMessage     `json:"schema,omitempty"`
	Validates              bool                `json:"validates,omitempty"`
	Selective              bool                `json:"selective,omitempty"`
	Verbatim               []string            `json:"verbatim,omitempty"`
	Role                   elizago.Role        `json:"role,omitempty"`
	ApprovalBelow          elizago.Role        `json:"approvalBelow,omitempty"`
	NeedsApproval          bool                `json:"needsApproval,omitempty"`
	Terminal               bool                `json:"terminal,omitempty"`
	Transient              bool                `json:"transient,omitempty"`
	SuppressInitialMessage bool                `json:"suppressInitialMessage,omitempty"`

	Position  int  `json:"position,omitempty"`
	Dynamic   bool `json:"dynamic,omitempty"`
	Private   bool `json:"private,omitempty"`
	Stable    bool `json:"stable,omitempty"`
	AlwaysRun bool `json:"alwaysRun,omitempty"`

	Provider string `json:"provider,omitempty"`
	Priority int    `json:"priority,omitempty"`
	Chat     bool   `json:"chat,omitempty"`
	Profiled bool   `json:"profiled,omitempty"`

	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"`
	Public bool   `json:"public,omitempty"`

	// Error is why a service did not start.
	Error string `json:"error,omitempty"`
}

// Describe leaves the kind empty for what is not a component's value.
func Describe(component elizago.Component) Component {
	switch c := component.(type) {
	case elizago.Action:
		return Component{
			Kind: Action, Name: c.Name, Description: c.Description, Similes: c.Similes, Examples: c.Examples, Schema: c.Schema,
			Validates: c.Validate != nil, NeedsApproval: c.NeedsApproval, Terminal: c.Terminal, SuppressInitialMessage: c.SuppressInitialMessage,
			Selective: c.Relevant != nil, Verbatim: c.Verbatim, Transient: c.Transient, Role: c.Role, ApprovalBelow: c.ApprovalBelow,
		}
	case elizago.Provider:
		return Component{
			Kind: Provider, Name: c.Name, Description: c.Description, Position: c.Position, Dynamic: c.Dynamic, Private: c.Private, Stable: c.Stable,
			Selective: c.Relevant != nil,
		}
	case elizago.Evaluator:
		return Component{Kind: Evaluator, Name: c.Name, Description: c.Description, AlwaysRun: c.AlwaysRun, Validates: c.Validate != nil}
	case elizago.Model:
		return Component{Kind: Model, Type: string(c.Type), Name: c.Name, Provider: c.Provider, Priority: c.Priority, Chat: c.Chat, Profiled: c.Profile != nil}
	case elizago.EventHandler:
		return Component{Kind: Event, Type: string(c.On)}
	case elizago.Sender:
		return Component{Kind: Sender, Name: c.Source}
	case elizago.TaskWorker:
		return Component{Kind: Worker, Name: c.Name}
	case elizago.Route:
		return Component{Kind: Route, Method: c.Method, Path: c.Path, Name: c.Name, Public: c.Public}
	case elizago.Service:
		return Component{Kind: Service, Type: c.Type, Description: c.Description}
	}
	return Component{}
}
