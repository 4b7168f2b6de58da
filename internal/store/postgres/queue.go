package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// A room's queue is its open runs, by place and then by seq. Only the first may be worked on.
// A run's place is its seq, unless it has gone ahead of a flood. Then it is that of the run before it.

// entry is a run in its queue, as selectEntry reads it.
type entry struct {
	store.Position
	run store.OpenRun
	// lease is nil for a run that never had one.
	lease  *int64
	leased bool
}

const selectEntry = `SELECT ended_at IS NOT NULL, lease, EXISTS (SELECT FROM leases WHERE id = r.lease),
	coalesce((SELECT id FROM runs WHERE agent = r.agent AND room_id = r.room_id AND ended_at IS NULL
		AND (coalesce(place, seq), seq) < (coalesce(r.place, r.seq), r.seq) ORDER BY coalesce(place, seq) DESC, seq DESC LIMIT 1), ''),
	request, progress, moved FROM runs r WHERE agent = $1 AND id = $2`

func scanEntry(row sqlstore.Row) (e entry, err error) {
	var request []byte
	err = row.Scan(&e.Ended, &e.lease, &e.leased, &e.Behind, &request, (*[]byte)(&e.run.Progress), &e.run.Moved)
	if err == nil && !e.Ended && e.Behind == "" {
		err = json.Unmarshal(request, &e.run)
	}
	return e, err
}

// insertRun locks the first run before it goes ahead of a flood. Otherwise that could end meanwhile, and the next begin.
const insertRun = `
	WITH waiting AS (
		SELECT coalesce(place, seq) AS place, entity_id, yields FROM runs WHERE agent = $1 AND room_id = $3 AND ended_at IS NULL
	), floods AS (
		SELECT entity_id FROM waiting WHERE yields GROUP BY entity_id HAVING count(*) > $10
	), head AS (
		SELECT coalesce(place, seq) AS place FROM runs WHERE agent = $1 AND room_id = $3 AND ended_at IS NULL
			AND EXISTS (TABLE floods) AND NOT ($9 AND $4 IN (TABLE floods))
		ORDER BY 1, seq LIMIT 1 FOR SHARE
	)
	INSERT INTO runs (agent, id, room_id, entity_id, accepted_at, request, lease, yields, place)
	SELECT $1, $2, $3, $4, $5, $6, $7, $9,
		(SELECT greatest(place, (SELECT max(place) FROM waiting WHERE NOT (yields AND entity_id IN (TABLE floods)))) FROM head)
	WHERE (SELECT count(*) FROM waiting) < $8 ON CONFLICT DO NOTHING`

func (l *lease) Enqueue(ctx context.Context, run store.OpenRun, limit int) (store.Position, error) {
	request, err := jsonx.Marshal(run)
	if err != nil {
		return store.Position{}, err
	}
	var (
		here *int64
		e    entry
	)
	if l.takesRuns() {
		here = &l.id
	}
	message := run.Message
	shared := store.SharedWrite(ctx, &message)
	toChannel, err := l.data.ChannelStatementIf(shared, `EXISTS (SELECT FROM runs WHERE agent = $8 AND id = $1 AND ended_at IS NULL)`)
	if err != nil {
		return store.Position{}, err
	}
	err = l.conn.together(ctx, func(batch *pgx.Batch) {
		queue(batch, l.data.Lock(string(message.RoomID))) // So that a room's runs commit in the order of their seq.
		batch.Queue(insertRun, l.data.Agent, message.ID, message.RoomID, message.EntityID, message.CreatedAt.UnixMilli(), string(request), here, limit,
			run.Person != "", store.FloodAfter)
		queue(batch, toChannel)
		batch.Queue(selectEntry, l.data.Agent, message.ID).QueryRow(func(row pgx.Row) (err error) {
			e, err = scanEntry(row)
			return err
		})
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("%w in this room (ROOM_QUEUE_LIMIT is %d); try again later", elizago.ErrBusy, limit)
	}
	if err != nil {
		return store.Position{}, err
	}
	if !e.Ended {
		shared.Finish()
	}
	if !e.Ended && !e.leased {
		l.jobs.place()
	}
	return l.position(e), nil
}

func (l *lease) Position(ctx context.Context, id elizago.ID) (store.Position, error) {
	for {
		e, err := sqlstore.One(ctx, l.conn, scanEntry, selectEntry, l.data.Agent, id)
		if err != nil || e.Ended || e.Behind != "" || e.leased || !l.takesRuns() {
			return l.position(e), err
		}
		err = l.conn.exec(ctx, `UPDATE runs SET lease = $3, moved = moved OR lease IS NOT NULL
			WHERE agent = $1 AND id = $2 AND lease IS NOT DISTINCT FROM $4 AND ended_at IS NULL`, l.data.Agent, id, l.id, e.lease)
		if err != nil || e.lease != nil && *e.lease == l.id { // Then this very lease is gone.
			return store.Position{}, err
		}
	}
}

func (l *lease) position(e entry) store.Position {
	here := !e.Ended && e.leased && *e.lease == l.id
	e.Ours = here && !e.run.Moved
	if here && e.Behind == "" {
		e.Due = &e.run
	}
	return e.Position
}

func (l *lease) Runs(ctx context.Context, ids ...elizago.ID) ([]store.OpenRun, error) {
	return sqlstore.All(ctx, l.conn, sqlstore.ScanDoc[store.OpenRun],
		`SELECT request FROM runs WHERE agent = $1 AND ended_at IS NULL AND lease = $2 AND ($3 OR id = ANY ($4)) ORDER BY seq`, l.data.Agent, l.id, len(ids) == 0, ids)
}

// Evaluations moves a run only from the lease that it saw, as placeRuns does.
func (l *lease) Evaluations(ctx context.Context) ([]store.Evaluation, error) {
	if !l.takesRuns() || l.draining.Load() {
		return nil, nil
	}
	return sqlstore.All(ctx, l.conn, sqlstore.ScanEvaluation, `
		WITH left_over AS (
			SELECT seq, lease AS was FROM runs r WHERE agent = $1 AND `+sqlstore.Unevaluated+` AND NOT EXISTS (SELECT FROM leases WHERE id = r.lease)
		), taken AS (
			UPDATE runs r SET lease = $2 FROM left_over WHERE r.seq = left_over.seq AND r.lease IS NOT DISTINCT FROM was AND `+sqlstore.Unevaluated+`
			RETURNING r.seq, r.id, r.progress
		)
		SELECT id, progress FROM taken ORDER BY seq`, l.data.Agent, l.id)
}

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
