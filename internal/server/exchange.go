package server

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago/internal/server/api"
)

// A client has its patience for each piece of a body or a reply, so a slow line
// gets through, and a trickle does not hold the server for ever.
const pieceBytes = 64 << 10

// statusGone is nginx's code for a client that left before any answer.
const statusGone = 499

// exchange is the writer of every reply.
type exchange struct {
	http.ResponseWriter
	controller *http.ResponseController
	patience   time.Duration
	// route is the name under which the request is counted.
	route string
	// status is atomic because Socket.IO answers from goroutines of its own.
	status   atomic.Int32
	hijacked atomic.Bool
}

// supervise gives all routes deadlines, a last resort for panics, and metrics.
func (s *Server) supervise(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		e := &exchange{ResponseWriter: w, controller: http.NewResponseController(w), patience: s.limits.patience, route: "none"}
		if r.ContentLength != 0 {
			// The server reads a body that the route leaves unread, and needs the original request for that.
			_ = e.controller.SetReadDeadline(start.Add(e.patience))
			r = r.WithContext(r.Context())
			r.Body = &timedBody{ReadCloser: r.Body, exchange: e}
		}
		defer func() {
			status := http.StatusOK
			if r.Context().Err() != nil {
				status = statusGone
			}
			s.telemetry.CountRequest(e.route, cmp.Or(int(e.status.Load()), status), time.Since(start))
			if r.MultipartForm != nil {
				_ = r.MultipartForm.RemoveAll()
			}
		}()
		defer s.survive(e)
		next.ServeHTTP(e, r)
		e.allowWrite() // The server is about to flush.
	})
}

func (s *Server) survive(e *exchange) {
	value := recover()
	if value == nil {
		return
	}
	if value != http.ErrAbortHandler { //nolint:errorlint // It is never wrapped.
		s.host.Logger.Error("a route panicked", "route", e.route, "error", s.host.Redact(fmt.Sprint(value)), "stack", string(debug.Stack()))
		if e.status.Load() == 0 {
			e.Header().Del("Content-Length")
			e.Header().Del("Content-Encoding")
			api.ErrorObject.Write(e, api.ErrInternal)
			return
		}
	}
	panic(http.ErrAbortHandler) // Half a reply must not pass for a whole one.
}

// named sets the name under which a route's requests are counted.
func named(route string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(*exchange).route = route
		next.ServeHTTP(w, r)
	})
}

func (e *exchange) allowWrite() {
	if !e.hijacked.Load() {
		_ = e.controller.SetWriteDeadline(time.Now().Add(e.patience)) // If the connection is closed, the write says so.
	}
}

func (e *exchange) WriteHeader(status int) {
	if status >= http.StatusOK || status == http.StatusSwitchingProtocols {
		e.status.CompareAndSwap(0, int32(status))
	}
	// A plugin in another process may add its own, and browsers refuse two.
	for _, name := range []string{"Access-Control-Allow-Origin", "Access-Control-Allow-Credentials"} {
		if values := e.Header()[name]; len(values) > 1 {
			e.Header()[name] = values[:1]
		}
	}
	e.allowWrite()
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (written int, err error) {
	e.status.CompareAndSwap(0, http.StatusOK)
	for piece := range slices.Chunk(data, pieceBytes) {
		e.allowWrite()
		n, err := e.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flush is for those who ask for an [http.Flusher].
func (e *exchange) Flush() { _ = e.FlushError() }

func (e *exchange) FlushError() error {
	e.status.CompareAndSwap(0, http.StatusOK)
	e.allowWrite()
	return e.controller.Flush()
}

// Hijack hands over the connection, and with it the care for deadlines.
func (e *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := e.controller.Hijack()
	if err == nil {
		e.hijacked.Store(true)
		e.status.CompareAndSwap(0, http.StatusSwitchingProtocols)
	}
	return conn, buffers, err
}

// SetReadDeadline refuses, or a route could lift the deadline from a body that it leaves half read.
func (e *exchange) SetReadDeadline(time.Time) error { return http.ErrNotSupported }

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// timedBody fails once a client has taken too long over one piece. Only the
// time spent waiting for the client counts.
type timedBody struct {
	io.ReadCloser
	exchange *exchange
	bytes    int
	waited   time.Duration
	// After the end the server watches for a hang-up, which a deadline would look like.
	ended bool
}

func (b *timedBody) Read(into []byte) (int, error) {
	if b.ended || b.exchange.hijacked.Load() {
		return b.ReadCloser.Read(into)
	}
	start := time.Now()
	_ = b.exchange.controller.SetReadDeadline(start.Add(b.exchange.patience - b.waited))
	n, err := b.ReadCloser.Read(into[:min(len(into), pieceBytes)])
	b.bytes, b.waited, b.ended = b.bytes+n, b.waited+time.Since(start), err != nil
	if b.bytes >= pieceBytes {
		b.bytes, b.waited = 0, 0
	}
	return n, err
}
