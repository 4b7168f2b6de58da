package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/store"
)

// What is kept of a turn's results, and of one call's arguments.
const maxResultsBytes, maxKeptArgsBytes = 4000, 500

// keepResults stores what a turn's actions did, for the history of later turns. The turn
// after an approval replaces the record of the one that asked, and dates it anew.
func (t *turn) keepResults(ctx context.Context, steps []elizago.Step) {
	a := t.agent
	steps = slices.DeleteFunc(slices.Clone(steps), func(step elizago.Step) bool {
		found, ok := a.registry.findAction(step.Action)
		return ok && found.item.Transient || slices.Contains([]string{planner.Reply, planner.Ignore, planner.None, planner.FindActions}, step.Action)
	})
	if len(steps) == 0 {
		return
	}
	for i, step := range steps {
		if slices.ContainsFunc(t.outbox.sent(), func(reply elizago.Memory) bool { return reply.Content.Text == step.Result.Text }) {
			steps[i].Result = elizago.Result{} // The history has it already.
		}
	}
	audience, err := elizago.AudienceOf(ctx, a, t.message.EntityID, t.Room)
	record := elizago.Memory{
		ID: store.ResultsID(a.id, t.message.ID), Table: elizago.TableResults, EntityID: t.message.EntityID, RoomID: t.Room.ID, WorldID: t.Room.WorldID,
		Content:  elizago.Content{Text: describeCalls(steps, a.screen.Text), InReplyTo: t.message.ID},
		Metadata: map[string]any{elizago.MetadataPrivate: audience.Private}, CreatedAt: t.message.CreatedAt,
	}
	if t.decision() != nil {
		record.CreatedAt = store.Now()
	}
	if err == nil {
		err = a.store.PutMemories(ctx, record)
	}
	if err != nil {
		a.logger.Warn("the results of a turn could not be kept for later ones", "message", t.ID, "error", err)
	}
}

// describeCalls gives each step an equal share of the limit, and what it leaves to the later ones.
func describeCalls(steps []elizago.Step, mask func(string) string) string {
	const leastShare = 200
	steps = steps[max(len(steps)-maxResultsBytes/leastShare, 0):]
	lines, left := make([]string, len(steps)), maxResultsBytes
	for i, step := range steps {
		call := fmt.Sprintf("%s %s\n", step.Action, planner.Clip(mask(string(step.Args)), maxKeptArgsBytes))
		lines[i] = planner.Clip(call+mask(planner.DescribeResult(step)), left/(len(steps)-i))
		left -= len(lines[i])
	}
	return strings.Join(lines, "\n\n")
}
