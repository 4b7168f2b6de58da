// Package approvals keeps the calls that wait for a person's decision.
//
// Such a call takes two turns. The first ends with [Manager.Request]. A decision, or the
// request's expiry, opens the second.
package approvals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/rights"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// docs/configuration.md lists these limits.
const (
	maxBytes        = 64 << 10
	maxOfAsker      = 20
	maxPending      = 1000
	maxReasonLength = 500
)

// Refusal is why a call cannot be put to anyone. The model gets to see it.
type Refusal struct{ error }

// Policy says who decides, in place of owners and admins if it names anyone, and how long a request waits.
type Policy struct {
	Approvers rights.People
	Timeout   time.Duration
}

// Config connects a [Manager] to its agent.
type Config struct {
	Policy
	Runtime  elizago.Runtime
	Journal  store.Approvals
	Redactor *secret.Redactor
	// Life ends when the agent does.
	Life context.Context
	// Identities lists the entities that are one person.
	Identities func(context.Context, elizago.ID) ([]elizago.ID, error)
	// Resume queues the turn that follows a decision. Once that has its place, settle
	// stores the decision and returns what the request held.
	Resume func(incoming elizago.Incoming, room elizago.Room, settle func() (held []byte, err error)) (elizago.Run, error)
	// Requested is given each new request once it is on disk, and before it can be settled here.
	Requested func(context.Context, elizago.Approval)
}

// Manager holds the requests of one agent. Each is settled exactly once, by a decision or
// by its expiry, and in one transaction with the turn that follows: a crash can neither
// lose that turn nor allow a second. It is safe for concurrent use.
type Manager struct {
	config Config

	// mu orders the changes on this node. Which of two decisions counts is up to the journal.
	mu sync.Mutex
	// callbacks has, by a request's id, the Deliver of those whose rooms have no sender.
	callbacks map[elizago.ID]func(context.Context, elizago.Memory) error
	// timer fires at due, when the first request expires.
	timer   *time.Timer
	due     time.Time
	stopped bool
}

// New returns a manager. Stored requests do not expire before the first call of Expire.
func New(config Config) *Manager {
	return &Manager{config: config, callbacks: map[elizago.ID]func(context.Context, elizago.Memory) error{}}
}

// Request stores a pending request, with what the next turn needs and, if it is not nil, where
// that turn's replies go. If the same call is pending already it returns that request, so
// that whoever insists does not get the call made twice. An asker who is limited has one share
// of the requests for all rooms, and any other has one for each.
func (m *Manager) Request(ctx context.Context, approval elizago.Approval, limited bool, held []byte, deliver func(context.Context, elizago.Memory) error) (elizago.Approval, error) {
	if size := len(approval.Args) + len(approval.MessageText); size > maxBytes {
		return approval, Refusal{fmt.Errorf("it needs approval, and %d bytes are too many to show to a person; the limit is %d", size, maxBytes)}
	}
	approval.Status, approval.CreatedAt = elizago.ApprovalPending, store.Now().UTC()
	approval.ExpiresAt = approval.CreatedAt.Add(m.config.Timeout)

	m.mu.Lock()
	defer m.mu.Unlock()
	pending, err := m.List(ctx, store.ApprovalQuery{Status: elizago.ApprovalPending})
	if err != nil {
		return approval, err
	}
	own := slices.DeleteFunc(slices.Clone(pending), func(other elizago.Approval) bool {
		return other.EntityID != approval.EntityID || !limited && other.RoomID != approval.RoomID
	})
	for _, other := range own {
		if other.RoomID == approval.RoomID && other.MessageText == approval.MessageText &&
			planner.SameCall(other.Call, approval.Call) && time.Now().Before(other.ExpiresAt) {
			return other, nil
		}
	}
	if len(own) >= maxOfAsker || len(pending) >= maxPending {
		return approval, Refusal{errors.New("it needs approval, and too many requests are waiting; an owner or an admin has to decide those first")}
	}
	if err := m.config.Journal.AddApproval(ctx, approval, held); err != nil {
		return approval, fmt.Errorf("storing the request for approval: %w", err)
	}
	if deliver != nil {
		m.callbacks[approval.ID] = deliver
	}
	m.expireAt(approval.ExpiresAt)
	m.config.Runtime.Logger().Info("a call awaits approval", "action", approval.Action, "approval", approval.ID)
	m.config.Requested(ctx, approval)
	return approval, nil
}

// List returns the matching requests, those that were made or settled last first.
func (m *Manager) List(ctx context.Context, query store.ApprovalQuery) ([]elizago.Approval, error) {
	return m.config.Journal.Approvals(ctx, query)
}

// Get returns one request.
func (m *Manager) Get(ctx context.Context, id elizago.ID) (elizago.Approval, error) {
	if id != "" {
		switch found, err := m.List(ctx, store.ApprovalQuery{ID: id}); {
		case err != nil:
			return elizago.Approval{}, err
		case len(found) > 0:
			return found[0], nil
		}
	}
	return elizago.Approval{}, fmt.Errorf("approval %s: %w", id, elizago.ErrNotFound)
}

// ErrLongReason refuses a decision, and leaves its request pending.
var ErrLongReason = fmt.Errorf("the reason is over the limit of %d characters; shorten it", maxReasonLength)

// Decide settles a request, if whoever decides is an approver. It returns the turn that follows.
func (m *Manager) Decide(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	approval, err := m.Get(ctx, decision.ApprovalID)
	if err != nil {
		return nil, err
	}
	if allowed, err := m.mayDecide(ctx, decision, approval); err != nil {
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
