package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"runtime"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/wire"
)

// Serve implements [rpc.Handler]. A child has no way to name another agent.
func (p *process) Serve(ctx context.Context, request rpc.Request) (any, error) {
	agent := p.child.agent()
	if agent == nil {
		return nil, errors.New("the runtime cannot be used before init")
	}
	if err := p.lanes.enter(ctx, request); err != nil {
		return nil, err
	}
	defer p.mirror(ctx)
	return wire.Answer(ctx, p.method(agent, request.Method), request)
}

// Notified implements [rpc.Handler].
func (p *process) Notified(method string, params json.RawMessage) {
	var line wire.Log
	if method == "log" && json.Unmarshal(params, &line) == nil {
		p.output.log(line.Level, line.Message, line.Attrs)
	}
}

// method serves what depends on which child asks, and leaves the rest to [wire.RuntimeMethod].
func (p *process) method(agent elizago.Runtime, name string) wire.Method {
	switch name {
	case "add":
		return wire.Does(p.add)
	case "remove":
		return wire.Does(func(ctx context.Context, in wire.Remove) error {
			for _, id := range in.IDs {
				_ = p.child.footprint.note("component "+id, nil) // Less always fits.
			}
			return p.child.added.drop(ctx, in.IDs...)
		})
	case "setSetting":
		return wire.Does(func(_ context.Context, in wire.SetSetting) error { return p.setSetting(agent, in) })
	case "setCharacter":
		return wire.Does(func(_ context.Context, character elizago.Character) error {
			agent.SetCharacter(p.child.config.Judge.WithoutFiles(character, agent.Character()))
			return nil
		})
	case "encrypt": // The agent keeps each secret, to mask it.
		return wire.With(func(_ context.Context, plain string) (string, error) {
			if err := p.child.footprint.note("secret "+string(elizago.DeriveID(plain)), plain); err != nil {
				return "", err
			}
			return agent.Encrypt(plain), nil
		})
	case "submit":
		return wire.Streaming(p.submit)
	case "decide":
		return wire.Streaming(p.decide)
	case "cancelRun":
		return wire.Does(func(_ context.Context, in wire.CancelRun) error {
			if run, open := p.runs.Load(in.MessageID); open {
				run.(elizago.Run).Cancel()
			}
			return nil
		})
	case "emit":
		return wire.Does(func(ctx context.Context, in wire.Emit) error {
			if in.Handled {
				ctx = context.WithValue(ctx, handledKey{p.child, in.Event.Type}, true)
			}
			return agent.Emit(ctx, in.Event)
		})
	case "invoke":
		return wire.Streaming(func(ctx context.Context, in wire.Invocation, stream func(any)) (any, error) {
			return wire.Invoke(ctx, agent, named(agent, in), in, stream)
		})
	}
	return wire.RuntimeMethod(agent, name)
}

var kindOfMethod = map[string]wire.Kind{
	"act": wire.Action, "validate": wire.Action, "provide": wire.Provider, "evaluate": wire.Evaluator, "work": wire.Worker, "send": wire.Sender,
}

// named returns nil if the agent has no such component.
func named(agent elizago.Runtime, in wire.Invocation) elizago.Component {
	kind := cmp.Or(in.Kind, kindOfMethod[in.Method])
	for _, registration := range agent.Snapshot().Components {
		if c := wire.Describe(registration.Component); c.Kind == kind && c.Name == in.Name {
			return registration.Component
		}
	}
	return nil
}

// submit lasts as long as the turn, which goes on even if the child does not.
func (p *process) submit(ctx context.Context, in wire.Submit, stream func(any)) (wire.Outcome, error) {
	incoming := elizago.Incoming{Message: in.Message, Stream: in.Stream, Call: in.Call, Trust: elizago.TrustPerson}
	if in.Deliver != 0 {
		incoming.Deliver = p.callback(in.Deliver).deliver
	}
	run, err := p.child.agent().Submit(ctx, incoming)
	if err != nil {
		return wire.Outcome{}, err
	}
	return p.follow(ctx, run, stream)
}

func (p *process) decide(ctx context.Context, decision elizago.Decision, stream func(any)) (wire.Outcome, error) {
	run, err := p.child.agent().Decide(ctx, decision)
	if err != nil {
		return wire.Outcome{}, err
	}
	return p.follow(ctx, run, stream)
}

func (p *process) follow(ctx context.Context, run elizago.Run, stream func(any)) (wire.Outcome, error) {
	message := run.Message()
	p.runs.Store(message.ID, run)
	defer p.runs.Delete(message.ID)
	stream(wire.SubmitPiece{Accepted: &message})
	for update := range run.Updates(ctx) {
		stream(wire.SubmitPiece{Update: wire.PortableUpdate(update)})
	}
	outcome, err := run.Wait(ctx)
	return wire.OutcomeOf(outcome), err
}

// callback is a function of the child's. An evaluator may still reply through it
// after the turn, so only the garbage collector knows when it can be released.
type callback struct {
	process *process
	handle  int64
}

func (p *process) callback(handle int64) *callback {
	c := &callback{p, handle}
	runtime.AddCleanup(c, func(handle int64) {
		go p.peer.Notify(context.Background(), "release", wire.Delivery{Handle: handle}) //nolint:errcheck // It fails only if the child has gone.
	}, handle)
	return c
}

func (c *callback) deliver(ctx context.Context, reply elizago.Memory) error {
	defer runtime.KeepAlive(c)
	if c.process.alive() {
		return c.process.call(ctx, "deliver", wire.Delivery{Handle: c.handle, Message: reply}, nil, nil)
	}
	// The function died with its process. The restarted plugin's sender can do its job.
	agent := c.process.child.agent()
	room, err := agent.Store().Room(ctx, reply.RoomID)
	if err != nil {
		return err
	}
	for _, sender := range agent.Senders() {
		if sender.Source == room.Source {
			return sender.Send(ctx, agent, room, reply)
		}
	}
	return errors.New("the plugin's process ended during the turn, and it has no send handler")
}
