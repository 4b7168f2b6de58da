package knowledge

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

// loader is the service that keeps the shelf in line with the character's sources. It runs on one
// node of a cluster. Files and URLs are followed apart, so that a slow site holds up no file.
type loader struct {
	background
	library *library
	// character is as it was at the start. A plugin cannot add sources later.
	character elizago.Character
	startedAt time.Time
	deaths    deathWatch
	board     *board
	// postponed is set once a document has had to wait for another day's tokens. The followers then keep looking.
	postponed atomic.Bool

	files *fileFollower
	web   *webFollower
	// begin lets the followers start.
	begin func()
}

func startLoader(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	library, err := elizago.ServiceOf[*library](rt)
	if err != nil {
		return nil, err
	}
	ready := make(chan struct{})
	l := &loader{
		library: library, character: rt.Character(), startedAt: time.Now().Truncate(time.Millisecond),
		deaths: deathWatch{notes: rt.Store()}, board: &board{store: rt.Store(), log: rt.Logger()},
		begin: sync.OnceFunc(func() { close(ready) }),
	}
	l.files, l.web = newFileFollower(l), newWebFollower(l)
	whenReady := func(follow func(context.Context)) func(context.Context) {
		return func(ctx context.Context) {
			select {
			case <-ready:
				follow(ctx)
			case <-ctx.Done():
			}
		}
	}
	l.start(ctx, whenReady(l.files.follow), whenReady(l.web.follow))
	return l, nil
}

func (l *loader) notePostponed(d shelf.Document) {
	if isPostponed(d) {
		l.postponed.Store(true)
	}
}

// loaderOf reports false on a node that does not lead the agent.
func loaderOf(rt elizago.Runtime) (*loader, bool) {
	for _, service := range rt.Services() {
		if l, ok := service.Value.(*loader); ok {
			return l, true
		}
	}
	return nil, false
}

// awaitLoad reports whether each source has had its first look, and waits for that until ctx ends.
// Once a load has proved to be a long one, nobody waits.
func (l *loader) awaitLoad(ctx context.Context) bool {
	ctx, cancel := context.WithDeadline(ctx, l.startedAt.Add(maxWait))
	defer cancel()
	for _, loaded := range []<-chan struct{}{l.files.progress.loaded, l.web.progress.loaded} {
		select {
		case <-loaded:
		case <-ctx.Done():
			return l.isLoaded()
		}
	}
	return true
}

func (l *loader) isLoaded() bool { return l.files.progress.isLoaded() && l.web.progress.isLoaded() }
