package erasure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/uploads"
)

// A room has no date, and an empty one may be new. So a room can go only if retention has taken something
// from it, or its channel has lapsed. Such a room is noted until it has gone or proved to be in use.

// tableThinned has those notes, in the common store. The EntityID of each is the agent.
const tableThinned elizago.Table = "thinned_rooms"

func (e *Eraser) noteID(room elizago.ID) elizago.ID {
	return elizago.ScopedID(e.agent, "thinned "+string(room))
}

// reflectionTask only marks the messages that reflection has yet to read, and is no reason to keep a room that has none.
const reflectionTask = "REFLECTION"

func (e *Eraser) noteThinned(ctx context.Context, rooms []elizago.ID) error {
	notes := make([]elizago.Memory, len(rooms))
	for i, room := range rooms {
		notes[i] = elizago.Memory{ID: e.noteID(room), Table: tableThinned, EntityID: e.agent, RoomID: room}
	}
	return e.db.Common().PutMemories(ctx, notes...)
}

// vacate deletes the noted rooms that are left with nothing, and the people who are left with nothing but those.
func (s *sweep) vacate(ctx context.Context) error {
	query := elizago.MemoryQuery{Table: tableThinned, EntityID: s.agent, OldestFirst: true, Limit: batchSize}
	var v *vacancy
	return inBatches(ctx, func() (more bool, err error) {
		notes, err := s.db.Common().Memories(ctx, query)
		if err == nil && len(notes) > 0 && v == nil {
			v, err = s.newVacancy(ctx)
		}
		if err != nil || len(notes) == 0 {
			return false, err
		}
		var settled []elizago.ID
		vacant := idSet{}
		for _, note := range notes {
			switch state, err := v.stateOf(ctx, note.RoomID); {
			case err != nil:
				return false, err
			case state == held:
				query.Offset++
			default:
				if settled = append(settled, note.ID); state == empty {
					vacant[note.RoomID] = true
				}
			}
		}
		if err := v.clear(ctx, vacant); err != nil {
			return false, err
		}
		return len(notes) == batchSize, s.db.Common().DeleteMemories(ctx, settled...)
	})
}

// vacancy tells what is left with nothing.
type vacancy struct {
	*sweep
	tables []elizago.Table
	// withRole has the people who have one, in any world.
	withRole idSet
}

func (s *sweep) newVacancy(ctx context.Context) (*vacancy, error) {
	tables, err := s.tables(ctx)
	worlds, unread := s.data.Worlds(ctx)
	v := &vacancy{s, tables, idSet{}}
	for _, world := range worlds {
		roles, _ := world.Metadata["roles"].(map[string]any)
		for id := range roles {
			if world.Role(elizago.ID(id)) != elizago.RoleNone {
				v.withRole[elizago.ID(id)] = true
			}
		}
		ownership, _ := world.Metadata["ownership"].(map[string]any)
		owner, _ := ownership["ownerId"].(string)
		v.withRole[elizago.ID(owner)] = true
	}
	return v, errors.Join(err, unread)
}

type roomState int

const (
	// inUse rooms have messages, and are noted again when those grow old.
	inUse roomState = iota
	// held rooms have something that retention never takes.
	held
	empty
)

func (v *vacancy) stateOf(ctx context.Context, room elizago.ID) (roomState, error) {
	if talks, err := v.talks(ctx, room); talks || err != nil || room == v.agent {
		return inUse, err
	}
	if has, err := v.hasAny(ctx, elizago.MemoryQuery{RoomID: room}, elizago.TaskQuery{RoomID: room}); has || err != nil {
		return held, err
	}
	participants, err := v.data.Participants(ctx, room)
	world, noWorld := v.data.World(ctx, room)
	// The world of a direct room would go with it.
	if slices.ContainsFunc(participants, func(p elizago.Participant) bool {
		return p.Attention != "" || world.Role(p.EntityID) != elizago.RoleNone
	}) {
		return held, nil
	}
	return empty, errors.Join(err, ignoreGone(noWorld))
}

// talks reports whether a room has a message, or is about to.
func (v *vacancy) talks(ctx context.Context, room elizago.ID) (bool, error) {
	// In this order, as a message is waiting until after it is stored.
	waiting, err := v.journal.Waiting(ctx, room)
	stored, unread := v.data.Memories(ctx, elizago.MemoryQuery{RoomID: room, Limit: 1, OldestFirst: true})
	return len(waiting)+len(stored) > 0, errors.Join(err, unread)
}

// hasAny reports whether there is such a task, or such a memory besides messages.
func (v *vacancy) hasAny(ctx context.Context, memories elizago.MemoryQuery, tasks elizago.TaskQuery) (bool, error) {
	memories.Limit = 1
	for _, memories.Table = range v.tables {
		if memories.Table != elizago.TableMessages {
			if found, err := v.data.Memories(ctx, memories); len(found) > 0 || err != nil {
				return true, err
			}
		}
	}
	found, err := v.data.Tasks(ctx, tasks)
	return slices.ContainsFunc(found, func(task elizago.Task) bool { return task.Name != reflectionTask }), err
}

// clear deletes empty rooms, each after the people who have nothing else. It looks once more, as somebody may just have come back.
func (v *vacancy) clear(ctx context.Context, rooms idSet) error {
	gone := idSet{}
	for room := range rooms {
		participants, err := v.data.Participants(ctx, room)
		talks, unread := v.talks(ctx, room)
		if err := errors.Join(err, unread); err != nil {
			return err
		} else if talks {
			continue
		}
		for _, participant := range participants {
			if isGone, err := v.leave(ctx, room, participant.EntityID); err != nil {
				return err
			} else if isGone {
				gone[participant.EntityID] = true
			}
		}
		if err := v.deleteRoom(ctx, room); err != nil {
			return err
		}
		gone[room] = true
	}
	return v.dropCached(ctx, gone)
}

// leave deletes what a person has told of themselves in a room, and the person too if that was all.
func (v *vacancy) leave(ctx context.Context, room, person elizago.ID) (isGone bool, err error) {
	if slices.ContainsFunc(v.retention.Agents, func(t Term) bool { return t.agent == person }) {
		return false, nil
	}
	components, err := v.data.Components(ctx, person)
	stays := v.withRole[person]
	for _, component := range components {
		if component.RoomID != room || component.SourceEntityID == "" { // It was not told here.
			stays = true
		} else if err == nil {
			err = v.data.DeleteComponent(ctx, component.ID)
		}
	}
	if stays || err != nil {
		return false, err
	}
	rooms, err := v.data.Rooms(ctx, elizago.RoomQuery{EntityID: person})
	relationships, unread := v.data.Relationships(ctx, person)
	if len(rooms) > 1 || len(relationships) > 0 || errors.Join(err, unread) != nil {
		return false, errors.Join(err, unread)
	}
	if has, err := v.hasAny(ctx, elizago.MemoryQuery{EntityID: person}, elizago.TaskQuery{EntityID: person}); has || err != nil {
		return false, err
	}
	if err := v.retention.forgetUnlessKnown(ctx, person, v.Eraser); err != nil {
		return false, err
	}
	return true, v.data.DeleteEntity(ctx, person)
}

// forgetUnlessKnown deletes what the installation has of a person whom one agent is about to forget, unless another knows them.
func (r Retention) forgetUnlessKnown(ctx context.Context, person elizago.ID, forgetting *Eraser) error {
	for _, term := range r.Agents {
		if _, err := term.data.Entity(ctx, person); term.Eraser != forgetting && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
	}
	if _, err := elizago.ParseID(string(person)); err == nil {
		if err := dropUnsent(ctx, r.Database.Uploads(), person); err != nil {
			return err
		}
	}
	return r.Forget(ctx, person)
}

// dropUnsent deletes a person's uploads, but for a new one, which a message may be about to attach.
func dropUnsent(ctx context.Context, files uploads.Store, person elizago.ID) error {
	keys, err := files.List(ctx, uploads.People, person)
	for _, key := range keys {
		file, err := files.Open(ctx, key)
		if err != nil {
			return ignoreGone(err)
		}
		if err := file.Close(); err != nil || time.Since(file.Modified) < Day {
			return err
		}
	}
	if err != nil || len(keys) == 0 {
		return err
	}
	return files.Delete(ctx, person, uploads.People)
}
