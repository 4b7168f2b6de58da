package hub_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlite"
)

// ownStore is a plugin that brings a store, which knows nothing of channels.
func ownStore(t *testing.T) elizago.Plugin {
	db := must(sqlite.Open(t.Context(), t.TempDir(), 1))
	t.Cleanup(func() { _ = db.Close() })
	return elizago.Plugin{Name: "archive", OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) {
		return archive{db.Common()}, nil
	}}
}

type archive struct{ elizago.Store }

func (a archive) PutMemories(_ context.Context, memories ...elizago.Memory) error {
	return a.Store.PutMemories(context.Background(), memories...)
}

// eachStore runs a test with Ada on the built-in store, and on a plugin's.
func eachStore(t *testing.T, test func(f *fixture, builtIn bool)) {
	t.Parallel()
	t.Run("built in", func(t *testing.T) { test(open(t, t.TempDir(), nil), true) })
	t.Run("plugin's", func(t *testing.T) { test(open(t, t.TempDir(), nil, ownStore(t)), false) })
}

func TestChangesReachAnAgentThatIsStopped(t *testing.T) {
	eachStore(t, func(f *fixture, builtIn bool) {
		ctx, reader := f.Context(), elizago.NewID()
		edited, cleared, deleted := f.channel(sam, ada, reader), f.session(), f.channel(sam, ada)
		for _, channel := range []store.Channel{edited, cleared, deleted} {
			f.say(channel, "say:one")
			f.learn(ada, channel, "Keeps a walrus")
		}
		reply := f.say(edited, "say:two").Replies[0]
		f.check(f.hub.RemoveParticipant(ctx, deleted.ID, ada))

		f.check(f.host.Fleet.StopAgent(ctx, ada))
		f.want(f.history(cleared), "say:one", "Ada says one")
		must(f.hub.EditMessage(ctx, hub.MessageID(edited.ID, "say:one"), func(m *elizago.Memory) { m.Content.Text = "Edited" }))
		f.check(f.hub.DeleteMessage(ctx, edited, reply.ID))
		f.check(f.hub.RemoveParticipant(ctx, edited.ID, reader))
		f.check(f.hub.Clear(ctx, cleared.ID))
		f.check(f.hub.DeleteChannel(ctx, deleted.ID))

		wantFollowed := func() {
			admin := must(f.host.Admin(ctx, ada))
			f.want(f.remembered(ada, edited, elizago.TableMessages), "Edited", "Ada says one", "say:two")
			_, left := admin.Store().Participant(ctx, edited.ID, reader)
			_, room := admin.Store().Room(ctx, deleted.ID)
			gone := []error{left, room}
			for _, channel := range []store.Channel{cleared, deleted} {
				f.want(f.remembered(ada, channel, elizago.TableMessages))
				f.want(f.remembered(ada, channel, elizago.TableFacts))
				_, trace := admin.Trace(ctx, hub.MessageID(channel.ID, "say:one"))
				gone = append(gone, trace)
			}
			for i, err := range gone {
				if !errors.Is(err, elizago.ErrNotFound) {
					f.Errorf("read %d of what is gone gave %v", i, err)
				}
			}
		}
		if builtIn {
			wantFollowed()
		}
		must(f.host.Fleet.StartAgent(ctx, ada))
		wantFollowed()

		// The next start must not clear the room again.
		f.say(cleared, "say:three")
		f.check(f.host.Fleet.StopAgent(ctx, ada))
		must(f.host.Fleet.StartAgent(ctx, ada))
		f.want(f.remembered(ada, cleared, elizago.TableMessages), "say:three", "Ada says three")
		f.want(f.history(cleared), "say:three", "Ada says three")
	})
}

func TestAStoppedAgentAnswersNoMessageThatWasDeleted(t *testing.T) {
	f := start(t)
	channel := f.session()
	first := f.hold(channel, "one")
	second := must(f.send(channel, "say:two"))
	f.check(f.host.Fleet.StopAgent(f.Context(), ada))
	f.check(f.hub.DeleteMessage(f.Context(), channel, first.Message().ID))
	must(f.host.Fleet.StartAgent(f.Context(), ada))
	f.agent(ada).Drain()
	f.want(f.history(channel), second.Message().Content.Text, "Ada says two")
	f.want(f.remembered(ada, channel, elizago.TableMessages), "say:two", "Ada says two")
}

func TestAnEditOfAWaitingMessageReachesTheAgent(t *testing.T) {
	start(t).eachKind(func(f *fixture, channel store.Channel) {
		f.hold(channel, "one")
		waiting := must(f.send(channel, "say:wrong")).Message().ID
		must(f.hub.EditMessage(f.Context(), waiting, func(m *elizago.Memory) { m.Content.Text = "Right" }))
		f.model.release()
		var own elizago.Memory
		// It follows the turn's end, and nothing announces it.
		for deadline := time.Now().Add(time.Minute); own.Content.Text != "Right" && time.Now().Before(deadline); {
			own, _ = f.agent(ada).Store().Memory(f.Context(), waiting)
		}
		f.want(texts([]elizago.Memory{own, must(f.hub.Message(f.Context(), waiting))}), "Right", "Right")
	})
}

func TestAChannelCannotClearARoomThatOnlyHasItsID(t *testing.T) {
	f := start(t)
	channel := must(f.hub.EnsureChannel(f.Context(), store.Channel{ID: ada, Participants: []elizago.ID{ada}}))
	f.learn(ada, channel, "Her own")
	f.check(f.hub.Clear(f.Context(), channel.ID))
	f.check(f.host.Fleet.StopAgent(f.Context(), ada))
	f.check(f.hub.DeleteChannel(f.Context(), channel.ID))
	f.want(f.remembered(ada, channel, elizago.TableFacts), "Her own")
}

func TestASessionOfFormat1InAPluginsStoreMovesAtItsAgentsStart(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir(), nil, ownStore(t))
	ctx, channel := f.Context(), store.Channel{ID: elizago.NewID(), Type: elizago.RoomDM}
	f.check(hub.Join(ctx, f.agent(ada), channel, elizago.Entity{ID: sam}))
	f.check(f.agent(ada).Store().PutMemories(ctx, message(channel, "From before")))
	f.check(f.host.Fleet.StopAgent(ctx, ada))
	f.check(f.host.Data.Common().PutRoom(ctx, elizago.Room{ID: channel.ID, Metadata: map[string]any{"id": channel.ID, "keeper": ada}}))

	f.check(store.UpgradeChannels(ctx, f.host.Data.Database))
	f.want(f.history(channel))
	must(f.host.Fleet.StartAgent(ctx, ada))
	f.want(f.history(channel), "From before")
}
