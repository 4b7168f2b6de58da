package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// Submit implements [elizago.Runtime].
func (a *Agent) Submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	run, err := a.submit(ctx, incoming)
	if errors.Is(err, elizago.ErrStopped) {
		if successor := a.successor(ctx); successor != nil {
			return successor.Submit(ctx, incoming)
		}
	}
	return run, err
}

func (a *Agent) submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	s, err := a.deeper(ctx)
	if err != nil {
		return nil, err
	}
	// A turn that is being drained may still hand messages in.
	nested := s.run.isLive()
	if a.stopping.Load() && !nested {
		return nil, elizago.ErrStopped
	}
	room, err := a.admit(ctx, &incoming)
	if err != nil {
		return nil, err
	}
	inline, parent := nested && s.run.room.ID == room.ID, a.life
	if inline {
		parent = ctx
	}
	r := a.newRun(parent, incoming, room, s.depth)
	r.inline = inline
	if earlier, known := a.runs.LoadOrStore(r.id, r); known {
		r.cancel(nil)
		return earlier.(*run).onceAccepted()
	}

	// Its place in the queue comes first, so that a full queue refuses before anything is stored.
	if !inline {
		ahead := 0
		ahead, err = a.turns.push(r.lane(), r.execute)
		r.waited = ahead > 0
	}
	if err == nil {
		err = r.accept(ctx)
	}
	if err != nil {
		r.refusal = a.redactor.Error(err)
		r.release()
	}
	close(r.accepted)
	if inline {
		r.execute()
	}
	return r.onceAccepted()
}

// admit checks a message, and fills in what the caller left out.
func (a *Agent) admit(ctx context.Context, incoming *elizago.Incoming) (elizago.Room, error) {
	message := cloneMemory(incoming.Message)
	switch {
	case message.RoomID == "" || message.EntityID == "":
		return elizago.Room{}, errors.New("a message needs a RoomID and an EntityID")
	case len(message.Content.Text) > maxMessageBytes:
		return elizago.Room{}, fmt.Errorf("the message has %d bytes and the limit is %d; send less", len(message.Content.Text), maxMessageBytes)
	}
	room, err := a.store.Room(ctx, message.RoomID)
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

// accept puts the message on disk. If its id has been answered before, the run
// takes on that outcome and is over.
func (r *run) accept(ctx context.Context) error {
	r.incoming.Message.CreatedAt = now()
	if s := r.agent.seat.Load(); s != nil {
		return r.enqueue(ctx, s)
	}
	fresh, err := r.agent.journal.Accept(ctx, r.incoming.Message, r.incoming.Call)
	if err != nil || fresh {
		return err
	}
	return r.repeatOutcome(ctx)
}

func (r *run) repeatOutcome(ctx context.Context) error {
	if original, err := r.agent.store.Memory(ctx, r.id); err == nil {
		r.incoming.Message = original
	}
	outcome, err := r.storedOutcome(ctx, nil)
	if err == nil {
		r.finish(outcome, nil)
	}
	return err
}

// storedOutcome reads how the run ended, and makes updates of the replies that are not known yet.
func (r *run) storedOutcome(ctx context.Context, known []elizago.ID) (elizago.Outcome, error) {
	ending, err := r.agent.journal.Ending(ctx, r.id)
	if err != nil {
		return elizago.Outcome{}, err
	}
	outcome := elizago.Outcome{Status: ending.Status, Usage: ending.Usage}
	if ending.Error != "" {
		outcome.Err = errors.New(ending.Error)
	}
	outcome.Replies, err = r.storedReplies(ctx)
	for _, reply := range outcome.Replies {
		if !slices.Contains(known, reply.ID) {
			r.updates.Add(elizago.Update{Kind: elizago.UpdateReply, Reply: reply, ReplyID: reply.ID})
		}
	}
	return outcome, err
}

func (r *run) onceAccepted() (elizago.Run, error) {
	if <-r.accepted; r.refusal != nil {
		return nil, r.refusal
	}
	return r, nil
}

// OpenRuns lists the turns that wait or are under way in a room, on any node.
func (a *Agent) OpenRuns(room elizago.ID) (runs []elizago.Run) {
	if a.seat.Load() != nil {
		// A store that fails here fails the caller's next step too.
		messages, _ := a.journal.Waiting(a.life, room)
		for _, message := range messages {
			_ = a.follow(store.OpenRun{Message: message})
		}
	}
	for _, value := range a.runs.Range {
		if r := value.(*run); r.room.ID == room {
			if accepted, err := r.onceAccepted(); err == nil {
				runs = append(runs, accepted)
			}
		}
	}
	return runs
}

// now has the precision that stores keep.
func now() time.Time { return time.Now().Truncate(time.Millisecond) }
