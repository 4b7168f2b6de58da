// Package rpc is one end of a two-way JSON-RPC connection, with the additions
// of docs/protocol.md: parents, cancellation and streams.
package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/elizago/elizago/internal/format/jsonx"
)

const (
	// maxFrame is the size of the longest line.
	maxFrame = 64 << 20
	// maxServing is how many of the other side's requests run at once.
	maxServing = 10_000
	// maxHeld is how many bytes of its open requests and its streams are kept.
	maxHeld = 4 * maxFrame
)

// ErrClosed is wrapped by the error of every call that the end of the connection cut off.
var ErrClosed = errors.New("the connection is closed")

// Request is a call from the other side.
type Request struct {
	Method string
	Params json.RawMessage
	// Stream sends a piece of the answer.
	Stream func(data any)
	// Defer runs a function once the answer has been queued, and so is no longer the handler's to hold.
	Defer func(func())
}

// Handler serves the other side.
type Handler interface {
	// Serve runs on a goroutine of its own.
	Serve(ctx context.Context, request Request) (any, error)
	// Notified runs before the next message is read, so it must not wait for one.
	Notified(method string, params json.RawMessage)
}

// Peer sends requests and serves those of the other side, any number at once. It is safe for
// concurrent use, and a side that stops reading blocks no caller beyond its context.
type Peer struct {
	conn    io.ReadWriteCloser
	handler Handler
	outbox  outbox
	life    context.Context
	end     context.CancelCauseFunc

	mu      sync.Mutex
	lastID  int64
	calls   map[int64]*call
	serving map[int64]context.CancelFunc
	// unanswered counts the other side's requests, the cancelled ones too, and held its bytes.
	unanswered, held int
}

// New returns a peer that can send. It receives once Run is called.
func New(conn io.ReadWriteCloser, handler Handler) *Peer {
	p := &Peer{conn: conn, handler: handler, calls: map[int64]*call{}, serving: map[int64]context.CancelFunc{}}
	p.outbox.lines, p.outbox.room = make(chan []byte, sendQueue), semaphore.NewWeighted(maxQueued)
	p.life, p.end = context.WithCancelCause(context.Background())
	go p.write()
	return p
}

// Run reads messages until the connection ends or breaks the protocol, and returns why.
func (p *Peer) Run() error {
	lines := bufio.NewScanner(p.conn)
	lines.Buffer(make([]byte, 64<<10), maxFrame)
	for lines.Scan() {
		if err := p.receive(lines.Bytes()); err != nil {
			p.Close(fmt.Errorf("it sent a bad frame: %w", err))
		}
		if p.Err() != nil {
			return p.Err()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.Close(fmt.Errorf("it sent a frame of more than %d MiB", maxFrame>>20))
	}
	p.Close(io.EOF)
	return p.Err()
}

// Close fails the calls in flight with the first cause given.
func (p *Peer) Close(cause error) {
	p.end(fmt.Errorf("%w: %w", ErrClosed, cause))
	_ = p.conn.Close() // It may be closed already.
}

// hold counts bytes of the other side's that are kept, or with a negative size let go. The caller has the lock.
func (p *Peer) hold(size int) {
	p.held += size
	if p.held > maxHeld {
		p.Close(fmt.Errorf("it has more than %d MiB of requests and streams open", maxHeld>>20))
	}
}

// Err is nil until the peer is closed.
func (p *Peer) Err() error { return context.Cause(p.life) }

// Notify sends a message that has no answer.
func (p *Peer) Notify(ctx context.Context, method string, params any) error {
	line, err := encode(fmt.Sprintf(`"method":%q,"params":`, method), params)
	if err != nil {
		return err
	}
	return p.send(ctx, line)
}

// frame is any one message.
type frame struct {
	Version string          `json:"jsonrpc"`
	ID      *int64          `json:"id"`
	Parent  int64           `json:"parent"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   *Error          `json:"error"`
}

// reference is the params of cancel and stream.
type reference struct {
	ID   int64           `json:"id"`
	Data json.RawMessage `json:"data,omitempty"`
}

func (p *Peer) receive(line []byte) error {
	var f frame
	if err := jsonx.Unmarshal(line, &f); err != nil {
		return err
	}
	switch {
	case f.Version != "2.0" || f.ID == nil && f.Method == "":
		return errors.New("it is no JSON-RPC 2.0 message")
	case f.Method == "":
		p.answered(f)
	case f.ID != nil:
		p.serve(f)
	case f.Method == "cancel" || f.Method == "stream":
		var ref reference
		if err := jsonx.Unmarshal(f.Params, &ref); err != nil {
			return err
		}
		if f.Method == "stream" {
			return p.streamed(ref)
		}
		p.stopServing(ref.ID)
	default:
		p.handler.Notified(f.Method, f.Params)
	}
	return nil
}

// Error is a failure as it crosses the connection.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// JSON-RPC's codes.
const (
	CodeFailed   = -32000
	CodeNoMethod = -32601
)

// Salvager is a value that can drop its parts that have no JSON form. That is
// slow and rarely needed, so it is asked only when encoding has failed.
type Salvager interface{ Salvage() any }

// encode writes a message by hand around its one large value, which
// encoding/json would otherwise scan a second time.
func encode(members string, value any) ([]byte, error) {
	encoded, err := jsonx.Marshal(value)
	if salvager, ok := value.(Salvager); ok && err != nil {
		encoded, err = jsonx.Marshal(salvager.Salvage())
	}
	if err != nil {
		return nil, err
	}
	line := slices.Concat([]byte(`{"jsonrpc":"2.0",`+members), encoded, []byte("}\n"))
	if len(line) > maxFrame {
		return nil, fmt.Errorf("the message has %d MiB, and the limit between processes is %d", len(line)>>20, maxFrame>>20)
	}
	return line, nil
}
