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
)

var errSeatTaken = errors.New("another process runs it on this database, and `elizago chat` and `elizago mcp` share an agent with none; stop that one, or use its API; one that was killed counts until its lease has lapsed")

type seat struct {
	journal
	id     int64
	pinned bool
	// serving is set once turns may run here, and draining once no more should be placed.
	leads, serving, draining atomic.Bool
}

// lockSeats orders the changes to an agent's seats that depend on its others.
const lockSeats = `SELECT pg_advisory_xact_lock($1, $2::bigint::int)`

// AcquireLease implements [store.SharedJournal].
func (j journal) AcquireLease(ctx context.Context, terms store.LeaseTerms) (store.Lease, error) {
	taken, here := &seat{journal: j, pinned: terms.Pinned}, j.session()
	err := together(ctx, here, func(batch *pgx.Batch) {
		batch.Queue(lockSeats, node.SeatLock, j.agent)
		batch.Queue(`DELETE FROM seats WHERE agent = $1 AND node = $2`, j.agent, here.ID) // Left by a Leave that failed.
		batch.Queue(`INSERT INTO seats (agent, node, sole)
			SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT FROM seats WHERE agent = $1 AND (sole OR $3)) RETURNING id`,
			j.agent, here.ID, terms.Sole).QueryRow(func(row pgx.Row) error { return row.Scan(&taken.id) })
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errSeatTaken
	} else if err != nil {
		return nil, err
	}
	return taken, nil
}

func (s *seat) Context() context.Context { return s.session() }
func (s *seat) Held() bool               { return s.session().Held() }

func (s *seat) Assigned() cluster.Topic[[]elizago.ID] { return placedOn(s.id) }

// takesRuns reports whether turns may run here.
func (s *seat) takesRuns() bool { return !s.pinned || s.serving.Load() }

func (s *seat) Lead(ctx context.Context) (leads bool, err error) {
	err = together(ctx, s.session(), func(batch *pgx.Batch) {
		batch.Queue(lockSeats, node.SeatLock, s.agent)
		batch.Queue(`UPDATE seats SET leads = true WHERE id = $1 AND NOT EXISTS (SELECT FROM seats WHERE agent = $2 AND leads)`, s.id, s.agent)
		batch.Queue(`SELECT leads FROM seats WHERE id = $1`, s.id).QueryRow(func(row pgx.Row) error { return row.Scan(&leads) })
	})
	s.leads.Store(leads)
	return leads, err
}

func (s *seat) Serve(ctx context.Context) error {
	s.serving.Store(!s.pinned || s.leads.Load())
	return s.change(ctx, `UPDATE seats SET open = $2 WHERE id = $1`, s.serving.Load() && !s.draining.Load())
}

func (s *seat) Drain(ctx context.Context) error {
	s.draining.Store(true)
	return s.change(ctx, `UPDATE seats SET open = false WHERE id = $1`)
}

func (s *seat) Release(ctx context.Context) error {
	return s.change(ctx, `DELETE FROM seats WHERE id = $1`)
}

func (s *seat) change(ctx context.Context, statement string, args ...any) error {
	defer s.jobs.place()
	_, err := exec(ctx, s.session(), statement, append([]any{s.id}, args...)...)
	return err
}
