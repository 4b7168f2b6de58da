package erasure

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store"
)

// What was drawn from a message goes when the message is deleted or reworded. That is done
// here, and not by the plugin that drew it, as it must also happen while the agent is stopped.

// Edit replaces a memory. If a message's text changes, what was drawn from it is deleted.
func (e *Eraser) Edit(ctx context.Context, before, after elizago.Memory) error {
	var kept []elizago.Attachment
	if before.RoomID == after.RoomID {
		kept = after.Content.Attachments
	}
	if err := attachments.Forget(ctx, e.data, before, kept); err != nil {
		return err
	}
	if before.Content.Text == after.Content.Text && before.EntityID == after.EntityID && before.RoomID == after.RoomID {
		return e.visible.PutMemories(ctx, after)
	}
	// First, so that a failure can be mended by a second try. Then again, for a reflection that was under way.
	if err := e.dropDerived(ctx, before); err != nil {
		return err
	}
	err := e.dropTasks(ctx, before.RoomID, func(task elizago.Task, source elizago.ID) bool {
		return source == before.ID && !stillAsks(before, after, task)
	})
	if err != nil {
		return err
	}
	if err := e.visible.PutMemories(ctx, after); err != nil {
		return err
	}
	return e.dropDerived(ctx, before)
}

// stillAsks reports whether an edited message has kept the words that a task took from it, so that mending a typo ends no reminder.
func stillAsks(before, after elizago.Memory, task elizago.Task) bool {
	was, is := words.Split(before.Content.Text), words.Split(after.Content.Text)
	taken := slices.DeleteFunc(words.Split(task.Description), func(word string) bool { return !slices.Contains(was, word) })
	isGone := func(word string) bool { return !slices.Contains(is, word) }
	return before.EntityID == after.EntityID && before.RoomID == after.RoomID && len(taken) > 0 && !slices.ContainsFunc(taken, isGone)
}

// AfterDeleting deletes what repeats the words of memories that are gone.
func (e *Eraser) AfterDeleting(ctx context.Context, memories ...elizago.Memory) error {
	ctx = context.WithoutCancel(ctx)
	var gone reach
	errs, deleted := []error{e.dropDerived(ctx, memories...)}, idSet{}
	for _, memory := range memories {
		gone.add(memory)
		deleted[memory.ID] = true
		errs = append(errs, e.journal.DeleteApprovals(ctx, store.ApprovalQuery{MessageID: memory.ID}), attachments.Forget(ctx, e.data, memory, nil))
	}
	for room := range gone.rooms {
		errs = append(errs, e.dropTasks(ctx, room, func(_ elizago.Task, source elizago.ID) bool { return deleted[source] }))
	}
	return errors.Join(append(errs, e.forgetCopies(ctx, gone), e.forgetTraces(ctx, gone))...)
}

// dropTasks deletes the tasks that were drawn from a message that is gone, as reminders are. An empty room is all.
func (e *Eraser) dropTasks(ctx context.Context, room elizago.ID, isGone func(task elizago.Task, source elizago.ID) bool) error {
	tasks, err := e.data.Tasks(ctx, elizago.TaskQuery{RoomID: room})
	for _, task := range tasks {
		if err == nil && slices.ContainsFunc(sourcesOf(task), func(source elizago.ID) bool { return isGone(task, source) }) {
			err = e.visible.DeleteTask(ctx, task.ID)
		}
	}
	return err
}

// sourcesOf returns the messages that a task was drawn from.
func sourcesOf(task elizago.Task) []elizago.ID {
	sources, _ := jsonx.Convert[[]elizago.ID](task.Metadata[elizago.MetadataSources]) // Another form is a plugin's own.
	return sources
}

// dropDerived deletes the results, summaries, facts and tags of relationships that were drawn from those of the memories that are messages.
func (e *Eraser) dropDerived(ctx context.Context, memories ...elizago.Memory) error {
	byRoom := map[elizago.ID][]elizago.Memory{}
	for _, memory := range memories {
		if memory.Table == elizago.TableMessages && memory.RoomID != "" {
			byRoom[memory.RoomID] = append(byRoom[memory.RoomID], memory)
		}
	}
	for room, messages := range byRoom {
		if err := e.dropHistory(ctx, room, messages); err != nil {
			return err
		}
		facts, err := e.data.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableFacts, RoomID: room})
		if err != nil {
			return err
		}
		ids, tellers := idSet{}, idSet{}
		for _, message := range messages {
			ids[message.ID], tellers[message.EntityID] = true, true
		}
		facts = slices.DeleteFunc(facts, func(fact elizago.Memory) bool { return !isDrawnFrom(fact, messages, ids) })
		if err := deleteAll(ctx, e.data, idsOf(facts)); err != nil {
			return err
		}
		err = e.dropAccounts(ctx, tellers, func(told account) bool {
			return told.Room == room && (told.Sources == nil && tellers[told.Teller] || slices.ContainsFunc(told.Sources, func(id elizago.ID) bool { return ids[id] }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// dropHistory deletes the results of the messages' turns, and the room's summary if it covers one of them.
func (e *Eraser) dropHistory(ctx context.Context, room elizago.ID, messages []elizago.Memory) error {
	results := idSet{}
	for _, message := range messages {
		results[store.ResultsID(e.agent, message.ID)], results[store.ResultsID(e.agent, message.Content.InReplyTo)] = true, true
	}
	drawn := slices.Collect(maps.Keys(results))
	oldest := slices.MinFunc(messages, func(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) })
	covering := elizago.MemoryQuery{Table: elizago.TableSummaries, RoomID: room, After: oldest.CreatedAt.Add(-time.Millisecond)}
	for len(drawn) > 0 { // Until there is none, as a summary may be handing on to the next just now.
		if err := deleteAll(ctx, e.data, drawn); err != nil {
			return err
		}
		summaries, err := e.data.Memories(ctx, covering)
		if err != nil {
			return err
		}
		drawn = idsOf(summaries)
	}
	return nil
}

// reflectionDelay is the longest that a reflection follows its messages, unless it fails or the agent stops.
const reflectionDelay = 5 * time.Minute

// isDrawnFrom takes the messages' ids too.
func isDrawnFrom(fact elizago.Memory, messages []elizago.Memory, ids idSet) bool {
	if sources, _ := fact.Metadata[elizago.MetadataSources].([]any); sources != nil || fact.Metadata["kind"] == nil {
		return slices.ContainsFunc(sources, func(source any) bool {
			id, _ := source.(string)
			return ids[elizago.ID(id)]
		})
	}
	return slices.ContainsFunc(messages, func(message elizago.Memory) bool {
		return fact.EntityID == message.EntityID && mayRepeat(fact, message)
	})
}

// mayRepeat is for the reflections of format 1, which named no sources. A fact of theirs goes if it followed soon, or has a long word of the message's.
func mayRepeat(fact, message elizago.Memory) bool {
	delay, said := fact.CreatedAt.Sub(message.CreatedAt), strings.ToLower(message.Content.Text)
	claimed := strings.FieldsFunc(strings.ToLower(fact.Content.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	repeats := slices.ContainsFunc(claimed, func(word string) bool { return len(word) > 3 && strings.Contains(said, word) })
	return delay >= 0 && (delay < reflectionDelay || repeats)
}

// account is an entry of a relationship's "accounts": the tags that one person gave it in one room.
type account struct {
	Teller  elizago.ID   `json:"entityId"`
	Room    elizago.ID   `json:"roomId"`
	Tags    []string     `json:"tags"`
	Sources []elizago.ID `json:"sources,omitempty"`
}

// dropAccounts takes the chosen accounts out of some people's relationships, with the tags that no other gives.
func (e *Eraser) dropAccounts(ctx context.Context, people map[elizago.ID]bool, chosen func(account) bool) error {
	for person := range people {
		relationships, err := e.data.Relationships(ctx, person)
		for _, r := range relationships {
			changed, isEmpty := withoutAccounts(&r, chosen)
			if err != nil || !changed {
				continue
			}
			if isEmpty {
				err = e.data.DeleteRelationship(ctx, r.SourceID, r.TargetID)
			} else {
				err = e.data.PutRelationship(ctx, r)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutAccounts does that to one relationship, and reports whether it leaves nothing.
func withoutAccounts(r *elizago.Relationship, chosen func(account) bool) (changed, isEmpty bool) {
	accounts, _ := jsonx.Convert[[]account](r.Metadata["accounts"]) // Another form is a plugin's own.
	kept := slices.DeleteFunc(slices.Clone(accounts), chosen)
	if len(kept) == len(accounts) {
		return false, false
	}
	r.Metadata["accounts"], r.Tags = kept, slices.DeleteFunc(r.Tags, func(tag string) bool {
		gives := func(told account) bool { return slices.Contains(told.Tags, tag) }
		return slices.ContainsFunc(accounts, gives) && !slices.ContainsFunc(kept, gives)
	})
	return true, len(kept)+len(r.Tags) == 0 && len(r.Metadata) == 1
}
