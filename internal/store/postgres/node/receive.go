package node

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
)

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
