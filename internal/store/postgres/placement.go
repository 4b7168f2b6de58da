package postgres

import (
	"context"
	"strconv"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// placement is the job that finds leases for the runs that have none.
const placement = "placement"

// assignedTo is the topic for the runs that have been given to a lease.
func assignedTo(lease int64) cluster.Topic[[]elizago.ID] {
	return cluster.Topic[[]elizago.ID]("placed " + strconv.FormatInt(lease, 10))
}

// placeRuns spreads rooms over their agent's leases by a hash. It moves a run only from the lease
// that it saw, as a lease that is newer than its snapshot would pass for one that is gone.
func placeRuns(ctx context.Context, s *node.Session) error {
	type placed struct {
		Lease int64
		Runs  []elizago.ID
	}
	placements, err := sqlstore.All(ctx, connIn(s), func(row sqlstore.Row) (p placed, err error) {
		err = row.Scan(&p.Lease, &p.Runs)
		return p, err
	}, `
		WITH chosen AS (
			SELECT seq, lease AS was, (
				SELECT id FROM leases WHERE agent = r.agent AND open ORDER BY hashtextextended(r.room_id, id) LIMIT 1
			) AS lease
			FROM runs r WHERE ended_at IS NULL AND NOT EXISTS (SELECT FROM leases WHERE id = r.lease)
		), placed AS (
			UPDATE runs r SET lease = chosen.lease, moved = moved OR was IS NOT NULL FROM chosen
			WHERE r.seq = chosen.seq AND chosen.lease IS NOT NULL AND r.lease IS NOT DISTINCT FROM was AND ended_at IS NULL
			RETURNING r.lease, r.id
		)
		SELECT lease, array_agg(id) FROM placed GROUP BY lease`)
	for _, p := range placements {
		doc, _ := jsonx.Marshal(p.Runs) // Ids always encode.
		s.BroadcastToAll(string(assignedTo(p.Lease)), doc)
	}
	return err
}
