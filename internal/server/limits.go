package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/media"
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
	rate   int
	window time.Duration
	// notice is how long a node of a cluster goes on serving after /health has said that it stops.
	notice time.Duration
	// uploadMegabytes is for all uploads together.
	uploadMegabytes int
}

// readLimits reports every bad setting at once.
func readLimits(env settings.Environment, address net.Addr) (limits, error) {
	r, rate := settings.Reader{Get: env.Get}, 0
	if host, _, _ := net.SplitHostPort(address.String()); !IsLoopback(host) {
		rate = 30_000
	}
	l := limits{
		connections: r.Count("SERVER_MAX_CONNECTIONS", 20_000),
		requests:    r.Count("SERVER_MAX_REQUESTS", 10_000),
		patience:    r.Millis("SERVER_CLIENT_TIMEOUT_MS", 30*time.Second),
		rate:        r.AtLeast(0, "RATE_LIMIT_REQUESTS", rate),
		window:      r.Millis("RATE_LIMIT_WINDOW_MS", time.Minute),
		notice:      r.Millis("SHUTDOWN_NOTICE_MS", 5*time.Second),

		uploadMegabytes: r.Count(media.SpaceSetting, 10<<10),
	}
	return l, r.Err()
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

// maxClients is how many clients are remembered. The one silent for longest is forgotten.
const maxClients = 1 << 16

// rateLimiter counts each client's requests in a window that its first one opens.
type rateLimiter struct {
	limit  int
	window time.Duration

	mu      sync.Mutex
	clients *simplelru.LRU[netip.Addr, allowance]
}

type allowance struct {
	left int
	ends time.Time
}

func newRateLimiter(limit int, window time.Duration) *rateLimiter {
	clients, _ := simplelru.NewLRU[netip.Addr, allowance](maxClients, nil) // It fails only for want of a size.
	return &rateLimiter{limit: limit, window: window, clients: clients}
}

// take leaves a negative allowance if the request is one too many.
func (l *rateLimiter) take(client netip.Addr, now time.Time) allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, _ := l.clients.Get(client)
	if !now.Before(a.ends) {
		a = allowance{l.limit, now.Add(l.window)}
	}
	a.left--
	l.clients.Add(client, a)
	return a
}

func (l *rateLimiter) guard(shape api.ErrorShape, next http.Handler) http.Handler {
	if l.limit == 0 {
		return next
	}
	policy := fmt.Sprintf("%d;w=%s", l.limit, wholeSeconds(l.window))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		a := l.take(clientOf(r), now)
		reset := wholeSeconds(a.ends.Sub(now))
		w.Header().Set("RateLimit-Policy", policy)
		w.Header().Set("RateLimit-Limit", strconv.Itoa(l.limit))
		w.Header().Set("RateLimit-Remaining", strconv.Itoa(max(a.left, 0)))
		w.Header().Set("RateLimit-Reset", reset)
		if a.left < 0 {
			w.Header().Set("Retry-After", reset)
			shape.Write(w, api.Errorf(http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", "too many requests (RATE_LIMIT_REQUESTS is %d); try again in %s s", l.limit, reset))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func wholeSeconds(d time.Duration) string {
	return strconv.Itoa(int((d + time.Second - 1) / time.Second))
}

// clientOf takes an IPv6 network for one client, since one client has all of its addresses.
func clientOf(r *http.Request) netip.Addr {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // The listener is TCP.
	address := remote.Addr().Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}
