package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/store"
)

// What only a running agent can do when a person is erased. Package erasure does the rest.

// Erasures returns the people whose erasure an agent has yet to follow.
func (in *Installation) Erasures(ctx context.Context, agent elizago.ID) (erasure.Queue, error) {
	builtIn, _, err := in.OpenAgent(ctx, agent)
	return erasure.Queue{Agent: agent, BuiltIn: builtIn, Keys: in.keys}, err
}

// Halt cancels a person's turns, and this node's evaluators for them and turns in which agents answer
// each other in their rooms. It waits for those, and reports whether there were turns.
func (a *Agent) Halt(ctx context.Context, identities []elizago.ID) (halted bool, err error) {
	open, err := a.journal.OpenRuns(ctx)
	if err != nil {
		return false, err
	}
	for _, run := range open {
		if slices.Contains(identities, run.Message.EntityID) && a.scheduler.Find(run.Message.ID) == nil {
			a.scheduler.InRoom(run.Message.RoomID) // From now on this node follows it.
		}
	}
	runs := slices.DeleteFunc(a.scheduler.Here(), func(r *schedule.Run) bool {
		isThere := func(id elizago.ID) bool {
			_, err := a.store.Participant(ctx, r.Room.ID, id)
			return err == nil
		}
		message := r.Incoming.Message
		return !slices.Contains(identities, message.EntityID) && (message.Content.Source != store.AgentSource || !slices.ContainsFunc(identities, isThere))
	})
	for _, r := range runs {
		r.Cancel()
	}
	for _, r := range runs {
		if _, err := r.Wait(ctx); err != nil && !errors.Is(err, elizago.ErrStopped) {
			return true, err
		}
	}
	a.evaluations.cancel(identities)
	return len(runs) > 0, nil
}

// AnnounceErasure tells the plugins, and returns their failures.
func (a *Agent) AnnounceErasure(ctx context.Context, identities []elizago.ID) error {
	var errs []error
	for _, id := range identities {
		entity, _ := a.store.Entity(ctx, id) // It is gone if the agent was stopped at the time.
		entity.ID = id
		errs = append(errs, a.Emit(ctx, elizago.Event{Type: elizago.EventEntityErased, Entity: entity}))
	}
	return errors.Join(errs...)
}

// eraseQueued brings a plugin's store up to date, before anything else reads it.
func (s startup) eraseQueued(ctx context.Context) error {
	a := s.agent
	if !a.admin.HasPluginStore() {
		return nil
	}
	return s.eachQueued(ctx, func(_ erasure.Queue, identities []elizago.ID) error { return a.admin.ErasePerson(ctx, identities) })
}

// announceQueued leaves a person in the queue if a plugin fails.
func (s startup) announceQueued(ctx context.Context) {
	err := s.eachQueued(ctx, func(queue erasure.Queue, identities []elizago.ID) error {
		if err := s.agent.AnnounceErasure(ctx, identities); err != nil {
			return err
		}
		return queue.Remove(ctx, identities)
	})
	if err != nil {
		s.agent.logger.Warn("a plugin may still have a person's data; it is asked again at the next start", "error", err)
	}
}

func (s startup) eachQueued(ctx context.Context, follow func(erasure.Queue, []elizago.ID) error) error {
	queue, err := s.agent.installation.Erasures(ctx, s.agent.id)
	var people [][]elizago.ID
	if err == nil {
		people, err = queue.List(ctx)
	}
	for _, identities := range people {
		err = errors.Join(err, follow(queue, identities))
	}
	if err != nil {
		return fmt.Errorf("following an erasure: %w", err)
	}
	return nil
}
