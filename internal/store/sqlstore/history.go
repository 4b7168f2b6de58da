package sqlstore

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// forgetBatch is how many traces one write deletes, so that turns wait little behind it.
const forgetBatch = 200

// recentRuns selects the agent's runs in a range of seq. Reading that range needs
// no index, which every turn would have to write.
func (j Journal) recentRuns() *Filter {
	where := j.data.Filter()
	// Without "+ 0" Postgres would look for the first open run among all runs.
	where.Add(true, `seq >= (SELECT min(seq) FROM (
		SELECT max(seq) - ? + 1 AS seq FROM runs UNION ALL SELECT min(run) FROM traces UNION ALL SELECT min(seq + 0)`+openRuns+`) firsts)`,
		max(store.ListedRuns, j.keepTraces))
	return where
}

// runsInOrder is the table for recentRuns. Left to itself, SQLite would walk all of the agent's runs in the index of ids.
const runsInOrder = `runs {|NOT INDEXED}`

// Runs implements [store.History].
func (j Journal) Runs(ctx context.Context, query store.RunQuery) (runs []store.Run, total int, err error) {
	where := j.recentRuns()
	where.Add(query.ID != "", "id = ?", query.ID)
	where.Add(query.Number != 0, "seq = ?", query.Number)
	where.Add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.Add(len(query.Statuses) > 0, "status = ANY (?)", query.Statuses)
	where.Add(query.WithError != "", "error = ?", query.WithError)
	where.Add(query.WithoutError != "", "error <> ?", query.WithoutError)
	where.Add(!query.From.IsZero(), "accepted_at >= ?", query.From.UnixMilli())
	where.Add(!query.To.IsZero(), "accepted_at <= ?", query.To.UnixMilli())
	table := runsInOrder
	if query.ID != "" {
		table = "runs"
	}
	from := ` FROM ` + table + ` WHERE ` + where.String()
	total, err = One(ctx, j.data.DB, ScanValue[int], `SELECT count(*)`+from, where.Args...)
	if err != nil || query.Limit == 0 {
		return nil, total, err
	}
	page := where.Page(query.Limit, query.Offset)
	runs, err = All(ctx, j.data.DB, scanRun, `SELECT seq, id, room_id, entity_id, accepted_at, ended_at, status, error, input_tokens, cached_tokens, output_tokens`+
		from+` ORDER BY seq DESC`+page, where.Args...)
	return runs, total, err
}

func scanRun(row Row) (run store.Run, err error) {
	var (
		accepted int64
		ended    *int64
	)
	err = row.Scan(&run.Number, &run.ID, &run.RoomID, &run.EntityID, &accepted, &ended,
		&run.Status, &run.Error, &run.Usage.Input, &run.Usage.CachedInput, &run.Usage.Output)
	run.AcceptedAt = time.UnixMilli(accepted)
	if ended != nil {
		run.EndedAt = time.UnixMilli(*ended)
	}
	return run, err
}

// EditTrace implements [store.History].
func (j Journal) EditTrace(ctx context.Context, id elizago.ID, edit func(json.RawMessage) (json.RawMessage, error)) error {
	return j.data.DB.Transact(ctx, func(ctx context.Context, tx Conn) error {
		trace, err := j.readTrace(ctx, tx, id, ` {FOR UPDATE|}`)
		if err == nil {
			trace, err = edit(trace)
		}
		if err != nil {
			return err
		}
		return Exec(ctx, tx, SQL(`UPDATE traces SET final = true, doc = {$3|nullif($3, x'')} WHERE run = `+runNumber, j.data.Agent, id, []byte(trace)))
	})
}

// ForgetTraces implements [store.History].
func (j Journal) ForgetTraces(ctx context.Context, scope store.TraceScope) error {
	where := j.recentRuns()
	where.Add(!scope.Everywhere, "(room_id = ANY (?) OR entity_id = ANY (?))", scope.Rooms, scope.People)
	where.Add(!scope.Since.IsZero(), "(ended_at IS NULL OR ended_at >= ?)", scope.Since.UnixMilli())
	runs, err := All(ctx, j.data.DB, ScanValue[int64], `SELECT seq FROM `+runsInOrder+` WHERE `+where.String(), where.Args...)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(runs, forgetBatch) {
		err := Exec(ctx, j.data.DB,
			SQL(`{SELECT FROM runs WHERE seq = ANY ($1) AND ended_at IS NULL FOR UPDATE|}`, batch),
			SQL(`DELETE FROM traces WHERE run = ANY ($1)`, batch),
			// An open run may have read the text already. This row keeps End from storing its trace.
			SQL(`INSERT INTO traces (run, final) SELECT seq, true FROM runs WHERE seq = ANY ($1) AND ended_at IS NULL ON CONFLICT DO NOTHING`, batch),
			SQL(`UPDATE runs SET error = $1 WHERE seq = ANY ($2) AND error <> ''`, store.ForgottenError, batch))
		if err != nil {
			return err
		}
	}
	return nil
}
