package fleet

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// member is one agent of the installation, running or not. Whoever starts, stops,
// changes or deletes it holds its lock.
type member struct {
	sync.Mutex
	id elizago.ID
	// rank is its place among the running agents.
	rank    int
	removed bool
	// running is nil for an agent that is not. Reading it needs no lock, so it waits for no start.
	running atomic.Pointer[instance]

	// The roster's lock guards these. Failure is the error of the latest start.
	name    string
	failure error
}

// roster knows the members, and which of them run. It is safe for concurrent use,
// and never waits for an agent to start or stop.
type roster struct {
	mu       sync.RWMutex
	members  map[elizago.ID]*member
	lastRank int
	// agents are the running ones, and ranks has the rank of each, ascending.
	// A change replaces agents, so that readers can keep it.
	agents []*engine.Agent
	ranks  []int
}

// add returns the member for a character, new or not, and gives it the character's name.
func (r *roster) add(c elizago.Character) *member {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := cmp.Or(r.members[c.AgentID()], r.newMember(c))
	m.name, r.members[m.id] = c.Name, m
	return m
}

// addNew returns a new member, locked, or nil if there is one with that id.
func (r *roster) addNew(c elizago.Character) (*member, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.members[c.AgentID()] != nil {
		return nil, nil
	} else if len(r.members) >= maxAgents {
		return nil, ErrFull
	}
	m := r.newMember(c)
	m.Lock() // Nobody else has it yet.
	r.members[m.id] = m
	return m, nil
}

func (r *roster) newMember(c elizago.Character) *member {
	r.lastRank++
	return &member{id: c.AgentID(), name: c.Name, rank: r.lastRank}
}

// putFirst ranks agents that do not run yet ahead of all others, in this order.
func (r *roster) putFirst(members []*member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastRank += len(members)
	for i, m := range members {
		m.rank = i - r.lastRank
	}
}

// remove needs the member's lock.
func (r *roster) remove(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m.removed = true
	delete(r.members, m.id)
}

// find returns nil for an id that no agent has.
func (r *roster) find(id elizago.ID) *member {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.members[id]
}

func (r *roster) list() []*member {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.members))
}

// characters returns the ids and names of all agents.
func (r *roster) characters() (all []elizago.Character) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, m := range r.members {
		all = append(all, elizago.Character{ID: m.id, Name: m.name})
	}
	return all
}

func (r *roster) runningAgents() []*engine.Agent {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.agents
}

// setRunning makes running the member's instance, or leaves it with none for nil.
func (r *roster) setRunning(m *member, running *instance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m.running.Store(running)
	agents := slices.Clone(r.agents)
	at, taken := slices.BinarySearch(r.ranks, m.rank)
	if taken {
		agents, r.ranks = slices.Delete(agents, at, at+1), slices.Delete(r.ranks, at, at+1)
	}
	if running != nil {
		agents, r.ranks = slices.Insert(agents, at, running.agent), slices.Insert(r.ranks, at, m.rank)
	}
	r.agents = slices.Clip(agents)
}

// noteStart keeps the error of a start that has left the agent stopped.
func (r *roster) noteStart(m *member, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.running.Load() != nil {
		failure = nil
	}
	m.failure = failure
}

func (r *roster) condition(id elizago.ID) (Condition, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	m := r.members[id]
	if m == nil {
		return Condition{}, ErrNoAgent
	} else if running := m.running.Load(); running != nil {
		return Condition{Agent: running.agent, Children: running.children}, nil
	}
	return Condition{Failure: m.failure}, nil
}
