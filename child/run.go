package child

import (
	"context"
	"encoding/json"
	"errors"
	"iter"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/feed"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/internal/seal"
)

// run follows one submit or decide request, which lasts as long as its turn.
type run struct {
	rt      *runtime
	message elizago.Memory
	updates feed.Feed[elizago.Update]

	done    chan struct{}
	outcome wire.Outcome
	err     error
}

func (rt *runtime) Submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	params := wire.Submit{Message: incoming.Message, Stream: incoming.Stream, Call: incoming.Call}
	if incoming.Deliver != nil {
		params.Deliver = rt.lastHandle.Add(1)
		rt.callbacks.Store(params.Deliver, incoming.Deliver)
	}
	return rt.follow(ctx, "submit", params)
}

func (rt *runtime) Decide(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	return rt.follow(ctx, "decide", decision)
}

// follow makes a request that begins a turn, and returns once the host has accepted it.
func (rt *runtime) follow(ctx context.Context, method string, params any) (elizago.Run, error) {
	r, accepted := &run{rt: rt, done: make(chan struct{})}, make(chan struct{})
	go func() {
		defer r.updates.Close()
		defer close(r.done)
		r.err = rt.call(context.WithoutCancel(ctx), method, params, &r.outcome, func(data json.RawMessage) {
			var piece wire.SubmitPiece
			_ = json.Unmarshal(data, &piece) // A piece that we do not know is skipped.
			switch {
			case piece.Accepted != nil:
				r.message = *piece.Accepted
				close(accepted)
			case piece.Update != nil:
				r.updates.Add(*piece.Update)
			}
		})
	}()
	select {
	case <-accepted:
	case <-r.done:
		if r.message.ID == "" {
			return nil, r.err
		}
	}
	return r, nil
}

func (r *run) Message() elizago.Memory { return r.message }
func (r *run) Sealed(seal.Token)       {}

func (r *run) Updates(ctx context.Context) iter.Seq[elizago.Update] { return r.updates.Follow(ctx) }

func (r *run) Cancel() {
	_ = r.rt.call(context.Background(), "cancelRun", wire.CancelRun{MessageID: r.message.ID}, nil, nil) // Then the host has gone.
}

func (r *run) Wait(ctx context.Context) (elizago.Outcome, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		return elizago.Outcome{Status: elizago.StatusQueued}, ctx.Err()
	}
	if r.err != nil {
		return elizago.Outcome{Status: elizago.StatusQueued}, r.err
	}
	outcome := elizago.Outcome{Status: r.outcome.Status, Replies: r.outcome.Replies, Steps: r.outcome.Steps, Usage: r.outcome.Usage}
	if r.outcome.Error != "" {
		outcome.Err = errors.New(r.outcome.Error)
	}
	return outcome, nil
}
