package sessions

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const (
	minTimeoutMinutes  = 5
	maxTimeoutMinutes  = 24 * 60
	maxDurationMinutes = 365 * 24 * 60
	// keepExpired is how long a session answers "expired" rather than "not found".
	keepExpired = 24 * time.Hour
)

type timeoutConfig struct {
	TimeoutMinutes          float64 `json:"timeoutMinutes"`
	AutoRenew               bool    `json:"autoRenew"`
	MaxDurationMinutes      float64 `json:"maxDurationMinutes"`
	WarningThresholdMinutes float64 `json:"warningThresholdMinutes"`
}

// timeoutChange has the fields that a client gave.
type timeoutChange struct {
	TimeoutMinutes          *float64 `json:"timeoutMinutes,omitempty"`
	AutoRenew               *bool    `json:"autoRenew,omitempty"`
	MaxDurationMinutes      *float64 `json:"maxDurationMinutes,omitempty"`
	WarningThresholdMinutes *float64 `json:"warningThresholdMinutes,omitempty"`
}

func (c timeoutChange) over(base timeoutConfig) timeoutConfig {
	return timeoutConfig{
		*cmp.Or(c.TimeoutMinutes, &base.TimeoutMinutes), *cmp.Or(c.AutoRenew, &base.AutoRenew),
		*cmp.Or(c.MaxDurationMinutes, &base.MaxDurationMinutes), *cmp.Or(c.WarningThresholdMinutes, &base.WarningThresholdMinutes),
	}
}

var defaultTimeouts = timeoutConfig{TimeoutMinutes: 30, AutoRenew: true, MaxDurationMinutes: 720, WarningThresholdMinutes: 5}

func timeoutsOf(session store.Session) timeoutConfig {
	return timeoutConfig{session.Timeout.Minutes(), session.AutoRenew, session.MaxDuration.Minutes(), session.Warning.Minutes()}
}

// applyTo clamps what is out of range, as ElizaOS does.
func (c timeoutConfig) applyTo(session *store.Session) {
	minutes := func(value, low, high float64) time.Duration {
		return time.Duration(min(max(value, low), high) * float64(time.Minute))
	}
	session.AutoRenew = c.AutoRenew
	session.Timeout = minutes(c.TimeoutMinutes, minTimeoutMinutes, maxTimeoutMinutes)
	session.MaxDuration = minutes(c.MaxDurationMinutes, session.Timeout.Minutes(), maxDurationMinutes)
	session.Warning = minutes(c.WarningThresholdMinutes, 1, maxTimeoutMinutes)
	extend(session)
}

func extend(session *store.Session) {
	session.LastActivity = time.Now()
	session.ExpiresAt = session.LastActivity.Add(session.Timeout)
	if end := session.CreatedAt.Add(session.MaxDuration); end.Before(session.ExpiresAt) {
		session.ExpiresAt = end
	}
}

func renew(session *store.Session) {
	session.Renewals++
	extend(session)
}

// touch notes activity, which renews a session that renews itself.
func touch(session *store.Session) {
	session.LastActivity = time.Now()
	if session.AutoRenew && renewable(*session) {
		renew(session)
	}
}

func renewable(session store.Session) bool {
	return session.ExpiresAt.Before(session.CreatedAt.Add(session.MaxDuration))
}

func expired(session store.Session) bool { return time.Now().After(session.ExpiresAt) }

func nearExpiry(session store.Session) bool { return time.Until(session.ExpiresAt) <= session.Warning }

func (s *service) change(ctx context.Context, session store.Session, edit func(*store.Session)) (sessionInfo, error) {
	session, err := s.Data.UpdateSession(ctx, session.ID, edit)
	if errors.Is(err, elizago.ErrNotFound) {
		err = errNoSession
	}
	return describe(session), err
}

func (s *service) renew(ctx context.Context, in inSession) (sessionInfo, error) {
	if !renewable(in.session) {
		return sessionInfo{}, api.Errorf(http.StatusBadRequest, "SESSION_RENEWAL_FAILED", "the session has reached its maxDurationMinutes; create a new one")
	}
	return s.change(ctx, in.session, renew)
}

func (s *service) heartbeat(ctx context.Context, in inSession) (sessionInfo, error) {
	return s.change(ctx, in.session, touch)
}

type timeoutInput struct {
	inSession
	Body timeoutChange
}

func (s *service) changeTimeout(ctx context.Context, in timeoutInput) (sessionInfo, error) {
	timeouts := in.Body.over(timeoutsOf(in.session))
	if timeouts.TimeoutMinutes < minTimeoutMinutes || timeouts.TimeoutMinutes > maxTimeoutMinutes {
		return sessionInfo{}, api.Invalid("timeoutMinutes must be from %d to %d", minTimeoutMinutes, maxTimeoutMinutes)
	}
	return s.change(ctx, in.session, timeouts.applyTo)
}
