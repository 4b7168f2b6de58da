package engine

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/rights"
	"github.com/elizago/elizago/internal/store"
)

// RoleOf implements [elizago.Runtime].
func (a *Agent) RoleOf(ctx context.Context, entity, room elizago.ID) (elizago.Role, error) {
	if entity == "" {
		return elizago.RoleNone, nil
	}
	identities, err := a.Identities(ctx, entity)
	if err != nil {
		return elizago.RoleNone, err
	}
	return a.limits.rights.RoleOf(ctx, a.store, a.id, identities, room)
}

// Identities implements [elizago.Runtime].
func (a *Agent) Identities(ctx context.Context, entity elizago.ID) ([]elizago.ID, error) {
	return a.People().Identities(ctx, a.id, entity)
}

// standing is as the run was accepted, unless it follows an approval and has taken over the asking turn's.
func (r *run) standing() store.Standing {
	if restored := r.restored.Load(); restored != nil {
		return *restored
	}
	return store.Standing{Trust: r.Incoming.Trust, Ceiling: r.Ceiling}
}

// role is read anew each time, so that one which is taken away is gone at once.
func (r *run) role(ctx context.Context) (elizago.Role, error) {
	standing := r.standing()
	if standing.Trust == elizago.TrustOperator {
		return elizago.RoleOperator, nil
	}
	role, err := r.agent.RoleOf(ctx, r.Incoming.Message.EntityID, r.Room.ID)
	return rights.Lower(role, standing.Ceiling), err
}

// actingRole is that of the run which a call belongs to, whatever turn a plugin has passed. Outside one it is the author's.
func (a *Agent) actingRole(ctx context.Context, turn *elizago.Turn) (elizago.Role, error) {
	if r := a.scopeOf(ctx).run; r != nil {
		return r.role(ctx)
	} else if turn == nil {
		return elizago.RoleNone, nil
	}
	return a.RoleOf(ctx, turn.Message.EntityID, turn.Message.RoomID)
}

// standingOf settles how far a message is trusted. One that a run hands in never stands higher than that run.
func (a *Agent) standingOf(ctx context.Context, outer *run, incoming elizago.Incoming) (store.Standing, error) {
	standing := store.Standing{Trust: elizago.TrustPerson}
	switch {
	case outer != nil && outer.standing().Trust != elizago.TrustOperator:
		var err error
		standing.Ceiling, err = outer.role(ctx)
		return standing, err
	case incoming.Trust == elizago.TrustOperator, a.isVouchedFor(incoming),
		incoming.Trust == "" && outer != nil && outer.Incoming.Message.EntityID == incoming.Message.EntityID:
		standing.Trust = elizago.TrustOperator
	}
	return standing, nil
}

const vouchedPrefix = "vouched:"

// Vouch implements [elizago.Runtime].
func (a *Agent) Vouch(ctx context.Context, text string) elizago.Trust {
	r := a.scopeOf(ctx).run
	if r == nil || r.standing().Trust != elizago.TrustOperator {
		return elizago.TrustPerson
	}
	sealed := a.installation.keys.Seal(nil, a.voucherLabel(r.Incoming.Message.EntityID, r.Room.ID, text))
	return elizago.Trust(vouchedPrefix + base64.RawURLEncoding.EncodeToString(sealed))
}

func (a *Agent) isVouchedFor(incoming elizago.Incoming) bool {
	encoded, ok := strings.CutPrefix(string(incoming.Trust), vouchedPrefix)
	if !ok || incoming.Call != nil {
		return false
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(encoded) // What is left of a broken one does not open.
	message := incoming.Message
	_, err := a.installation.keys.Open(sealed, a.voucherLabel(message.EntityID, message.RoomID, message.Content.Text))
	return err == nil
}

func (a *Agent) voucherLabel(author, room elizago.ID, text string) string {
	return fmt.Sprintf("%s%s:%s:%s:%s", vouchedPrefix, a.id, author, room, text)
}

func isGated(action elizago.Action) bool { return !elizago.RoleNone.Meets(action.Role) }

// lacksRole says why a role, or the failure to read it, is not enough for an action.
func lacksRole(action elizago.Action, role elizago.Role, unread error) error {
	if unread == nil && !role.Meets(action.Role) {
		return fmt.Errorf("it needs the role %s, and the speaker has %s", action.Role, role)
	}
	return unread
}

// needsApproval is true too if the role cannot be read.
func (a *Agent) needsApproval(ctx context.Context, turn *elizago.Turn, action elizago.Action) bool {
	if action.NeedsApproval || elizago.RoleNone.Meets(action.ApprovalBelow) {
		return action.NeedsApproval
	}
	role, err := a.actingRole(ctx, turn)
	return err != nil || !role.Meets(action.ApprovalBelow)
}

var errUnapproved = errors.New("the action needs approval, so its handler cannot be called; submit the call instead")

// Permit implements [elizago.Runtime].
func (a *Agent) Permit(ctx context.Context, name string, message elizago.Memory) error {
	found, ok := a.registry.findAction(name)
	if !ok {
		return fmt.Errorf("action %.64q: %w", name, elizago.ErrNotFound)
	}
	return a.permit(ctx, &elizago.Turn{Message: message}, found.item)
}

func (a *Agent) permit(ctx context.Context, turn *elizago.Turn, action elizago.Action) error {
	err := a.checkRole(ctx, turn, action)
	if err == nil && a.needsApproval(ctx, turn, action) {
		return errUnapproved
	}
	return err
}

func (a *Agent) checkRole(ctx context.Context, turn *elizago.Turn, action elizago.Action) error {
	if !isGated(action) {
		return nil
	}
	role, err := a.actingRole(ctx, turn)
	return lacksRole(action, role, err)
}

// guarded returns an action as plugins see it: its functions check what the engine would have.
func (a *Agent) guarded(action elizago.Action) elizago.Action {
	seen := action
	if isGated(action) {
		seen.Validate = func(ctx context.Context, turn *elizago.Turn) error {
			if err := a.checkRole(ctx, turn, action); err != nil || action.Validate == nil {
				return err
			}
			return action.Validate(ctx, turn)
		}
	}
	seen.Handler = func(ctx context.Context, turn *elizago.Turn, args json.RawMessage) (elizago.Result, error) {
		if err := a.permit(ctx, turn, action); err != nil {
			return elizago.Result{}, err
		}
		return action.Handler(ctx, turn, args)
	}
	return seen
}
