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
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// docs/configuration.md lists these limits.
const (
	maxBytes        = 64 << 10
	maxInRoom       = 20
	maxPending      = 1000
	maxReasonLength = 500
)

// Refusal is why a call cannot be put to anyone. The model gets to see it.
type Refusal struct{ error }

// Config connects a [Manager] to its agent.
type Config struct {
	Policy
	Runtime  elizago.Runtime
	Journal  store.Approvals
	Redactor *secret.Redactor
	// Life ends when the agent does.
	Life context.Context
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
// that whoever insists does not get the call made twice.
func (m *Manager) Request(ctx context.Context, approval elizago.Approval, held []byte, deliver func(context.Context, elizago.Memory) error) (elizago.Approval, error) {
	if size := len(approval.Args) + len(approval.MessageText); size > maxBytes {
		return approval, Refusal{fmt.Errorf("it needs approval, and %d bytes are too many to show to a person; the limit is %d", size, maxBytes)}
	}
	approval.Status, approval.CreatedAt = elizago.ApprovalPending, store.Now().UTC()
	approval.ExpiresAt = approval.CreatedAt.Add(m.config.timeout)

	m.mu.Lock()
	defer m.mu.Unlock()
	pending, err := m.List(ctx, store.ApprovalQuery{Status: elizago.ApprovalPending})
	if err != nil {
		return approval, err
	}
	inRoom := slices.DeleteFunc(slices.Clone(pending), func(other elizago.Approval) bool { return other.RoomID != approval.RoomID })
	for _, other := range inRoom {
		if other.EntityID == approval.EntityID && other.MessageText == approval.MessageText &&
			planner.SameCall(other.Call, approval.Call) && time.Now().Before(other.ExpiresAt) {
			return other, nil
		}
	}
	if len(inRoom) >= maxInRoom || len(pending) >= maxPending {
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
