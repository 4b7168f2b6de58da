package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
)

// Invoker has the other side run a function of one component.
type Invoker func(ctx context.Context, in Invocation, result any, onStream func(json.RawMessage)) error

// Proxy returns a component whose functions run on the other side. It returns nil
// for a route and a service, which are more than functions.
func Proxy(c Component, invoke Invoker) elizago.Component {
	switch c.Kind {
	case Action:
		return elizago.Action{
			Name: c.Name, Description: c.Description, Similes: c.Similes, Examples: c.Examples, Schema: c.Schema,
			NeedsApproval: c.NeedsApproval, Terminal: c.Terminal, Transient: c.Transient, SuppressInitialMessage: c.SuppressInitialMessage, Validate: invoke.validator(c),
			Relevant: invoke.relevance(c), Verbatim: c.Verbatim, Role: c.Role, ApprovalBelow: c.ApprovalBelow,
			Handler: func(ctx context.Context, turn *elizago.Turn, args json.RawMessage) (result elizago.Result, err error) {
				err = invoke(ctx, Invocation{Method: "act", Turn: turnToWire(turn), Args: args}, &result, nil)
				if failure, ok := errors.AsType[*remoteError](err); ok {
					result = failure.data.Result
				}
				return result, err
			},
		}
	case Provider:
		return elizago.Provider{
			Name: c.Name, Description: c.Description, Position: c.Position, Dynamic: c.Dynamic, Private: c.Private, Stable: c.Stable,
			Relevant: invoke.relevance(c), Get: onTurn[elizago.ProviderResult](invoke, "provide"),
		}
	case Evaluator:
		return elizago.Evaluator{
			Name: c.Name, Description: c.Description, AlwaysRun: c.AlwaysRun,
			Validate: invoke.validator(c), Handler: onTurn[elizago.Result](invoke, "evaluate"),
		}
	case Model:
		return elizago.Model{
			Type: elizago.ModelType(c.Type), Name: c.Name, Provider: c.Provider, Priority: c.Priority, Chat: c.Chat, Profile: invoke.profile(c),
			Handler: func(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, err error) {
				err = invoke(ctx, Invocation{Method: "model", Request: request, Stream: request.OnText != nil}, &response, textPieces(request))
				if failure, ok := errors.AsType[*remoteError](err); ok {
					response.Usage, response.Model = failure.data.Usage, failure.data.Model
				}
				return response, err
			},
		}
	case Event:
		return elizago.EventHandler{On: elizago.EventType(c.Type), Handle: func(ctx context.Context, _ elizago.Runtime, event elizago.Event) error {
			return invoke(ctx, Invocation{Method: "event", Event: event}, nil, nil)
		}}
	case Sender:
		return elizago.Sender{Source: c.Name, Send: func(ctx context.Context, _ elizago.Runtime, room elizago.Room, message elizago.Memory) error {
			return invoke(ctx, Invocation{Method: "send", Room: room, Message: message}, nil, nil)
		}}
	case Worker:
		return elizago.TaskWorker{Name: c.Name, Run: func(ctx context.Context, _ elizago.Runtime, task elizago.Task, options map[string]any) error {
			return invoke(ctx, Invocation{Method: "work", Task: task, Options: options}, nil, nil)
		}}
	}
	return nil
}

func onTurn[R any](invoke Invoker, method string) func(context.Context, *elizago.Turn) (R, error) {
	return func(ctx context.Context, turn *elizago.Turn) (result R, err error) {
		err = invoke(ctx, Invocation{Method: method, Turn: turnToWire(turn)}, &result, nil)
		return result, err
	}
}

func (invoke Invoker) validator(c Component) func(context.Context, *elizago.Turn) error {
	if !c.Validates {
		return nil
	}
	ask := onTurn[verdict](invoke, "validate")
	return func(ctx context.Context, turn *elizago.Turn) error {
		answer, err := ask(ctx, turn)
		if err == nil && answer.Reason != "" {
			err = errors.New(answer.Reason)
		}
		return err
	}
}

func (invoke Invoker) relevance(c Component) func(context.Context, *elizago.Turn) bool {
	if !c.Selective {
		return nil
	}
	ask := onTurn[bool](invoke, "relevant")
	return func(ctx context.Context, turn *elizago.Turn) bool {
		relevant, err := ask(ctx, turn)
		return err == nil && relevant
	}
}

func (invoke Invoker) profile(c Component) func(context.Context) elizago.ModelProfile {
	if !c.Profiled {
		return nil
	}
	return func(ctx context.Context) (profile elizago.ModelProfile) {
		_ = invoke(ctx, Invocation{Method: "profile"}, &profile, nil) // Then nothing is known.
		return profile
	}
}

// textPieces passes the pieces of an answer to the request's OnText, if it has one.
func textPieces(request elizago.ModelRequest) func(json.RawMessage) {
	if request.OnText == nil {
		return nil
	}
	return func(data json.RawMessage) {
		var piece string
		if json.Unmarshal(data, &piece) == nil {
			request.OnText(piece)
		}
	}
}

// Invoke runs the function of a component that the other side has asked for.
func Invoke(ctx context.Context, rt elizago.Runtime, component elizago.Component, in Invocation, stream func(any)) (any, error) {
	switch c := component.(type) {
	case elizago.Action:
		if in.Method == "validate" {
			return validate(ctx, c.Validate, in.Turn.in(rt)), nil
		}
		if in.Method == "relevant" {
			return c.Relevant == nil || c.Relevant(ctx, in.Turn.in(rt)), nil
		}
		result, err := c.Handler(ctx, in.Turn.in(rt), in.Args)
		if err != nil {
			err = partialError{err, errorData{Result: portable(result)}}
		}
		return portable(result), err
	case elizago.Evaluator:
		if in.Method == "validate" {
			return validate(ctx, c.Validate, in.Turn.in(rt)), nil
		}
		result, err := c.Handler(ctx, in.Turn.in(rt))
		return portable(result), err
	case elizago.Provider:
		if in.Method == "relevant" {
			return c.Relevant == nil || c.Relevant(ctx, in.Turn.in(rt)), nil
		}
		result, err := c.Get(ctx, in.Turn.in(rt))
		return portableProvided(result), err
	case elizago.Model:
		if in.Method == "profile" && c.Profile != nil {
			return c.Profile(ctx), nil
		}
		response, err := c.Handler(ctx, rt, streamed(in.Request, in.Stream, stream))
		if err != nil {
			err = partialError{err, errorData{Usage: response.Usage, Model: response.Model}}
		}
		return response, err
	case elizago.EventHandler:
		return nil, c.Handle(ctx, rt, in.Event)
	case elizago.Sender:
		return nil, c.Send(ctx, rt, in.Room, in.Message)
	case elizago.TaskWorker:
		return nil, c.Run(ctx, rt, in.Task, in.Options)
	}
	return nil, fmt.Errorf("component %s%s for %s: %w", in.ID, in.Name, in.Method, elizago.ErrNotFound)
}

func validate(ctx context.Context, check func(context.Context, *elizago.Turn) error, turn *elizago.Turn) verdict {
	if check != nil {
		if err := check(ctx, turn); err != nil {
			return verdict{cmp.Or(err.Error(), "it is not valid now")}
		}
	}
	return verdict{}
}

// streamed gives a request from the other side its OnText back.
func streamed(request elizago.ModelRequest, wanted bool, stream func(any)) elizago.ModelRequest {
	if wanted {
		request.OnText = func(piece string) { stream(piece) }
	}
	return request
}
