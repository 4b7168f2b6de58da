package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// Admin lets the operator read and delete what one agent has stored, whether or not the
// agent runs. What it returns has the agent's secrets masked, and what it deletes is
// also gone from the traces and the requests for approval.
type Admin struct {
	id      elizago.ID
	data    elizago.Store
	journal store.Journal
	// visible is data as a running agent's plugins see it, with its events.
	visible  elizago.Store
	redactor *secret.Redactor
	// common is the installation's store.
	common elizago.Store
}

// Admin opens the data of an agent that does not run in this process. A store that
// one of its plugins brings is out of reach.
func (in *Installation) Admin(ctx context.Context, agent elizago.ID) (*Admin, error) {
	data, journal, err := in.OpenAgent(ctx, agent)
	if err != nil {
		return nil, err
	}
	return &Admin{id: agent, data: data, journal: journal, visible: data, redactor: &secret.Redactor{}, common: in.Common()}, nil
}

// Store returns the agent's store.
func (a *Admin) Store() elizago.Store { return a.visible }

// Trace returns the trace of a run that has ended, for as long as it is kept.
func (a *Admin) Trace(ctx context.Context, message elizago.ID) (trace Trace, err error) {
	doc, err := a.journal.Trace(ctx, message)
	if err == nil {
		// The agent may have learnt of more secrets since.
		err = json.Unmarshal(a.redactor.JSON(doc), &trace)
	}
	return trace, err
}

// Ending returns how the turn of a message went.
func (a *Admin) Ending(ctx context.Context, message elizago.ID) (store.Ending, error) {
	return a.journal.Ending(ctx, message)
}

// Outcome reads how the turn of a message went. It has no steps.
func (a *Admin) Outcome(ctx context.Context, id elizago.ID) (elizago.Outcome, error) {
	ending, err := a.journal.Ending(ctx, id)
	if err != nil {
		return elizago.Outcome{}, err
	}
	outcome := elizago.Outcome{Status: ending.Status, Usage: ending.Usage}
	if ending.Error != "" {
		outcome.Err = errors.New(ending.Error)
	}
	outcome.Replies, err = a.Replies(ctx, id)
	return outcome, err
}

// Replies returns what the agent has said so far in the turn of a message.
func (a *Admin) Replies(ctx context.Context, message elizago.ID) ([]elizago.Memory, error) {
	var replies []elizago.Memory
	for {
		reply, err := a.data.Memory(ctx, replyID(a.id, message, len(replies)))
		if errors.Is(err, elizago.ErrNotFound) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		delete(reply.Metadata, elizago.MetadataOpaque)
		replies = append(replies, reply)
	}
}

// Waiting lists a room's accepted messages that have no outcome yet. A message
// joins the stored conversation only when its turn begins.
func (a *Admin) Waiting(ctx context.Context, room elizago.ID) ([]elizago.Memory, error) {
	messages, err := a.journal.Waiting(ctx, room)
	return slices.DeleteFunc(messages, func(message elizago.Memory) bool { return message.Content.Approval != nil }), err // A decision is no message.
}

// CancelOpenRuns ends the turns in a room that an agent which does not run has left for its
// next start: those that answer one message, or all if that is empty.
func (a *Admin) CancelOpenRuns(ctx context.Context, room, message elizago.ID) error {
	open, err := a.journal.Waiting(ctx, room)
	for _, left := range open {
		if err == nil && (message == "" || left.ID == message) {
			err = a.journal.End(ctx, left.ID, store.Ending{Status: elizago.StatusCancelled}, nil, nil)
		}
	}
	return err
}

// TimeoutError is the error of a run that ran out of time.
func TimeoutError() string { return errTooSlow.Error() }

// Runs returns a page of the recent runs, newest first, and how many match in all.
func (a *Admin) Runs(ctx context.Context, query store.RunQuery) ([]store.Run, int, error) {
	runs, total, err := a.journal.Runs(ctx, query)
	for i := range runs {
		runs[i].Error = a.redactor.Text(runs[i].Error)
	}
	return runs, total, err
}

// DeleteTrace deletes the trace of a run that has ended.
func (a *Admin) DeleteTrace(ctx context.Context, run elizago.ID) error {
	return a.journal.EditTrace(ctx, run, func(json.RawMessage) (json.RawMessage, error) { return nil, nil })
}

// DeleteSpan deletes one span of a trace. The others keep their indexes.
func (a *Admin) DeleteSpan(ctx context.Context, run elizago.ID, index int) error {
	return a.journal.EditTrace(ctx, run, func(doc json.RawMessage) (json.RawMessage, error) {
		var trace Trace
		if err := json.Unmarshal(doc, &trace); err != nil {
			return nil, err
		}
		if index < 0 || index >= len(trace.Spans) || trace.Spans[index].Kind == SpanDeleted {
			return nil, fmt.Errorf("span %d of run %s: %w", index, run, elizago.ErrNotFound)
		}
		trace.Spans[index] = Span{Kind: SpanDeleted, At: trace.Spans[index].At}
		return jsonx.Marshal(trace)
	})
}

// Embedding returns a memory's vector, or nil if it has none or the store is a plugin's.
func (a *Admin) Embedding(ctx context.Context, memory elizago.ID) ([]float32, error) {
	if inspector, ok := a.data.(store.Inspector); ok {
		return inspector.Embedding(ctx, memory)
	}
	return nil, nil
}

// A trace holds prompts, and prompts quote memories. So when the operator deletes
// memories, the traces and the requests for approval that may quote them go too. The traces go
// last, since a turn that begins meanwhile can still read what is left.

// Forget deletes one memory, what was drawn from it, and the traces that may quote it.
func (a *Admin) Forget(ctx context.Context, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	memory, err := a.data.Memory(ctx, id)
	if err == nil {
		// First too, as nothing leads to these once the memory is gone.
		err = errors.Join(a.dropDerived(ctx, memory), attachments.Forget(ctx, a.data, memory, nil))
	}
	if err == nil {
		err = a.Store().DeleteMemories(ctx, id)
	}
	if err != nil {
		return err
	}
	return a.afterDeleting(ctx, memory)
}

// ClearMemories deletes those of every table, and all traces. It returns how many there were.
func (a *Admin) ClearMemories(ctx context.Context) (int, error) {
	ctx = context.WithoutCancel(ctx)
	var gone reach
	deleted, err := a.clear(ctx, elizago.MemoryQuery{}, &gone)
	return deleted, errors.Join(err, a.forgetCopies(ctx, gone), a.journal.ForgetTraces(ctx, store.TraceScope{Everywhere: true}))
}

// ClearRooms deletes the rooms' memories in every table, their traces, and the
// other traces that may quote them. It returns how many memories there were.
func (a *Admin) ClearRooms(ctx context.Context, rooms ...elizago.ID) (deleted int, err error) {
	if slices.Contains(rooms, "") {
		return 0, errors.New("clearing a room needs its id")
	}
	ctx = context.WithoutCancel(ctx)
	var gone reach
	for i := 0; i < len(rooms) && err == nil; i++ {
		var count int
		count, err = a.clear(ctx, elizago.MemoryQuery{RoomID: rooms[i]}, &gone)
		deleted += count
	}
	return deleted, errors.Join(err, a.journal.ForgetTraces(ctx, store.TraceScope{Rooms: rooms}), a.forgetCopies(ctx, gone), a.forgetTraces(ctx, gone))
}

// clear deletes what a query matches in any table. It emits no events.
func (a *Admin) clear(ctx context.Context, query elizago.MemoryQuery, gone *reach) (deleted int, err error) {
	if err := a.journal.DeleteApprovals(ctx, store.ApprovalQuery{RoomID: query.RoomID}); err != nil {
		return 0, err
	}
	if err := a.dropTasks(ctx, query.RoomID, func(elizago.Task, string) bool { return true }); err != nil {
		return 0, err
	}
	// A plugin's store cannot be asked for its tables.
	tables := append([]elizago.Table{elizago.TableDocuments, elizago.TableKnowledge, elizago.TableLimitedKnowledge}, roomTables...)
	if inspector, ok := a.data.(store.Inspector); ok {
		tables, err = inspector.Tables(ctx)
		if err != nil {
			return 0, err
		}
	}
	for _, query.Table = range tables {
		count, err := elizago.DeleteMatching(ctx, a.data, query, gone.add)
		deleted += count
		if err != nil {
			return deleted, err
		}
	}
	return deleted, a.dropAccounts(ctx, gone.people, func(told account) bool { return query.RoomID == "" || told.Room == query.RoomID })
}

// roomTables have the memories that are shown only in their room and to its people. Any other may be shown anywhere.
var roomTables = []elizago.Table{
	elizago.TableFacts, elizago.TableMessages, elizago.TableResults, elizago.TableSummaries, elizago.TableFiles, elizago.TablePassages,
}

// reach is where some memories may have been shown to a model.
type reach struct {
	rooms, people map[elizago.ID]bool
	everywhere    bool
	since         time.Time
}

func (r *reach) add(memory elizago.Memory) {
	if r.rooms == nil {
		r.rooms, r.people, r.since = map[elizago.ID]bool{}, map[elizago.ID]bool{}, memory.CreatedAt
	}
	if memory.CreatedAt.Before(r.since) {
		r.since = memory.CreatedAt
	}
	r.rooms[memory.RoomID], r.people[memory.EntityID] = true, true
	r.everywhere = r.everywhere || memory.RoomID == "" || !slices.Contains(roomTables, memory.Table)
}

// ForgetCopies deletes the records of the common store that have the id of one of the rooms. The API's jobs are such, and repeat their room's words.
func ForgetCopies(ctx context.Context, common elizago.Store, rooms []elizago.ID) error {
	for batch := range slices.Chunk(rooms, 256) {
		if err := common.DeleteMemories(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) forgetCopies(ctx context.Context, gone reach) error {
	return ForgetCopies(ctx, a.common, slices.Collect(maps.Keys(gone.rooms)))
}

func (a *Admin) forgetTraces(ctx context.Context, gone reach) error {
	if gone.rooms == nil {
		return nil
	}
	for room := range gone.rooms {
		participants, err := a.data.Participants(ctx, room)
		if err != nil {
			return err
		}
		for _, participant := range participants {
			gone.people[participant.EntityID] = true
		}
	}
	delete(gone.people, a.id)
	return a.journal.ForgetTraces(ctx, store.TraceScope{
		Rooms: slices.Collect(maps.Keys(gone.rooms)), People: slices.Collect(maps.Keys(gone.people)), Everywhere: gone.everywhere, Since: gone.since,
	})
}
