package postgres

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// journal is a [store.SharedJournal]. A run that it opens has no lease, so it asks for a placement.
type journal struct {
	sqlstore.Journal
	data agentStore
	jobs jobs
}

var _ store.SharedJournal = journal{}

func (j journal) Accept(ctx context.Context, message elizago.Memory, call *elizago.Call) (bool, error) {
	defer j.jobs.place()
	return j.Journal.Accept(ctx, message, call)
}

func (j journal) Settle(ctx context.Context, message elizago.Memory) (held []byte, err error) {
	defer j.jobs.place()
	return j.Journal.Settle(ctx, message)
}

// trimTraces is a periodic job, as turns that each trimmed would wait for each other.
func (db *DB) trimTraces(ctx context.Context, s *node.Session) error {
	return connIn(s).exec(ctx, `DELETE FROM traces WHERE run < (SELECT run FROM traces ORDER BY run DESC OFFSET $1 LIMIT 1)`, db.config.KeepTraces-1)
}
