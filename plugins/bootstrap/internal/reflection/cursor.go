package reflection

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// A person's cursor in a room is a task: it holds the time of their first
// unreflected message, and falls due a little later. One write thus sets both
// the cursor and its timer, and a conversation that has caught up stores nothing.

const (
	patience = 2 * time.Minute
	keySince = "since"
	// minBatch is how many messages one reflection takes on, unless the interval is longer.
	minBatch = 20
	// countingWindow times the interval is how far back in a room a person's messages are counted.
	countingWindow = 4
)

var (
	errNotSaid  = errors.New("the message is not one that a person has sent")
	errTooSoon  = errors.New("fewer than " + intervalSetting + " messages are new")
	errRetrying = errors.New("a reflection that failed is waiting for its retry")
)

func cursorID(rt elizago.Runtime, message elizago.Memory) elizago.ID {
	return elizago.ScopedID(rt.AgentID(), "reflection:"+string(message.RoomID)+":"+string(message.EntityID))
}

func cursorAt(id elizago.ID, message elizago.Memory, since time.Time) elizago.Task {
	return elizago.Task{
		ID: id, Name: name, Description: "Note what a person has said", RoomID: message.RoomID, EntityID: message.EntityID,
		Metadata: map[string]any{keySince: float64(since.UnixMilli())}, DueAt: message.CreatedAt.Add(patience),
	}
}

func since(cursor elizago.Task) time.Time {
	milliseconds, _ := cursor.Metadata[keySince].(float64)
	return time.UnixMilli(int64(milliseconds))
}

// unreflected selects the messages from the cursor on.
func unreflected(cursor elizago.Task, limit int) elizago.MemoryQuery {
	return elizago.MemoryQuery{
		RoomID: cursor.RoomID, EntityID: cursor.EntityID, After: since(cursor).Add(-time.Millisecond), OldestFirst: true, Limit: limit,
	}
}

func isScheduled(message elizago.Memory) bool { return message.Content.ScheduledBy != "" }

// tellsNothing is true of a message that is only files or forwards, which may be anyone's words.
func tellsNothing(message elizago.Memory) bool {
	return isScheduled(message) || message.Content.Text == ""
}

// validate also sets the cursor. Left to the handler, that would cost a
// rewritten trace on a turn without reflection.
func (r *reflector) validate(ctx context.Context, turn *elizago.Turn) error {
	rt, message := turn.Runtime, turn.Message
	interval, err := activeInterval(rt)
	if err != nil {
		return err
	}
	// A provider may ask about a message that was made up to compose a state.
	if message.EntityID == "" || message.EntityID == rt.AgentID() || message.RoomID == "" || message.CreatedAt.IsZero() || isScheduled(message) {
		return errNotSaid
	}
	cursor, err := r.ensureCursor(ctx, rt, message)
	if err != nil {
		return err
	}
	if cursor.Attempts > 0 || cursor.LastError != "" {
		return errRetrying
	}
	recent, err := rt.Store().Memories(ctx, elizago.MemoryQuery{RoomID: message.RoomID, Limit: countingWindow * interval})
	if err != nil {
		return err
	}
	from, count := since(cursor), 0
	for i := range recent {
		// Evaluators can lag, and a later message is counted in its own turn.
		if m := &recent[i]; m.EntityID == message.EntityID && !isScheduled(*m) && !m.CreatedAt.Before(from) && !m.CreatedAt.After(message.CreatedAt) {
			count++
		}
	}
	if count < interval {
		return errTooSoon
	}
	return nil
}

func (r *reflector) ensureCursor(ctx context.Context, rt elizago.Runtime, message elizago.Memory) (cursor elizago.Task, err error) {
	id := cursorID(rt, message)
	err = r.cursors.with(ctx, id, func() (err error) {
		switch cursor, err = rt.Store().Task(ctx, id); {
		case errors.Is(err, elizago.ErrNotFound):
			cursor = cursorAt(id, message, message.CreatedAt)
		case err == nil && cursor.DueAt.IsZero(): // It gave up, but the model may be back.
			cursor = cursorAt(id, message, since(cursor))
		default:
			return err
		}
		return rt.Store().PutTask(ctx, cursor)
	})
	return cursor, err
}

// evaluate tries once. After a failure the task takes over, with its backoff and its limit.
func (r *reflector) evaluate(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
	rt, id := turn.Runtime, cursorID(turn.Runtime, turn.Message)
	failure := r.catchUp(ctx, rt, id, turn.Message.CreatedAt.Add(time.Millisecond))
	if failure == nil {
		return elizago.Result{}, nil
	}
	ctx = context.WithoutCancel(ctx) // The failure may be its deadline.
	return elizago.Result{}, errors.Join(failure, r.cursors.with(ctx, id, func() error {
		cursor, err := rt.Store().Task(ctx, id)
		if err != nil {
			return lookup.IgnoreGone(err)
		}
		cursor.LastError = failure.Error()
		return rt.Store().PutTask(ctx, cursor)
	}))
}

func (r *reflector) work(ctx context.Context, rt elizago.Runtime, task elizago.Task, _ map[string]any) error {
	err := r.catchUp(ctx, rt, task.ID, time.Time{})
	if errors.Is(err, errOff) || errors.Is(err, lookup.ErrNoSmallModel) {
		return nil // The task is left over from a start with other settings.
	}
	return err
}

// catchUp reflects on one batch of messages from before a time, if one is given,
// and moves the cursor past them.
func (r *reflector) catchUp(ctx context.Context, rt elizago.Runtime, id elizago.ID, before time.Time) error {
	interval, err := activeInterval(rt)
	if err != nil {
		return err
	}
	return r.reflecting.with(ctx, id, func() error {
		cursor, err := rt.Store().Task(ctx, id)
		if err != nil {
			return lookup.IgnoreGone(err)
		}
		if cursor.RoomID == "" || cursor.EntityID == "" { // It would select everyone's messages.
			return errors.New("a " + name + " task needs a RoomID and an EntityID")
		}
		query := unreflected(cursor, max(interval, minBatch))
		query.Before = before
		batch, err := rt.Store().Memories(ctx, query)
		if typed := slices.DeleteFunc(slices.Clone(batch), tellsNothing); err == nil && len(typed) > 0 {
			err = r.reflect(ctx, rt, typed)
		}
		if err != nil {
			return err
		}
		return r.cursors.with(ctx, id, func() error { return advance(ctx, rt.Store(), cursor, batch) })
	})
}

// advance moves the cursor to the first message that is not done, or deletes it.
func advance(ctx context.Context, store elizago.Store, cursor elizago.Task, done []elizago.Memory) error {
	messages, err := store.Memories(ctx, unreflected(cursor, len(done)+1))
	if err != nil {
		return err
	}
	for _, message := range messages {
		if slices.ContainsFunc(done, func(m elizago.Memory) bool { return m.ID == message.ID }) {
			continue
		}
		// A flood within one millisecond must not hold the cursor still.
		if !message.CreatedAt.After(since(cursor)) {
			message.CreatedAt = since(cursor).Add(time.Millisecond)
		}
		return store.PutTask(ctx, cursorAt(cursor.ID, message, message.CreatedAt))
	}
	return store.DeleteTask(ctx, cursor.ID)
}
