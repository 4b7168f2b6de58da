package node

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// Health is [store.Database.Health]. Postgres does not tell how full its disk is until a write has failed.
func (n *Node) Health(ctx context.Context, common elizago.CacheStore) error {
	if !n.Available() {
		return cmp.Or(n.health.Within(n.config.Lease), cluster.ErrUnavailable)
	}
	return n.health.Check(ctx, common, func() error { return nil })
}

// diagnose names the outage behind a failed statement, if there is one.
func (n *Node) diagnose(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const diskFull, ioError, readOnly = "53100", "58030", "25006"
		switch refusal.Code {
		case diskFull:
			return n.health.Note(store.ErrDiskFull, err)
		case ioError, readOnly:
			return n.health.Note(store.ErrUnwritable, err)
		}
	}
	return err
}
