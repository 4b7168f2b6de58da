package schedule

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// releaseTimeout keeps a database that is down from holding up a stop. The lease then lapses with its node's.
const releaseTimeout = 5 * time.Second

// released is broadcast when a node has given up its lease on an agent.
const released cluster.Topic[struct{}] = "released"

// member holds one node's lease on an agent. It takes over what other nodes leave, the
// lead included, and abandons the agent as soon as the lease has lapsed.
type member struct {
	config Config
	lease  store.Lease
	leads  atomic.Bool
	// adoptAll takes on the runs that are assigned here.
	adoptAll func() error

	// stale asks for another look at what other nodes have left.
	stale chan struct{}
	// cancel ends the goroutine that looks, and running waits for it.
	cancel  context.CancelFunc
	running sync.WaitGroup

	lost        context.Context
	lose        context.CancelCauseFunc
	unsubscribe []func()
}

func newMember(config Config, lease store.Lease, adoptAll func() error) *member {
	m := &member{config: config, lease: lease, adoptAll: adoptAll, stale: make(chan struct{}, 1), cancel: func() {}}
	m.lost, m.lose = context.WithCancelCause(context.Background())
	unwatch := context.AfterFunc(lease.Context(), func() { m.giveUp(cluster.ErrUnavailable) })
	m.unsubscribe = []func(){
		func() { unwatch() },
		cluster.Resync.Subscribe(config.Cluster, func(struct{}) { m.markStale() }),
		released.For(config.Agent).Subscribe(config.Cluster, func(struct{}) { m.markStale() }),
	}
	return m
}

func (m *member) Leads() bool           { return m.leads.Load() }
func (m *member) Lost() context.Context { return m.lost }

// Held is false at once in a process that wakes after its lease has lapsed.
func (m *member) Held() bool {
	held := m.lease.Held()
	if !held {
		m.giveUp(cluster.ErrUnavailable)
	}
	return held
}

func (m *member) hasEnded() bool { return !m.Held() || m.config.Life.Err() != nil }

func (m *member) giveUp(cause error) {
	m.config.Worker.Abandon()
	m.lose(m.config.Redactor.Error(cause))
}

func (m *member) markStale() {
	select {
	case m.stale <- struct{}{}:
	default:
	}
}

func (m *member) start() {
	ctx, cancel := context.WithCancel(m.config.Life)
	m.cancel = cancel
	m.running.Go(func() {
		for err := m.lease.Serve(ctx); ctx.Err() == nil; err = m.takeOver(ctx) {
			if err == nil {
				m.config.Worker.Evaluate(m.lease.Evaluations(ctx))
			} else if m.Held() {
				m.giveUp(err)
			}
			select {
			case <-m.stale:
			case <-ctx.Done():
				return
			}
		}
	})
}

func (m *member) stop() {
	m.cancel()
	m.running.Wait()
}

func (m *member) tryToLead(ctx context.Context) error {
	leads, err := m.lease.Lead(ctx)
	m.leads.Store(leads && err == nil)
	return err
}

func (m *member) takeOver(ctx context.Context) error {
	if !m.Leads() {
		err := m.tryToLead(ctx)
		if m.Leads() {
			err = m.beginLeading(ctx)
		}
		if err != nil {
			return err
		}
	}
	m.config.Worker.Resync()
	return m.adoptAll()
}

func (m *member) beginLeading(ctx context.Context) error {
	if err := m.config.Worker.Lead(ctx); err != nil {
		return err
	}
	return m.lease.Serve(ctx)
}

func (m *member) Release(ctx context.Context) error {
	for _, unsubscribe := range m.unsubscribe {
		unsubscribe()
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), releaseTimeout, cluster.ErrUnavailable)
	defer cancel()
	if err := m.lease.Release(ctx); err != nil && !errors.Is(err, cluster.ErrUnavailable) {
		return err
	}
	released.For(m.config.Agent).Broadcast(m.config.Cluster, struct{}{})
	return nil
}
