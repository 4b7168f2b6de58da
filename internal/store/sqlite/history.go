package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// forgetBatch is how many traces one write deletes, so that turns wait little behind it.
const forgetBatch = 200

// recentRuns selects the agent's runs in a range of seq. Reading that range needs
// no index, which every turn would have to write.
func (j journal) recentRuns() (where filter, err error) {
	first, err := one(j.reader, scanValue[int64], `SELECT coalesce(min(seq), 0) FROM (
		SELECT max(seq) - ? + 1 AS seq FROM runs
		UNION ALL SELECT min(run) FROM traces
		UNION ALL SELECT min(seq) FROM runs INDEXED BY runs_open WHERE agent = ? AND ended_at IS NULL)`,
		max(store.ListedRuns, j.keepTraces), j.agent)
	where.add(true, "seq >= ? AND agent = ?", first, j.agent)
	return where, err
}

func (j journal) Runs(_ context.Context, query store.RunQuery) (runs []store.Run, total int, err error) {
	where, err := j.recentRuns()
	if err != nil {
		return nil, 0, err
	}
	where.add(query.ID != "", "id = ?", query.ID)
	where.add(query.Number != 0, "seq = ?", query.Number)
	where.add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.add(len(query.Statuses) > 0, "status IN (SELECT value FROM json_each(?))", jsonList(query.Statuses))
	where.add(query.WithError != "", "error = ?", query.WithError)
	where.add(query.WithoutError != "", "error <> ?", query.WithoutError)
	where.add(!query.From.IsZero(), "accepted_at >= ?", query.From.UnixMilli())
	where.add(!query.To.IsZero(), "accepted_at <= ?", query.To.UnixMilli())
	// Left to itself, SQLite would walk all of the agent's runs in the index of ids.
	from := ` FROM runs NOT INDEXED WHERE ` + where.String()
	if query.ID != "" {
		from = ` FROM runs WHERE ` + where.String()
	}
	runs, err = all(j.reader, scanRun, `SELECT seq, id, room_id, entity_id, accepted_at, ended_at, status, error, input_tokens, cached_tokens, output_tokens`+
		from+` ORDER BY seq DESC`+pageClause, slices.Concat(where.args, []any{query.Limit, query.Offset})...)
	if err != nil {
		return nil, 0, err
	}
	total, err = one(j.reader, scanValue[int], `SELECT count(*)`+from, where.args...)
	return runs, total, err
}

func scanRun(rows *sql.Rows) (run store.Run, err error) {
	var (
		accepted int64
		ended    sql.NullInt64
	)
	err = rows.Scan(&run.Number, &run.ID, &run.RoomID, &run.EntityID, &accepted, &ended,
		&run.Status, &run.Error, &run.Usage.Input, &run.Usage.CachedInput, &run.Usage.Output)
	if run.AcceptedAt = time.UnixMilli(accepted); ended.Valid {
		run.EndedAt = time.UnixMilli(ended.Int64)
	}
	return run, err
}

func jsonList[T ~string | int64](items []T) string {
	doc, _ := jsonx.Marshal(append([]T{}, items...)) // These always encode.
	return string(doc)
}

func (j journal) EditTrace(ctx context.Context, id elizago.ID, edit func(json.RawMessage) (json.RawMessage, error)) error {
	return j.writer.do(ctx, func(tx *transaction) error {
		doc, err := j.readTrace(tx.pool, id)
		if err != nil {
			return err
		}
		if doc, err = edit(doc); err != nil {
			return err
		}
		return tx.exec(`UPDATE traces SET final = 1, doc = nullif(?, x'') WHERE run = (SELECT seq FROM runs WHERE agent = ? AND id = ?)`, []byte(doc), j.agent, id)
	})
}

func (j journal) ForgetTraces(ctx context.Context, scope store.TraceScope) error {
	where, err := j.recentRuns()
	if err != nil {
		return err
	}
	where.add(!scope.Everywhere, "(room_id IN (SELECT value FROM json_each(?)) OR entity_id IN (SELECT value FROM json_each(?)))", jsonList(scope.Rooms), jsonList(scope.People))
	where.add(!scope.Since.IsZero(), "(ended_at IS NULL OR ended_at >= ?)", scope.Since.UnixMilli())
	runs, err := all(j.reader, scanValue[int64], `SELECT seq FROM runs NOT INDEXED WHERE `+where.String(), where.args...)
	if err != nil {
		return err
	}
	const batch = `(SELECT value FROM json_each(?1))`
	for some := range slices.Chunk(runs, forgetBatch) {
		err := j.writer.exec(ctx, []any{jsonList(some), store.ForgottenError},
			`DELETE FROM traces WHERE run IN `+batch,
			// An open run may have read the text already. This row keeps End from storing its trace.
			`INSERT INTO traces (run, final) SELECT seq, 1 FROM runs WHERE seq IN `+batch+` AND ended_at IS NULL`,
			`UPDATE runs SET error = ?2 WHERE seq IN `+batch+` AND error <> ''`)
		if err != nil {
			return err
		}
	}
	return nil
}
