package sessions

import (
	"context"
	"errors"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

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
