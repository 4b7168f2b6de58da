package sqlstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// Journal is the [store.Journal] of one agent. Each write of a turn is one round trip.
type Journal struct {
	data       *Store
	keepTraces int
}

var _ store.Journal = Journal{}

// NewJournal returns that of a store's agent. The installation's newest keepTraces runs keep their traces.
func NewJournal(data *Store, keepTraces int) Journal { return Journal{data, keepTraces} }

// Accept implements [store.Journal].
func (j Journal) Accept(ctx context.Context, run store.OpenRun) (bool, error) {
	return j.open(ctx, j.data.DB, run)
}

// open locks the room first, so that a room's runs commit in the order of their seq.
func (j Journal) open(ctx context.Context, conn Conn, run store.OpenRun) (opened bool, err error) {
	request, err := jsonx.Marshal(run)
	if err != nil {
		return false, err
	}
	message := &run.Message
	shared := store.SharedWrite(ctx, message)
	toChannel, err := j.data.ChannelStatementIf(shared, `NOT EXISTS (SELECT 1 FROM runs WHERE agent = $8 AND id = $1)`)
	if err != nil {
		return false, err
	}
	result, err := conn.Exec(ctx, j.data.Lock(string(message.RoomID)), toChannel,
		SQL(`INSERT INTO runs (agent, id, room_id, entity_id, accepted_at, request) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
			j.data.Agent, message.ID, message.RoomID, message.EntityID, message.CreatedAt.UnixMilli(), string(request)))
	if err == nil && result.Changed {
		shared.Finish()
	}
	return result.Changed, err
}

// SaveProgress implements [store.Journal].
func (j Journal) SaveProgress(ctx context.Context, id elizago.ID, progress json.RawMessage) error {
	return Exec(ctx, j.data.DB, SQL(`UPDATE runs SET progress = $1 WHERE agent = $2 AND id = $3 AND ended_at IS NULL`, string(progress), j.data.Agent, id))
}

// runNumber is the seq of the run $2 of the agent $1.
const runNumber = `(SELECT seq FROM runs WHERE agent = $1 AND id = $2)`

// End implements [store.Journal]. If the run's trace has been forgotten, so is its error.
func (j Journal) End(ctx context.Context, id elizago.ID, ending store.Ending, trace, evaluation json.RawMessage) error {
	agent, usage := j.data.Agent, ending.Usage
	result, err := j.data.DB.Exec(ctx,
		// First, so that the new trace takes the pages that SQLite has to overwrite anyway.
		// On Postgres a job does this, as turns that each trimmed would wait for each other.
		SQL(`{|DELETE FROM traces WHERE run <= `+runNumber+` - $3}`, agent, id, j.keepTraces),
		SQL(`INSERT {|OR IGNORE} INTO traces (run, doc) SELECT seq, $1 FROM runs WHERE agent = $2 AND id = $3 AND ended_at IS NULL
			{FOR UPDATE ON CONFLICT DO NOTHING|}`, []byte(trace), agent, id),
		SQL(`UPDATE runs SET status = $1, error = CASE WHEN $2 <> '' AND EXISTS (SELECT 1 FROM traces WHERE run = seq AND final) THEN $3 ELSE $2 END,
			ended_at = $4, input_tokens = $5, cached_tokens = $6, output_tokens = $7, request = NULL, progress = nullif($8, '')
			WHERE agent = $9 AND id = $10 AND ended_at IS NULL`,
			string(ending.Status), ending.Error, store.ForgottenError, time.Now().UnixMilli(), usage.Input, usage.CachedInput, usage.Output, string(evaluation), agent, id))
	if err == nil && !result.Changed && !result.Retried {
		return elizago.ErrNotFound
	}
	return err
}

// SaveEvaluation implements [store.Journal].
func (j Journal) SaveEvaluation(ctx context.Context, id elizago.ID, usage elizago.Usage, trace, evaluation json.RawMessage) error {
	return Exec(ctx, j.data.DB,
		SQL(`UPDATE runs SET input_tokens = $1, cached_tokens = $2, output_tokens = $3, progress = nullif($4, '') WHERE agent = $5 AND id = $6`,
			usage.Input, usage.CachedInput, usage.Output, string(evaluation), j.data.Agent, id),
		SQL(`UPDATE traces SET doc = $3 WHERE run = `+runNumber+` AND NOT final`, j.data.Agent, id, []byte(trace)))
}

// Unevaluated is the condition for a run whose evaluators are due. Once a run has ended, its progress is theirs.
const Unevaluated = `ended_at IS NOT NULL AND progress IS NOT NULL`

// EndEvaluations implements [store.Journal].
func (j Journal) EndEvaluations(ctx context.Context, ids []elizago.ID) error {
	return Exec(ctx, j.data.DB, SQL(`UPDATE runs SET progress = NULL WHERE agent = $1 AND id = ANY ($2) AND `+Unevaluated, j.data.Agent, ids))
}

// Evaluations implements [store.Journal].
func (j Journal) Evaluations(ctx context.Context) ([]store.Evaluation, error) {
	return All(ctx, j.data.DB, ScanEvaluation, `SELECT id, progress FROM runs {|INDEXED BY runs_unevaluated} WHERE agent = $1 AND `+Unevaluated+` ORDER BY seq`, j.data.Agent)
}

// ScanEvaluation reads a run's id and progress.
func ScanEvaluation(row Row) (e store.Evaluation, err error) {
	err = row.Scan(&e.ID, (*[]byte)(&e.Progress))
	return e, err
}

// openRuns are those of the agent $1.
const openRuns = ` FROM runs {|INDEXED BY runs_open} WHERE agent = $1 AND ended_at IS NULL`

// OpenRuns implements [store.Journal].
func (j Journal) OpenRuns(ctx context.Context) ([]store.OpenRun, error) {
	return All(ctx, j.data.DB, func(row Row) (run store.OpenRun, err error) {
		var request []byte
		if err := row.Scan(&request, (*[]byte)(&run.Progress)); err != nil {
			return run, err
		}
		err = json.Unmarshal(request, &run)
		return run, err
	}, `SELECT request, progress`+openRuns+` ORDER BY seq`, j.data.Agent)
}

// Waiting implements [store.Journal].
func (j Journal) Waiting(ctx context.Context, room elizago.ID) ([]elizago.Memory, error) {
	return All(ctx, j.data.DB, func(row Row) (elizago.Memory, error) {
		run, err := ScanDoc[store.OpenRun](row)
		return run.Message, err
	}, `SELECT request`+openRuns+` AND room_id = $2 ORDER BY seq`, j.data.Agent, room)
}

// Ending implements [store.Journal].
func (j Journal) Ending(ctx context.Context, id elizago.ID) (store.Ending, error) {
	return One(ctx, j.data.DB, func(row Row) (e store.Ending, err error) {
		err = row.Scan(&e.Status, &e.Error, &e.Usage.Input, &e.Usage.CachedInput, &e.Usage.Output)
		return e, err
	}, `SELECT status, error, input_tokens, cached_tokens, output_tokens FROM runs WHERE agent = $1 AND id = $2`, j.data.Agent, id)
}

// Trace implements [store.Journal].
func (j Journal) Trace(ctx context.Context, id elizago.ID) (json.RawMessage, error) {
	return j.readTrace(ctx, j.data.DB, id, "")
}

func (j Journal) readTrace(ctx context.Context, conn Conn, id elizago.ID, locking string) (json.RawMessage, error) {
	trace, err := One(ctx, conn, ScanDoc[json.RawMessage], `SELECT doc FROM traces WHERE doc IS NOT NULL AND run = `+runNumber+locking, j.data.Agent, id)
	if err != nil {
		err = fmt.Errorf("trace %s: %w", id, err)
	}
	return trace, err
}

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
	runs, err = All(ctx, j.data.DB, scanRun, selectRuns+from+` ORDER BY seq DESC`+page, where.Args...)
	return runs, total, err
}

const selectRuns = `SELECT seq, id, room_id, entity_id, accepted_at, ended_at, status, error, input_tokens, cached_tokens, output_tokens`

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
	if !scope.Everywhere {
		reaches := "room_id = ANY (" + where.Bind(scope.Rooms) + ") OR entity_id = ANY (" + where.Bind(scope.People) + ")"
		for _, text := range scope.Texts {
			bound := where.Bind([]byte(text))
			reaches += " OR EXISTS (SELECT 1 FROM traces WHERE run = seq AND {position(" + bound + "::bytea IN doc)|instr(doc, " + bound + ")} > 0)"
		}
		where.Add(true, "("+reaches+")")
	}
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
			SQL(`UPDATE runs SET progress = '{}' WHERE seq = ANY ($1) AND `+Unevaluated, batch),
			SQL(`UPDATE runs SET error = $1 WHERE seq = ANY ($2) AND error <> ''`, store.ForgottenError, batch))
		if err != nil {
			return err
		}
	}
	return nil
}

// FindRuns implements [store.History].
func (j Journal) FindRuns(ctx context.Context, scope store.RunScope) ([]store.Run, error) {
	where := j.data.Filter()
	where.Add(true, "(room_id = ANY (?) OR entity_id = ANY (?) OR accepted_at < ?)", scope.Rooms, scope.People, scope.Before.UnixMilli())
	statement := selectRuns + ` FROM ` + runsInOrder + ` WHERE ` + where.String() + ` ORDER BY seq` + where.Page(scope.Limit, 0)
	return All(ctx, j.data.DB, scanRun, statement, where.Args...)
}

// DeleteRuns implements [store.History].
func (j Journal) DeleteRuns(ctx context.Context, runs []store.Run) error {
	for batch := range slices.Chunk(runs, forgetBatch) {
		ids := make([]elizago.ID, len(batch))
		for i, run := range batch {
			ids[i] = run.ID
		}
		const chosen = ` FROM runs WHERE agent = $1 AND id = ANY ($2)`
		// On Postgres the traces follow by themselves.
		err := Exec(ctx, j.data.DB, SQL(`{|DELETE FROM traces WHERE run IN (SELECT seq`+chosen+`)}`, j.data.Agent, ids), SQL(`DELETE`+chosen, j.data.Agent, ids))
		if err != nil {
			return err
		}
	}
	return nil
}

// AddApproval implements [store.Approvals].
func (j Journal) AddApproval(ctx context.Context, approval elizago.Approval, held []byte) error {
	doc, err := jsonx.Marshal(approval)
	if err != nil {
		return err
	}
	result, err := j.data.DB.Exec(ctx,
		SQL(`INSERT INTO approvals (agent, id, room_id, message_id, status, doc, held) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			j.data.Agent, approval.ID, approval.RoomID, approval.MessageID, approval.Status, string(doc), held))
	if err == nil && !result.Changed && !result.Retried {
		return fmt.Errorf("approval %s exists already", approval.ID)
	}
	return err
}

// Approvals implements [store.Approvals].
func (j Journal) Approvals(ctx context.Context, query store.ApprovalQuery) ([]elizago.Approval, error) {
	where := j.matchApprovals(query)
	return All(ctx, j.data.DB, ScanDoc[elizago.Approval], `SELECT doc FROM approvals WHERE `+where.String()+` ORDER BY seq DESC`, where.Args...)
}

// DeleteApprovals implements [store.Approvals].
func (j Journal) DeleteApprovals(ctx context.Context, query store.ApprovalQuery) error {
	where := j.matchApprovals(query)
	return Exec(ctx, j.data.DB, SQL(`DELETE FROM approvals WHERE `+where.String(), where.Args...))
}

func (j Journal) matchApprovals(query store.ApprovalQuery) *Filter {
	where := j.data.Filter()
	where.Add(query.ID != "", "id = ?", query.ID)
	where.Add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.Add(query.MessageID != "", "message_id = ?", query.MessageID)
	where.Add(query.Status != "", "status = ?", query.Status)
	return where
}

// Settle implements [store.Approvals].
func (j Journal) Settle(ctx context.Context, message elizago.Memory) (held []byte, err error) {
	agent, approval := j.data.Agent, message.Content.Approval
	doc, err := jsonx.Marshal(approval)
	if err != nil {
		return nil, err
	}
	err = j.data.DB.Transact(ctx, func(ctx context.Context, tx Conn) (err error) {
		held, err = One(ctx, tx, ScanValue[[]byte], `SELECT held FROM approvals WHERE agent = $1 AND id = $2 AND status = 'pending' {FOR UPDATE|}`, agent, approval.ID)
		if errors.Is(err, elizago.ErrNotFound) {
			return elizago.ErrNotPending
		} else if err != nil {
			return err
		}
		if opened, err := j.open(ctx, tx, store.OpenRun{Message: message, Held: held}); err != nil {
			return err
		} else if !opened {
			return errors.New("a message has taken the id of the approval")
		}
		return Exec(ctx, tx,
			// With a new seq it is the last of the settled ones to be dropped.
			SQL(`UPDATE approvals SET seq = {DEFAULT|(SELECT max(seq) + 1 FROM approvals)}, status = $1, doc = $2, held = NULL WHERE agent = $3 AND id = $4`,
				approval.Status, string(doc), agent, approval.ID),
			SQL(`DELETE FROM approvals WHERE agent = $1 AND status <> 'pending' AND seq <= (
				SELECT seq FROM approvals WHERE agent = $1 AND status <> 'pending' ORDER BY seq DESC LIMIT 1 OFFSET $2)`, agent, store.KeptApprovals))
	})
	return held, err
}
