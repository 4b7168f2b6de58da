package wire

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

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
			err = actionError{err, portable(result)}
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
		return c.Handler(ctx, rt, streamed(in.Request, in.Stream, stream))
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
