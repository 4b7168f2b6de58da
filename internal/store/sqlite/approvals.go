package sqlite

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

func (j journal) AddApproval(ctx context.Context, approval elizago.Approval, held []byte) error {
	doc, err := jsonx.Marshal(approval)
	if err != nil {
		return err
	}
	return j.writer.exec(ctx, []any{j.agent, approval.ID, approval.RoomID, approval.MessageID, approval.Status, string(doc), held},
		`INSERT INTO approvals (agent, id, room_id, message_id, status, doc, held) VALUES (?, ?, ?, ?, ?, ?, ?)`)
}

func (j journal) Approvals(_ context.Context, query store.ApprovalQuery) ([]elizago.Approval, error) {
	where := j.matchApprovals(query)
	return all(j.reader, scanDoc[elizago.Approval], `SELECT doc FROM approvals WHERE `+where.String()+` ORDER BY seq DESC`, where.args...)
}

func (j journal) DeleteApprovals(ctx context.Context, query store.ApprovalQuery) error {
	where := j.matchApprovals(query)
	return j.writer.exec(ctx, where.args, `DELETE FROM approvals WHERE `+where.String())
}

func (j journal) matchApprovals(query store.ApprovalQuery) *filter {
	where := &filter{}
	where.add(true, "agent = ?", j.agent)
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
	err = j.writer.do(ctx, func(tx *transaction) (err error) {
		held, err = one(tx.pool, scanValue[[]byte], `DELETE FROM approvals WHERE agent = ? AND id = ? AND status = 'pending' RETURNING held`, j.agent, approval.ID)
		if errors.Is(err, elizago.ErrNotFound) {
			return elizago.ErrNotPending
		} else if err != nil {
			return err
		}
		request, err := jsonx.Marshal(store.OpenRun{Message: message, Held: held})
		if err != nil {
			return err
		}
		if opened, err := j.open(tx, message, request); err != nil {
			return err
		} else if !opened {
			return errors.New("a message has taken the id of the approval")
		}
		// As a new row it is the last of the settled ones to be dropped.
		err = tx.exec(`INSERT INTO approvals (agent, id, room_id, message_id, status, doc) VALUES (?, ?, ?, ?, ?, ?)`,
			j.agent, approval.ID, approval.RoomID, approval.MessageID, approval.Status, string(doc))
		if err != nil {
			return err
		}
		return tx.exec(`DELETE FROM approvals WHERE seq IN (
			SELECT seq FROM approvals WHERE agent = ? AND status <> 'pending' ORDER BY seq DESC LIMIT -1 OFFSET +?)`, j.agent, store.KeptApprovals)
	})
	return held, err
}
