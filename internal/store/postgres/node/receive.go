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

// listeners outlast sessions.
type listeners struct {
	mu      sync.Mutex
	byTopic map[string][]*func([]byte)
}

// Subscribe implements [cluster.Cluster].
func (n *Node) Subscribe(topic string, hear func([]byte)) (stop func()) {
	l := &n.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTopic == nil {
		l.byTopic = map[string][]*func([]byte){}
	}
	l.byTopic[topic] = append(l.byTopic[topic], &hear)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		// A copy, as call may be reading the list.
		l.byTopic[topic] = slices.DeleteFunc(slices.Clone(l.byTopic[topic]), func(listener *func([]byte)) bool { return listener == &hear })
		if len(l.byTopic[topic]) == 0 {
			delete(l.byTopic, topic)
		}
	}
}

func (l *listeners) call(topic string, message []byte) {
	l.mu.Lock()
	listening := l.byTopic[topic]
	l.mu.Unlock()
	for _, hear := range listening {
		(*hear)(message)
	}
}

func (l *listeners) unsettle() { l.call(string(cluster.Resync), nothing) }

func (s *Session) subscribe(ctx context.Context) (*pgx.Conn, error) {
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

// receive hands out news until the session ends.
func (s *Session) receive(conn *pgx.Conn) {
	for {
		s.read(conn)
		_ = conn.Close(s) // It is broken, or the session is over.
		for conn = nil; conn == nil; conn, _ = s.subscribe(s) {
			if !pause(s, firstRetry+s.node.pulse()/10) {
				return
			}
		}
		s.node.listeners.unsettle()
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
		if doc = append(doc, fields[3]...); fields[2] != "0" {
			continue
		}
		sender, _ := strconv.ParseInt(fields[0], 10, 32)
		batch, _ := strconv.ParseInt(fields[1], 10, 64)
		var news []envelope
		// A batch is sent again if its sender did not learn that it had gone out.
		if jsonx.Unmarshal(doc, &news) == nil && s.peers.heard(int32(sender), batch) {
			for _, item := range news {
				s.open(int32(sender), item)
			}
		}
		doc = nil
	}
}

func (s *Session) open(sender int32, news envelope) {
	switch {
	case news.Question != 0:
		go func() {
			s.node.listeners.call(news.Topic, news.Message)
			s.tell(envelope{Receipt: news.Question, For: sender})
		}()
	case news.Receipt == 0:
		s.node.listeners.call(news.Topic, news.Message)
	case news.For == s.ID:
		if receipts, awaited := s.outbox.questions.Load(news.Receipt); awaited {
			select {
			case receipts.(chan int32) <- sender:
			default:
			}
		}
	}
}
