package engine

import (
	"bytes"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// snapshot copies a turn, so that what a plugin does to it harms nobody: not
// even a plugin that overran its time and is still running.
func snapshot(turn *elizago.Turn) *elizago.Turn {
	own := *turn
	own.Message = cloneMemory(turn.Message)
	own.Room.Metadata = jsonx.Clone(turn.Room.Metadata)
	if own.State.Values = jsonx.Clone(turn.State.Values); own.State.Values == nil {
		own.State.Values = map[string]any{}
	}
	own.Steps, own.Replies = slices.Clone(turn.Steps), slices.Clone(turn.Replies)
	return &own
}

func cloneMemory(memory elizago.Memory) elizago.Memory {
	memory.Metadata, memory.Content.Extra = jsonx.Clone(memory.Metadata), jsonx.Clone(memory.Content.Extra)
	memory.Content.Attachments = slices.Clone(memory.Content.Attachments)
	if approval := memory.Content.Approval; approval != nil {
		memory.Content.Approval = new(*approval)
		memory.Content.Approval.Args = slices.Clone(approval.Args)
	}
	return memory
}

// overlay returns a new map with the entries of both.
func overlay[K comparable, V any](under, over map[K]V) map[K]V {
	merged := make(map[K]V, len(under)+len(over))
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}

func sameJSON[T any](a, b T) bool {
	first, errA := jsonx.Marshal(a)
	second, errB := jsonx.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// storable drops the values of a result that have no JSON form, such as a live
// client. They still reach the next action, but cannot be journalled or traced.
func storable(result elizago.Result) elizago.Result {
	result.Values, result.Data = jsonx.Encodable(result.Values), jsonx.Encodable(result.Data)
	return result
}

// errorText is "" for nil.
func (a *Agent) errorText(err error) string {
	if err == nil {
		return ""
	}
	return a.redactor.Text(err.Error())
}
