package runs

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const (
	standardLogs, maxLogs = 50, 200
	// loggedRuns is how many traces one request may read.
	loggedRuns = 1000

	// These stand for the index of a span in the ids of a run's first and last entries.
	openingIndex, closingIndex = 0xfffe, 0xffff
)

type logEntry struct {
	ID        elizago.ID `json:"id"`
	Type      string     `json:"type"`
	CreatedAt api.Time   `json:"createdAt"`
	// Timestamp is CreatedAt in Unix milliseconds.
	Timestamp int64      `json:"timestamp"`
	EntityID  elizago.ID `json:"entityId"`
	RoomID    elizago.ID `json:"roomId"`
	Body      details    `json:"body"`
}

// logID is a UUID of version 8 that says where an entry is.
func logID(number int64, index int) elizago.ID {
	id := uuid.UUID{6: 0x80, 8: 0x80}
	binary.BigEndian.PutUint16(id[4:], uint16(index))
	binary.BigEndian.PutUint64(id[8:], 1<<63|uint64(number))
	return elizago.ID(id.String())
}

// locate reverses logID.
func locate(id elizago.ID) (number int64, index int, ok bool) {
	parsed, _ := uuid.Parse(string(id))
	number, index = int64(binary.BigEndian.Uint64(parsed[8:])&^(1<<63)), int(binary.BigEndian.Uint16(parsed[4:]))
	return number, index, number > 0 && logID(number, index) == id
}

// logs returns a run's entries, newest first. They last as long as its trace.
func (r run) logs() []logEntry {
	if r.trace == nil {
		return nil
	}
	entry := func(index int, kind string, at time.Time, body details) logEntry {
		return logEntry{logID(r.Number, index), kind, api.Time(at), at.UnixMilli(), r.EntityID, r.RoomID, body}
	}
	entries := []logEntry{entry(openingIndex, "run_event", r.AcceptedAt, r.opening())}
	for step := range r.steps() {
		kind := string(step.Kind)
		if step.Kind == engine.SpanModel {
			kind = "useModel:" + step.Name
		}
		entries = append(entries, entry(step.index, kind, step.ended, r.describe(step)))
	}
	entries = append(entries, entry(closingIndex, "run_event", r.EndedAt, r.closing()))
	slices.SortStableFunc(entries, func(a, b logEntry) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	slices.Reverse(entries)
	return entries
}

type logQuery struct {
	runFilter
	// Count is ElizaOS's name for the limit.
	Count        int      `query:"count"`
	Type         string   `query:"type"`
	ExcludeTypes []string `query:"excludeTypes"`
	// Level leaves only failures if it is warn or error.
	Level  string `query:"level"`
	Search string `query:"search"`
}

func (q logQuery) matches(entry logEntry) bool {
	body := entry.Body
	excluded := func(kind string) bool { return kind == entry.Type || kind != "" && containsFold(body.ModelType, kind) }
	found := func(text string) bool { return containsFold(text, q.Search) }
	return (q.Type == "" || q.Type == entry.Type) && !slices.ContainsFunc(q.ExcludeTypes, excluded) &&
		(body.Error != "" || q.Level != "warn" && q.Level != "error") &&
		(q.Search == "" || slices.ContainsFunc([]string{entry.Type, body.Action, body.Evaluator, body.Error, body.Response, body.Prompt, string(body.Params)}, found))
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func listLogs(ctx context.Context, in logQuery) ([]logEntry, error) {
	query := store.RunQuery{RoomID: in.RoomID, From: in.From, To: in.To, Limit: loggedRuns}
	in.Limit = cmp.Or(in.Count, in.Limit)
	limit, skip := in.Bounds(standardLogs, maxLogs)
	runs, _, err := in.Agent.Admin().Runs(ctx, query)
	page := []logEntry{}
	for i := 0; i < len(runs) && len(page) < limit && err == nil; i++ {
		var r run
		r, err = withTrace(ctx, in.Agent, runs[i])
		entries := slices.DeleteFunc(r.logs(), func(entry logEntry) bool { return !in.matches(entry) })
		page, skip = append(page, entries[min(skip, len(entries)):]...), max(skip-len(entries), 0)
		err = cmp.Or(err, ctx.Err())
	}
	return page[:min(len(page), limit)], err
}

type logPath struct {
	api.AgentPath
	LogID elizago.ID `path:"logId"`
}

// deleteLog deletes the whole trace for the entry that opens or closes a run.
func deleteLog(ctx context.Context, in logPath) error {
	const noEntry = "the agent has no log entry with this id"
	number, index, ok := locate(in.LogID)
	if !ok {
		return api.NotFound(noEntry)
	}
	r, err := findRun(ctx, in.Agent, store.RunQuery{Number: number})
	switch {
	case err != nil:
	case index == openingIndex, index == closingIndex:
		err = in.Agent.Admin().DeleteTrace(ctx, r.ID)
	default:
		err = in.Agent.Admin().DeleteSpan(ctx, r.ID, index)
	}
	return api.OrNotFound(err, noEntry)
}
