package node

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// News travels by NOTIFY. All that gathers during one commit shares the next, as a JSON array of
// envelopes that is cut into frames: the sender, the batch, the number of frames to follow, and text.
const (
	channel = "elizago_news"
	// frameBytes leaves room for the header within NOTIFY's 8,000.
	frameBytes = 7900
	// maxPendingBytes is how much news may wait. Beyond that it is dropped, and the others are told so.
	maxPendingBytes = 16 << 20
	// maxAskTime outlasts the restart of an agent.
	maxAskTime = 2 * time.Minute

	greeting = "greeting"
)

var nothing = json.RawMessage("{}")

type envelope struct {
	Topic   string          `json:"topic,omitempty"`
	Message json.RawMessage `json:"message,omitempty"`
	// Question asks for a receipt, which is an envelope with that number as Receipt, For the asker.
	Question int64 `json:"question,omitempty"`
	Receipt  int64 `json:"receipt,omitempty"`
	For      int32 `json:"for,omitempty"`
}

type outbox struct {
	filled chan struct{}

	mu      sync.Mutex
	pending []envelope
	bytes   int

	asked     atomic.Int64
	questions sync.Map // a question's number → chan int32, for the nodes that have answered
}

// Broadcast implements [cluster.Cluster].
func (n *Node) Broadcast(topic string, message []byte) {
	n.Session().tell(envelope{Topic: topic, Message: message})
}

// TellAll is Broadcast for this node's listeners too.
func (s *Session) TellAll(topic string, message []byte) {
	s.tell(envelope{Topic: topic, Message: message})
	s.node.listeners.call(topic, message)
}

// BroadcastAndWait implements [cluster.Cluster].
func (n *Node) BroadcastAndWait(ctx context.Context, topic string, message []byte) {
	n.Session().ask(ctx, topic, message, maxAskTime)
}

func (s *Session) tell(news envelope) {
	o := &s.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bytes += len(news.Topic) + len(news.Message); o.bytes > maxPendingBytes {
		o.pending, o.bytes, news = nil, 0, envelope{Topic: string(cluster.Resync), Message: nothing}
	}
	o.pending = append(o.pending, news)
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

func (s *Session) ask(ctx context.Context, topic string, message []byte, patience time.Duration) {
	awaited := s.peers.list()
	if len(awaited) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	question, receipts := s.outbox.asked.Add(1), make(chan int32, 2*len(awaited)) // Nodes may join meanwhile.
	s.outbox.questions.Store(question, receipts)
	defer s.outbox.questions.Delete(question)
	s.tell(envelope{Topic: topic, Message: message, Question: question})
	for len(awaited) > 0 {
		select {
		case from := <-receipts:
			awaited = slices.DeleteFunc(awaited, func(id int32) bool { return id == from })
		case <-time.After(s.node.pulse()):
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
				// News need not reach the disk, and a commit that notifies holds up every other that does.
				_, err := s.control.Exec(ctx, `SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, frame) FROM unnest($2::text[]) frame`,
					channel, frames(s.ID, batch, doc))
				return err
			})
		}
		if err != nil && s.Err() == nil {
			s.node.config.Logger.Warn("news for the other nodes was lost", "error", err)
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
