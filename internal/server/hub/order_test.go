package hub_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
)

// overtake starts work, and gives it the chance to end first. Work that waits for the caller, as
// it should, sends no signal, so the chance has a limit. The outcome does not depend on its length.
func overtake(result chan<- error, work func() error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		result <- work()
	}()
	select {
	case <-done:
	case <-time.After(300 * time.Millisecond):
	}
}

// watchedStore calls beforePut with each memory that it is about to store.
type watchedStore struct {
	elizago.Store
	beforePut func(elizago.Memory)
}

func (s watchedStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	for _, memory := range memories {
		s.beforePut(memory)
	}
	return s.Store.PutMemories(ctx, memories...)
}

func TestAnEditDoesNotBringBackADeletedMessage(t *testing.T) {
	t.Parallel()
	var f *fixture
	deleted, plugin := make(chan error, 1), ownStore(t)
	data := must(plugin.OpenStore(t.Context(), nil))
	plugin.OpenStore = func(context.Context, elizago.Runtime) (elizago.Store, error) {
		return watchedStore{data, func(m elizago.Memory) {
			if m.Content.Text == "Edited" {
				overtake(deleted, func() error {
					return f.hub.DeleteMessage(t.Context(), must(f.hub.Channel(t.Context(), m.RoomID)), m.ID)
				})
			}
		}}, nil
	}
	f = open(t, t.TempDir(), nil, plugin)
	channel := f.channel(sam, ada)
	reply := f.say(channel, "say:one").Replies[0]
	must(f.hub.EditMessage(t.Context(), reply.ID, func(m *elizago.Memory) { m.Content.Text = "Edited" }))
	f.check(<-deleted)
	f.want(f.remembered(ada, channel, elizago.TableMessages), "say:one")
}

func TestADeletionWaitsUntilAllAgentsHaveTheMessage(t *testing.T) {
	f := start(t)
	channel, deleted := f.channel(sam, ada, bob), make(chan error, 1)
	posted, _, err := f.hub.Post(f.Context(), hub.Post{Channel: channel, Message: message(channel, "Oops"), Announce: func(b hub.Broadcast, _ bool) {
		overtake(deleted, func() error { return f.hub.DeleteMessage(f.Context(), channel, b.ID) })
	}})
	f.check(err)
	f.check(<-deleted)
	for _, id := range []elizago.ID{ada, bob} {
		f.agent(id).Drain()
		if _, err := f.agent(id).Store().Memory(f.Context(), posted.ID); err == nil {
			t.Errorf("%s remembers the deleted message", f.agent(id).Character().Name)
		}
	}
}

func TestPublishingOverAMessageReachesItsCopies(t *testing.T) {
	f := start(t)
	channel := f.channel(sam, ada)
	reply := f.say(channel, "say:one").Replies[0]
	reply.Content.Text = "Replaced"
	f.check(f.hub.Publish(f.Context(), channel, reply))
	f.want(f.remembered(ada, channel, elizago.TableMessages), "say:one", "Replaced")
}

func TestPublishingInASessionReplacesNoOtherMemory(t *testing.T) {
	f := start(t)
	other, session := f.channel(sam, ada), f.session()
	fact, clash := message(other, "Keeps a walrus"), message(session, "Hello")
	fact.Table, clash.ID = elizago.TableFacts, fact.ID
	f.check(f.agent(ada).Store().PutMemories(f.Context(), fact))
	f.wantStatus(f.hub.Publish(f.Context(), session, clash), http.StatusConflict)
	f.want(f.remembered(ada, other, elizago.TableFacts), "Keeps a walrus")
	f.want(f.history(session))
}
