package approvals

import (
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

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
