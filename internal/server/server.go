// Package server serves agents over ElizaOS's HTTP and Socket.IO API, and OpenAI's.
package server

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/server/agents"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/approvals"
	"github.com/elizago/elizago/internal/server/channels"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/server/jobs"
	"github.com/elizago/elizago/internal/server/media"
	"github.com/elizago/elizago/internal/server/memory"
	"github.com/elizago/elizago/internal/server/openai"
	"github.com/elizago/elizago/internal/server/openapi"
	"github.com/elizago/elizago/internal/server/people"
	"github.com/elizago/elizago/internal/server/runs"
	"github.com/elizago/elizago/internal/server/sessions"
	"github.com/elizago/elizago/internal/server/socket"
	"github.com/elizago/elizago/internal/server/spend"
	"github.com/elizago/elizago/internal/server/system"
	"github.com/elizago/elizago/internal/server/telemetry"
	"github.com/elizago/elizago/internal/server/tokens"
)

// lastReplies is how long clients get to read their answers once the agents have stopped.
const lastReplies = 2 * time.Second

// Server is the API of one process.
type Server struct {
	host      *api.Host
	approvals *approvals.Feed
	// sockets serves /socket.io/. It asks for the token itself, in the handshake.
	sockets   *socket.Server
	gate      *tokens.Gate
	telemetry *telemetry.Telemetry
	origins   origins
	limits    limits
	load      load
	routes    []api.Group
	handler   http.Handler
	// openPort is the port if it needs no token, and else 0.
	openPort int
}

// New prepares the API for an address. The agents need not be running yet. What it starts ends with ctx.
func New(ctx context.Context, host *api.Host, address net.Addr, reports *telemetry.Telemetry) (*Server, error) {
	origins, badOrigins := readOrigins(host)
	limits, badLimits := readLimits(host, address)
	gate, badProvider := tokens.NewGate(ctx, host, limits.person)
	feed := approvals.NewFeed(host.Data.Cluster())
	sockets := socket.New(host, gate, feed)
	messages, badReplies := hub.New(host, sockets)
	ledger, badPrices := spend.Routes(host)
	if err := errors.Join(badPrices, badOrigins, badLimits, badProvider, badReplies); err != nil {
		return nil, err
	}
	sockets.Hub = messages
	s := &Server{host: host, approvals: feed, sockets: sockets, gate: gate, telemetry: reports, origins: origins, limits: limits}
	if tcp, ok := address.(*net.TCPAddr); ok && host.Token == "" {
		s.openPort = tcp.Port
	}
	reports.Gauge("elizago_http_connections", s.load.connections.Load)
	reports.Gauge("elizago_http_requests_in_flight", s.load.requests.Load)
	s.routes = []api.Group{
		sessions.Routes(host, messages), channels.Routes(host, messages), approvals.Routes(host, feed), system.Routes(host),
		tokens.Routes(host, gate), people.Routes(host, messages, gate),
		agents.Routes(host, messages), memory.Routes(host), runs.Routes(host), ledger, jobs.Routes(host), media.Routes(host, limits.uploadMegabytes),
		media.AudioRoutes(host), openai.Routes(host), mcpRoutes(host), memory.TaskRoutes(), s.operations(),
	}
	s.handler = s.newHandler(sockets)
	return s, nil
}

// newHandler names the steps of a request in their order. The router adds the rate limit and the token.
func (s *Server) newHandler(sockets http.Handler) http.Handler {
	return s.supervise(s.origins.secure(s.refuseOtherSites(s.origins.share(s.refuseSurplus(s.newRouter(sockets))))))
}

// ForAgents returns what each agent needs in order to reach the server's clients.
func (s *Server) ForAgents() fleet.FrontEnd {
	plugin := s.sockets.Hub.Plugin()
	plugin.Events = append(plugin.Events, elizago.EventHandler{On: elizago.EventApprovalChanged, Handle: s.approvals.Publish})
	return fleet.FrontEnd{Plugin: plugin, OpenPort: s.openPort, Hooks: engine.Hooks{Tracer: s.telemetry, ShareWrite: s.sockets.Hub.ShareWrite}}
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
		s.host.Leaving.Store(true)
		if s.host.Data.Cluster().HasPeers() {
			time.Sleep(s.limits.notice)
		}
	}

	waiting, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	stopped := make(chan error, 1)
	go func() {
		err := s.host.Fleet.Stop()
		s.approvals.Close()
		s.sockets.Close()
		time.AfterFunc(lastReplies, hangUp)
		stopped <- err
	}()
	if server.Shutdown(waiting) != nil {
		_ = server.Close() // Only clients that stalled are left.
	}
	return errors.Join(err, <-stopped)
}

const operationsGroup = "operations"

// operations are the routes that are about the server itself.
func (s *Server) operations() api.Group {
	document := sync.OnceValues(func() ([]byte, error) { return openapi.Generate(s.host.Version, s.routes) })
	return api.Group{Name: operationsGroup, Routes: []api.Route{
		api.Raw[api.Object]("GET /api/openapi.json", "Describe this API", func(w http.ResponseWriter, _ *http.Request, _ api.None) error {
			data, err := document()
			if err == nil {
				w.Header().Set("Content-Type", "application/json")
				api.Write(w, data)
			}
			return err
		}),
		api.Raw[api.None]("GET /metrics", "Report metrics to Prometheus", func(w http.ResponseWriter, _ *http.Request, _ api.None) error {
			var text bytes.Buffer
			s.telemetry.Write(&text, s.host.Fleet.Running())
			w.Header().Set("Content-Type", telemetry.MetricsType)
			api.Write(w, text.Bytes())
			return nil
		}).Sending("text/plain"),
	}}
}
