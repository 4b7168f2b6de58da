// Package rights says which role a person holds, and what an action asks of them.
package rights

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// Policy is what the settings say of roles.
type Policy struct {
	Owners, Admins People
	// Public lifts what a plugin asks for its action. The others add to it.
	Public, ForAdmins, ForOwners, ForApproval Patterns
}

// Mark returns an action with the needs that the settings give it.
func (p Policy) Mark(action elizago.Action) elizago.Action {
	if p.Public.Match(action) {
		action.Role, action.ApprovalBelow = "", ""
	}
	switch {
	case !action.Role.Meets(elizago.RoleOwner) && p.ForOwners.Match(action):
		action.Role = elizago.RoleOwner
	case !action.Role.Meets(elizago.RoleAdmin) && p.ForAdmins.Match(action):
		action.Role = elizago.RoleAdmin
	}
	action.NeedsApproval = action.NeedsApproval || p.ForApproval.Match(action)
	return action
}

// Check refuses a need that is no role, which would otherwise pass unnoticed.
func Check(action elizago.Action) error {
	for _, need := range []elizago.Role{action.Role, action.ApprovalBelow} {
		if !slices.Contains([]elizago.Role{"", elizago.RoleNone, elizago.RoleAdmin, elizago.RoleOwner, elizago.RoleOperator}, need) {
			return fmt.Errorf("action %q needs %.32q, which is no role; give ADMIN, OWNER or OPERATOR", action.Name, need)
		}
	}
	return nil
}

// Lower returns the lower of a role and a ceiling, which may be unset.
func Lower(role, ceiling elizago.Role) elizago.Role {
	if ceiling != "" && role.Meets(ceiling) {
		return ceiling
	}
	return role
}

// People is a setting that names people.
type People []elizago.ID

// ParsePeople reads user ids and entities' ids, as a JSON list or with commas.
func ParsePeople(setting elizago.Setting) (listed People, err error) {
	text := strings.TrimSpace(setting.String())
	entries := strings.Split(text, ",")
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		entries = nil
		if json.Unmarshal([]byte(text), &entries) != nil {
			return nil, fmt.Errorf(`setting %s must list user ids as strings, as in ["ada", "42"]`, setting.Name)
		}
	}
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry != "" {
			listed = append(listed, elizago.PersonID(entry))
		}
	}
	return listed, nil
}

// Has reports whether any of a person's identities is listed.
func (p People) Has(identities ...elizago.ID) bool {
	return slices.ContainsFunc(identities, func(id elizago.ID) bool { return slices.Contains(p, id) })
}

// RoleOf returns the highest role of a person's identities, from the settings and from the world of a room, if one is given.
func (p Policy) RoleOf(ctx context.Context, data elizago.Store, agent elizago.ID, identities []elizago.ID, roomID elizago.ID) (elizago.Role, error) {
	role := elizago.RoleNone
	if p.Owners.Has(identities...) {
		return elizago.RoleOwner, nil
	} else if p.Admins.Has(identities...) {
		role = elizago.RoleAdmin
	}
	world, err := worldOf(ctx, data, roomID)
	if errors.Is(err, elizago.ErrNotFound) {
		return role, nil
	} else if err != nil {
		return elizago.RoleNone, fmt.Errorf("reading the roles: %w", err)
	}
	// ElizaOS's connectors give a world to whoever opened the chat, and anyone can open one.
	ownership, _ := world.Metadata["ownership"].(map[string]any)
	if founder, _ := ownership["ownerId"].(string); founder != "" && elizago.ID(founder) != agent && !p.Owners.Has(elizago.ID(founder)) {
		return role, nil
	}
	for _, id := range identities {
		if held := world.Role(id); held.Meets(role) {
			role = held
		}
	}
	return role, nil
}

func worldOf(ctx context.Context, data elizago.Store, roomID elizago.ID) (elizago.World, error) {
	if roomID == "" {
		return elizago.World{}, nil
	}
	room, err := data.Room(ctx, roomID)
	if err != nil || room.WorldID == "" {
		return elizago.World{}, err
	}
	return data.World(ctx, room.WorldID)
}
