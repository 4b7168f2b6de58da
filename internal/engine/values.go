package engine

import (
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// The engine reads no map that a plugin can write to, and gives each plugin copies. One that has
// overrun its time is still running, and a write to a map that another goroutine reads ends the process.

// snapshot copies a turn for a provider or a test, of which a turn has dozens. It shares
// the providers' results, which would cost a seventh of a turn to copy for each.
func snapshot(turn *elizago.Turn) *elizago.Turn {
	own := *turn
	own.Message, own.Room = cloneMemory(turn.Message), cloneRoom(turn.Room)
	own.Steps, own.Replies = cloneEach(turn.Steps, cloneStep), cloneEach(turn.Replies, cloneMemory)
	own.State.Values = jsonx.CloneAll(turn.State.Values)
	if own.State.Values == nil {
		own.State.Values = map[string]any{}
	}
	return &own
}

// fullSnapshot copies those too, for an action or an evaluator.
func fullSnapshot(turn *elizago.Turn) *elizago.Turn {
	own := snapshot(turn)
	own.Offered = slices.Clone(turn.Offered)
	own.State.Providers = make(map[string]elizago.ProviderResult, len(turn.State.Providers))
	for name, result := range turn.State.Providers {
		own.State.Providers[name] = cloneProviderResult(result)
	}
	return own
}

func cloneEach[T any](items []T, clone func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = clone(items[i])
	}
	return items
}

func cloneMemory(memory elizago.Memory) elizago.Memory {
	memory.Metadata, memory.Content.Extra = jsonx.Clone(memory.Metadata), jsonx.Clone(memory.Content.Extra)
	memory.Content.Attachments = slices.Clone(memory.Content.Attachments)
	memory.Content.Sources, memory.Content.Unread = slices.Clone(memory.Content.Sources), slices.Clone(memory.Content.Unread)
	memory.Content.Approval = cloneApproval(memory.Content.Approval)
	return memory
}

func cloneApproval(approval *elizago.Approval) *elizago.Approval {
	if approval != nil {
		approval = new(*approval)
		approval.Args = slices.Clone(approval.Args)
	}
	return approval
}

func cloneRoom(room elizago.Room) elizago.Room {
	room.Metadata = jsonx.Clone(room.Metadata)
	return room
}

func cloneResult(result elizago.Result) elizago.Result {
	result.Values, result.Data, result.Quotes = jsonx.CloneAll(result.Values), jsonx.CloneAll(result.Data), slices.Clone(result.Quotes)
	return result
}

// cloneProviderResult shares the structs in Data, such as a whole conversation. The engine never reads them.
func cloneProviderResult(result elizago.ProviderResult) elizago.ProviderResult {
	result.Values, result.Data = jsonx.CloneAll(result.Values), jsonx.Clone(result.Data)
	return result
}

func cloneStep(step elizago.Step) elizago.Step {
	step.Args, step.Result = slices.Clone(step.Args), cloneResult(step.Result)
	return step
}

func cloneUpdate(update elizago.Update) elizago.Update {
	update.Reply, update.Step = cloneMemory(update.Reply), cloneStep(update.Step)
	return update
}

// cloneEvent takes a pointer, as a few copies of an event outgrow a goroutine's stack.
func cloneEvent(original *elizago.Event) *elizago.Event {
	event := new(*original)
	event.Message, event.Room, event.Result, event.Data = cloneMemory(event.Message), cloneRoom(event.Room), cloneResult(event.Result), jsonx.Clone(event.Data)
	event.Update, event.Approval = cloneUpdate(event.Update), cloneApproval(event.Approval)
	event.Entity.Metadata, event.World.Metadata = jsonx.Clone(event.Entity.Metadata), jsonx.Clone(event.World.Metadata)
	return event
}

// overlay returns a new map with the entries of both.
func overlay[K comparable, V any](under, over map[K]V) map[K]V {
	merged := make(map[K]V, len(under)+len(over))
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
