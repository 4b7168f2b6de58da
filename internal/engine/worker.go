package engine

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// worker is the agent as its scheduler, its router and its approvals see it: all that they call back.
type worker struct{ agent *Agent }

func (w worker) Reopen(ctx context.Context, open store.OpenRun) (*schedule.Run, error) {
	a := w.agent
	room, err := a.store.Room(ctx, open.Message.RoomID)
	if errors.Is(err, elizago.ErrNotFound) {
		room = elizago.Room{ID: open.Message.RoomID} // It has no sender, so the run is interrupted.
	} else if err != nil {
		return nil, err
	}
	return newRun(a.life, scope{agent: a}, elizago.Incoming{Message: open.Message, Stream: open.Stream}, room).Run, nil
}

func (worker) Answer(scheduled *schedule.Run) {
	r := runOf(scheduled)
	(&turn{run: r, message: r.Incoming.Message}).take()
}

func (w worker) Message(ctx context.Context, id elizago.ID) (elizago.Memory, error) {
	return w.agent.store.Memory(ctx, id)
}

func (w worker) Outcome(ctx context.Context, id elizago.ID) (elizago.Outcome, error) {
	return w.agent.admin.Outcome(ctx, id)
}

func (w worker) Deliver(r *schedule.Run, reply elizago.Memory) {
	a, deliver := w.agent, r.Incoming.Deliver
	if deliver == nil {
		return
	}
	if err := guard.Do(a.life, a.limits.action, func(ctx context.Context) error { return deliver(ctx, cloneMemory(reply)) }); err != nil {
		a.logger.Warn("a reply is stored but was not delivered", "message", reply.ID, "error", err)
	}
}

func (w worker) Evaluate(left []store.Evaluation, err error) {
	for i := 0; i < len(left) && err == nil; i++ {
		err = w.agent.evaluations.adopt(left[i])
	}
	if err != nil && !w.agent.hasEnded() {
		w.agent.logger.Warn("evaluators that were cut off have to wait for the next start", "error", err)
	}
}

func (w worker) Lead(ctx context.Context) error { return w.agent.leader.start(ctx) }

func (w worker) Resync() {
	a := w.agent
	a.events.announce(a.life, elizago.Event{Type: elizago.EventTaskChanged, Data: map[string]any{"all": true}})
	a.index.Wake()
	a.approvals.Expire()
}

func (w worker) Abandon() {
	w.agent.stopping.Store(true)
	w.agent.abandon(elizago.ErrStopped)
}

// resume queues the turn that follows a decision.
func (w worker) resume(incoming elizago.Incoming, room elizago.Room, settle func() ([]byte, error)) (elizago.Run, error) {
	a := w.agent
	if a.stopping.Load() {
		return nil, elizago.ErrStopped
	}
	r := newRun(a.life, scope{agent: a}, incoming, room)
	return handle{r}, a.scheduler.Resume(r.Run, func() ([]byte, error) {
		held, err := settle()
		if err == nil {
			r.announce(r.Context(), elizago.Event{Type: elizago.EventApprovalChanged, Approval: r.decision()})
		}
		return held, err
	})
}

func (w worker) approvalRequested(ctx context.Context, approval elizago.Approval) {
	w.agent.scopeOf(ctx).run.announce(ctx, elizago.Event{Type: elizago.EventApprovalChanged, Approval: &approval})
}

func (w worker) beforeModelCall(ctx context.Context) {
	if r := w.agent.scopeOf(ctx).run; r.isLive() {
		r.leavePacer()
	}
}

func (w worker) afterModelCall(ctx context.Context, call models.Attempt) {
	a, model, r := w.agent, call.Handler.Model, w.agent.scopeOf(ctx).run
	turn := TurnRef{Agent: a}
	if r != nil {
		turn = r.ref()
		// Bytes and vectors would swell the trace and tell a reader nothing.
		asked, answered := call.Request, call.Response
		asked.Media, asked.Options, answered.Media, answered.Vectors = elizago.Media{}, jsonx.Encodable(asked.Options), nil, nil
		r.tracing.add(call.Start, call.Took, Span{
			Kind: SpanModel, Name: string(model.Type), Note: call.Handler.String(), Request: &asked, Response: &answered, Error: a.errorText(call.Err),
		})
	}
	if a.hooks.Tracer != nil {
		a.hooks.Tracer.ModelCalled(ModelCall{turn, model, call.Start, call.Took, call.Response.Usage, call.Err})
	}
	if call.Err == nil && len(a.events.handlers(elizago.EventModelUsed)) > 0 {
		a.events.announce(ctx, elizago.Event{
			Type: elizago.EventModelUsed, Name: string(model.Type), Usage: call.Response.Usage, Message: turn.Message, RunID: turn.Message.ID, Room: turn.Room,
			Data: map[string]any{"provider": model.Provider, "model": model.Name},
		})
	}
}
