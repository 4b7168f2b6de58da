package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

type journal agentStore

func (j journal) Accept(ctx context.Context, message elizago.Memory, call *elizago.Call) (accepted bool, err error) {
	request, err := jsonx.Marshal(store.OpenRun{Message: message, Call: call})
	if err != nil {
		return false, err
	}
	err = j.writer.do(ctx, func(tx *transaction) (err error) {
		accepted, err = j.open(tx, message, request)
		return err
	})
	return accepted, err
}

func (j journal) open(tx *transaction, message elizago.Memory, request []byte) (bool, error) {
	return tx.changes(`INSERT OR IGNORE INTO runs (agent, id, room_id, entity_id, accepted_at, request) VALUES (?, ?, ?, ?, ?, ?)`,
		j.agent, string(message.ID), string(message.RoomID), string(message.EntityID), message.CreatedAt.UnixMilli(), string(request))
}

func (j journal) SaveProgress(ctx context.Context, id elizago.ID, progress json.RawMessage) error {
	return j.writer.exec(ctx, []any{string(progress), j.agent, id}, `UPDATE runs SET progress = ? WHERE agent = ? AND id = ? AND ended_at IS NULL`)
}

func (j journal) End(ctx context.Context, id elizago.ID, ending store.Ending, trace json.RawMessage) error {
	return j.writer.do(ctx, func(tx *transaction) error {
		seq, err := one(tx.pool, scanValue[int64], `SELECT seq FROM runs WHERE agent = ? AND id = ? AND ended_at IS NULL`, j.agent, string(id))
		if err != nil {
			return err
		}
		traced, err := tx.changes(`INSERT OR IGNORE INTO traces (run, doc) VALUES (?, ?)`, seq, []byte(trace))
		if err != nil {
			return err
		}
		cause := ending.Error
		if !traced && cause != "" {
			cause = store.ForgottenError
		}
		err = tx.exec(`UPDATE runs SET status = ?, error = ?, ended_at = ?, input_tokens = ?, cached_tokens = ?, output_tokens = ?,
			request = NULL, progress = NULL WHERE seq = ?`,
			string(ending.Status), cause, time.Now().UnixMilli(), ending.Usage.Input, ending.Usage.CachedInput, ending.Usage.Output, seq)
		if err != nil {
			return err
		}
		return tx.exec(`DELETE FROM traces WHERE run <= ?`, seq-j.keepTraces)
	})
}

func (j journal) SaveTrace(ctx context.Context, id elizago.ID, usage elizago.Usage, trace json.RawMessage) error {
	return j.writer.do(ctx, func(tx *transaction) error {
		seq, err := one(tx.pool, scanValue[int64], `SELECT seq FROM runs WHERE agent = ? AND id = ?`, j.agent, string(id))
		if err != nil {
			return err
		}
		err = tx.exec(`UPDATE runs SET input_tokens = ?, cached_tokens = ?, output_tokens = ? WHERE seq = ?`, usage.Input, usage.CachedInput, usage.Output, seq)
		if err != nil {
			return err
		}
		return tx.exec(`UPDATE traces SET doc = ? WHERE run = ? AND NOT final`, []byte(trace), seq)
	})
}

func (j journal) OpenRuns(context.Context) ([]store.OpenRun, error) {
	return all(j.reader, func(rows *sql.Rows) (run store.OpenRun, err error) {
		var request []byte
		if err := rows.Scan(&request, (*[]byte)(&run.Progress)); err != nil {
			return run, err
		}
		err = json.Unmarshal(request, &run)
		return run, err
	}, `SELECT request, progress FROM runs INDEXED BY runs_open WHERE agent = ? AND ended_at IS NULL ORDER BY seq`, j.agent)
}

func (j journal) Waiting(_ context.Context, room elizago.ID) ([]elizago.Memory, error) {
	return all(j.reader, func(rows *sql.Rows) (elizago.Memory, error) {
		run, err := scanDoc[store.OpenRun](rows)
		return run.Message, err
	}, `SELECT request FROM runs INDEXED BY runs_open WHERE agent = ? AND ended_at IS NULL AND room_id = ? ORDER BY seq`, j.agent, room)
}

func (j journal) Ending(_ context.Context, id elizago.ID) (store.Ending, error) {
	return one(j.reader, func(rows *sql.Rows) (e store.Ending, err error) {
		err = rows.Scan(&e.Status, &e.Error, &e.Usage.Input, &e.Usage.CachedInput, &e.Usage.Output)
		return e, err
	}, `SELECT status, error, input_tokens, cached_tokens, output_tokens FROM runs WHERE agent = ? AND id = ?`, j.agent, id)
}

func (j journal) Trace(_ context.Context, id elizago.ID) (json.RawMessage, error) {
	return j.readTrace(j.reader, id)
}

func (j journal) readTrace(p *pool, id elizago.ID) (json.RawMessage, error) {
	return get[json.RawMessage](p, "trace", id, `SELECT doc FROM traces WHERE doc IS NOT NULL AND run = (SELECT seq FROM runs WHERE agent = ? AND id = ?)`, j.agent, id)
}
