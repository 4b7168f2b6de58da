package mcp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// call makes one request, and first has a server that is down tried again. A request that
// may have arrived is never repeated, since a tool may have had its effect.
func call[P, R any](ctx context.Context, s *server, method func(*sdk.ClientSession, context.Context, P) (R, error), params P) (R, error) {
	var result R
	request := func(ctx context.Context, session *sdk.ClientSession) (err error) {
		result, err = method(session, ctx, params)
		return err
	}
	tooSlow := fmt.Errorf("no answer in %s (timeoutInMillis)", s.callTimeout())
	ctx, cancel := context.WithTimeoutCause(ctx, s.callTimeout(), tooSlow)
	defer cancel()
	s.calls.Add(1)
	defer s.calls.Add(-1)

	l, err := s.attempt(ctx, request)
	// The server has restarted, and refused the request unread.
	if errors.Is(err, sdk.ErrSessionMissing) && l != nil {
		select {
		case <-l.life.Done():
			_, err = s.attempt(ctx, request)
		case <-ctx.Done():
		}
	}
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, context.Canceled), errors.Is(err, sdk.ErrConnectionClosed):
		err = errDisconnected
	}
	return result, fmt.Errorf("MCP server %s: %w", s.name, withoutURL(err))
}

// attempt returns the link over which it sent the request, if it did.
func (s *server) attempt(ctx context.Context, request func(context.Context, *sdk.ClientSession) error) (*link, error) {
	l := s.link.Load()
	if !l.isSettled() {
		s.wanted.raise()
	}
	select {
	case <-l.settled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.err != nil {
		return nil, fmt.Errorf("it is down: %w", l.err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	err := request(ctx, l.session)
	if err != nil {
		s.stale.raise() // Reading the lists shows whether the server is still there.
	}
	if errors.Is(err, sdk.ErrConnectionClosed) {
		within(exitGrace, ctx.Done()) // The next call should find the next link.
	}
	return l, err
}
