package people

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/tokens"
)

// What the other nodes are told before an erasure, and after it.
const (
	erasing cluster.Topic[notice]   = "erasing"
	erased  cluster.Topic[struct{}] = "erased"
)

type notice struct {
	Identities []elizago.ID `json:"identities"`
	// Reached are the agents that run on the node that erases.
	Reached []elizago.ID `json:"reached"`
}

// dataRoutes export and erase.
type dataRoutes struct {
	*api.Host
	hub  erasure.Hub
	gate *tokens.Gate
}

func newDataRoutes(host *api.Host, hub erasure.Hub, gate *tokens.Gate) dataRoutes {
	r := dataRoutes{host, hub, gate}
	follow := func(err error) {
		if err != nil {
			host.Logger.Warn("this node could not follow an erasure; repeat it", "error", err)
		}
	}
	erasing.Subscribe(host.Data.Cluster(), func(n notice) { follow(r.prepare(context.Background(), n)) })
	erased.Subscribe(host.Data.Cluster(), func(struct{}) { follow(r.clearMemory(context.Background())) })
	return r
}

// holder is the input of a route that names somebody of whom anything is held.
type holder struct {
	Given  string `path:"personId"`
	person erasure.Person
}

func (in *holder) Resolve(ctx context.Context, h *api.Host) error {
	entity, err := find(ctx, h, in.Given)
	if failure := api.Explain(err); err != nil && failure.Status == http.StatusNotFound {
		// The directory cannot see into a plugin's store, or find somebody who has only a file.
		entity = elizago.PersonID(in.Given)
		if holdings, unread := findHoldings(ctx, h, erasure.Person{IDs: []elizago.ID{entity}}); unread != nil || !holdings.IsEmpty() {
			err = unread
		}
	}
	if err != nil {
		return err
	}
	described, err := h.Data.People().Describe(ctx, entity)
	agents, unread := h.Data.Agents(ctx)
	if err := errors.Join(err, unread); err != nil {
		return err
	}
	for _, identity := range described.Identities {
		in.person.IDs = append(in.person.IDs, identity.ID)
		if identity.UserID != string(identity.ID) {
			in.person.Names = append(in.person.Names, identity.UserID)
		}
	}
	for _, agent := range agents {
		ids, err := h.Data.People().Identities(ctx, agent.ID, entity)
		if err != nil {
			return err
		}
		in.person.IDs = append(in.person.IDs, ids...)
	}
	slices.Sort(in.person.IDs)
	in.person.IDs = slices.Compact(in.person.IDs)
	return nil
}

// erasers has those of all agents. One that runs with a plugin's store has a second, if it has ever run without.
func erasers(ctx context.Context, h *api.Host) (all []*erasure.Eraser, err error) {
	agents, err := h.Data.Agents(ctx)
	for _, record := range agents {
		builtIn, err := h.Data.Admin(ctx, record.ID)
		if err != nil {
			return nil, err
		}
		agent, running := h.Fleet.Agent(record.ID)
		if running {
			all = append(all, agent.Admin().Eraser)
		}
		if !running || agent.Admin().HasPluginStore() && builtIn.IsInUse(ctx) {
			all = append(all, builtIn.Eraser)
		}
	}
	return all, err
}

func findHoldings(ctx context.Context, h *api.Host, person erasure.Person) (*erasure.Holdings, error) {
	agents, err := erasers(ctx, h)
	if err != nil {
		return nil, err
	}
	return erasure.Find(ctx, h.Data, person, agents)
}

// Erasure is the outcome of one.
type Erasure struct {
	Erased erasure.Counts `json:"erased"`
	// Pending are the agents that are stopped, or have a plugin that failed.
	Pending []elizago.ID `json:"pendingAgentIds" jsonschema:"the agents whose plugins, and a store that one of those brings, follow at their next start"`
}

// erase goes on if its client leaves. The identities go last, so one that fails can be repeated.
func (r dataRoutes) erase(ctx context.Context, in holder) (out Erasure, err error) {
	ctx, nodes, ids := context.WithoutCancel(ctx), r.Data.Cluster(), in.person.IDs
	unlock, err := nodes.Lock(ctx, "erasure "+string(ids[0]))
	if err != nil {
		return out, err
	}
	defer unlock()
	for _, id := range ids { // First, so that they add nothing meanwhile.
		if _, err := r.gate.Revoke(ctx, id); err != nil {
			return out, err
		}
	}
	if err := r.eachQueue(ctx, func(queue erasure.Queue) error { return queue.Add(ctx, ids) }); err != nil {
		return out, err
	}
	n := notice{ids, api.Map(r.Fleet.Running(), (*engine.Agent).AgentID)}
	if err := r.prepare(ctx, n); err != nil {
		return out, err
	}
	erasing.BroadcastAndWait(ctx, nodes, n)

	if err := r.Data.Usage().Anonymize(ctx, ids...); err != nil {
		return out, err
	}
	holdings, err := findHoldings(ctx, r.Host, in.person)
	if err != nil {
		return out, err
	}
	if out.Erased, err = holdings.Erase(ctx, r.hub); err != nil {
		return out, err
	}
	if err := r.Data.People().Forget(ctx, ids...); err != nil {
		return out, err
	}
	erased.BroadcastAndWait(ctx, nodes, struct{}{})
	if err := errors.Join(r.clearMemory(ctx), r.Data.Purge(ctx)); err != nil {
		return out, err
	}
	r.Logger.Info("erased a person", "messages", out.Erased.Messages, "files", out.Erased.Files)
	out.Pending = []elizago.ID{}
	return out, r.eachQueue(ctx, func(queue erasure.Queue) error {
		queued, err := queue.List(ctx)
		if slices.ContainsFunc(queued, func(other []elizago.ID) bool { return slices.Equal(other, ids) }) {
			out.Pending = append(out.Pending, queue.Agent)
		}
		return err
	})
}

func (r dataRoutes) eachQueue(ctx context.Context, visit func(erasure.Queue) error) error {
	agents, err := r.Data.Agents(ctx)
	for i := 0; i < len(agents) && err == nil; i++ {
		var queue erasure.Queue
		if queue, err = r.Data.Erasures(ctx, agents[i].ID); err == nil {
			err = visit(queue)
		}
	}
	return err
}

// maxHalts ends the chase after somebody who goes on writing.
const maxHalts = 8

// prepare ends this node's work for a person, and tells its agents' plugins.
func (r dataRoutes) prepare(ctx context.Context, n notice) error {
	// A turn that replies starts those of other agents.
	for i, busy := 0, true; busy && i < maxHalts; i++ {
		busy = false
		for _, agent := range r.Fleet.Running() {
			halted, err := agent.Halt(ctx, n.Identities)
			if busy = busy || halted; err != nil {
				return err
			}
		}
	}
	for _, agent := range r.Fleet.Running() {
		failure := agent.AnnounceErasure(ctx, n.Identities)
		if agent.Admin().HasPluginStore() && !slices.Contains(n.Reached, agent.AgentID()) {
			failure = errors.Join(failure, agent.Admin().ErasePerson(ctx, n.Identities))
		}
		queue, err := r.Data.Erasures(ctx, agent.AgentID())
		if failure != nil {
			agent.Logger().Warn("a plugin may still have a person's data; it is asked again at the next start", "error", failure)
		} else if err == nil {
			err = queue.Remove(ctx, n.Identities)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// clearMemory empties what this node keeps of everybody's words. Any line of the log may quote them.
func (r dataRoutes) clearMemory(ctx context.Context) error {
	r.Logbook.Clear()
	agents, err := erasers(ctx, r.Host)
	for _, agent := range agents {
		err = errors.Join(err, agent.DropIndexes(ctx))
	}
	return err
}
