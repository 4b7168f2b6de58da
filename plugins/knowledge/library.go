package knowledge

import (
	"context"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

// library is the service that has one agent's documents, on every node.
type library struct {
	background
	rt       elizago.Runtime
	settings settings
	shelf    *shelf.Shelf
	// cold asks for the store's indexes to be built.
	cold chan struct{}
	// uploading makes one step of looking for an upload's namesake and replacing it.
	uploading sync.Mutex
}

func startLibrary(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	settings, err := readSettings(rt)
	if err != nil {
		return nil, err
	}
	l := &library{rt: rt, settings: settings, shelf: &shelf.Shelf{Store: rt.Store(), Agent: rt.AgentID()}, cold: make(chan struct{}, 1)}
	l.start(ctx, l.keepWarm)
	return l, nil
}

// manyPassages is about how many a turn can index without anyone noticing.
const manyPassages = 1000

// outgrown says that there may be many passages that no search has seen. It never blocks.
func (l *library) outgrown() {
	select {
	case l.cold <- struct{}{}:
	default:
	}
}

// keepWarm searches once, for the store builds its indexes at the first search, which a turn should not pay for.
func (l *library) keepWarm(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.cold:
		}
		// A failure will come again in a turn, which reports it.
		beyond, _ := l.rt.Store().Memories(ctx, elizago.MemoryQuery{Table: elizago.TableKnowledge, Offset: manyPassages, Limit: 1})
		if len(beyond) > 0 {
			_, _ = l.rt.Recall(ctx, elizago.MemoryQuery{Table: elizago.TableKnowledge, Limit: 1}, "lighthouse")
			_, _ = l.shelf.IncompleteLike(ctx, []shelf.Scope{l.shelf.Everyone()}, "lighthouse")
		}
	}
}

// background is the work of a service.
type background struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (b *background) start(ctx context.Context, jobs ...func(context.Context)) {
	ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for _, job := range jobs {
		b.running.Go(func() { job(ctx) })
	}
}

// Stop ends the work, which the next start takes up again.
func (b *background) Stop(context.Context) error {
	b.cancel()
	b.running.Wait()
	return nil
}
