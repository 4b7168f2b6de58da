package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// startsAtOnce keeps many agents from missing their deadlines by starting all together.
const startsAtOnce = 32

// defaultDeleted is a key in the common cache, set while the default agent is deleted.
const defaultDeleted = "fleet/default-deleted"

// launch starts a process's first agents. It lasts for one call, and has the records as they were stored before it.
type launch struct {
	*Fleet
	stored map[elizago.ID]Record
}

// attempt is how the start of one agent went.
type attempt struct {
	Record
	err error
}

// Launch starts the agents of the command line, and those that were started over the API.
// One that fails is logged, unless none runs and the remedy is not to be had over the API.
func (f *Fleet) Launch(ctx context.Context, frontEnd FrontEnd) error {
	if err := f.resume(ctx); err != nil {
		return err
	}
	l, records, err := f.newLaunch(ctx, frontEnd)
	if err != nil {
		return err
	}
	named, err := l.startNamed(ctx)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(records, func(r Record) bool {
		return r.notes.Desired != started || slices.ContainsFunc(named, func(a attempt) bool { return a.Character.AgentID() == r.Character.AgentID() })
	})
	var fatal []error
	for i, a := range slices.Concat(named, l.startAll(ctx, others)) {
		if a.err != nil && len(f.Running()) == 0 && i < len(named) && a.notes.Origin != nil && !a.notes.Changed {
			fatal = append(fatal, a.err)
		} else if a.err != nil {
			f.logger.Error("an agent did not start", "error", a.err)
		}
	}
	if len(fatal) > 0 {
		return errors.Join(fatal...)
	}
	if f.config.isShared() {
		f.follower.run()
	}
	f.retain()
	return f.noteNamed(ctx)
}

func (f *Fleet) retain() {
	f.retention.Store(f.installation.Retain(engine.Keeper{Running: f.Agent, Env: f.Env, Logger: f.logger}))
}

// LaunchOne starts the first agent of the command line, and no other. If that names none, it is the first that Launch would start.
func (f *Fleet) LaunchOne(ctx context.Context, frontEnd FrontEnd) (*engine.Agent, error) {
	first := f.config.Blueprints[0]
	namesNone := first.Default && len(f.config.Plugins) == 0
	if namesNone {
		if err := f.resume(ctx); err != nil {
			return nil, err
		}
	}
	l, records, err := f.newLaunch(ctx, frontEnd)
	if err != nil {
		return nil, err
	}
	f.starter.sole = true
	var named []attempt
	if at := slices.IndexFunc(records, func(r Record) bool { return r.notes.Desired == started }); namesNone && at >= 0 && !l.wantsDefault(ctx, first) {
		named = l.startAll(ctx, records[at:at+1])
	} else if named, err = l.startNamed(ctx); err != nil {
		return nil, err
	}
	if named[0].err == nil {
		f.retain()
	}
	agent, _ := f.Agent(named[0].Character.AgentID())
	return agent, named[0].err
}

func (f *Fleet) newLaunch(ctx context.Context, frontEnd FrontEnd) (launch, []Record, error) {
	f.starter.frontEnd = frontEnd
	l := launch{Fleet: f, stored: map[elizago.ID]Record{}}
	records, err := f.Records(ctx)
	for _, r := range records {
		l.stored[f.roster.add(r.Character).id] = r
	}
	return l, records, err
}

// startNamed starts the blueprints, or the agents of the project that the default agent was to load.
func (l launch) startNamed(ctx context.Context) ([]attempt, error) {
	first, blueprints := l.config.Blueprints[0], l.config.Blueprints
	if !first.isImplicit() {
		return l.startBlueprints(ctx, blueprints)
	}
	var (
		attempts []attempt
		cause    error
	)
	if l.starter.sole || !first.Default || l.wantsDefault(ctx, first) {
		if attempts, cause = l.startBlueprints(ctx, blueprints); cause != nil {
			return nil, cause
		}
		cause = attempts[0].err
	} else if children, err := l.starter.loadChildren(ctx, instance{character: first.Character, granted: first.Character, setup: l.starter.setup.Load()}); err == nil {
		children.Close() // They were started only to learn whether they are a project.
	} else {
		cause = err
	}
	project, isProject := errors.AsType[projectError](cause)
	switch {
	case isProject && len(l.config.Plugins) > 0:
	case attempts == nil:
		return nil, cause
	default:
		return attempts, nil
	}
	blueprints, err := ProjectBlueprints(l.config.Plugins[0], project.characters)
	if err != nil {
		return nil, err
	}
	l.starter.configure(l.config.Env, l.config.Plugins[1:])
	return l.startBlueprints(ctx, blueprints)
}

func (l launch) wantsDefault(ctx context.Context, b Blueprint) bool {
	id := b.Character.AgentID()
	stored, exists := l.stored[id]
	if r, _, _ := b.over(stored); !r.isDefault() || r.notes.Desired != "" {
		return r.notes.Desired == started
	}
	common := l.installation.Common()
	if _, err := common.Cache(ctx, defaultDeleted); err != nil {
		return true
	}
	if len(l.stored) > 1 || len(l.stored) == 1 && !exists {
		return false
	}
	_ = common.DeleteCache(ctx, defaultDeleted) // The agent's own start reports a disk that fails.
	return true
}

func (l launch) startBlueprints(ctx context.Context, blueprints []Blueprint) (_ []attempt, err error) {
	if l.starter.sole {
		blueprints = blueprints[:1]
	}
	l.named = blueprints
	members, records := make([]*member, len(blueprints)), make([]Record, len(blueprints))
	for i, b := range blueprints {
		if records[i], err = l.recordOf(ctx, b); err != nil {
			return nil, err
		}
		members[i] = l.roster.add(records[i].Character)
	}
	l.roster.putFirst(members)
	attempts := l.startAll(ctx, records)
	// Also one that failed is saved, so that it can be mended over the API.
	for i, a := range attempts {
		stored, exists := l.stored[a.Character.AgentID()]
		if _, isProject := errors.AsType[projectError](a.err); isProject && !exists {
			l.roster.remove(members[i])
		} else if !isProject && !jsonx.Same(a.notes, stored.notes) {
			attempts[i].err = errors.Join(a.err, l.saveNamed(ctx, blueprints[i], a.Record))
		}
	}
	return attempts, nil
}

// recordOf returns the record with which a blueprint's agent starts, and tells the operator what is not as its file says.
func (l launch) recordOf(ctx context.Context, b Blueprint) (Record, error) {
	stored, exists := l.stored[b.Character.AgentID()]
	if !exists {
		if _, err := l.Record(ctx, b.Character.AgentID()); err != nil && !errors.Is(err, ErrNoAgent) {
			return Record{}, fmt.Errorf("the stored %s is left as it is: %w", b.Character.Name, err)
		}
		l.warnIfRenamed(b)
	}
	r, err := l.merged(b, stored)
	if r.notes.Changed {
		l.logger.Info("the agent keeps what was set over the API", "agent", r.Character.Name)
	}
	// To name an agent is to start it, unless this node joins others on which it has been stopped.
	if r.notes.Desired == stopped && !l.starter.sole && !l.installation.Cluster().HasPeers() {
		r.notes.Desired = ""
	}
	return r, err
}

// merged is [Blueprint.over], and logs what was overruled.
func (f *Fleet) merged(b Blueprint, stored Record) (Record, error) {
	r, overruled, err := b.over(stored)
	if len(overruled) > 0 {
		f.logger.Warn("where the character's file has changed, it replaces what was set over the API", "agent", b.Character.Name, "at", strings.Join(overruled, ", "))
	}
	return r, err
}

// warnIfRenamed is for a blueprint whose id no agent has yet.
func (l launch) warnIfRenamed(b Blueprint) {
	var latest Record
	for id, r := range l.stored {
		isNamed := slices.ContainsFunc(l.named, func(other Blueprint) bool { return other.Character.AgentID() == id })
		if !isNamed && b.replaces(r.notes.Origin) && r.UpdatedAt.After(latest.UpdatedAt) {
			latest = r
		}
	}
	if latest.managed {
		l.logger.Warn(fmt.Sprintf("%s is a new agent with no memories, as a new name or id makes another agent. To go on as %s under this name, set the character's id to %s, and start again",
			b.Character.Name, latest.Character.Name, latest.Character.AgentID()), "in", cmp.Or(b.File, b.Character.Dir))
	}
}

// saveNamed saves the record with which a blueprint's agent has started, with any change that another node has made meanwhile.
func (l launch) saveNamed(ctx context.Context, b Blueprint, r Record) error {
	id := b.Character.AgentID()
	unlock, err := l.follower.lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	now, err := l.Record(ctx, id)
	if before := l.stored[id]; err == nil && now.managed && (!jsonx.Same(now.notes, before.notes) || !jsonx.Same(now.Character, before.Character)) {
		r, err = l.merged(b, now)
	}
	if err != nil && !errors.Is(err, ErrNoAgent) {
		return err
	}
	return l.save(ctx, r)
}

func (l launch) startAll(ctx context.Context, records []Record) []attempt {
	attempts, slots := make([]attempt, len(records)), make(chan struct{}, startsAtOnce)
	var group sync.WaitGroup
	for i, r := range records {
		attempts[i].Record = r
		if r.notes.Desired == stopped && !l.starter.sole {
			continue
		}
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			attempts[i].err = l.start(ctx, l.roster.add(r.Character), r, nil)
		})
	}
	group.Wait()
	return attempts
}
