package telemetry

import (
	"context"
	"log/slog"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/time/rate"
)

// batcher sends spans in the background. When the collector cannot keep up,
// spans are dropped and counted, so that no turn waits.
type batcher struct {
	*config
	queue   chan span
	dropped *metrics.Counter
	logger  *slog.Logger
	warning rate.Sometimes

	closing, closed chan struct{}
	abandon         context.CancelFunc
}

func startBatcher(config *config, logger *slog.Logger, dropped *metrics.Counter) *batcher {
	b := &batcher{
		config: config, queue: make(chan span, config.queueSize), dropped: dropped, logger: logger,
		warning: rate.Sometimes{Interval: time.Minute}, closing: make(chan struct{}), closed: make(chan struct{}),
	}
	var ctx context.Context
	ctx, b.abandon = context.WithCancel(context.Background())
	go b.run(ctx)
	return b
}

func (b *batcher) add(s span) {
	select {
	case b.queue <- s:
	default:
		b.dropped.Inc()
	}
}

func (b *batcher) run(ctx context.Context) {
	defer close(b.closed)
	var batch []span
	var due <-chan time.Time // nil while there is nothing to send
	flush := func() {
		b.send(ctx, batch)
		batch, due = nil, nil
	}
	take := func(s span) {
		batch = append(batch, s)
		if len(batch) == b.batchSize {
			flush()
		} else if due == nil {
			due = time.After(b.delay)
		}
	}
	for {
		select {
		case s := <-b.queue:
			take(s)
		case <-due:
			flush()
		case <-b.closing:
			for range len(b.queue) {
				take(<-b.queue)
			}
			flush()
			return
		}
	}
}

func (b *batcher) send(ctx context.Context, batch []span) {
	if len(batch) == 0 {
		return
	}
	if err := b.collector.export(ctx, encode(b.resource, batch)); err != nil {
		b.dropped.Add(len(batch))
		b.warning.Do(func() {
			b.logger.Warn("spans were dropped; check the collector, and OTEL_EXPORTER_OTLP_ENDPOINT and _PROTOCOL", "collector", b.collector.url.Host, "error", err)
		})
	}
}

func (b *batcher) close() {
	defer b.abandon()
	defer time.AfterFunc(b.collector.timeout, b.abandon).Stop()
	close(b.closing)
	<-b.closed
}
