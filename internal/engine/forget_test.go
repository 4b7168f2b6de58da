package engine_test

import (
	"errors"
	"testing"

	"github.com/elizago/elizago"
)

func TestClearingReachesEveryTableAndBatch(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		const each = 300
		var memories []elizago.Memory
		for range each {
			for _, table := range []elizago.Table{elizago.TableMessages, "a plugin's own"} {
				memories = append(memories, elizago.Memory{ID: elizago.NewID(), Table: table, RoomID: home.ID}, elizago.Memory{ID: elizago.NewID(), Table: table})
			}
		}
		equal(t, f.Store().PutMemories(t.Context(), memories...), nil)
		if _, err := f.Admin().ClearRooms(t.Context(), ""); err == nil {
			t.Error("no room was taken for every room")
		}
		cleared := func(count int, err error) int {
			equal(t, err, nil)
			return count
		}
		equal(t, cleared(f.Admin().ClearRooms(t.Context(), home.ID)), 2*each)
		equal(t, cleared(f.Admin().ClearMemories(t.Context())), 2*each)
		equal(t, cleared(f.Admin().ClearMemories(t.Context())), 0)
	})
}

func TestAStoppedAgentForgetsToo(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		asked := message(home, "My code is 4711")
		f.model.will(say("Noted."))
		f.wait(f.submit(asked))
		must(t, f.Stop(t.Context()))

		admin, err := f.data.Admin(t.Context(), f.AgentID())
		must(t, err)
		_, err = admin.Trace(t.Context(), asked.Message.ID)
		must(t, err)
		_, err = admin.ClearRooms(t.Context(), home.ID)
		must(t, err)
		if _, err = admin.Trace(t.Context(), asked.Message.ID); !errors.Is(err, elizago.ErrNotFound) {
			t.Errorf("the trace is still there: %v", err)
		}
		if _, err = f.data.Admin(t.Context(), elizago.NewID()); !errors.Is(err, elizago.ErrNotFound) {
			t.Errorf("an unknown agent was opened: %v", err)
		}
		f.start()
		equal(t, len(f.conversation(home)), 0)
	})
}
