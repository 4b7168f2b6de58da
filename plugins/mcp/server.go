package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = time.Minute
	// heartbeat is how often a server's lists are read unasked. That finds one that
	// hangs, and the changes of one that does not announce them.
	heartbeat = time.Minute
	// refreshGap is the least time between two readings, however often a server asks.
	refreshGap = 100 * time.Millisecond
)

var errDisconnected = errors.New("the connection was lost")

// server is one configured server, over all of its connections.
type server struct {
	config
	rt  elizago.Runtime
	log *slog.Logger

	// link is the connection, or else the next attempt at one.
	link atomic.Pointer[link]
	// offer outlasts a connection, so that an outage leaves the prompt as it is.
	offer atomic.Pointer[offer]
	calls atomic.Int32
	// wanted cuts a backoff short, and stale has the lists read again.
	wanted, stale signal

	// actions holds the tools that are registered, by name. The pool's lock guards it.
	actions map[string]registration
}

// link is one attempt to connect.
type link struct {
	// settled is closed once either err or the rest is set.
	settled chan struct{}
	err     error
	session *sdk.ClientSession
	// life ends once the server has another link.
	life context.Context
}

func newLink() *link { return &link{settled: make(chan struct{})} }

func (l *link) isSettled() bool {
	select {
	case <-l.settled:
		return true
	default:
		return false
	}
}

type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newServer(c config, rt elizago.Runtime) *server {
	s := &server{
		config: c, rt: rt, log: rt.Logger().With("server", c.name),
		wanted: make(signal, 1), stale: make(signal, 1), actions: map[string]registration{},
	}
	s.link.Store(newLink())
	return s
}

// supervise keeps the server connected until ctx ends, and calls publish whenever it has read its offer.
func (s *server) supervise(ctx context.Context, publish func()) {
	backoff, logged := firstBackoff, ""
	for ctx.Err() == nil {
		start := time.Now()
		connected, err := s.serve(ctx, publish)
		if connected && time.Since(start) > maxBackoff {
			backoff = firstBackoff
		}
		if ctx.Err() == nil && (connected || err.Error() != logged) {
			s.log.Warn("an MCP server is down, and will be tried again", "error", err)
			logged = err.Error()
		}
		select {
		case <-time.After(backoff):
		case <-s.wanted:
		case <-ctx.Done():
		}
		backoff = min(2*backoff, maxBackoff)
	}
	last := s.link.Load()
	last.err = elizago.ErrStopped
	close(last.settled)
}

// serve is the life of one link. It returns why that ended.
func (s *server) serve(ctx context.Context, publish func()) (connected bool, err error) {
	l := s.link.Load()
	life, end := context.WithCancel(ctx)
	session, hangUp, err := s.connect(ctx)
	if err != nil {
		s.link.Store(newLink())
		l.err = withoutURL(err)
		end()
		close(l.settled)
		return false, l.err
	}
	publish()
	l.session, l.life = session, life
	close(l.settled)
	s.log.Info("connected to an MCP server", "tools", len(s.offer.Load().tools))

	err = s.follow(ctx, session, publish)
	s.link.Store(newLink())
	end() // Closing waits for the calls that are under way.
	return true, withoutURL(hangUp(err))
}

// connect opens a session and reads the offer. HangUp closes it, and adds what it knows to the cause.
func (s *server) connect(ctx context.Context) (_ *sdk.ClientSession, hangUp func(cause error) error, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.connectTimeout())
	defer cancel()
	open := s.openHTTP
	if s.Type == overStdio {
		open = s.startProgram
	}
	transport, release, err := open()
	if err != nil {
		return nil, nil, err
	}
	session, err := s.newClient().Connect(ctx, transport, nil)
	hangUp = func(cause error) error {
		if session != nil {
			_ = session.Close() // The cause says more.
		}
		return release(cause)
	}
	if err == nil {
		err = s.readOffer(ctx, session)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it did not answer in %s; raise its timeout if it is just slow", s.connectTimeout())
	}
	if err != nil {
		return nil, nil, hangUp(err)
	}
	return session, hangUp, nil
}

func (s *server) newClient() *sdk.Client {
	client := sdk.NewClient(&sdk.Implementation{Name: "elizago", Version: "1"}, &sdk.ClientOptions{
		// Without roots, which would replace the folders that a file server was given.
		Capabilities:               &sdk.ClientCapabilities{},
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { s.stale.raise() },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { s.stale.raise() },
	})
	client.AddSendingMiddleware(s.keepListening)
	client.AddReceivingMiddleware(s.catchUp)
	return client
}

// catchUp reads the lists once a subscription stands, since what changed before that is never announced.
func (s *server) catchUp(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method == "notifications/subscriptions/acknowledged" {
			s.stale.raise()
		}
		return next(ctx, method, request)
	}
}

// keepListening subscribes again when the stream of notifications ends, which the SDK lets pass in silence.
func (s *server) keepListening(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method != "subscriptions/listen" {
			return next(ctx, method, request)
		}
		for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
			result, err := next(ctx, method, request)
			select {
			case <-time.After(backoff):
				s.stale.raise()
			case <-ctx.Done():
				return result, err
			}
		}
	}
}

// follow keeps the offer current until the session fails.
func (s *server) follow(ctx context.Context, session *sdk.ClientSession, publish func()) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() { end(cmp.Or(session.Wait(), errDisconnected)) }()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.stale:
		case <-time.After(heartbeat):
		}
		reading, cancel := context.WithTimeout(ctx, s.connectTimeout())
		err := s.readOffer(reading, session)
		cancel()
		// A server with one thread answers nothing while it works on a call.
		if err != nil && (s.calls.Load() == 0 || !errors.Is(err, context.DeadlineExceeded)) {
			return cmp.Or(context.Cause(ctx), err)
		}
		publish()
		within(refreshGap, ctx.Done())
	}
}

// withoutURL drops the address from an error, as it may hold a key.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
