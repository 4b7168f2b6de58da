package discord

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/elizago/elizago/connector"
)

// The gateway's opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

const (
	socketTimeout = 30 * time.Second
	maxFrameSize  = 32 << 20
)

type frame struct {
	Op       int             `json:"op"`
	Data     json.RawMessage `json:"d"`
	Sequence int64           `json:"s"`
	Name     string          `json:"t"`
}

// socket is one connection to the gateway, with its heartbeat. It never sends a
// close frame, which would end the session too.
type socket struct {
	conn    *websocket.Conn
	life    context.Context
	end     context.CancelCauseFunc
	beating sync.WaitGroup
	writing sync.Mutex

	sequence   atomic.Int64
	unanswered atomic.Bool
}

func dial(ctx context.Context, address string) (*socket, error) {
	s := &socket{}
	s.life, s.end = context.WithCancelCause(ctx)
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: socketTimeout}
	dialer.NetDialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil { // Nothing else interrupts a handshake or a read.
			context.AfterFunc(s.life, func() { _ = conn.Close() })
		}
		return conn, err
	}
	var err error
	s.conn, _, err = dialer.DialContext(s.life, address, http.Header{"User-Agent": {userAgent}}) //nolint:bodyclose // It needs no closing.
	if err == nil {
		err = s.awaitHello()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) awaitHello() error {
	var hello struct {
		Op   int `json:"op"`
		Data struct {
			Interval int64 `json:"heartbeat_interval"`
		} `json:"d"`
	}
	s.conn.SetReadLimit(maxFrameSize)
	late := time.AfterFunc(socketTimeout, func() { s.end(context.DeadlineExceeded) })
	defer late.Stop()
	if err := s.conn.ReadJSON(&hello); err != nil {
		return err
	}
	interval := time.Duration(hello.Data.Interval) * time.Millisecond
	if hello.Op != opHello || interval <= 0 {
		return errors.New("the gateway did not begin with its greeting")
	}
	s.beating.Go(func() { s.end(s.keepBeating(interval)) })
	return nil
}

func (s *socket) keepBeating(interval time.Duration) error {
	for pause := rand.N(interval); ; pause = interval { //nolint:gosec // It only spreads the load.
		if err := connector.Sleep(s.life, pause); err != nil {
			return err
		}
		if s.unanswered.Swap(true) {
			return errors.New("a heartbeat was not answered")
		}
		s.beat()
	}
}

// beat leaves it to read to notice a broken connection, for the close code may be waiting there.
func (s *socket) beat() {
	var last *int64
	if sequence := s.sequence.Load(); sequence > 0 {
		last = &sequence
	}
	_ = s.write(opHeartbeat, last)
}

// read returns the next frame that is not about heartbeats.
func (s *socket) read() (frame, error) {
	for {
		var f frame
		switch err := s.conn.ReadJSON(&f); {
		case err != nil && s.life.Err() != nil:
			return f, context.Cause(s.life)
		case err != nil:
			return f, err
		case f.Op == opHeartbeat:
			s.beat()
		case f.Op == opHeartbeatAck:
			s.unanswered.Store(false)
		default:
			s.sequence.Store(max(s.sequence.Load(), f.Sequence))
			return f, nil
		}
	}
}

func (s *socket) write(op int, data any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.conn.SetWriteDeadline(time.Now().Add(socketTimeout)); err != nil {
		return err
	}
	return s.conn.WriteJSON(map[string]any{"op": op, "d": data})
}

func (s *socket) close() {
	s.end(nil)
	s.beating.Wait()
}
