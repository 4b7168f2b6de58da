package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// library is the service: one agent's documents.
type library struct {
	rt       elizago.Runtime
	settings settings
	shelf    *shelf
	progress *progress

	cancelLoad context.CancelFunc
	loaded     chan struct{} // closed when the load at the start has ended
}

func startLibrary(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	settings, err := readSettings(rt)
	if err != nil {
		return nil, err
	}
	shelf, err := openShelf(ctx, rt)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	l := &library{
		rt: rt, settings: settings, shelf: shelf, progress: newProgress(rt.Logger()),
		cancelLoad: cancel, loaded: make(chan struct{}),
	}
	go func() {
		defer close(l.loaded)
		l.progress.finish(l.load(ctx))
	}()
	return l, nil
}

// Stop ends the load, which the next start takes up again.
func (l *library) Stop(ctx context.Context) error {
	l.cancelLoad()
	select {
	case <-l.loaded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// maxWait bounds the wait of a caller who has time to spare.
const maxWait = 30 * time.Second

// awaitLoad reports whether the load has ended. It waits for that, but leaves
// the caller a quarter of its time in which to search what there is.
func (l *library) awaitLoad(ctx context.Context) bool {
	select {
	case <-l.loaded:
		return true
	default:
	}
	timeout := maxWait
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)*3/4)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case <-l.loaded:
		return true
	case <-ctx.Done():
		return false
	}
}

var errTooLarge = errors.New("it is too large")

var errNoText = errors.New("nothing was read")

func (l *library) draft(ctx context.Context, d document, file elizago.File) (draft, error) {
	read, err := l.rt.ReadDocument(ctx, file)
	if err == nil && len(read.Passages) == 0 {
		err = fmt.Errorf("%w: %s", errNoText, read.Unread())
	}
	d.format = read.Type
	return draft{d, read.Passages}, err
}

// readAll reads a document of the permitted size.
func (l *library) readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, l.settings.maxFileSize))
	if err != nil {
		return nil, err
	}
	if more, _ := io.CopyN(io.Discard, r, 1); more > 0 {
		return nil, fmt.Errorf("%w; split it, or raise %s from %d bytes", errTooLarge, settingFileSize, l.settings.maxFileSize)
	}
	return data, nil
}

const (
	logInterval = 5 * time.Second
	// maxListedFailures bounds the status. The log names every failure.
	maxListedFailures = 1000
)

// status describes the load that an agent's start began.
type status struct {
	Loading bool `json:"loading"`
	// Found counts the strings and files, and Done those that have been looked at.
	Found      int       `json:"found"`
	Done       int       `json:"done"`
	Stored     int       `json:"stored"`
	Dropped    int       `json:"dropped"`
	PassedOver int       `json:"passedOver"`
	Failed     int       `json:"failed"`
	Failures   []failure `json:"failures"`
	// Error is why the load ended early.
	Error string `json:"error,omitempty"`
}

type failure struct {
	Source string `json:"source"`
	Error  string `json:"error"`
}

// progress keeps the status, and logs it.
type progress struct {
	log *slog.Logger

	mu      sync.Mutex
	status  status
	lastLog time.Time
}

func newProgress(log *slog.Logger) *progress {
	return &progress{log: log, status: status{Loading: true, Failures: []failure{}}, lastLog: time.Now()}
}

func (p *progress) snapshot() status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.status
	s.Failures = slices.Clone(s.Failures)
	return s
}

func (p *progress) update(change func(*status)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.status)
}

func (p *progress) advance() {
	p.update(func(s *status) {
		s.Done++
		if time.Since(p.lastLog) >= logInterval {
			p.lastLog = time.Now()
			p.log.Info("loading knowledge", "done", s.Done, "of", s.Found)
		}
	})
}

func (p *progress) fail(source string, err error) {
	p.log.Warn("a source of knowledge was not read", "source", source, "error", err)
	p.update(func(s *status) {
		s.Failed++
		if len(s.Failures) < maxListedFailures {
			s.Failures = append(s.Failures, failure{source, err.Error()})
		}
	})
}

func (p *progress) finish(err error) {
	p.update(func(s *status) {
		s.Loading = false
		switch {
		case errors.Is(err, context.Canceled):
			if s.Done < s.Found {
				p.log.Info("loading knowledge goes on at the next start", "done", s.Done, "of", s.Found)
			}
		case err != nil:
			s.Error = err.Error()
			p.log.Error("loading knowledge failed, and goes on at the next start", "error", err)
		case s.Found+s.Dropped+s.PassedOver > 0:
			p.log.Info("knowledge loaded", "found", s.Found, "stored", s.Stored, "dropped", s.Dropped, "failed", s.Failed, "passedOver", s.PassedOver)
		}
	})
}
