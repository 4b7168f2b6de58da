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

// News passes each new request and each decision on to those who follow them.
type News struct {
	nodes     cluster.Cluster
	followers sync.Map // *func(api.ApprovalView) → nil
	closed    chan struct{}
}

// changes reach the followers on the other nodes.
const changes cluster.Topic[api.ApprovalView] = "approval"

// NewNews returns news that nobody follows yet.
func NewNews(nodes cluster.Cluster) *News {
	n := &News{nodes: nodes, closed: make(chan struct{})}
	changes.Subscribe(nodes, n.pass)
	return n
}

// Publish handles [elizago.EventApprovalChanged].
func (n *News) Publish(_ context.Context, rt elizago.Runtime, event elizago.Event) error {
	if event.RunID == "" { // A plugin made it up.
		return nil
	}
	view := api.ViewApproval(rt.AgentID(), *event.Approval)
	n.pass(view)
	changes.Broadcast(n.nodes, view)
	return nil
}

func (n *News) pass(view api.ApprovalView) {
	for hear := range n.followers.Range {
		(*hear.(*func(api.ApprovalView)))(view)
	}
}

// Follow calls hear, which must not block, until stop is called.
func (n *News) Follow(hear func(api.ApprovalView)) (stop func()) {
	n.followers.Store(&hear, nil)
	return func() { n.followers.Delete(&hear) }
}

// Close ends the streams.
func (n *News) Close() { close(n.closed) }

func (r routes) follow(w http.ResponseWriter, request *http.Request, _ api.None) error {
	backlog, overrun := make(chan api.ApprovalView, maxBacklog), make(chan struct{})
	giveUp := sync.OnceFunc(func() { close(overrun) })
	// Following comes before listing, so that a request is heard twice rather than never.
	defer r.news.Follow(func(view api.ApprovalView) {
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
		case <-overrun:
			return nil
		case <-r.news.closed:
			return nil
		case <-request.Context().Done():
			return nil
		}
	}
}
