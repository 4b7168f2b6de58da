package postgres

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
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

func (j journal) Accept(ctx context.Context, run store.OpenRun) (bool, error) {
	defer j.jobs.place()
	return j.Journal.Accept(ctx, run)
}

func (j journal) Settle(ctx context.Context, message elizago.Memory) (held []byte, err error) {
	defer j.jobs.place()
	return j.Journal.Settle(ctx, message)
}

// trimTraces is a periodic job, as turns that each trimmed would wait for each other.
func (db *DB) trimTraces(ctx context.Context, s *node.Session) error {
	return connIn(s).exec(ctx, `DELETE FROM traces WHERE run < (SELECT run FROM traces ORDER BY run DESC OFFSET $1 LIMIT 1)`, db.config.KeepTraces-1)
}

var errLeaseTaken = errors.New("another process runs it on this database, and `elizago chat` and `elizago mcp` share an agent with none; stop that one, or use its API; one that was killed counts until its lease has lapsed")

// lease is a row of the table of leases, which goes with its node's row.
type lease struct {
	data   agentStore
	conn   conn
	jobs   jobs
	id     int64
	pinned bool
	// serving is set once turns may run here, and draining once no more should be placed.
	leads, serving, draining atomic.Bool
}

// lockLeases orders the changes to an agent's leases that depend on its others.
const lockLeases = `SELECT pg_advisory_xact_lock($1, $2::bigint::int)`

// AcquireLease implements [store.SharedJournal].
func (j journal) AcquireLease(ctx context.Context, terms store.LeaseTerms) (store.Lease, error) {
	l := &lease{data: j.data, conn: j.data.conn, jobs: j.jobs, pinned: terms.Pinned}
	err := l.conn.together(ctx, func(batch *pgx.Batch) {
		batch.Queue(lockLeases, node.LeaseLock, l.data.Agent)
		batch.Queue(`DELETE FROM leases WHERE agent = $1 AND node = $2`, l.data.Agent, l.conn().ID) // Left by a Release that failed.
		batch.Queue(`INSERT INTO leases (agent, node, sole)
			SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT FROM leases WHERE agent = $1 AND (sole OR $3)) RETURNING id`,
			l.data.Agent, l.conn().ID, terms.Sole).QueryRow(func(row pgx.Row) error { return row.Scan(&l.id) })
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errLeaseTaken
	} else if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *lease) Context() context.Context { return l.conn() }
func (l *lease) Held() bool               { return l.conn().Held() }

func (l *lease) Assigned() cluster.Topic[[]elizago.ID] { return assignedTo(l.id) }

// takesRuns reports whether turns may run here.
func (l *lease) takesRuns() bool { return !l.pinned || l.serving.Load() }

func (l *lease) Lead(ctx context.Context) (leads bool, err error) {
	err = l.conn.together(ctx, func(batch *pgx.Batch) {
		batch.Queue(lockLeases, node.LeaseLock, l.data.Agent)
		batch.Queue(`UPDATE leases SET leads = true WHERE id = $1 AND NOT EXISTS (SELECT FROM leases WHERE agent = $2 AND leads)`, l.id, l.data.Agent)
		batch.Queue(`SELECT leads FROM leases WHERE id = $1`, l.id).QueryRow(func(row pgx.Row) error { return row.Scan(&leads) })
	})
	l.leads.Store(leads)
	return leads, err
}

func (l *lease) Serve(ctx context.Context) error {
	l.serving.Store(!l.pinned || l.leads.Load())
	return l.change(ctx, `UPDATE leases SET open = $2 WHERE id = $1`, l.serving.Load() && !l.draining.Load())
}

func (l *lease) Drain(ctx context.Context) error {
	l.draining.Store(true)
	return l.change(ctx, `UPDATE leases SET open = false WHERE id = $1`)
}

func (l *lease) Release(ctx context.Context) error {
	return l.change(ctx, `DELETE FROM leases WHERE id = $1`)
}

func (l *lease) change(ctx context.Context, statement string, args ...any) error {
	defer l.jobs.place()
	return l.conn.exec(ctx, statement, append([]any{l.id}, args...)...)
}
