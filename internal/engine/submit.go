package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
)

// Submit implements [elizago.Runtime].
func (a *Agent) Submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	run, err := a.submit(ctx, incoming)
	if errors.Is(err, elizago.ErrStopped) {
		if successor := a.handover.Load().successor(ctx, a.scopeOf(ctx)); successor != nil {
			return successor.Submit(ctx, incoming)
		}
	}
	return run, err
}

func (a *Agent) submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	s, err := a.scopeOf(ctx).deeper()
	if err != nil {
		return nil, err
	}
	// A turn that is being drained may still hand messages in.
	nested := s.run.isLive()
	if a.stopping.Load() && !nested {
		return nil, elizago.ErrStopped
	}
	room, err := admit(ctx, a.store, &incoming)
	if err != nil {
		return nil, err
	}
	inline, parent := nested && s.run.Room.ID == room.ID, a.life
	if inline {
		parent = ctx
	}
	r := newRun(parent, scope{agent: a, depth: s.depth}, incoming, room)
	r.Inline = inline
	accepted, err := a.scheduler.Submit(ctx, r.Run)
	if err != nil {
		return nil, err
	}
	return handle{runOf(accepted)}, nil
}

// admit checks a message, and fills in what the caller left out.
func admit(ctx context.Context, rooms elizago.RoomStore, incoming *elizago.Incoming) (elizago.Room, error) {
	message := cloneMemory(incoming.Message)
	switch {
	case message.RoomID == "" || message.EntityID == "":
		return elizago.Room{}, errors.New("a message needs a RoomID and an EntityID")
	case len(message.Content.Text) > maxMessageBytes:
		return elizago.Room{}, fmt.Errorf("%w: it has %d bytes and the limit is %d; send less", elizago.ErrTooLong, len(message.Content.Text), maxMessageBytes)
	}
	room, err := rooms.Room(ctx, message.RoomID)
	if errors.Is(err, elizago.ErrNotFound) {
		err = fmt.Errorf("%w; call Connect before Submit", err)
	}
	if message.ID == "" {
		message.ID = elizago.NewID()
	}
	message.Table, message.WorldID = elizago.TableMessages, room.WorldID
	message.Content.Source, message.Content.Approval = cmp.Or(message.Content.Source, room.Source), nil
	incoming.Message = message
	return room, err
}

// OpenRuns lists the turns that wait or are under way in a room, on any node.
func (a *Agent) OpenRuns(room elizago.ID) (runs []elizago.Run) {
	for _, r := range a.scheduler.InRoom(room) {
		runs = append(runs, handle{runOf(r)})
	}
	return runs
}

// Backlog counts the turns, and the rounds of evaluators, that run or wait to.
func (a *Agent) Backlog() (turns, evaluations int) { return a.scheduler.Len(), a.evaluations.Len() }
