package approvals

import (
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago"
)

func (m *Manager) mayDecide(ctx context.Context, decision elizago.Decision, approval elizago.Approval) (bool, error) {
	rt := m.config.Runtime
	if decision.By == "" || decision.By == rt.AgentID() {
		return false, nil
	}
	identities, err := m.config.Identities(ctx, decision.By)
	if err != nil {
		return false, err
	}
	role, err := rt.RoleOf(ctx, decision.By, approval.RoomID)
	if err != nil {
		return false, err
	}
	need := m.unapprovedFrom(approval.Action)
	switch {
	case decision.Approve && slices.Contains(identities, approval.EntityID) && !role.Meets(need):
		return false, nil
	case len(m.config.Approvers) > 0:
		return m.config.Approvers.Has(identities...), nil
	case role != elizago.RoleNone || need != "":
		return role != elizago.RoleNone, nil
	}
	// A call that waits whoever asks is for the room's world to decide, whoever has founded that.
	room, err := rt.Store().Room(ctx, approval.RoomID)
	if err != nil {
		return false, err
	}
	world, err := rt.Store().World(ctx, room.WorldID)
	if errors.Is(err, elizago.ErrNotFound) {
		return false, nil
	}
	return world.Role(decision.By) != elizago.RoleNone, err
}

// unapprovedFrom returns an action's ApprovalBelow. One that is not loaded just now may be an MCP server's.
func (m *Manager) unapprovedFrom(name string) elizago.Role {
	actions := m.config.Runtime.Actions()
	if at := slices.IndexFunc(actions, func(action elizago.Action) bool { return action.Name == name }); at >= 0 {
		return actions[at].ApprovalBelow
	}
	return elizago.RoleAdmin
}
