// Package socket serves ElizaOS's Socket.IO events.
package socket

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	socketio "github.com/zishang520/socket.io/servers/socket/v3"
	"github.com/zishang520/socket.io/v3/pkg/types"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/approvals"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/server/tokens"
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
	gate      *tokens.Gate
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
func New(host *api.Host, gate *tokens.Gate, feed *approvals.Feed) *Server {
	s := &Server{host: host, gate: gate, approvals: feed, rooms: map[elizago.ID][]*client{}}
	channelEvents.Subscribe(host.Data.Cluster(), func(event channelEvent) { s.pass(nil, event) })
	dismissals.Subscribe(host.Data.Cluster(), s.dismiss)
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
	if err := s.signIn(socket); err != nil {
		failure := s.host.Explain("socket", err)
		next(types.NewExtendedError(failure.Message, api.Object{"code": failure.Code}))
		return
	}
	next(nil)
}

// signIn admits the operator, or the person whose token the handshake has.
func (s *Server) signIn(socket *socketio.Socket) error {
	ctx, header, auth := context.Background(), socket.Request().Request().Header, socket.Handshake().Auth
	key, _ := auth["apiKey"].(string)
	token, _ := auth["token"].(string)
	var visit *tokens.Visit
	if persons := s.gate.Find(header, key, token); persons != "" {
		var err error
		if visit, err = s.gate.Enter(ctx, persons); err != nil {
			return err
		}
		ctx = visit.Context
	} else if !s.host.Admits(header) && !s.host.IsToken(key) {
		return api.Unauthorized("API key required: send the server's token, or a person's, as auth.apiKey")
	}
	userID, _ := auth["entityId"].(string)
	entity, err := s.host.Speaker(ctx, "entityId", userID)
	switch {
	case visit == nil && (err != nil || entity == ""):
		return api.Invalid("Valid entityId required")
	case err != nil:
		visit.Leave()
		return err
	}
	s.admit(socket, entity, visit)
	return nil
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

// lastPoll is how long the library gets to tell a poll that its session has closed.
const lastPoll = 500 * time.Millisecond

// endingPolls ends a poll with its session. The library never answers one that arrives as the session closes.
func endingPolls(io *socketio.Server, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if session, ok := io.Engine().Clients().Load(query.Get("sid")); ok && r.Method == http.MethodGet && query.Get("transport") == "polling" {
			ctx, end := context.WithCancel(r.Context())
			defer end()
			closed := func(...any) { time.AfterFunc(lastPoll, end) }
			_ = session.On("close", closed) // It refuses only reserved names.
			defer session.RemoveListener("close", closed)
			if session.ReadyState() == "closed" {
				closed()
			}
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

const maxRoomsPerClient = 10_000

// channelEvents reach the clients of the other nodes.
const channelEvents cluster.Topic[channelEvent] = "channel"

type channelEvent struct {
	Channel elizago.ID      `json:"channel"`
	Name    string          `json:"name"`
	Payload json.RawMessage `json:"payload"`
	// Screened, if set, is what people get in its place. Null is nothing.
	Screened json.RawMessage `json:"screened,omitempty"`
}

func newChannelEvent(channel elizago.ID, name string, payload any) channelEvent {
	event := channelEvent{Channel: channel, Name: name, Payload: encode(payload)}
	if screened, ok := payload.(hub.Screened); ok {
		event.Screened = encode(screened.ForPeople())
	}
	return event
}

// Emit implements [hub.Audience].
func (s *Server) Emit(channel elizago.ID, event string, payload any) {
	s.emitToOthers(nil, channel, event, payload)
}

// HasListeners implements [hub.Audience]. A node does not know the clients of the others.
func (s *Server) HasListeners(channel elizago.ID) bool {
	return len(s.listeners(channel)) > 0 || s.host.Data.Cluster().HasPeers()
}

func (s *Server) emitToOthers(except *client, channel elizago.ID, event string, payload any) {
	if s.HasListeners(channel) {
		encoded := newChannelEvent(channel, event, payload)
		s.pass(except, encoded)
		channelEvents.Broadcast(s.host.Data.Cluster(), encoded)
	}
}

func (s *Server) pass(except *client, encoded channelEvent) {
	for _, c := range s.listeners(encoded.Channel) {
		if c != except {
			c.pass(encoded)
		}
	}
}

// listeners returns a slice that nobody changes.
func (s *Server) listeners(channel elizago.ID) []*client {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.rooms[channel]
}

func (s *Server) enter(c *client, channel elizago.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.rooms == nil, c.rooms[channel]:
	case len(c.rooms) == maxRoomsPerClient:
		return api.Invalid("a socket joins at most %d channels; open another", maxRoomsPerClient)
	default:
		c.rooms[channel], s.rooms[channel] = true, append(slices.Clip(s.rooms[channel]), c)
	}
	return nil
}

func (s *Server) leave(c *client, channel elizago.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(c, channel)
}

func (s *Server) leaveAll(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for channel := range c.rooms {
		s.remove(c, channel)
	}
	c.rooms = nil
}

func (s *Server) remove(c *client, channel elizago.ID) {
	delete(c.rooms, channel)
	s.rooms[channel] = slices.DeleteFunc(slices.Clone(s.rooms[channel]), func(other *client) bool { return other == c })
	if len(s.rooms[channel]) == 0 {
		delete(s.rooms, channel)
	}
}
