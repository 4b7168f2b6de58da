package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

func (j journal) AddApproval(ctx context.Context, approval elizago.Approval, held []byte) error {
	doc, err := jsonx.Marshal(approval)
	if err != nil {
		return err
	}
	statement := `INSERT INTO approvals (agent, id, room_id, message_id, status, doc, held) VALUES ($1, $2, $3, $4, $5, $6, $7)`
	onRepeat := ""
	return together(ctx, j.session(), func(batch *pgx.Batch) {
		batch.Queue(statement+onRepeat, j.agent, approval.ID, approval.RoomID, approval.MessageID, approval.Status, doc, held)
		onRepeat = ` ON CONFLICT DO NOTHING`
	})
}

func (j journal) Approvals(ctx context.Context, query store.ApprovalQuery) ([]elizago.Approval, error) {
	where := j.matchApprovals(query)
	return all(ctx, j.session(), scanDoc[elizago.Approval], `SELECT doc FROM approvals WHERE `+where.String()+` ORDER BY seq DESC`, where.args...)
}

func (j journal) DeleteApprovals(ctx context.Context, query store.ApprovalQuery) error {
	where := j.matchApprovals(query)
	return apply(ctx, j.session(), where.args, `DELETE FROM approvals WHERE `+where.String())
}

func (j journal) matchApprovals(query store.ApprovalQuery) *filter {
	where := j.filter()
	where.add(query.ID != "", "id = ?", query.ID)
	where.add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.add(query.MessageID != "", "message_id = ?", query.MessageID)
	where.add(query.Status != "", "status = ?", query.Status)
	return where
}

func (j journal) Settle(ctx context.Context, message elizago.Memory) (held []byte, err error) {
	approval := message.Content.Approval
	doc, err := jsonx.Marshal(approval)
	if err != nil {
		return nil, err
	}
	defer j.jobs.place()
	err = transact(ctx, j.session(), func(ctx context.Context, tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `SELECT held FROM approvals WHERE agent = $1 AND id = $2 AND status = 'pending' FOR UPDATE`, j.agent, approval.ID).Scan(&held)
		if errors.Is(err, pgx.ErrNoRows) {
			return elizago.ErrNotPending
		} else if err != nil {
			return err
		}
		request, err := jsonx.Marshal(store.OpenRun{Message: message, Held: held})
		if err != nil {
			return err
		}
		var batch pgx.Batch
		j.lockLine(&batch, message.RoomID)
		batch.Queue(openRun, j.agent, message.ID, message.RoomID, message.EntityID, message.CreatedAt.UnixMilli(), request)
		// With a new seq it is the last of the settled ones to be dropped.
		batch.Queue(`UPDATE approvals SET seq = DEFAULT, status = $3, doc = $4, held = NULL WHERE agent = $1 AND id = $2`, j.agent, approval.ID, approval.Status, doc)
		batch.Queue(`DELETE FROM approvals WHERE agent = $1 AND id IN (
			SELECT id FROM approvals WHERE agent = $1 AND status <> 'pending' ORDER BY seq DESC OFFSET $2)`, j.agent, store.KeptApprovals)
		return tx.SendBatch(ctx, &batch).Close()
	})
	return held, err
}
