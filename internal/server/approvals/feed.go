package approvals

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
)

// maxBacklog is how many events may wait for a stream before it is ended.
const maxBacklog = 1024

// Feed passes each new request and each decision on to those who follow them, on every node.
type Feed struct {
	nodes     cluster.Cluster
	followers sync.Map // *func(api.ApprovalView) → nil
	closed    chan struct{}
}

// changes reach the followers on the other nodes.
const changes cluster.Topic[api.ApprovalView] = "approval"

// NewFeed returns one that nobody follows yet.
func NewFeed(nodes cluster.Cluster) *Feed {
	f := &Feed{nodes: nodes, closed: make(chan struct{})}
	changes.Subscribe(nodes, f.pass)
	return f
}

// Publish handles [elizago.EventApprovalChanged].
func (f *Feed) Publish(_ context.Context, rt elizago.Runtime, event elizago.Event) error {
	if event.RunID == "" { // A plugin made it up.
		return nil
	}
	view := api.ViewApproval(rt.AgentID(), *event.Approval)
	f.pass(view)
	changes.Broadcast(f.nodes, view)
	return nil
}

func (f *Feed) pass(view api.ApprovalView) {
	for receive := range f.followers.Range {
		(*receive.(*func(api.ApprovalView)))(view)
	}
}

// Follow calls receive, which must not block, until stop is called.
func (f *Feed) Follow(receive func(api.ApprovalView)) (stop func()) {
	f.followers.Store(&receive, nil)
	return func() { f.followers.Delete(&receive) }
}

// Close ends the streams.
func (f *Feed) Close() { close(f.closed) }

func (r routes) follow(w http.ResponseWriter, request *http.Request, _ api.None) error {
	backlog := make(chan api.ApprovalView, maxBacklog)
	following, giveUp := context.WithCancel(request.Context())
	defer giveUp()
	// Following comes before listing, so that a request is sent twice rather than never.
	defer r.feed.Follow(func(view api.ApprovalView) {
		select {
		case backlog <- view:
		default:
			giveUp()
		}
	})()
	pending, err := r.list(request.Context(), listInput{})
	if err != nil {
		return err
	}
	events := api.StartEvents(w)
	events.SendText(": following")
	for _, view := range slices.Backward(pending.Approvals) {
		events.Send(api.ApprovalEvent, view)
	}
	for {
		select {
		case view := <-backlog:
			events.Send(api.ApprovalEvent, view)
		case <-time.After(api.KeepAlive):
			events.SendText(": following")
		case <-r.feed.closed:
			return nil
		case <-following.Done():
			return nil
		}
	}
}
