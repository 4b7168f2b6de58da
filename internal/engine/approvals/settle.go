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

// expiryRetry is the pause after a full queue or a fault of the store.
const expiryRetry = 10 * time.Second

// Expire settles the requests that are overdue, and sets the timer for the next.
func (m *Manager) Expire() {
	m.mu.Lock()
	defer m.mu.Unlock()
	ctx := m.config.Life
	if m.stopped || ctx.Err() != nil {
		return
	}
	m.due = time.Time{}
	pending, err := m.List(ctx, store.ApprovalQuery{Status: elizago.ApprovalPending})
	for _, approval := range slices.Backward(pending) {
		if time.Now().Before(approval.ExpiresAt) {
			m.expireAt(approval.ExpiresAt)
			continue
		}
		approval.Status = elizago.ApprovalExpired
		_, failure := m.settle(ctx, approval)
		if failure != nil && !errors.Is(failure, elizago.ErrNotFound) && !errors.Is(failure, elizago.ErrNotPending) {
			err = failure
		}
	}
	if err == nil {
		for id := range m.callbacks { // Some may be those of deleted requests.
			if !slices.ContainsFunc(pending, func(approval elizago.Approval) bool { return approval.ID == id }) {
				delete(m.callbacks, id)
			}
		}
	} else if !errors.Is(err, elizago.ErrStopped) {
		m.config.Runtime.Logger().Warn("requests for approval could not be expired yet", "error", err)
		m.expireAt(time.Now().Add(expiryRetry))
	}
}

// expireAt brings the timer forward. The caller holds the lock.
func (m *Manager) expireAt(due time.Time) {
	if m.stopped || !m.due.IsZero() && m.due.Before(due) {
		return
	}
	if m.timer != nil {
		m.timer.Stop()
	}
	m.timer, m.due = time.AfterFunc(time.Until(due), m.Expire), due
}

// Stop waits for a decision that is being stored. From then on nothing is settled.
func (m *Manager) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = true
	if m.timer != nil {
		m.timer.Stop()
	}
}
