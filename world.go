package elizago

import (
	"slices"
	"time"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Entity is someone whom the agent knows: a person, another agent, or itself.
type Entity struct {
	ID ID `json:"id"`
	// Names starts with the name to show.
	Names    []string       `json:"names"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// Name returns the entity's first name, or "" if it has none.
func (e Entity) Name() string {
	if len(e.Names) == 0 {
		return ""
	}
	return e.Names[0]
}

// EntityComponent is a typed piece of data attached to an entity, such as its
// handle on one platform. ElizaOS calls it a component.
type EntityComponent struct {
	ID       ID     `json:"id"`
	EntityID ID     `json:"entityId"`
	Type     string `json:"type"`
	// SourceEntityID is who supplied the data.
	SourceEntityID ID             `json:"sourceEntityId,omitempty"`
	RoomID         ID             `json:"roomId,omitempty"`
	WorldID        ID             `json:"worldId,omitempty"`
	Data           map[string]any `json:"data,omitempty"`
	CreatedAt      time.Time      `json:"createdAt"`
}

// Relationship says how one entity stands to another. A pair has at most one in
// each direction.
type Relationship struct {
	SourceID ID             `json:"sourceEntityId"`
	TargetID ID             `json:"targetEntityId"`
	Tags     []string       `json:"tags,omitempty"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// World is a group of rooms that share roles and settings, such as a Discord server.
type World struct {
	ID   ID     `json:"id"`
	Name string `json:"name,omitempty"`
	// ServerID is the platform's own id for the world.
	ServerID string         `json:"serverId,omitempty"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// Room is one conversation.
type Room struct {
	ID      ID       `json:"id"`
	WorldID ID       `json:"worldId,omitempty"`
	Name    string   `json:"name,omitempty"`
	Type    RoomType `json:"type"`
	// Source names the platform. It selects the [Sender].
	Source string `json:"source,omitempty"`
	// ChannelID is the platform's own id for the room.
	ChannelID string         `json:"channelId,omitempty"`
	Metadata  map[string]any `json:"metadata,omitempty"`
}

// RoomType is the kind of conversation that a room holds.
type RoomType string

// ElizaOS's channel types.
const (
	RoomDM         RoomType = "DM"
	RoomGroup      RoomType = "GROUP"
	RoomThread     RoomType = "THREAD"
	RoomForum      RoomType = "FORUM"
	RoomFeed       RoomType = "FEED"
	RoomWorld      RoomType = "WORLD"
	RoomVoiceDM    RoomType = "VOICE_DM"
	RoomVoiceGroup RoomType = "VOICE_GROUP"
	RoomSelf       RoomType = "SELF"
	RoomAPI        RoomType = "API"
)

// Direct reports whether every message in such a room is meant for the agent.
func (t RoomType) Direct() bool {
	return t == RoomDM || t == RoomVoiceDM || t == RoomSelf || t == RoomAPI
}

// Participant places an entity in a room.
type Participant struct {
	RoomID    ID        `json:"roomId"`
	EntityID  ID        `json:"entityId"`
	Attention Attention `json:"attention,omitempty"`
}

// Attention is how closely a participant listens to a room. With the zero value
// the agent decides message by message.
type Attention string

// An agent answers everything in a followed room, and only its own name in a muted one.
const (
	Followed Attention = "FOLLOWED"
	Muted    Attention = "MUTED"
)

// Connection tells an agent who is talking and where. See [Runtime.Connect].
type Connection struct {
	Entity Entity `json:"entity"`
	Room   Room   `json:"room"`
	// World is optional. It becomes the room's world.
	World World `json:"world,omitzero"`
}

// Role is what an entity may do. See [Runtime.RoleOf].
type Role string

// ElizaOS's roles.
const (
	RoleOwner Role = "OWNER"
	RoleAdmin Role = "ADMIN"
	RoleNone  Role = "NONE"
)

// RoleOperator is above them all. No entity holds it: a message with [TrustOperator] does.
const RoleOperator Role = "OPERATOR"

// Meets reports whether r is at least the role that is needed. Unset, either is [RoleNone].
func (r Role) Meets(need Role) bool {
	ranks := []Role{RoleAdmin, RoleOwner, RoleOperator}
	return need == "" || need == RoleNone || slices.Contains(ranks[:slices.Index(ranks, r)+1], need)
}

// Role returns an entity's role in this world. As in ElizaOS, it is kept in the metadata under
// "roles", and the entity in "ownership.ownerId" is always an owner.
func (w World) Role(entity ID) Role {
	ownership, _ := w.Metadata["ownership"].(map[string]any)
	if owner, _ := ownership["ownerId"].(string); owner != "" && ID(owner) == entity {
		return RoleOwner
	}
	roles, _ := w.Metadata["roles"].(map[string]any)
	if role, _ := roles[string(entity)].(string); Role(role) == RoleOwner || Role(role) == RoleAdmin {
		return Role(role)
	}
	return RoleNone
}

// WithRole returns a copy of the world in which an entity has a role.
func (w World) WithRole(entity ID, role Role) World {
	w.Metadata = jsonx.Clone(w.Metadata)
	if w.Metadata == nil {
		w.Metadata = map[string]any{}
	}
	roles, ok := w.Metadata["roles"].(map[string]any)
	if !ok {
		roles = map[string]any{}
	}
	roles[string(entity)], w.Metadata["roles"] = string(role), roles
	return w
}
