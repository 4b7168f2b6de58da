package socket

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	socketio "github.com/zishang520/socket.io/servers/socket/v3"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/tokens"
)

const (
	// maxBacklogBytes is how much may wait for a client before it is disconnected.
	maxBacklogBytes = 8 << 20
	// packetOverhead is about what the library keeps for a packet, besides its data.
	packetOverhead = 400
	// maxWaitingEvents is how many of a client's own events may wait their turn.
	maxWaitingEvents = 256
)

// client is one connected socket.
type client struct {
	server *Server
	socket *socketio.Socket
	entity elizago.ID
	// visit is nil for the operator.
	visit *tokens.Visit
	// welcomed is closed once the client's events can be handled.
	welcomed chan struct{}
	// rooms is guarded by the server's lock, and nil once the client has gone.
	rooms map[elizago.ID]bool

	backlog, waiting atomic.Int64
	dropOnce         sync.Once

	mu sync.Mutex
	// handled is closed when the latest of the client's events has been dealt with.
	handled chan struct{}
	// subscriptions has the function that ends each.
	subscriptions map[string]func()
	filter        atomic.Pointer[logbook.Filter]
}

// admit makes a client of a socket that is about to be connected.
func (s *Server) admit(socket *socketio.Socket, entity elizago.ID, visit *tokens.Visit) {
	welcomed := make(chan struct{})
	c := &client{server: s, socket: socket, entity: entity, visit: visit, rooms: map[elizago.ID]bool{}, welcomed: welcomed, handled: welcomed, subscriptions: map[string]func(){}}
	c.filter.Store(&logbook.Filter{})
	socket.SetData(c)
	if visit != nil {
		c.followVisit()
	}
	// The library confirms a connection before it has noted it, and hangs up on an event that comes in between.
	_ = socket.Conn().Once("packet", func(...any) { // It refuses only reserved names.
		select {
		case <-welcomed:
		case <-time.After(handshakeTimeout):
		}
	})
}

// handler deals with one of a client's events.
type handler func(ctx context.Context, payload []byte) error

func (c *client) welcome() {
	defer close(c.welcomed)
	socket := c.socket
	// On refuses only reserved names.
	_ = socket.Conn().On("drain", func(...any) { c.backlog.Store(0) })
	for event, handle := range map[string]handler{
		joinEvent: c.join, sendEvent: c.post, "message": c.typed,
		"update_log_filters":    forOperator(c.filterLogs),
		"subscribe_logs":        c.subscriber(logTopic, "Subscribed to the log", c.followLog),
		"unsubscribe_logs":      c.subscriber(logTopic, "Unsubscribed from the log", nil),
		"subscribe_approvals":   c.subscriber(approvalTopic, "Subscribed to approvals", c.followApprovals),
		"unsubscribe_approvals": c.subscriber(approvalTopic, "Unsubscribed from approvals", nil),
	} {
		_ = socket.On(event, func(args ...any) { c.receive(event, append(args, nil)[0], handle) })
	}
	_ = socket.On("disconnect", func(...any) {
		c.server.leaveAll(c)
		if c.visit != nil {
			c.visit.Leave()
		}
		c.subscribe(logTopic, nil)
		c.subscribe(approvalTopic, nil)
	})
	c.send("authenticated", api.Object{"entityId": c.entity, "timestamp": time.Now().UnixMilli()})
	c.send("connection_established", api.Object{"message": "Connected", "socketId": socket.Id()})
}

// receive handles a client's events in order, off the library's queue, which has no limit.
func (c *client) receive(event string, payload any, handle handler) {
	doc := encode(payload)
	if c.waiting.Add(1) > maxWaitingEvents {
		c.waiting.Add(-1)
		c.refuse(doc, api.Errorf(http.StatusTooManyRequests, "QUEUE_FULL", "more than %d of this socket's events are waiting; send again later", maxWaitingEvents))
		return
	}
	c.mu.Lock()
	earlier, handled := c.handled, make(chan struct{})
	c.handled = handled
	c.mu.Unlock()
	go func() {
		defer close(handled)
		defer c.waiting.Add(-1)
		<-earlier
		ctx, err := c.begin(doc)
		if err == nil {
			err = handle(ctx, doc)
		}
		if err != nil {
			c.refuse(doc, c.server.host.Explain("socket "+event, err))
		}
	}()
}

type refusal struct {
	Error           string `json:"error"`
	Code            string `json:"code"`
	ClientMessageID string `json:"clientMessageId,omitempty"`
}

// refuse names the message that was refused, if the client gave it an id.
func (c *client) refuse(request []byte, failure *api.Error) {
	var given struct {
		MessageID string
		Payload   struct{ MessageID string }
	}
	_ = json.Unmarshal(request, &given) // It may be why the request is refused.
	c.send("messageError", refusal{failure.Message, failure.Code, cmp.Or(given.MessageID, given.Payload.MessageID)})
}

func encode(payload any) json.RawMessage {
	doc, err := jsonx.Marshal(payload)
	if err != nil {
		return json.RawMessage("null") // Such as the function that stands for a wanted acknowledgement.
	}
	return doc
}

func (c *client) send(event string, payload any) { c.sendJSON(event, encode(payload)) }

// sendJSON never waits. A client that has fallen behind reads what it missed from the history.
func (c *client) sendJSON(event string, doc json.RawMessage) {
	if c.backlog.Load() > maxBacklogBytes {
		c.dropOnce.Do(func() { go c.drop() }) // The caller may hold the log's lock.
		return
	}
	c.backlog.Add(int64(len(doc) + packetOverhead))
	_ = c.socket.Emit(event, doc) // It refuses only reserved names.
}

func (c *client) drop() {
	c.socket.Conn().Close(true)
	c.server.host.Logger.Warn("a socket stopped reading, and was disconnected", "entity", c.entity)
}

// isSending reports whether closing now would lose events. Polls need the port, which closes first.
func (c *client) isSending() bool {
	transport := c.socket.Conn().Transport()
	return c.socket.Connected() && transport.Name() == "websocket" && (c.backlog.Load() > 0 || !transport.Writable())
}

// What a client can subscribe to.
const logTopic, approvalTopic = "log", "approval"

type subscription struct {
	Subscribed bool   `json:"subscribed"`
	Message    string `json:"message"`
}

type logEvent struct {
	Type    string        `json:"type"`
	Payload logbook.Entry `json:"payload"`
}

// subscriber returns the handler that begins a client's subscription with follow, or ends it for nil.
func (c *client) subscriber(name, message string, follow func() (stop func())) handler {
	return forOperator(func(context.Context, []byte) error {
		c.subscribe(name, follow)
		c.send(name+"_subscription_confirmed", subscription{follow != nil, message})
		return nil
	})
}

func (c *client) subscribe(name string, follow func() (stop func())) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch stop := c.subscriptions[name]; {
	case follow != nil && stop == nil && c.socket.Connected():
		c.subscriptions[name] = follow()
	case follow == nil && stop != nil:
		stop()
		delete(c.subscriptions, name)
	}
}

func (c *client) followApprovals() (stop func()) {
	return c.server.approvals.Follow(func(view api.ApprovalView) { c.send(api.ApprovalEvent, view) })
}

func (c *client) followLog() (stop func()) {
	return c.server.host.Logbook.Follow(func(line logbook.Line) {
		if c.filter.Load().Matches(line) {
			c.send("log_stream", logEvent{"log_entry", line.Entry()})
		}
	})
}

// filterLogs changes only the filters that are given.
func (c *client) filterLogs(_ context.Context, doc []byte) error {
	filters := *c.filter.Load()
	err := api.Decode(doc, &filters)
	if level := strings.ToLower(filters.Level); err == nil && level != "" && level != logbook.All && logbook.Levels[level] == 0 {
		err = api.Invalid("level must be all, or a least level such as debug, info, warn or error")
	}
	if err != nil {
		c.send("log_filters_updated", api.Object{"success": false, "error": err.Error()})
		return nil
	}
	c.filter.Store(&filters)
	c.send("log_filters_updated", api.Object{"success": true, "filters": filters})
	return nil
}
