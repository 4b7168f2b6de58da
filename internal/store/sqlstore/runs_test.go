package sqlstore_test

import (
	"encoding/json"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

var epoch = time.UnixMilli(1_800_000_000_123)

func message(name string, room elizago.ID) elizago.Memory {
	return elizago.Memory{ID: elizago.DeriveID(name), RoomID: room, Content: elizago.Content{Text: name}, CreatedAt: epoch}
}

func runs(s suite) {
	ctx, first, second := s.Context(), message("first", lobby), message("second", attic)
	call, progress := &elizago.Call{Action: "PAY", Args: json.RawMessage(`{"n":1}`)}, json.RawMessage(`{"round":1}`)
	s.want(true)(s.journal.Accept(ctx, store.OpenRun{Message: first}))
	s.want(true)(s.journal.Accept(ctx, store.OpenRun{Message: second, Call: call}))
	s.want(false)(s.journal.Accept(ctx, store.OpenRun{Message: first, Call: call}))
	s.ok(s.journal.SaveProgress(ctx, first.ID, progress))
	s.want([]store.OpenRun{{Message: first, Progress: progress}, {Message: second, Call: call}})(s.journal.OpenRuns(ctx))
	s.want([]elizago.Memory{second})(s.journal.Waiting(ctx, attic))
	s.want(store.Ending{Status: elizago.StatusQueued})(s.journal.Ending(ctx, first.ID))

	ending := store.Ending{Status: elizago.StatusFailed, Error: "boom", Usage: elizago.Usage{Input: 3, CachedInput: 2, Output: 1}}
	trace := json.RawMessage(`{"spans":[]}`)
	s.ok(s.journal.End(ctx, first.ID, ending, trace, nil))
	if s.journal.End(ctx, first.ID, store.Ending{Status: elizago.StatusCompleted}, nil, nil) == nil {
		s.Error("a run ended twice")
	}
	s.want(false)(s.journal.Accept(ctx, store.OpenRun{Message: first}))
	s.want(ending)(s.journal.Ending(ctx, first.ID))
	s.want(trace)(s.journal.Trace(ctx, first.ID))
	s.want([]store.OpenRun{{Message: second, Call: call}})(s.journal.OpenRuns(ctx))
}
