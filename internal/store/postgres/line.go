package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
)

// A room's line is its open runs, by seq. Only the first may be worked on.

// lockLine comes before each insertion into runs, so that a room's runs commit in the order of their seq.
func (j journal) lockLine(batch *pgx.Batch, room elizago.ID) {
	batch.Queue(`SELECT pg_advisory_xact_lock($1, hashtext($2::bigint || $3))`, node.RoomLock, j.agent, room)
}

// place is a row of selectPlace.
type place struct {
	store.Position
	run store.OpenRun
	// seat is nil for a run that never had one.
	seat   *int64
	seated bool
}

const selectPlace = `SELECT ended_at IS NOT NULL, seat, EXISTS (SELECT FROM seats WHERE id = r.seat),
	coalesce((SELECT id FROM runs WHERE agent = r.agent AND room_id = r.room_id AND ended_at IS NULL AND seq < r.seq ORDER BY seq DESC LIMIT 1), ''),
	request, progress, moved FROM runs r WHERE agent = $1 AND id = $2`

func scanPlace(row pgx.Row) (p place, err error) {
	var request []byte
	err = row.Scan(&p.Ended, &p.seat, &p.seated, &p.Behind, &request, (*[]byte)(&p.run.Progress), &p.run.Moved)
	if err == nil && !p.Ended && p.Behind == "" {
		err = json.Unmarshal(request, &p.run)
	}
	return p, err
}

func (s *seat) Enqueue(ctx context.Context, run store.OpenRun, limit int) (store.Position, error) {
	request, err := jsonx.Marshal(run)
	if err != nil {
		return store.Position{}, err
	}
	var (
		here *int64
		p    place
	)
	if s.takesRuns() {
		here = &s.id
	}
	message := run.Message
	err = together(ctx, s.session(), func(batch *pgx.Batch) {
		s.lockLine(batch, message.RoomID)
		batch.Queue(`INSERT INTO runs (agent, id, room_id, entity_id, accepted_at, request, seat) SELECT $1, $2, $3, $4, $5, $6, $7
			WHERE (SELECT count(*) FROM runs WHERE agent = $1 AND room_id = $3 AND ended_at IS NULL) < $8 ON CONFLICT DO NOTHING`,
			s.agent, message.ID, message.RoomID, message.EntityID, message.CreatedAt.UnixMilli(), string(request), here, limit)
		batch.Queue(selectPlace, s.agent, message.ID).QueryRow(func(row pgx.Row) (err error) {
			p, err = scanPlace(row)
			return err
		})
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("%w in this room (ROOM_QUEUE_LIMIT is %d); try again later", elizago.ErrBusy, limit)
	}
	if err != nil {
		return store.Position{}, err
	}
	if !p.Ended && !p.seated {
		s.jobs.place()
	}
	return s.judge(p), nil
}

func (s *seat) Position(ctx context.Context, id elizago.ID) (store.Position, error) {
	for {
		p, err := one(ctx, s.session(), func(row pgx.CollectableRow) (place, error) { return scanPlace(row) }, selectPlace, s.agent, id)
		if err != nil || p.Ended || p.Behind != "" || p.seated || !s.takesRuns() {
			return s.judge(p), err
		}
		_, err = exec(ctx, s.session(), `UPDATE runs SET seat = $3, moved = moved OR seat IS NOT NULL
			WHERE agent = $1 AND id = $2 AND seat IS NOT DISTINCT FROM $4 AND ended_at IS NULL`, s.agent, id, s.id, p.seat)
		if err != nil || p.seat != nil && *p.seat == s.id { // Then this very seat is gone.
			return store.Position{}, err
		}
	}
}

func (s *seat) judge(p place) store.Position {
	here := !p.Ended && p.seated && *p.seat == s.id
	if p.Ours = here && !p.run.Moved; here && p.Behind == "" {
		p.Due = &p.run
	}
	return p.Position
}

func (s *seat) Runs(ctx context.Context, ids ...elizago.ID) ([]store.OpenRun, error) {
	return all(ctx, s.session(), func(row pgx.CollectableRow) (run store.OpenRun, err error) {
		var request []byte
		if err = row.Scan(&request); err == nil {
			err = json.Unmarshal(request, &run)
		}
		return run, err
	}, `SELECT request FROM runs WHERE agent = $1 AND ended_at IS NULL AND seat = $2 AND ($3 OR id = ANY ($4)) ORDER BY seq`, s.agent, s.id, len(ids) == 0, ids)
}
