package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const maxRoleHolders = 20

// roleHolder is an entry of the ROLES provider's data.
type roleHolder struct {
	ID    elizago.ID   `json:"id"`
	Names []string     `json:"names"`
	Role  elizago.Role `json:"role"`
}

var rolesProvider = elizago.Provider{
	Name:        "ROLES",
	Description: "The owners and admins of this world",
	Stable:      true,
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		holders, lines := []roleHolder{}, []string{}
		if !turn.Room.Type.Direct() {
			world, err := worldOf(ctx, turn)
			if err != nil {
				return elizago.ProviderResult{}, err
			}
			entities, err := lookup.Entities(ctx, turn.Runtime, first(roleHolders(world), maxRoleHolders)...)
			if err != nil {
				return elizago.ProviderResult{}, err
			}
			for _, entity := range entities {
				role := world.Role(entity.ID)
				holders, lines = append(holders, roleHolder{entity.ID, entity.Names, role}), append(lines, string(role)+": "+displayName(entity))
			}
		}
		text := section("Roles", bullets(lines))
		return elizago.ProviderResult{Text: text, Values: map[string]any{"roles": text}, Data: map[string]any{"roles": holders}}, nil
	},
}

// founder returns the world's ownerId, who is an owner whatever the roles say.
func founder(world elizago.World) elizago.ID {
	ownership, _ := world.Metadata["ownership"].(map[string]any)
	id, _ := ownership["ownerId"].(string)
	return elizago.ID(id)
}

// roleHolders lists the owners and then the admins, in a fixed order.
func roleHolders(world elizago.World) []elizago.ID {
	roles, _ := world.Metadata["roles"].(map[string]any)
	ids := append(slices.Collect(maps.Keys(roles)), string(founder(world)))
	slices.Sort(ids)
	byRole := map[elizago.Role][]elizago.ID{}
	for _, id := range slices.Compact(ids) {
		role := world.Role(elizago.ID(id))
		byRole[role] = append(byRole[role], elizago.ID(id))
	}
	return slices.Concat(byRole[elizago.RoleOwner], byRole[elizago.RoleAdmin])
}

type roleArgs struct {
	Person string `json:"person" jsonschema:"a name or an id"`
	Role   string `json:"role" jsonschema:"OWNER, ADMIN or NONE"`
}

var (
	errNotOwner   = errors.New("only an owner of this world may do that; ask one")
	errNotAGroup  = errors.New("roles are changed in a group; ask there")
	errLastOwner  = errors.New("the world would have no owner; appoint another first")
	errTheFounder = errors.New("the world belongs to that person, who cannot be demoted; transfer it on its platform first")
)

func updateRole() elizago.Action {
	action := elizago.NewAction("UPDATE_ROLE", "Change someone's role in this world.", func(ctx context.Context, turn *elizago.Turn, args roleArgs) (elizago.Result, error) {
		role := elizago.Role(strings.ToUpper(strings.TrimSpace(args.Role)))
		if role != elizago.RoleOwner && role != elizago.RoleAdmin && role != elizago.RoleNone {
			return elizago.Result{}, fmt.Errorf("%.32q is not a role; give OWNER, ADMIN or NONE", args.Role)
		}
		world, err := ownedWorld(ctx, turn)
		if err != nil {
			return elizago.Result{}, err
		}
		// Someone who has left the room can still lose a role.
		people, err := peopleIn(ctx, turn.Runtime, turn.Room.ID, roleHolders(world)...)
		if err != nil {
			return elizago.Result{}, err
		}
		person, err := findPerson(people, args.Person)
		if err != nil {
			return elizago.Result{}, err
		}
		ownsAll := ownsEveryWorld(ctx, turn)
		err = editOwnedWorld(ctx, turn, func(world *elizago.World) error {
			*world = world.WithRole(person.ID, role)
			return cmp.Or(checkOwners(*world, person.ID, role, ownsAll), checkOrder(turn, person, role))
		})
		if err != nil {
			return elizago.Result{}, err
		}
		return elizago.Result{Text: fmt.Sprintf("The role of %s is now %s.", displayName(person), role)}, nil
	})
	action.Similes = []string{"CHANGE_ROLE", "SET_PERMISSIONS", "ASSIGN_ROLE", "MAKE_ADMIN"}
	action.Relevant = when(cue.Message.Role)
	action.Validate = func(ctx context.Context, turn *elizago.Turn) error {
		if turn.Room.Type.Direct() {
			return errNotAGroup
		}
		_, err := ownedWorld(ctx, turn)
		return err
	}
	return action
}

func checkOwners(changed elizago.World, person elizago.ID, role elizago.Role, hasAgentsOwner bool) error {
	isOwner := func(id elizago.ID) bool { return changed.Role(id) == elizago.RoleOwner }
	switch {
	case person == founder(changed) && role != elizago.RoleOwner:
		return errTheFounder
	case !hasAgentsOwner && !slices.ContainsFunc(roleHolders(changed), isOwner):
		return errLastOwner
	}
	return nil
}

// checkOrder wants a change of role as a plain order in the owner's own message.
// The model reads the whole room, and could act on a stranger's request while it
// answers the owner. Merely finding a name and a role in the text would not do,
// as people choose their names.
func checkOrder(turn *elizago.Turn, person elizago.Entity, role elizago.Role) error {
	agent := turn.Runtime.Character()
	var (
		opening = `(?:^|[.!?\n])\W*(?:(?:` + anyOf(agent.Name, agent.Username) + `|\d+|hey|hi|ok|yes|now|please|(?:can|could|would) you)\W+)*`
		name    = `\s+\W?` + anyOf(append([]string{string(person.ID)}, person.Names...)...)
		order   = `(?:make|promote|demote|set|appoint)` + name + `(?:\s+(?:to|as|an?|the))*\s+` + string(role)
		closing = `(?:\W+(?:too|now|here|again|please|thanks))*\s*(?:$|[.!?\n])`
	)
	if role == elizago.RoleNone {
		order = `(?:` + order + `|demote` + name + `)`
	}
	if ordered, err := regexp.MatchString(`(?i)`+opening+order+closing, turn.Message.Content.Text); ordered || err != nil {
		return err
	}
	wording := "make " + cmp.Or(oneLine(person.Name()), string(person.ID)) + " " + strings.ToLower(string(role))
	if role == elizago.RoleNone {
		wording = "demote " + cmp.Or(oneLine(person.Name()), string(person.ID))
	}
	return fmt.Errorf("nothing was changed; to confirm it, the owner must write %q", wording)
}

func anyOf(names ...string) string {
	return `(?:` + join("|", describeEach(names, func(name string) string { return regexp.QuoteMeta(oneLine(name)) })...) + `)`
}
