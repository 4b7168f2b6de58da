package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// seat is what an agent needs when other nodes may run it too. One of them leads: it runs
// the singleton services and the embedding. See line.go for the turns, and news.go for what
// the nodes tell each other.
type seat struct {
	store.Lease
	leads   atomic.Bool
	waiters waiters

	// unsettled asks tend to look again.
	unsettled chan struct{}
	tending   sync.WaitGroup
	// lost ends if the agent has had to stop by itself.
	lost context.Context
	lose context.CancelCauseFunc
	// undo ends the subscriptions.
	undo []func()
}

// takeSeat does nothing for a journal that one node has to itself.
func (a *Agent) takeSeat(ctx context.Context, sole bool) error {
	journal, shared := a.journal.(store.SharedJournal)
	if !shared {
		return nil
	}
	taken, err := journal.AcquireLease(ctx, store.LeaseTerms{Pinned: slices.ContainsFunc(a.plugins, pinsTurns), Sole: sole})
	if err != nil {
		return err
	}
	s := &seat{Lease: taken, unsettled: make(chan struct{}, 1)}
	s.lost, s.lose = context.WithCancelCause(context.Background())
	a.seat.Store(s)
	unwatch := context.AfterFunc(s.Context(), func() { a.giveUp(cluster.ErrUnavailable) })
	s.undo = append(a.listen(s), func() { unwatch() })
	leads, err := s.Lead(ctx)
	s.leads.Store(leads)
	return err
}

// pinsTurns reports whether a plugin's turns may need a service that runs on only one node.
func pinsTurns(plugin elizago.Plugin) bool {
	return slices.ContainsFunc(plugin.Services, func(s elizago.Service) bool { return s.Singleton && !s.Background })
}

func (a *Agent) leads() bool {
	s := a.seat.Load()
	return s == nil || s.leads.Load()
}

// Lost returns a context that ends if the agent has to stop by itself, as it does when its node
// has been cut off. Whoever started it should then call Stop, and start it again.
func (a *Agent) Lost() context.Context {
	if s := a.seat.Load(); s != nil {
		return s.lost
	}
	return context.Background()
}

func (a *Agent) giveUp(cause error) {
	a.stopping.Store(true)
	a.abandon(elizago.ErrStopped)
	a.seat.Load().lose(cause)
}

// hasEnded is true at once in a process that wakes after its lease has lapsed.
func (a *Agent) hasEnded() bool {
	if s := a.seat.Load(); s != nil && !s.Held() {
		a.giveUp(cluster.ErrUnavailable)
	}
	return a.life.Err() != nil
}

func (s *seat) unsettle() {
	select {
	case s.unsettled <- struct{}{}:
	default:
	}
}

// tend takes on what other nodes have left, until the agent's end.
func (a *Agent) tend(s *seat) {
	for err := s.Serve(a.life); ; err = a.takeOver(s) {
		if err != nil && !a.hasEnded() {
			a.giveUp(a.redactor.Error(err))
		}
		select {
		case <-s.unsettled:
		case <-a.life.Done():
			return
		}
	}
}

func (a *Agent) takeOver(s *seat) error {
	if !s.leads.Load() {
		if leads, err := s.Lead(a.life); err != nil {
			return err
		} else if leads {
			if err := a.beginLeading(s); err != nil {
				return err
			}
		}
	}
	a.announce(a.life, elizago.Event{Type: elizago.EventTaskChanged, Data: map[string]any{"all": true}})
	a.index.Wake()
	a.expireApprovals()
	s.waiters.wakeAll()
	return a.adopt(s)
}

// beginLeading starts the singleton services, whose plugins then hear once more that the agent is ready.
func (a *Agent) beginLeading(s *seat) error {
	a.logger.Info("this node now runs the agent's singleton services")
	s.leads.Store(true)
	singletons := slices.DeleteFunc(slices.Clone(a.registry.snapshot().entries), func(e *entry) bool {
		service, ok := e.component.(elizago.Service)
		return !ok || !service.Singleton
	})
	if err := a.startServices(a.life, singletons); err != nil {
		return fmt.Errorf("taking over from another node: %w", err)
	}
	handlers := slices.DeleteFunc(slices.Clone(a.registry.snapshot().handlers[elizago.EventAgentReady]), func(h registered[elizago.EventHandler]) bool {
		return !slices.ContainsFunc(singletons, func(e *entry) bool { return e.plugin == h.plugin })
	})
	if err := a.emitTo(a.life, handlers, elizago.Event{Type: elizago.EventAgentReady}, a.limits.event); err != nil {
		a.warn("event", string(elizago.EventAgentReady), err)
	}
	a.index.Start()
	return s.Serve(a.life)
}

// leaveTimeout keeps a database that is down from holding up a stop. The seat then goes with its node.
const leaveTimeout = 5 * time.Second

// leave gives up the seat, once nothing of the agent runs.
func (a *Agent) leave(ctx context.Context, s *seat) error {
	for _, undo := range s.undo {
		undo()
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), leaveTimeout, cluster.ErrUnavailable)
	defer cancel()
	if err := s.Release(ctx); err != nil && !errors.Is(err, cluster.ErrUnavailable) {
		return err
	}
	vacated.of(a).Broadcast(a.cluster, struct{}{})
	return nil
}
