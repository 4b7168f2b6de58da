package sqlstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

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
			SQL(`DELETE FROM approvals WHERE agent = $1 AND id IN (
				SELECT id FROM approvals WHERE agent = $1 AND status <> 'pending' ORDER BY seq DESC {|LIMIT -1} OFFSET $2)`, agent, store.KeptApprovals))
	})
	return held, err
}
