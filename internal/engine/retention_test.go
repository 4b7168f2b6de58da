package engine_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestRetentionGoesOnWhileAnAgentIsStopped(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["RETENTION_DAYS"], f.character.Settings = "30", map[string]any{"RETENTION_DAYS": 1}
		f.start()
		for room, age := range map[elizago.ID]time.Duration{home.ID: 25 * time.Hour, elsewhere.ID: 23*time.Hour + time.Minute, group.ID: 23*time.Hour + time.Minute} {
			said := elizago.Memory{ID: room, RoomID: room, EntityID: user.ID, Content: elizago.Content{Text: "Hello"}, CreatedAt: time.Now().Add(-age)}
			must(t, f.Store().PutMemories(t.Context(), said))
		}
		var stopped atomic.Bool
		defer f.data.Retain(engine.Keeper{
			Running: func(elizago.ID) (*engine.Agent, bool) { return f.Agent, !stopped.Load() }, Env: func() settings.Environment { return f.env }, Logger: f.Logger(),
		}).Stop()
		synctest.Wait()
		if len(f.conversation(home)) != 0 || len(f.conversation(elsewhere)) != 1 {
			t.Errorf("at the start, %q and %q are left", f.conversation(home), f.conversation(elsewhere))
		}

		stopped.Store(true)
		must(t, f.Stop(t.Context()))
		time.Sleep(time.Hour + time.Second)
		synctest.Wait()
		if _, err := f.Store().Entity(t.Context(), user.ID); !errors.Is(err, elizago.ErrNotFound) {
			t.Errorf("an hour later, the person is still there: %v", err)
		}
	})
}

func TestABadRetentionStopsTheStart(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		for _, value := range []string{"-1", "30d", "0.5"} {
			f.env["RETENTION_DAYS"] = value
			if err := f.load(); err == nil || !strings.Contains(err.Error(), "RETENTION_DAYS must be a whole number of days") {
				t.Errorf("%s: %v", value, err)
			}
		}
	})
}
