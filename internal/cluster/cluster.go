// Package cluster is what the nodes of an installation do together: broadcast messages, and
// hold locks. With SQLite there is one node, which is [Alone].
package cluster

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// ErrUnavailable means that a node is cut off from the database, and will mend that itself.
var ErrUnavailable = errors.New("the database is out of reach; try again shortly")

// Cluster is one node's view of the others.
type Cluster interface {
	// Join waits until the node is a member. The context that it returns ends, with
	// [ErrUnavailable], when the others may take over the node's work.
	Join(ctx context.Context) (membership context.Context, err error)
	// Available reports whether the node is a member, and reached the database just now.
	Available() bool
	// HasPeers reports whether there are other nodes.
	HasPeers() bool

	// Lock waits until nobody holds the name, on any node.
	Lock(ctx context.Context, name string) (unlock func(), err error)

	// Broadcast, BroadcastAndWait and Subscribe carry a [Topic].
	Broadcast(topic string, message []byte)
	BroadcastAndWait(ctx context.Context, topic string, message []byte)
	Subscribe(topic string, handle func(message []byte)) (stop func())
}

// Topic is a kind of message for the other nodes. A node's messages arrive in order, and at
// most once. Keep the truth in the database, and read it again on [Resync].
type Topic[T any] string

// Resync is delivered when a node has gone, or messages may have been lost.
const Resync Topic[struct{}] = "resync"

// For returns the topic of the same kind that one agent has to itself.
func (t Topic[T]) For(agent elizago.ID) Topic[T] { return t + Topic[T](" "+agent) }

// Broadcast sends a message, and does not wait.
func (t Topic[T]) Broadcast(c Cluster, message T) {
	if c.HasPeers() {
		if doc, err := jsonx.Marshal(message); err == nil {
			c.Broadcast(string(t), doc)
		}
	}
}

// BroadcastAndWait sends a message, and waits until each node has handled it or has gone.
func (t Topic[T]) BroadcastAndWait(ctx context.Context, c Cluster, message T) {
	if doc, err := jsonx.Marshal(message); err == nil {
		c.BroadcastAndWait(ctx, string(t), doc)
	}
}

// Subscribe has handle called for each message of another node. Handle may block only on a
// topic that is sent with BroadcastAndWait, as all other messages share one goroutine.
func (t Topic[T]) Subscribe(c Cluster, handle func(T)) (stop func()) {
	return c.Subscribe(string(t), func(doc []byte) {
		var message T
		if jsonx.Unmarshal(doc, &message) == nil {
			handle(message)
		}
	})
}

// Alone is the cluster of a node that has its database to itself. The zero value is ready.
type Alone struct{ Locks }

// Join implements [Cluster].
func (*Alone) Join(context.Context) (context.Context, error) { return context.Background(), nil }

// Available implements [Cluster].
func (*Alone) Available() bool { return true }

// HasPeers implements [Cluster].
func (*Alone) HasPeers() bool { return false }

// Broadcast implements [Cluster].
func (*Alone) Broadcast(string, []byte) {}

// BroadcastAndWait implements [Cluster].
func (*Alone) BroadcastAndWait(context.Context, string, []byte) {}

// Subscribe implements [Cluster].
func (*Alone) Subscribe(string, func([]byte)) func() { return func() {} }
