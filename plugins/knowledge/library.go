package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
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
