package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Broadcasts travel by NOTIFY. All that gather during one commit share the next, as a JSON array of
// envelopes that is cut into frames: the sender, the batch, the number of frames to follow, and text.
const (
	channel = "elizago_broadcasts"
	// frameBytes leaves room for the header within NOTIFY's 8,000.
	frameBytes = 7900
	// maxPendingBytes is how much may wait. Beyond that it is dropped, and the others get a Resync.
	maxPendingBytes = 16 << 20
	// maxReceiptWait outlasts the restart of an agent.
	maxReceiptWait = 2 * time.Minute

	// ping is a topic that is sent only for its receipts.
	ping = "ping"
)

var nothing = json.RawMessage("{}")

// envelope is a broadcast, or the receipt for one.
type envelope struct {
	Topic   string          `json:"topic,omitempty"`
	Message json.RawMessage `json:"message,omitempty"`
	// Request asks for a receipt, which is an envelope with that number as Receipt, For the sender.
	Request int64 `json:"request,omitempty"`
	Receipt int64 `json:"receipt,omitempty"`
	For     int32 `json:"for,omitempty"`
}

// outbox holds what waits for the next NOTIFY, in order.
type outbox struct {
	filled chan struct{}

	mu      sync.Mutex
	pending []envelope
	bytes   int

	requested atomic.Int64
	requests  sync.Map // a request's number → chan int32, for the nodes that have answered
}

// Broadcast implements [cluster.Cluster].
func (n *Node) Broadcast(topic string, message []byte) {
	n.Session().send(envelope{Topic: topic, Message: message})
}

// BroadcastToAll is Broadcast for this node's subscribers too.
func (s *Session) BroadcastToAll(topic string, message []byte) {
	s.send(envelope{Topic: topic, Message: message})
	s.node.subscribers.call(topic, message)
}

// BroadcastAndWait implements [cluster.Cluster].
func (n *Node) BroadcastAndWait(ctx context.Context, topic string, message []byte) {
	n.Session().sendAndWait(ctx, topic, message, maxReceiptWait)
}

func (s *Session) send(e envelope) {
	o := &s.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	o.bytes += len(e.Topic) + len(e.Message)
	if o.bytes > maxPendingBytes {
		o.pending, o.bytes, e = nil, 0, envelope{Topic: string(cluster.Resync), Message: nothing}
	}
	o.pending = append(o.pending, e)
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

func (s *Session) sendAndWait(ctx context.Context, topic string, message []byte, timeout time.Duration) {
	awaited := s.peers.list()
	if len(awaited) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, receipts := s.outbox.requested.Add(1), make(chan int32, 2*len(awaited)) // Nodes may join meanwhile.
	s.outbox.requests.Store(request, receipts)
	defer s.outbox.requests.Delete(request)
	s.send(envelope{Topic: topic, Message: message, Request: request})
	for len(awaited) > 0 {
		select {
		case from := <-receipts:
			awaited = slices.DeleteFunc(awaited, func(id int32) bool { return id == from })
		case <-time.After(s.node.heartbeat()):
			present := s.peers.list()
			awaited = slices.DeleteFunc(awaited, func(id int32) bool { return !slices.Contains(present, id) })
		case <-ctx.Done():
			return
		case <-s.Done():
			return
		}
	}
}

func (s *Session) transmit() {
	for batch := int64(1); ; batch++ {
		select {
		case <-s.outbox.filled:
		case <-s.Done():
			return
		}
		s.outbox.mu.Lock()
		pending := s.outbox.pending
		s.outbox.pending, s.outbox.bytes = nil, 0
		s.outbox.mu.Unlock()
		doc, err := jsonx.Marshal(pending)
		if err == nil && len(pending) > 0 {
			err = s.retry(s, func(ctx context.Context) error {
				// A broadcast need not reach the disk, and a commit that notifies holds up every other that does.
				_, err := s.control.Exec(ctx, `SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, frame) FROM unnest($2::text[]) frame`,
					channel, frames(s.ID, batch, doc))
				return err
			})
		}
		if err != nil && s.Err() == nil {
			s.node.config.Logger.Warn("a broadcast to the other nodes was lost", "error", err)
		}
	}
}

// frames cuts between characters, as each has to be text.
func frames(sender int32, batch int64, doc []byte) []string {
	var pieces []string
	for len(doc) > 0 {
		end := min(frameBytes, len(doc))
		for end < len(doc) && !utf8.RuneStart(doc[end]) {
			end--
		}
		pieces, doc = append(pieces, string(doc[:end])), doc[end:]
	}
	for i, piece := range pieces {
		pieces[i] = fmt.Sprintf("%d %d %d %s", sender, batch, len(pieces)-1-i, piece)
	}
	return pieces
}

// subscribers outlast sessions.
type subscribers struct {
	mu      sync.Mutex
	byTopic map[string][]*func([]byte)
}

// Subscribe implements [cluster.Cluster].
func (n *Node) Subscribe(topic string, handle func([]byte)) (stop func()) {
	subs := &n.subscribers
	subs.mu.Lock()
	defer subs.mu.Unlock()
	if subs.byTopic == nil {
		subs.byTopic = map[string][]*func([]byte){}
	}
	subs.byTopic[topic] = append(subs.byTopic[topic], &handle)
	return func() {
		subs.mu.Lock()
		defer subs.mu.Unlock()
		// A copy, as call may be reading the list.
		subs.byTopic[topic] = slices.DeleteFunc(slices.Clone(subs.byTopic[topic]), func(subscriber *func([]byte)) bool { return subscriber == &handle })
		if len(subs.byTopic[topic]) == 0 {
			delete(subs.byTopic, topic)
		}
	}
}

func (subs *subscribers) call(topic string, message []byte) {
	subs.mu.Lock()
	handlers := subs.byTopic[topic]
	subs.mu.Unlock()
	for _, handle := range handlers {
		(*handle)(message)
	}
}

func (subs *subscribers) resync() { subs.call(string(cluster.Resync), nothing) }

func (s *Session) listen(ctx context.Context) (*pgx.Conn, error) {
	pooled, err := s.control.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	conn := pooled.Hijack()
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// receive hands out broadcasts until the session ends.
func (s *Session) receive(conn *pgx.Conn) {
	for {
		s.read(conn)
		_ = conn.Close(s) // It is broken, or the session is over.
		for conn = nil; conn == nil; conn, _ = s.listen(s) {
			if !pause(s, firstRetry+s.node.heartbeat()/10) {
				return
			}
		}
		s.node.subscribers.resync()
	}
}

// read relies on a transaction's notifications arriving together.
func (s *Session) read(conn *pgx.Conn) {
	var doc []byte
	for {
		notification, err := conn.WaitForNotification(s)
		if err != nil {
			return
		}
		fields := strings.SplitN(notification.Payload, " ", 4)
		if len(fields) < 4 || fields[0] == strconv.Itoa(int(s.ID)) {
			continue
		}
		doc = append(doc, fields[3]...)
		if fields[2] != "0" {
			continue
		}
		sender, _ := strconv.ParseInt(fields[0], 10, 32)
		batch, _ := strconv.ParseInt(fields[1], 10, 64)
		var envelopes []envelope
		// A batch is sent again if its sender did not learn that it had gone out.
		if jsonx.Unmarshal(doc, &envelopes) == nil && s.peers.received(int32(sender), batch) {
			for _, e := range envelopes {
				s.dispatch(int32(sender), e)
			}
		}
		doc = nil
	}
}

func (s *Session) dispatch(sender int32, e envelope) {
	switch {
	case e.Request != 0:
		go func() {
			s.node.subscribers.call(e.Topic, e.Message)
			s.send(envelope{Receipt: e.Request, For: sender})
		}()
	case e.Receipt == 0:
		s.node.subscribers.call(e.Topic, e.Message)
	case e.For == s.ID:
		if receipts, awaited := s.outbox.requests.Load(e.Receipt); awaited {
			select {
			case receipts.(chan int32) <- sender:
			default:
			}
		}
	}
}
