package erasure

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Day is the unit of RETENTION_DAYS.
const Day = 24 * time.Hour

// Retention drops the conversations that have grown too old. A zero time keeps all.
type Retention struct {
	Database store.Database
	// Agents has every agent of the installation.
	Agents []Term
	// Before is for the channels that have no agent.
	Before time.Time
	// Forget is called for a person whom no agent knows any more.
	Forget func(ctx context.Context, entity elizago.ID) error
}

// Term is how far back an agent remembers.
type Term struct {
	*Eraser
	Before time.Time
}

// Sweep returns how many messages it has dropped, of agents and of channels. An agent whose sweep fails holds up no other.
func (r Retention) Sweep(ctx context.Context) (dropped int, err error) {
	sweeps, channels, err := r.plan(ctx)
	if err == nil {
		err = r.dropFiles(ctx, sweeps, channels)
	}
	if err != nil {
		return 0, err
	}
	var lapsed []channelTerm
	for _, channel := range channels {
		count, isLapsed, err := r.sweepChannel(ctx, channel)
		if dropped += count; err != nil {
			return dropped, err
		} else if isLapsed {
			lapsed = append(lapsed, channel)
		}
	}
	for _, s := range sweeps {
		if !s.Before.IsZero() {
			err = errors.Join(err, s.run(ctx))
			dropped += s.dropped
		}
	}
	for _, channel := range lapsed {
		if failure := r.deleteChannel(ctx, channel); failure != nil {
			return dropped, errors.Join(err, failure)
		}
	}
	return dropped, err
}

type channelTerm struct {
	store.Channel
	before time.Time
	agents []Term
}

func (r Retention) plan(ctx context.Context) (sweeps []*sweep, channels []channelTerm, err error) {
	for _, term := range r.Agents {
		tasks, err := term.data.Tasks(ctx, elizago.TaskQuery{})
		if err != nil {
			return nil, nil, err
		}
		s := &sweep{Term: term, retention: r, needed: idSet{}}
		for _, task := range tasks {
			for _, source := range sourcesOf(task) {
				s.needed[source] = true
			}
		}
		sweeps = append(sweeps, s)
	}
	err = eachChannel(ctx, r.Database, func(channel store.Channel) error {
		// It keeps a message for as long as one of its agents does.
		c := channelTerm{Channel: channel, before: r.Before}
		for _, term := range r.Agents {
			if slices.Contains(channel.Participants, term.agent) || slices.Contains(channel.PastAgents, term.agent) {
				if c.agents = append(c.agents, term); len(c.agents) == 1 || term.Before.Before(c.before) {
					c.before = term.Before
				}
			}
		}
		if !c.before.IsZero() {
			channels = append(channels, c)
		}
		return nil
	})
	return sweeps, channels, err
}

// dropFiles deletes those that only old messages have. It comes first, as nothing else leads to them.
func (r Retention) dropFiles(ctx context.Context, sweeps []*sweep, channels []channelTerm) error {
	before := map[elizago.ID]time.Time{}
	for _, channel := range channels {
		before[channel.ID] = channel.before
	}
	type source struct {
		list  lister
		isOld func(elizago.Memory) bool
	}
	sources := []source{{channelMessages(r.Database), func(m elizago.Memory) bool { return m.CreatedAt.Before(before[m.RoomID]) }}}
	latest := r.Before
	for _, s := range sweeps {
		sources = append(sources, source{s.data.Memories, s.isOld})
		if s.Before.After(latest) {
			latest = s.Before
		}
	}
	files := fileSet{}
	for _, source := range sources {
		if err := files.mark(ctx, source.list, elizago.MemoryQuery{Before: latest}, source.isOld, true); err != nil {
			return err
		}
	}
	for i := 0; i < len(sources) && len(files) > 0; i++ {
		stays := func(m elizago.Memory) bool { return !sources[i].isOld(m) }
		if err := files.mark(ctx, sources[i].list, elizago.MemoryQuery{}, stays, false); err != nil {
			return err
		}
	}
	_, err := files.remove(ctx, r.Database.Uploads())
	return err
}

// inBatches repeats a step while there is more. It rests for as long as each took, which leaves the database to the turns.
func inBatches(ctx context.Context, step func() (more bool, err error)) error {
	for {
		began := time.Now()
		if more, err := step(); !more || err != nil {
			return err
		}
		select {
		case <-time.After(time.Since(began)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// sweepChannel drops its old messages, and reports whether the channel itself has lapsed. A group's is the operator's to delete.
func (r Retention) sweepChannel(ctx context.Context, c channelTerm) (dropped int, isLapsed bool, err error) {
	err = inBatches(ctx, func() (bool, error) {
		old, err := channelMessages(r.Database)(ctx, elizago.MemoryQuery{RoomID: c.ID, Before: c.before, OldestFirst: true, Limit: batchSize})
		if err != nil {
			return false, err
		}
		dropped += len(old)
		return len(old) == batchSize, r.Database.Channels().DeleteMessages(ctx, idsOf(old)...)
	})
	if err != nil || !c.Type.Direct() || dropped == 0 && !c.UpdatedAt.Before(c.before) {
		return dropped, false, err
	}
	isLapsed, err = r.isIdle(ctx, c)
	for i := 0; i < len(c.agents) && isLapsed && err == nil; i++ {
		err = c.agents[i].noteThinned(ctx, []elizago.ID{c.ID}) // Nobody may ever have written there.
	}
	return dropped, isLapsed, err
}

// isIdle reports whether a channel has neither a message nor a session in use.
func (r Retention) isIdle(ctx context.Context, c channelTerm) (bool, error) {
	left, err := channelMessages(r.Database)(ctx, elizago.MemoryQuery{RoomID: c.ID, Limit: 1})
	if len(left) > 0 || err != nil {
		return false, err
	}
	session, err := r.Database.Session(ctx, c.Session)
	return session.ExpiresAt.Before(time.Now()) || session.LastActivity.Before(c.before), ignoreGone(err)
}

// deleteChannel spares one that an agent may yet write to: it has kept its room, or its store is out of reach.
func (r Retention) deleteChannel(ctx context.Context, c channelTerm) error {
	for _, term := range c.agents {
		if _, err := term.data.Room(ctx, c.ID); !errors.Is(err, elizago.ErrNotFound) || !term.IsInUse(ctx) {
			return ignoreGone(err)
		}
	}
	if isIdle, err := r.isIdle(ctx, c); !isIdle || err != nil { // Somebody may have come back meanwhile.
		return err
	}
	if err := errors.Join(r.Database.DeleteSession(ctx, c.Session), r.Database.Uploads().Delete(ctx, c.ID, uploads.Channels)); err != nil {
		return err
	}
	return r.Database.Channels().DeleteChannel(ctx, c.ID)
}

// sweep is one pass over an agent's data.
type sweep struct {
	Term
	retention Retention
	// needed are the messages that tasks were drawn from. A reminder lapses without its own.
	needed  idSet
	dropped int
}

func (s *sweep) isOld(m elizago.Memory) bool { return m.CreatedAt.Before(s.Before) && !s.needed[m.ID] }

func (s *sweep) run(ctx context.Context) error {
	// The runs first, or each batch of messages would look through their traces.
	err := inBatches(ctx, func() (bool, error) {
		runs, err := s.journal.FindRuns(ctx, store.RunScope{Before: s.Before, Limit: batchSize})
		if err != nil {
			return false, err
		}
		return len(runs) == batchSize, s.journal.DeleteRuns(ctx, runs)
	})
	if err == nil {
		err = s.dropApprovals(ctx)
	}
	// What was drawn from a message goes with it. The other tables have what names no message.
	for _, table := range []elizago.Table{elizago.TableMessages, store.TableUndelivered, elizago.TableFacts, elizago.TableResults, elizago.TableSummaries} {
		if err == nil {
			err = s.dropOld(ctx, table)
		}
	}
	if err != nil {
		return err
	}
	return s.vacate(ctx)
}

func (s *sweep) dropApprovals(ctx context.Context) error {
	approvals, err := s.journal.Approvals(ctx, store.ApprovalQuery{})
	for _, approval := range approvals {
		if err == nil && approval.CreatedAt.Before(s.Before) && approval.ExpiresAt.Before(time.Now()) {
			err = s.journal.DeleteApprovals(ctx, store.ApprovalQuery{ID: approval.ID})
		}
	}
	return err
}

func (s *sweep) dropOld(ctx context.Context, table elizago.Table) error {
	query := elizago.MemoryQuery{Table: table, Before: s.Before, OldestFirst: true, Limit: batchSize}
	return inBatches(ctx, func() (bool, error) {
		old, err := s.data.Memories(ctx, query)
		more := len(old) == batchSize
		old = slices.DeleteFunc(old, func(m elizago.Memory) bool {
			// A fact outside any conversation is something that the agent was given to know.
			stays := !s.isOld(m) || m.RoomID == "" || m.RoomID == s.agent && table == elizago.TableFacts
			if stays {
				query.Offset++
			}
			return stays
		})
		if err != nil || len(old) == 0 {
			return more, err
		}
		return more, s.drop(ctx, old)
	})
}

func (s *sweep) drop(ctx context.Context, old []elizago.Memory) error {
	var gone reach
	for _, m := range old {
		gone.add(m)
		if m.Table == elizago.TableMessages {
			s.dropped++
		}
	}
	if err := s.noteThinned(ctx, slices.Collect(maps.Keys(gone.rooms))); err != nil {
		return err
	}
	if err := s.dropMessages(ctx, old); err != nil {
		return err
	}
	return errors.Join(s.forgetCopies(ctx, gone), s.forgetTraces(ctx, gone))
}
