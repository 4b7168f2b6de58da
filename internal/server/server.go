// Package server serves agents over ElizaOS's HTTP and Socket.IO API, and OpenAI's.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/telemetry"
)

// lastReplies is how long clients get to read their answers once the agents have stopped.
const lastReplies = 2 * time.Second

// Server is the API of one process.
type Server struct {
	host      *api.Host
	messaging *messaging
	telemetry *telemetry.Telemetry
	origins   origins
	limits    limits
	load      load
	routes    []api.Group
	handler   http.Handler
}

// New prepares the API for an address. The agents need not be running yet.
func New(host *api.Host, address net.Addr, reports *telemetry.Telemetry) (s *Server, err error) {
	s = &Server{host: host, telemetry: reports}
	if s.origins, err = readOrigins(host); err != nil {
		return nil, err
	}
	if s.limits, err = readLimits(host.Env, address); err != nil {
		return nil, err
	}
	if s.messaging, err = newMessaging(host); err != nil {
		return nil, err
	}
	reports.Gauge("elizago_http_connections", s.load.connections.Load)
	reports.Gauge("elizago_http_requests_in_flight", s.load.requests.Load)
	s.routes = append(s.groups(), s.operations())
	s.handler = s.newHandler(s.messaging.sockets)
	return s, nil
}

// newHandler names the steps of a request in their order. The router adds the rate limit and the token.
func (s *Server) newHandler(sockets http.Handler) http.Handler {
	return s.supervise(s.origins.secure(s.refuseOtherSites(s.origins.share(s.refuseSurplus(s.newRouter(sockets))))))
}

// ForAgents returns what each agent needs in order to reach the server's clients.
func (s *Server) ForAgents() fleet.FrontEnd {
	return fleet.FrontEnd{Plugin: s.messaging.plugin, Hooks: engine.Hooks{Tracer: s.telemetry, ShareWrite: s.messaging.sockets.Hub.ShareWrite}}
}

// Serve answers until ctx ends. Then it stops listening, stops the agents, and
// answers the requests that were waiting for a turn.
func (s *Server) Serve(ctx context.Context, listener *net.TCPListener) (err error) {
	server := &http.Server{
		Handler:           s.handler,
		ReadHeaderTimeout: s.limits.patience,
		ConnContext:       markSurplus,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.host.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(countingListener{listener, &s.load.connections, int64(s.limits.connections)})
	}()
	select {
	case err = <-failed:
	case <-ctx.Done():
		s.host.Logger.Info("stopping once the turns under way have ended")
		if s.host.Leaving.Store(true); s.host.Data.Cluster().HasPeers() {
			time.Sleep(s.limits.notice)
		}
	}

	waiting, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	stopped := make(chan error, 1)
	go func() {
		err := s.host.Fleet.Stop()
		s.messaging.close()
		time.AfterFunc(lastReplies, hangUp)
		stopped <- err
	}()
	if server.Shutdown(waiting) != nil {
		_ = server.Close() // Only clients that stalled are left.
	}
	return errors.Join(err, <-stopped)
}
