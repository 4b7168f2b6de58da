package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// What was drawn from a message goes when the message is deleted or reworded. That is done
// here, and not by the plugin that drew it, as it must also happen while the agent is stopped.

// Edit replaces a memory. If a message's text changes, what was drawn from it is deleted.
func (a *Admin) Edit(ctx context.Context, before, after elizago.Memory) error {
	var kept []elizago.Attachment
	if before.RoomID == after.RoomID {
		kept = after.Content.Attachments
	}
	if err := attachments.Forget(ctx, a.data, before, kept); err != nil {
		return err
	}
	if before.Content.Text == after.Content.Text && before.EntityID == after.EntityID && before.RoomID == after.RoomID {
		return a.Store().PutMemories(ctx, after)
	}
	// First, so that a failure can be mended by a second try. Then again, for a reflection that was under way.
	if err := a.dropDerived(ctx, before); err != nil {
		return err
	}
	err := a.dropTasks(ctx, before.RoomID, func(task elizago.Task, source string) bool {
		return source == string(before.ID) && !stillAsks(before, after, task)
	})
	if err != nil {
		return err
	}
	if err := a.Store().PutMemories(ctx, after); err != nil {
		return err
	}
	return a.dropDerived(ctx, before)
}

// stillAsks reports whether an edited message has kept the words that a task took from it, so that mending a typo ends no reminder.
func stillAsks(before, after elizago.Memory, task elizago.Task) bool {
	was, is := splitWords(before.Content.Text), splitWords(after.Content.Text)
	taken := slices.DeleteFunc(splitWords(task.Description), func(word string) bool { return !slices.Contains(was, word) })
	isGone := func(word string) bool { return !slices.Contains(is, word) }
	return before.EntityID == after.EntityID && before.RoomID == after.RoomID && len(taken) > 0 && !slices.ContainsFunc(taken, isGone)
}

// afterDeleting deletes what repeats the words of memories that are gone.
func (a *Admin) afterDeleting(ctx context.Context, memories ...elizago.Memory) error {
	ctx = context.WithoutCancel(ctx)
	var gone reach
	errs, deleted := []error{a.dropDerived(ctx, memories...)}, map[string]bool{}
	for _, memory := range memories {
		gone.add(memory)
		deleted[string(memory.ID)] = true
		errs = append(errs, a.journal.DeleteApprovals(ctx, store.ApprovalQuery{MessageID: memory.ID}), attachments.Forget(ctx, a.data, memory, nil))
	}
	for room := range gone.rooms {
		errs = append(errs, a.dropTasks(ctx, room, func(_ elizago.Task, source string) bool { return deleted[source] }))
	}
	return errors.Join(append(errs, a.forgetCopies(ctx, gone), a.forgetTraces(ctx, gone))...)
}

// dropTasks deletes the tasks that were drawn from a message that is gone, as reminders are. An empty room is all.
func (a *Admin) dropTasks(ctx context.Context, room elizago.ID, isGone func(task elizago.Task, source string) bool) error {
	tasks, err := a.data.Tasks(ctx, elizago.TaskQuery{RoomID: room})
	for _, task := range tasks {
		sources, _ := jsonx.Convert[[]string](task.Metadata[elizago.MetadataSources]) // Another form is a plugin's own.
		if err == nil && slices.ContainsFunc(sources, func(source string) bool { return isGone(task, source) }) {
			err = a.Store().DeleteTask(ctx, task.ID)
		}
	}
	return err
}

// dropDerived deletes the results, summaries, facts and tags of relationships that were drawn from those of the memories that are messages.
func (a *Admin) dropDerived(ctx context.Context, memories ...elizago.Memory) error {
	byRoom := map[elizago.ID][]elizago.Memory{}
	for _, memory := range memories {
		if memory.Table == elizago.TableMessages && memory.RoomID != "" {
			byRoom[memory.RoomID] = append(byRoom[memory.RoomID], memory)
		}
	}
	for room, messages := range byRoom {
		if err := a.dropHistory(ctx, room, messages); err != nil {
			return err
		}
		facts, err := a.data.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableFacts, RoomID: room})
		if err != nil {
			return err
		}
		var drawn []elizago.ID
		for _, fact := range facts {
			if slices.ContainsFunc(messages, func(message elizago.Memory) bool { return isDrawnFrom(fact, message) }) {
				drawn = append(drawn, fact.ID)
			}
		}
		if len(drawn) > 0 {
			if err := a.data.DeleteMemories(ctx, drawn...); err != nil {
				return err
			}
		}
		tellers := map[elizago.ID]bool{}
		for _, message := range messages {
			tellers[message.EntityID] = true
		}
		err = a.dropAccounts(ctx, tellers, func(told account) bool {
			return told.Room == room && slices.ContainsFunc(messages, func(m elizago.Memory) bool {
				return slices.Contains(told.Sources, m.ID) || told.Sources == nil && told.Teller == m.EntityID
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// dropHistory deletes the results of the messages' turns, and the room's summary if it covers one of them.
func (a *Admin) dropHistory(ctx context.Context, room elizago.ID, messages []elizago.Memory) error {
	var drawn []elizago.ID
	for _, message := range messages {
		drawn = append(drawn, resultsID(a.id, message.ID), resultsID(a.id, message.Content.InReplyTo))
	}
	oldest := slices.MinFunc(messages, func(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) })
	covering := elizago.MemoryQuery{Table: elizago.TableSummaries, RoomID: room, After: oldest.CreatedAt.Add(-time.Millisecond)}
	for len(drawn) > 0 { // Until there is none, as a summary may be handing on to the next just now.
		if err := a.data.DeleteMemories(ctx, drawn...); err != nil {
			return err
		}
		summaries, err := a.data.Memories(ctx, covering)
		if err != nil {
			return err
		}
		drawn = nil
		for _, summary := range summaries {
			drawn = append(drawn, summary.ID)
		}
	}
	return nil
}

// reflectionDelay is the longest that a reflection follows its messages, unless it fails or the agent stops.
const reflectionDelay = 5 * time.Minute

func isDrawnFrom(fact, message elizago.Memory) bool {
	if sources, _ := fact.Metadata[elizago.MetadataSources].([]any); sources != nil || fact.Metadata["kind"] == nil {
		return slices.Contains(sources, any(string(message.ID)))
	}
	// The reflections of format 1 named no sources. A fact of theirs goes if it followed soon, or has a long word of the message's.
	delay, said := fact.CreatedAt.Sub(message.CreatedAt), strings.ToLower(message.Content.Text)
	words := strings.FieldsFunc(strings.ToLower(fact.Content.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	repeats := slices.ContainsFunc(words, func(word string) bool { return len(word) > 3 && strings.Contains(said, word) })
	return fact.EntityID == message.EntityID && delay >= 0 && (delay < reflectionDelay || repeats)
}

// account is an entry of a relationship's "accounts": the tags that one person gave it in one room.
type account struct {
	Teller  elizago.ID   `json:"entityId"`
	Room    elizago.ID   `json:"roomId"`
	Tags    []string     `json:"tags"`
	Sources []elizago.ID `json:"sources,omitempty"`
}

// dropAccounts takes the chosen accounts out of some people's relationships, with the tags that no other gives.
func (a *Admin) dropAccounts(ctx context.Context, people map[elizago.ID]bool, chosen func(account) bool) error {
	for person := range people {
		relationships, err := a.data.Relationships(ctx, person)
		for _, r := range relationships {
			accounts, _ := jsonx.Convert[[]account](r.Metadata["accounts"]) // Another form is a plugin's own.
			kept := slices.DeleteFunc(slices.Clone(accounts), chosen)
			if err != nil || len(kept) == len(accounts) {
				continue
			}
			r.Metadata["accounts"], r.Tags = kept, slices.DeleteFunc(r.Tags, func(tag string) bool {
				gives := func(told account) bool { return slices.Contains(told.Tags, tag) }
				return slices.ContainsFunc(accounts, gives) && !slices.ContainsFunc(kept, gives)
			})
			if len(kept)+len(r.Tags) == 0 && len(r.Metadata) == 1 {
				err = a.data.DeleteRelationship(ctx, r.SourceID, r.TargetID)
			} else {
				err = a.data.PutRelationship(ctx, r)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
