package erasure

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/store"
)

func (h *Holdings) eraseFromAgents(ctx context.Context, counts *Counts) error {
	for _, a := range h.agents {
		// The traces go first, while something leads to them, and again last, as a turn that begins meanwhile reads what is left.
		for _, step := range []func(context.Context, *agentHoldings, *Counts) error{
			h.eraseWork, h.eraseTraces, h.eraseFromSharedRooms, h.eraseMemories, h.eraseRuns, h.eraseFromCache,
			h.eraseSupplied, h.eraseFromWorlds, h.erasePrivateRooms, h.eraseTraces, h.eraseMentioningTraces,
		} {
			if err := step(ctx, a, counts); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Holdings) eraseEntities(ctx context.Context, counts *Counts) error {
	for _, a := range h.agents {
		counts.Entities += len(a.entities)
		for _, id := range h.IDs {
			if err := a.data.DeleteEntity(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *agentHoldings) privateRooms() (ids []elizago.ID) {
	for _, room := range a.rooms {
		if room.isPrivate() {
			ids = append(ids, room.ID)
		}
	}
	return ids
}

// eraseWork deletes tasks and requests for approval, so that none of them falls due.
func (h *Holdings) eraseWork(ctx context.Context, a *agentHoldings, counts *Counts) error {
	tasks, err := a.data.Tasks(ctx, elizago.TaskQuery{})
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if h.is(task.EntityID) || a.private[task.RoomID] || slices.ContainsFunc(sourcesOf(task), func(id elizago.ID) bool { return h.theirs[id] }) {
			counts.Tasks++
			err = a.visible.DeleteTask(ctx, task.ID)
		} else if h.withoutNames().scrub(task.Metadata) {
			err = ignoreGone(a.atomic().UpdateTask(ctx, task.ID, existing(func(task *elizago.Task) { h.withoutNames().scrub(task.Metadata) })))
		}
		if err != nil {
			return err
		}
	}
	for _, approval := range a.approvals {
		counts.Approvals++
		if err := a.journal.DeleteApprovals(ctx, store.ApprovalQuery{ID: approval.ID}); err != nil {
			return err
		}
	}
	return nil
}

func (e *Eraser) atomic() elizago.AtomicStore { return store.Atomic(e.data, e.db.Cluster(), e.agent) }

// eraseTraces deletes those of the rooms that the person shared, and of the people who were there, whose prompts may recall them.
func (h *Holdings) eraseTraces(ctx context.Context, a *agentHoldings, _ *Counts) error {
	rooms, others := idSet{}, idSet{}
	for _, run := range a.runs { // These are known even if the store is out of reach.
		rooms[run.RoomID] = true
	}
	for _, room := range a.rooms {
		rooms[room.ID] = true
		maps.Copy(others, room.others)
	}
	maps.DeleteFunc(rooms, func(id elizago.ID, _ bool) bool { return a.private[id] }) // There the runs go whole.
	scope := store.TraceScope{Rooms: slices.Collect(maps.Keys(rooms)), People: slices.Collect(maps.Keys(others))}
	scope.Everywhere = slices.ContainsFunc(a.memories, func(m elizago.Memory) bool {
		return !slices.Contains(roomTables, m.Table) && m.Table != elizago.TableDocuments && m.Table != elizago.TableLimitedKnowledge
	})
	return a.journal.ForgetTraces(ctx, scope)
}

// minMarkBytes is the shortest name that traces are searched for. A shorter one is part of too many words.
const minMarkBytes = 5

// eraseMentioningTraces finds the rest. Any prompt may name those who have a role. A stranger's name may be any word, and is not looked for.
func (h *Holdings) eraseMentioningTraces(ctx context.Context, a *agentHoldings, _ *Counts) error {
	if a.isEmpty() {
		return nil
	}
	var marks []string
	for _, id := range h.IDs {
		marks = append(marks, string(id))
	}
	for _, name := range h.Names {
		if a.hadRole && len(name) >= minMarkBytes {
			marks = append(marks, name)
		}
	}
	return a.journal.ForgetTraces(ctx, store.TraceScope{Texts: marks})
}

func (h *Holdings) eraseFromSharedRooms(ctx context.Context, a *agentHoldings, _ *Counts) error {
	for _, room := range a.rooms {
		if room.isPrivate() {
			continue
		}
		for _, id := range room.naming {
			m, err := a.data.Memory(ctx, id)
			if err == nil && h.unname(&m) {
				err = a.visible.PutMemories(ctx, m)
			}
			if ignoreGone(err) != nil {
				return err
			}
		}
		if err := a.dropMessages(ctx, room.messages); err != nil {
			return err
		}
		err := a.atomic().UpdateRoom(ctx, room.ID, existing(func(room *elizago.Room) {
			room.Name = h.scrubText(room.Name)
			h.scrub(room.Metadata)
		}))
		if ignoreGone(err) != nil {
			return err
		}
	}
	return nil
}

// dropMessages deletes many, which are in order, with their files and all that was drawn from them. It emits no events.
func (e *Eraser) dropMessages(ctx context.Context, messages []elizago.Memory) error {
	// First, as nothing leads to these afterwards. Then again, for a reflection that was under way.
	if err := e.dropDerived(ctx, messages...); err != nil {
		return err
	}
	for _, message := range messages {
		if err := attachments.Forget(ctx, e.data, message, nil); err != nil {
			return err
		}
	}
	ids := idsOf(messages)
	slices.Reverse(ids) // Each reply before the message that leads to it.
	if err := deleteAll(ctx, e.data, ids); err != nil {
		return err
	}
	return e.dropDerived(ctx, messages...)
}

func (*Holdings) eraseMemories(ctx context.Context, a *agentHoldings, counts *Counts) error {
	counts.Memories += len(a.memories)
	return deleteAll(ctx, a.data, idsOf(a.memories))
}

func (h *Holdings) eraseRuns(ctx context.Context, a *agentHoldings, counts *Counts) error {
	runs, err := a.journal.FindRuns(ctx, store.RunScope{People: h.IDs, Rooms: a.privateRooms()})
	if err != nil {
		return err
	}
	// One that a stopped agent has left open may answer another agent's reply to them.
	open, err := a.journal.OpenRuns(ctx)
	if err != nil {
		return err
	}
	for _, run := range open {
		if m := run.Message; h.theirs[m.ID] && !h.is(m.EntityID) && !a.private[m.RoomID] {
			runs = append(runs, store.Run{ID: m.ID})
		}
	}
	counts.Runs += len(runs)
	return a.journal.DeleteRuns(ctx, runs)
}

// eraseSupplied deals with the details that the person has given about others. Those that were said before them stay theirs.
func (h *Holdings) eraseSupplied(ctx context.Context, a *agentHoldings, _ *Counts) error {
	supplied, err := h.supplied(ctx, a)
	for _, component := range supplied {
		switch {
		case err != nil, h.is(component.EntityID):
		case a.private[component.RoomID]:
			err = a.data.DeleteComponent(ctx, component.ID)
		default:
			component.SourceEntityID = ""
			err = a.data.PutComponent(ctx, component)
		}
	}
	return err
}

// supplied asks a plugin's store only about the people whom the person has met.
func (h *Holdings) supplied(ctx context.Context, a *agentHoldings) (supplied []elizago.EntityComponent, err error) {
	list, about := a.data.Components, idSet{}
	for _, room := range a.rooms {
		maps.Copy(about, room.others)
	}
	ids := slices.Collect(maps.Keys(about))
	if inspector, ok := a.data.(store.Inspector); ok {
		list, ids = inspector.ComponentsFrom, h.IDs
	}
	for _, id := range ids {
		found, err := list(ctx, id)
		if err != nil {
			return nil, err
		}
		supplied = append(supplied, found...)
	}
	return slices.DeleteFunc(supplied, func(c elizago.EntityComponent) bool { return !h.is(c.SourceEntityID) }), nil
}

// eraseFromWorlds takes away their roles, and their name from the worlds that they were in.
func (h *Holdings) eraseFromWorlds(ctx context.Context, a *agentHoldings, counts *Counts) error {
	visited := idSet{}
	for _, room := range a.rooms {
		visited[room.WorldID] = true
	}
	worlds, err := a.data.Worlds(ctx)
	a.hadRole = slices.ContainsFunc(worlds, func(world elizago.World) bool {
		return !a.private[world.ID] && slices.ContainsFunc(h.IDs, func(id elizago.ID) bool { return world.Role(id) != elizago.RoleNone })
	})
	if a.hadRole { // Now too, as a second try would not know of the role.
		err = h.eraseMentioningTraces(ctx, a, counts)
	}
	for _, world := range worlds {
		if err == nil && (visited[world.ID] && !a.private[world.ID] || h.withoutNames().scrub(world.Metadata)) {
			err = ignoreGone(a.atomic().UpdateWorld(ctx, world.ID, existing(func(world *elizago.World) {
				world.Name = h.scrubText(world.Name)
				h.scrub(world.Metadata)
			})))
		}
	}
	return err
}

func (*Holdings) erasePrivateRooms(ctx context.Context, a *agentHoldings, counts *Counts) error {
	rooms := a.privateRooms()
	tables, err := a.tables(ctx)
	if err := errors.Join(err, a.ForgetRooms(ctx, rooms)); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(together)
	memories := make([]int, len(rooms))
	for i, room := range rooms {
		group.Go(func() error {
			for _, table := range tables {
				count, err := elizago.DeleteMatching(ctx, a.data, elizago.MemoryQuery{Table: table, RoomID: room}, nil)
				if err != nil {
					return err
				} else if table != elizago.TableMessages {
					memories[i] += count
				}
			}
			return a.deleteRoom(ctx, room)
		})
	}
	err = group.Wait()
	for _, count := range memories {
		counts.Rooms, counts.Memories = counts.Rooms+1, counts.Memories+count
	}
	return err
}

// deleteRoom takes along the world that a direct conversation has to itself, under the room's own id.
func (e *Eraser) deleteRoom(ctx context.Context, id elizago.ID) error {
	rooms, err := e.data.Rooms(ctx, elizago.RoomQuery{WorldID: id})
	switch {
	case err != nil:
		return err
	case len(rooms) == 1 && rooms[0].ID == id:
		return e.data.DeleteWorld(ctx, id)
	}
	return e.data.DeleteRoom(ctx, id)
}

// DropIndexes empties this node's keyword indexes of all but the knowledge, since those notice a deletion only when a search meets it.
func (e *Eraser) DropIndexes(ctx context.Context) error {
	searcher, ok := e.data.(store.Searcher)
	if !ok {
		return nil
	}
	tables, err := e.tables(ctx)
	for _, table := range slices.Concat(tables, roomTables, []elizago.Table{elizago.TableDocuments, elizago.TableLimitedKnowledge}) {
		if table != elizago.TableKnowledge {
			searcher.Index(table).Drop()
		}
	}
	return err
}
