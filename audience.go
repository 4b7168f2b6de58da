package elizago

import (
	"context"
	"slices"
)

// Audience is who may read the agent's answer to a speaker, and so decides what a prompt may hold.
//
// There is one rule. In a room that holds only the speaker and the agent, what the speaker
// took part in may be used. In any other room, only what was said in that room.
// All of a person's identities are one speaker.
type Audience struct {
	Speaker ID `json:"speaker"`
	// Identities are the speaker's, as [Runtime.Identities] lists them. [AudienceOf] gives at least the speaker.
	Identities []ID `json:"identities,omitempty"`
	Room       Room `json:"room"`
	// Private says that nobody but the speaker and the agent is in the room.
	Private bool `json:"private,omitempty"`
}

// AudienceOf applies the rule of [Audience]. After an error the audience is not private.
func AudienceOf(ctx context.Context, rt Runtime, speaker ID, room Room) (Audience, error) {
	identities, err := rt.Identities(ctx, speaker)
	if err != nil {
		return Audience{Speaker: speaker, Identities: []ID{speaker}, Room: room}, err
	}
	audience := Audience{Speaker: speaker, Identities: identities, Room: room}
	// A group can have readers who never spoke, and whom the agent does not know.
	if !room.Type.Direct() || room.ID == "" || speaker == "" || speaker == rt.AgentID() {
		return audience, nil
	}
	// A direct room can hold several people, as a group chat does that its platform calls a DM.
	participants, err := rt.Store().Participants(ctx, room.ID)
	isThird := func(p Participant) bool { return !audience.IsSpeaker(p.EntityID) && p.EntityID != rt.AgentID() }
	audience.Private = err == nil && !slices.ContainsFunc(participants, isThird)
	return audience, err
}

// Audience is [AudienceOf] for the message being answered.
func (t *Turn) Audience(ctx context.Context) (Audience, error) {
	return AudienceOf(ctx, t.Runtime, t.Message.EntityID, t.Room)
}

// IsSpeaker reports whether an entity is the speaker, under any identity.
func (a Audience) IsSpeaker(entity ID) bool {
	return entity == a.Speaker || slices.Contains(a.Identities, entity)
}

// Rooms returns those whose contents may be used before this audience. Of another room
// that others have written in, leave out what came before the speaker's first message there.
func (a Audience) Rooms(ctx context.Context, store RoomStore) ([]Room, error) {
	if !a.Private {
		return []Room{a.Room}, nil
	}
	return gather(a, func(room Room) ID { return room.ID }, func(entity ID) ([]Room, error) { return store.Rooms(ctx, RoomQuery{EntityID: entity}) })
}

// gather lists the rooms of each of the speaker's identities, once each.
func gather[T any](a Audience, idOf func(T) ID, roomsOf func(entity ID) ([]T, error)) (all []T, err error) {
	if len(a.Identities) < 2 {
		return roomsOf(a.Speaker)
	}
	seen := map[ID]bool{}
	for _, entity := range a.Identities {
		rooms, err := roomsOf(entity)
		if err != nil {
			return nil, err
		}
		for _, room := range rooms {
			if id := idOf(room); !seen[id] {
				all, seen[id] = append(all, room), true
			}
		}
	}
	return all, nil
}

// roomLister is a store that need not read the rooms to name those that someone is in.
type roomLister interface {
	RoomIDs(ctx context.Context, entity ID) ([]ID, error)
}

// RoomIDs is [Audience.Rooms] for a caller who needs only the ids, which is quicker.
func (a Audience) RoomIDs(ctx context.Context, store RoomStore) (ids []ID, err error) {
	if lister, ok := store.(roomLister); ok && a.Private {
		return gather(a, func(id ID) ID { return id }, func(entity ID) ([]ID, error) { return lister.RoomIDs(ctx, entity) })
	}
	rooms, err := a.Rooms(ctx, store)
	for _, room := range rooms {
		ids = append(ids, room.ID)
	}
	return ids, err
}

// MaySee reports whether a memory of this room may still be used. One that was
// made in private may not once someone else has come in.
func (a Audience) MaySee(memory Memory) bool {
	return memory.RoomID == a.Room.ID && (memory.Metadata[MetadataPrivate] != true || a.Private && a.IsSpeaker(memory.EntityID))
}
