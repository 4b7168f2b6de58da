package approvals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// ErrLongReason refuses a decision, and leaves its request pending.
var ErrLongReason = fmt.Errorf("the reason is over the limit of %d characters; shorten it", maxReasonLength)

// Decide settles a request, if whoever decides is an approver. It returns the turn that follows.
func (m *Manager) Decide(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	approval, err := m.Get(ctx, decision.ApprovalID)
	if err != nil {
		return nil, err
	}
	if allowed, err := m.mayDecide(ctx, decision.By, approval.RoomID); err != nil {
		return nil, m.config.Redactor.Error(err)
	} else if !allowed {
		m.config.Runtime.Logger().Warn("someone who is no approver tried to decide", "entity", decision.By, "approval", approval.ID)
		return nil, elizago.ErrNotApprover
	}
	return m.decide(ctx, decision)
}

// DecideAsOperator is Decide for whoever runs the agent, who needs no role.
func (m *Manager) DecideAsOperator(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	decision.By = ""
	return m.decide(ctx, decision)
}

func (m *Manager) mayDecide(ctx context.Context, entity, roomID elizago.ID) (bool, error) {
	switch {
	case entity == "" || entity == m.config.Runtime.AgentID():
		return false, nil
	case len(m.config.approvers) > 0:
		return slices.Contains(m.config.approvers, entity), nil
	}
	room, err := m.config.Runtime.Store().Room(ctx, roomID)
	if err != nil {
		return false, err
	}
	world, err := m.config.Runtime.Store().World(ctx, room.WorldID)
	if errors.Is(err, elizago.ErrNotFound) {
		return false, nil
	}
	return world.Role(entity) != elizago.RoleNone, err
}

func (m *Manager) decide(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	if utf8.RuneCountInString(decision.Reason) > maxReasonLength {
		return nil, ErrLongReason
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	approval, err := m.Get(ctx, decision.ApprovalID)
	switch {
	case err != nil:
		return nil, err
	case approval.Status == elizago.ApprovalPending && !time.Now().Before(approval.ExpiresAt):
		m.expireAt(time.Now()) // The timer is late if the machine has slept.
		approval.Status = elizago.ApprovalExpired
		fallthrough
	case approval.Status != elizago.ApprovalPending:
		return nil, fmt.Errorf("%w: it is %s", elizago.ErrNotPending, approval.Status)
	}
	approval.Status, approval.DecidedBy, approval.Reason = elizago.ApprovalDenied, decision.By, m.config.Redactor.Text(strings.TrimSpace(decision.Reason))
	if decision.Approve {
		approval.Status = elizago.ApprovalApproved
	}
	return m.settle(ctx, approval)
}

// settle stores a request's last status, and opens the turn that follows. The caller holds the lock.
func (m *Manager) settle(ctx context.Context, approval elizago.Approval) (elizago.Run, error) {
	if m.stopped {
		return nil, elizago.ErrStopped
	}
	ctx = context.WithoutCancel(ctx)
	room, err := m.config.Runtime.Store().Room(ctx, approval.RoomID)
	if errors.Is(err, elizago.ErrNotFound) {
		err = errors.Join(err, m.config.Journal.DeleteApprovals(ctx, store.ApprovalQuery{RoomID: approval.RoomID}))
	}
	if err != nil {
		return nil, m.config.Redactor.Error(err)
	}
	message := elizago.Memory{
		ID: approval.ID, Table: elizago.TableMessages, EntityID: approval.EntityID, RoomID: room.ID, WorldID: room.WorldID,
		Content: elizago.Content{Approval: &approval}, CreatedAt: store.Now(),
	}
	run, err := m.config.Resume(elizago.Incoming{Message: message, Deliver: m.callbacks[approval.ID]}, room, func() ([]byte, error) {
		return m.config.Journal.Settle(ctx, message)
	})
	if err != nil {
		return nil, m.config.Redactor.Error(err)
	}
	delete(m.callbacks, approval.ID)
	m.config.Runtime.Logger().Info("a call was "+string(approval.Status), "action", approval.Action, "approval", approval.ID, "by", approval.DecidedBy)
	return run, nil
}
