package runs

import (
	"context"

	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// cancelRun takes a run that has ended as cancelled in time, since a client cannot help that race.
func cancelRun(ctx context.Context, in runPath) error {
	r, err := findRun(ctx, in.Agent, store.RunQuery{ID: in.RunID})
	if err != nil {
		return api.OrNotFound(err, noSuchRun)
	}
	for _, open := range in.Agent.OpenRuns(r.RoomID) {
		if open.Message().ID == r.ID {
			open.Cancel()
		}
	}
	return nil
}
