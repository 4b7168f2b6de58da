package postgres

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/node"
)

type journal struct{ agentStore }

var _ store.SharedJournal = journal{}

// openRun leaves the run without a seat.
const openRun = `INSERT INTO runs (agent, id, room_id, entity_id, accepted_at, request) VALUES ($1, $2, $3, $4, $5, $6)`

func (j journal) Accept(ctx context.Context, message elizago.Memory, call *elizago.Call) (accepted bool, err error) {
	request, err := jsonx.Marshal(store.OpenRun{Message: message, Call: call})
	if err != nil {
		return false, err
	}
	defer j.jobs.place()
	err = together(ctx, j.session(), func(batch *pgx.Batch) {
		j.lockLine(batch, message.RoomID)
		batch.Queue(openRun+` ON CONFLICT DO NOTHING`, j.agent, message.ID, message.RoomID, message.EntityID, message.CreatedAt.UnixMilli(), request).
			Exec(func(tag pgconn.CommandTag) error {
				accepted = accepted || tag.RowsAffected() > 0
				return nil
			})
	})
	return accepted, err
}

func (j journal) SaveProgress(ctx context.Context, id elizago.ID, progress json.RawMessage) error {
	_, err := exec(ctx, j.session(), `UPDATE runs SET progress = $3 WHERE agent = $1 AND id = $2 AND ended_at IS NULL`, j.agent, id, []byte(progress))
	return err
}

func (j journal) End(ctx context.Context, id elizago.ID, ending store.Ending, trace json.RawMessage) error {
	var attempts, ended int64
	err := together(ctx, j.session(), func(batch *pgx.Batch) {
		attempts++
		batch.Queue(`WITH run AS (
				SELECT seq FROM runs WHERE agent = $1 AND id = $2 AND ended_at IS NULL FOR UPDATE
			), traced AS (
				INSERT INTO traces (run, doc) SELECT seq, $3 FROM run ON CONFLICT DO NOTHING RETURNING run
			)
			UPDATE runs SET status = $4, error = CASE WHEN $5 = '' OR EXISTS (SELECT FROM traced) THEN $5 ELSE $6 END,
				ended_at = $7, input_tokens = $8, cached_tokens = $9, output_tokens = $10, request = NULL, progress = NULL
			WHERE seq = (SELECT seq FROM run)`,
			j.agent, id, []byte(trace), ending.Status, asText(ending.Error), store.ForgottenError,
			time.Now().UnixMilli(), ending.Usage.Input, ending.Usage.CachedInput, ending.Usage.Output).
			Exec(func(tag pgconn.CommandTag) error {
				ended = tag.RowsAffected()
				return nil
			})
	})
	if err == nil && ended == 0 && attempts == 1 { // Or else an earlier attempt may have ended it.
		return elizago.ErrNotFound
	}
	return err
}

func (j journal) SaveTrace(ctx context.Context, id elizago.ID, usage elizago.Usage, trace json.RawMessage) error {
	_, err := exec(ctx, j.session(), `WITH updated AS (
			UPDATE runs SET input_tokens = $3, cached_tokens = $4, output_tokens = $5 WHERE agent = $1 AND id = $2 RETURNING seq
		)
		UPDATE traces SET doc = $6 WHERE run = (SELECT seq FROM updated) AND NOT final`,
		j.agent, id, usage.Input, usage.CachedInput, usage.Output, []byte(trace))
	return err
}

func (j journal) OpenRuns(ctx context.Context) ([]store.OpenRun, error) {
	return all(ctx, j.session(), func(row pgx.CollectableRow) (run store.OpenRun, err error) {
		var request []byte
		if err = row.Scan(&request, (*[]byte)(&run.Progress)); err == nil {
			err = json.Unmarshal(request, &run)
		}
		return run, err
	}, `SELECT request, progress FROM runs WHERE agent = $1 AND ended_at IS NULL ORDER BY seq`, j.agent)
}

func (j journal) Waiting(ctx context.Context, room elizago.ID) ([]elizago.Memory, error) {
	return all(ctx, j.session(), func(row pgx.CollectableRow) (elizago.Memory, error) {
		run, err := scanDoc[store.OpenRun](row)
		return run.Message, err
	}, `SELECT request FROM runs WHERE agent = $1 AND room_id = $2 AND ended_at IS NULL ORDER BY seq`, j.agent, room)
}

func (j journal) Ending(ctx context.Context, id elizago.ID) (store.Ending, error) {
	return one(ctx, j.session(), func(row pgx.CollectableRow) (e store.Ending, err error) {
		err = row.Scan(&e.Status, &e.Error, &e.Usage.Input, &e.Usage.CachedInput, &e.Usage.Output)
		return e, err
	}, `SELECT status, error, input_tokens, cached_tokens, output_tokens FROM runs WHERE agent = $1 AND id = $2`, j.agent, id)
}

const selectTrace = `SELECT doc FROM traces WHERE doc IS NOT NULL AND run = (SELECT seq FROM runs WHERE agent = $1 AND id = $2)`

func (j journal) Trace(ctx context.Context, id elizago.ID) (json.RawMessage, error) {
	return get[json.RawMessage](ctx, j.session(), "trace", selectTrace, j.agent, id)
}

// trimTraces is a chore, as turns that each trimmed would wait for each other.
func (db *DB) trimTraces(ctx context.Context, s *node.Session) error {
	_, err := exec(ctx, s, `DELETE FROM traces WHERE run < (SELECT run FROM traces ORDER BY run DESC OFFSET $1 LIMIT 1)`, db.config.KeepTraces-1)
	return err
}
