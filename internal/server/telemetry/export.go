package telemetry

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/time/rate"
)

// tracer makes spans after the fact, by OpenTelemetry's conventions for generative AI, and sends them in
// the background. When the collector cannot keep up, spans are dropped and counted, so that no turn waits.
type tracer struct {
	*config
	queue   chan span
	dropped *metrics.Counter
	logger  *slog.Logger
	warning rate.Sometimes

	closing, closed chan struct{}
	abandon         context.CancelFunc
}

func startTracer(config *config, logger *slog.Logger, dropped *metrics.Counter) *tracer {
	t := &tracer{
		config: config, queue: make(chan span, config.queueSize), dropped: dropped, logger: logger,
		warning: rate.Sometimes{Interval: time.Minute}, closing: make(chan struct{}), closed: make(chan struct{}),
	}
	var ctx context.Context
	ctx, t.abandon = context.WithCancel(context.Background())
	go t.run(ctx)
	return t
}

func (t *tracer) add(s span) {
	select {
	case t.queue <- s:
	default:
		t.dropped.Inc()
	}
}

func (t *tracer) run(ctx context.Context) {
	defer close(t.closed)
	for batch := t.gather(); len(batch) > 0; batch = t.gather() {
		if err := t.collector.export(ctx, encode(t.resource, batch)); err != nil {
			t.dropped.Add(len(batch))
			t.warning.Do(func() {
				t.logger.Warn("spans were dropped; check the collector, and OTEL_EXPORTER_OTLP_ENDPOINT and _PROTOCOL", "collector", t.collector.url.Host, "error", err)
			})
		}
	}
}

// gather waits until a batch is full or due. It returns an empty one only at the close, once the queue is empty.
func (t *tracer) gather() (batch []span) {
	var due <-chan time.Time
	for len(batch) < t.batchSize {
		select {
		case s := <-t.queue:
			batch = append(batch, s)
			if due == nil {
				due = time.After(t.delay)
			}
		case <-due:
			return batch
		case <-t.closing:
			if len(t.queue) == 0 {
				return batch
			}
		}
	}
	return batch
}

func (t *tracer) close() {
	defer t.abandon()
	defer time.AfterFunc(t.collector.timeout, t.abandon).Stop()
	close(t.closing)
	<-t.closed
}

const (
	grpcMethod = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
	firstPause = 250 * time.Millisecond
)

// What the OTLP specification says is worth another try.
var (
	retriedHTTP = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	retriedGRPC = []string{"1", "4", "10", "11", "14", "15"}
)

// collector takes OTLP over HTTP or gRPC.
type collector struct {
	url        *url.URL
	header     http.Header
	grpc, gzip bool
	// timeout covers all tries at one batch.
	timeout time.Duration
	client  *http.Client
}

// temporary is a failure that may pass.
type temporary struct {
	error
	retryAfter time.Duration
}

func (c *collector) export(ctx context.Context, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	body, header := c.wrap(message)
	for pause := firstPause; ; pause *= 2 {
		err := c.post(ctx, body, header)
		failure, retry := errors.AsType[temporary](err)
		if !retry {
			return err
		}
		select {
		case <-time.After(max(pause, failure.retryAfter)):
		case <-ctx.Done():
			return err
		}
	}
}

func (c *collector) wrap(message []byte) ([]byte, http.Header) {
	header, encoding, compressed := c.header.Clone(), "Content-Encoding", byte(0)
	header.Set("Content-Type", "application/x-protobuf")
	if c.grpc {
		header.Set("Content-Type", "application/grpc")
		header.Set("Te", "trailers")
		encoding = "Grpc-Encoding"
	}
	if c.gzip {
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, _ = writer.Write(message) // A buffer takes everything.
		_ = writer.Close()
		message, compressed = buffer.Bytes(), 1
		header.Set(encoding, "gzip")
	}
	if c.grpc {
		message = append(binary.BigEndian.AppendUint32([]byte{compressed}, uint32(len(message))), message...)
	}
	return message, header
}

func (c *collector) post(ctx context.Context, body []byte, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := c.client.Do(request)
	if err != nil {
		return temporary{error: errors.Unwrap(err)} // Without the URL, which may hold a key.
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<20) // The trailers follow it.

	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("the collector answered %d", response.StatusCode)
		if slices.Contains(retriedHTTP, response.StatusCode) {
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
			return temporary{err, time.Duration(seconds) * time.Second}
		}
	} else if status := cmp.Or(response.Trailer.Get("Grpc-Status"), response.Header.Get("Grpc-Status")); c.grpc && status != "0" {
		err = fmt.Errorf("the collector answered with the gRPC status %q", status)
		if slices.Contains(retriedGRPC, status) {
			return temporary{error: err}
		}
	}
	return err
}
