package engine

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/platform/settings"
)

const (
	retentionSetting = "RETENTION_DAYS"
	maxRetentionDays = 36_500
	sweepInterval    = time.Hour
)

// RetentionDays reads how long conversations are kept. It is 0 for ever.
func RetentionDays(get func(name string) elizago.Setting) (int, error) {
	setting := get(retentionSetting)
	days, err := settings.Between(setting, 0, 0, maxRetentionDays)
	if err != nil {
		return 0, fmt.Errorf("setting %s must be a whole number of days up to %d, or 0 to keep all, not %q", retentionSetting, maxRetentionDays, setting.String())
	}
	return days, nil
}

// Keeper is whoever runs an installation's agents, as [Installation.Retain] needs it.
type Keeper struct {
	// Running finds an agent that runs in this process.
	Running func(elizago.ID) (*Agent, bool)
	// Env returns the environment in which the others would run. If it is nil, they keep all.
	Env    func() settings.Environment
	Logger *slog.Logger
}

// Sweeper applies the retention in the background.
type Sweeper struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Stop returns once a sweep that is under way has ended.
func (s *Sweeper) Stop() {
	s.cancel()
	s.running.Wait()
}

// Retain drops what has outlived RETENTION_DAYS: now, and then every hour.
func (in *Installation) Retain(keeper Keeper) *Sweeper {
	ctx, cancel := context.WithCancel(context.Background())
	sweeper := &Sweeper{cancel: cancel}
	sweeper.running.Go(func() {
		for ctx.Err() == nil {
			dropped, err := in.sweep(ctx, keeper)
			if err != nil && ctx.Err() == nil {
				keeper.Logger.Warn("old conversations could not be dropped, and will be tried again in an hour", "error", err)
			} else if dropped > 0 {
				keeper.Logger.Info("dropped old conversations", "messages", dropped)
			}
			select {
			case <-time.After(sweepInterval):
			case <-ctx.Done():
			}
		}
	})
	return sweeper
}

func (in *Installation) sweep(ctx context.Context, keeper Keeper) (int, error) {
	retention, err := in.retention(ctx, keeper)
	if err != nil || retention.Before.IsZero() && !slices.ContainsFunc(retention.Agents, func(t erasure.Term) bool { return !t.Before.IsZero() }) {
		return 0, err
	}
	unlock, err := in.Cluster().Lock(ctx, "retention") // The next node finds nothing left.
	if err != nil {
		return 0, err
	}
	defer unlock()
	return retention.Sweep(ctx)
}

// retention reads how far back each agent remembers.
func (in *Installation) retention(ctx context.Context, keeper Keeper) (erasure.Retention, error) {
	retention, now := erasure.Retention{Database: in.Database, Forget: in.forgetLapsed}, time.Now()
	ago := func(days int, err error) time.Time {
		if err != nil {
			keeper.Logger.Warn("a stopped agent keeps its old conversations", "error", err)
		}
		if days == 0 {
			return time.Time{}
		}
		return now.Add(-time.Duration(days) * erasure.Day)
	}
	if keeper.Env != nil {
		retention.Before = ago(RetentionDays(keeper.Env().Get))
	}
	records, err := in.Agents(ctx)
	for _, record := range records {
		if agent, ok := keeper.Running(record.ID); ok {
			retention.Agents = append(retention.Agents, erasure.Term{Eraser: agent.admin.Eraser, Before: ago(agent.limits.retentionDays, nil)})
			continue
		}
		admin, err := in.Admin(ctx, record.ID)
		if err != nil {
			return retention, err
		}
		term := erasure.Term{Eraser: admin.Eraser}
		if character, _, err := DecryptRecord(in.keys, record); err == nil && keeper.Env != nil {
			term.Before = ago(RetentionDays(settings.New(character, keeper.Env()).Get))
		}
		retention.Agents = append(retention.Agents, term)
	}
	return retention, err
}

// forgetLapsed is for an identity that no agent knows any more. Its links stay for as long as one of the person's others is known.
func (in *Installation) forgetLapsed(ctx context.Context, entity elizago.ID) error {
	person, err := in.people.Describe(ctx, entity)
	if err != nil {
		return err
	}
	var ids []elizago.ID
	for _, identity := range person.Identities {
		if identity.ID != entity && len(identity.AgentIDs) > 0 {
			return nil
		}
		ids = append(ids, identity.ID)
	}
	if err := in.usage.Anonymize(ctx, append(ids, entity)...); err != nil {
		return err
	}
	return in.people.Forget(ctx, ids...)
}
