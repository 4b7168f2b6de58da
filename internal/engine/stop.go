package engine

import (
	"context"
	"errors"
	"time"

	"github.com/elizago/elizago"
)

// Drain returns once no turn is queued and the evaluators have caught up.
func (a *Agent) Drain() {
	a.scheduler.Drain()
	a.evaluations.Drain()
}

// Stop refuses new messages, finishes the accepted ones, and stops the services
// in reverse order. Turns that outlast ctx stay open in the journal, and are
// answered at the next start. Later calls wait for the first and return nil.
func (a *Agent) Stop(ctx context.Context) (err error) {
	a.stopOnce.Do(func() {
		a.stopping.Store(true)
		giveUp := context.AfterFunc(ctx, func() { a.abandon(elizago.ErrStopped) })
		defer giveUp()
		a.approvals.Stop()
		a.scheduler.Close()
		a.evaluations.close()
		a.abandon(elizago.ErrStopped)
		a.leader.stop()

		err = a.registry.stopServices(context.WithoutCancel(ctx), a.registry.snapshot().entries)
		if err := a.meter.Flush(context.WithoutCancel(ctx)); err != nil {
			a.logger.Warn("the last model calls are not in the ledger yet", "error", err)
		}
		if a.pluginStore != nil {
			err = errors.Join(err, a.pluginStore.Close())
		}
		err = a.redactor.Error(errors.Join(err, a.scheduler.Release(ctx)))
	})
	return err
}

// Done is closed once the agent runs no more turns.
func (a *Agent) Done() <-chan struct{} { return a.life.Done() }

// Lost returns a context that ends if the agent has had to stop by itself, as it does when its
// node has been cut off. Whoever started it should then call Stop, and start it again.
func (a *Agent) Lost() context.Context { return a.scheduler.Lost() }

// hasEnded reports whether turns are now left for the next start, or for another node.
func (a *Agent) hasEnded() bool { return !a.scheduler.Held() || a.life.Err() != nil }

// maxHandoverWait ends the wait of two agents that restart while they write to each other.
const maxHandoverWait = 2 * time.Minute

// handover holds back the messages that arrive while an agent restarts.
type handover struct {
	done chan struct{}
	to   *Agent
}

// HandOver says that the agent is about to be stopped in order to be started again.
// Messages that it would refuse then wait, and go to the agent that is given to
// finish. If that is nil they are refused.
func (a *Agent) HandOver() (finish func(to *Agent)) {
	h := &handover{done: make(chan struct{})}
	a.handover.Store(h)
	return func(to *Agent) {
		h.to = to
		close(h.done)
	}
}

// successor waits for the agent that takes over, if one will. The handover may be nil.
func (h *handover) successor(ctx context.Context, caller scope) *Agent {
	// The agent's own plugins cannot wait, as the handover waits for them to stop.
	if h == nil || caller.plugin != nil || caller.run != nil {
		return nil
	}
	select {
	case <-h.done:
		return h.to
	case <-ctx.Done():
	case <-time.After(maxHandoverWait):
	}
	return nil
}
