// Package socket serves ElizaOS's Socket.IO events.
package socket

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	socketio "github.com/zishang520/socket.io/servers/socket/v3"
	"github.com/zishang520/socket.io/v3/pkg/types"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/approvals"
	"github.com/elizago/elizago/internal/server/hub"
)

const (
	maxPacketBytes = 1_000_000
	// handshakeTimeout is how long a connection may stay without having shown its token.
	handshakeTimeout = 10 * time.Second
	// lastEvents is how long clients get to read the end of the last turns.
	lastEvents = time.Second
)

// Server is the Socket.IO endpoint, and the [hub.Audience] of its clients.
type Server struct {
	host      *api.Host
	approvals *approvals.Feed
	// Hub must be set before the first request.
	Hub *hub.Hub

	// handler is made for the first client, as most servers never get one.
	handler func() http.Handler
	io      atomic.Pointer[socketio.Server]

	mu    sync.RWMutex
	rooms map[elizago.ID][]*client
}

// New returns the endpoint of a host.
func New(host *api.Host, feed *approvals.Feed) *Server {
	s := &Server{host: host, approvals: feed, rooms: map[elizago.ID][]*client{}}
	channelEvents.Subscribe(host.Data.Cluster(), func(event channelEvent) { s.pass(nil, event) })
	s.handler = sync.OnceValue(func() http.Handler {
		options := socketio.DefaultServerOptions()
		options.SetMaxHttpBufferSize(maxPacketBytes)
		options.SetConnectTimeout(handshakeTimeout)
		io := socketio.NewServer(nil, options)
		io.Use(s.authenticate)
		_ = io.On("connection", func(args ...any) { args[0].(*socketio.Socket).Data().(*client).welcome() }) // It refuses only reserved names.
		handler := endingPolls(io, io.ServeHandler(nil))
		s.io.Store(io)
		return handler
	})
	return s
}

// ServeHTTP leaves the token to the handshake. The caller must have checked the origin.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Header.Del("Origin") // Or the library would refuse the origins that the operator allows.
	s.handler().ServeHTTP(w, r)
}

func (s *Server) authenticate(socket *socketio.Socket, next func(*types.ExtendedError)) {
	auth := socket.Handshake().Auth
	key, _ := auth["apiKey"].(string)
	switch entity := hub.IDIn(auth, "entityId"); {
	case !s.host.Admits(socket.Request().Request().Header) && !s.host.IsToken(key):
		next(types.NewExtendedError("API key required: send the server's token as auth.apiKey", nil))
	case entity == "":
		next(types.NewExtendedError("Valid entityId required", nil))
	default:
		s.admit(socket, entity)
		next(nil)
	}
}

// Close disconnects the clients. They try again by themselves.
func (s *Server) Close() {
	io := s.io.Load()
	if io == nil {
		return
	}
	// The library drops what it has not written, even in a graceful close.
	deadline := time.Now().Add(lastEvents)
	for _, socket := range io.Sockets().Sockets().Values() {
		for socket.Data().(*client).isSending() && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond)
		}
	}
	io.Close(nil)
}
