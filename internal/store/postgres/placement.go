package postgres

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/postgres/node"
)

// placement is the job that finds seats for the runs that have none.
const placement = "placement"

// placedOn is the news of the runs that have been given to a seat.
func placedOn(seat int64) cluster.Topic[[]elizago.ID] {
	return cluster.Topic[[]elizago.ID]("placed " + strconv.FormatInt(seat, 10))
}

// placeRuns spreads rooms over their agent's seats by a hash. It moves a run only from the seat
// that it saw, as a seat that is newer than its snapshot would pass for one that is gone.
func placeRuns(ctx context.Context, s *node.Session) error {
	type placed struct {
		Lease int64
		Runs  []elizago.ID
	}
	placements, err := all(ctx, s, pgx.RowToStructByPos[placed], `
		WITH chosen AS (
			SELECT seq, seat AS was, (
				SELECT id FROM seats WHERE agent = r.agent AND open ORDER BY hashtextextended(r.room_id, id) LIMIT 1
			) AS seat
			FROM runs r WHERE ended_at IS NULL AND NOT EXISTS (SELECT FROM seats WHERE id = r.seat)
		), placed AS (
			UPDATE runs r SET seat = chosen.seat, moved = moved OR was IS NOT NULL FROM chosen
			WHERE r.seq = chosen.seq AND chosen.seat IS NOT NULL AND r.seat IS NOT DISTINCT FROM was AND ended_at IS NULL
			RETURNING r.seat, r.id
		)
		SELECT seat, array_agg(id) FROM placed GROUP BY seat`)
	for _, p := range placements {
		doc, _ := jsonx.Marshal(p.Runs) // Ids always encode.
		s.TellAll(string(placedOn(p.Lease)), doc)
	}
	return err
}
