package server

import (
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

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
	var problems []error
	count := func(name string, standard int) int {
		n, err := settings.Positive(env.Get(name), standard)
		problems = append(problems, err)
		return n
	}
	l := limits{
		connections: count("SERVER_MAX_CONNECTIONS", 20_000),
		requests:    count("SERVER_MAX_REQUESTS", 10_000),
		patience:    time.Duration(count("SERVER_CLIENT_TIMEOUT_MS", 30_000)) * time.Millisecond,
		window:      time.Duration(count("RATE_LIMIT_WINDOW_MS", 60_000)) * time.Millisecond,
		notice:      time.Duration(count("SHUTDOWN_NOTICE_MS", 5000)) * time.Millisecond,

		uploadMegabytes: count(media.SpaceSetting, 10<<10),
	}
	if host, _, _ := net.SplitHostPort(address.String()); !IsLoopback(host) {
		l.rate = 30_000
	}
	if err := env.Get("RATE_LIMIT_REQUESTS").Decode(&l.rate); err != nil || l.rate < 0 {
		problems = append(problems, errors.New("setting RATE_LIMIT_REQUESTS must be a whole number, and 0 for no limit"))
	}
	return l, errors.Join(problems...)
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
