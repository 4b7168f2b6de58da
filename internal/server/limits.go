package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/media"
	"github.com/elizago/elizago/internal/server/tokens"
)

const (
	maxHeaderBytes = 64 << 10
	idleTimeout    = 2 * time.Minute
)

// limits are the settings that bound the load. docs/operations.md lists them.
type limits struct {
	connections, requests int
	// patience is how long a client may stall.
	patience time.Duration
	// rate is the number of requests that a client may make in a window. Zero means any.
	rate    int
	window  time.Duration
	proxies proxies
	person  tokens.Limits
	// notice is how long a node of a cluster goes on serving after /health has said that it stops.
	notice time.Duration
	// uploadMegabytes is for all uploads together.
	uploadMegabytes int
}

// readLimits reports every bad setting at once.
func readLimits(host *api.Host, address net.Addr) (limits, error) {
	r, rate := settings.Reader{Get: host.Env.Get}, 0
	proxies, badProxies := readProxies(host)
	if name, _, _ := net.SplitHostPort(address.String()); !api.IsLoopback(name) || len(proxies) > 0 {
		rate = 30_000
	}
	l := limits{
		connections: r.Count("SERVER_MAX_CONNECTIONS", 20_000),
		requests:    r.Count("SERVER_MAX_REQUESTS", 10_000),
		patience:    r.Millis("SERVER_CLIENT_TIMEOUT_MS", 30*time.Second),
		rate:        r.AtLeast(0, "RATE_LIMIT_REQUESTS", rate),
		window:      r.Millis("RATE_LIMIT_WINDOW_MS", time.Minute),
		notice:      r.Millis("SHUTDOWN_NOTICE_MS", 5*time.Second),
		proxies:     proxies,

		uploadMegabytes: r.Count(media.SpaceSetting, 10<<10),
		person: tokens.Limits{
			RequestsPerMinute: r.AtLeast(0, "PERSON_REQUESTS_PER_MINUTE", 1200),
			MegabytesPerDay:   r.AtLeast(0, "PERSON_DAILY_UPLOAD_MB", 500),
		},
	}
	return l, r.Err(badProxies)
}

// load is what the server holds at this moment.
type load struct{ connections, requests atomic.Int64 }

// refuseSurplus answers at once what would otherwise have to wait.
func (s *Server) refuseSurplus(next http.Handler) http.Handler {
	tooManyConnections := api.Errorf(http.StatusTooManyRequests, "SERVER_BUSY", "too many connections are open (SERVER_MAX_CONNECTIONS is %d); try again later", s.limits.connections)
	tooManyRequests := api.Errorf(http.StatusTooManyRequests, "SERVER_BUSY", "too many requests are under way (SERVER_MAX_REQUESTS is %d); try again later", s.limits.requests)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer s.load.requests.Add(-1)
		switch requests := s.load.requests.Add(1); {
		case isSurplus(r.Context()):
			w.Header().Set("Connection", "close")
			api.ErrorObject.Write(w, tooManyConnections)
		case requests > int64(s.limits.requests):
			api.ErrorObject.Write(w, tooManyRequests)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// So many connections over the limit are kept, for so long, to be told why they are refused.
const (
	maxSurplus  = 1000
	surplusLife = 5 * time.Second
)

// countingListener knows how many connections are open, hijacked ones included.
type countingListener struct {
	*net.TCPListener
	open  *atomic.Int64
	limit int64
}

type countedConn struct {
	*net.TCPConn
	surplus bool
	release func()
}

func (l countingListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		over := l.open.Add(1) - l.limit
		conn := &countedConn{accepted, over > 0, sync.OnceFunc(func() { l.open.Add(-1) })}
		if over > maxSurplus {
			_ = conn.Close()
			continue
		}
		if conn.surplus {
			time.AfterFunc(surplusLife, func() { _ = conn.Close() })
		}
		return conn, nil
	}
}

func (c *countedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}

type surplusKey struct{}

func markSurplus(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, surplusKey{}, conn.(*countedConn).surplus)
}

func isSurplus(ctx context.Context) bool { return ctx.Value(surplusKey{}) == true }
