package elizago

import "github.com/elizago/elizago/internal/format/jsonx"

// Role is what an entity may do in a world.
type Role string

// ElizaOS's roles.
const (
	RoleOwner Role = "OWNER"
	RoleAdmin Role = "ADMIN"
	RoleNone  Role = "NONE"
)

// Role returns an entity's role. As in ElizaOS, it is kept in the metadata under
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
