package people

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// Why [Directory.Find] refuses an id that it knows.
var (
	ErrAgent     = errors.New("that is the id of an agent; give a person's")
	ErrAmbiguous = errors.New("several identities go by that name; give one of their ids")
)

// Find returns the entity that the operator means by a user id, an entity's id, or a platform with its
// own id for someone, such as telegram:12345. It fails with [elizago.ErrNotFound] for nobody known.
func (d *Directory) Find(ctx context.Context, given string) (elizago.ID, error) {
	agents, err := d.agents(ctx)
	if err != nil {
		return "", err
	}
	if slices.Contains(agents, elizago.PersonID(given)) {
		return "", ErrAgent
	}
	found, err := d.onPlatform(ctx, agents, given)
	if err != nil {
		return "", err
	}
	if isKnown, err := d.IsUser(ctx, given); err != nil {
		return "", err
	} else if isKnown {
		found = slices.Insert(found, 0, elizago.PersonID(given))
	}
	if len(found) == 0 {
		return "", elizago.ErrNotFound
	}
	p, err := d.load(ctx, found[0])
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(found, func(id elizago.ID) bool { return p.get(id) == nil }) {
		return "", fmt.Errorf("%w: %v", ErrAmbiguous, found)
	}
	_, err = d.withFormer(ctx, p, agents...)
	return found[0], err
}

func (d *Directory) agents(ctx context.Context) (ids []elizago.ID, err error) {
	agents, err := d.db.Agents(ctx)
	for _, agent := range agents {
		ids = append(ids, agent.ID)
	}
	return ids, err
}

// IsUser reports whether anything is held under a user id. It notes one that only has former entities.
func (d *Directory) IsUser(ctx context.Context, userID string) (bool, error) {
	if userID == "" || len(userID) > MaxUserIDBytes {
		return false, nil
	}
	id := elizago.PersonID(userID)
	p, err := d.load(ctx, id)
	if err != nil || len(p) > 1 || p[0].UserID != "" {
		return true, err
	}
	agents, err := d.agents(ctx)
	if err != nil {
		return false, err
	}
	p[0].UserID = userID
	if former, err := d.findFormer(ctx, p, agents...); err != nil {
		return false, err
	} else if len(former) > 0 {
		_, err := d.Note(ctx, userID)
		return true, err
	}
	known, err := d.db.Identities().Known(ctx, p.ids())
	if err != nil || len(known) > 0 || !strings.EqualFold(userID, string(id)) {
		return len(known) > 0, err
	}
	return d.db.Identities().HasPosted(ctx, id)
}

// onPlatform lists the entities that connectors have made for a name such as telegram:12345. Each agent has its own.
func (d *Directory) onPlatform(ctx context.Context, agents []elizago.ID, name string) (found []elizago.ID, err error) {
	platform, account, ok := strings.Cut(name, ":")
	if !ok {
		return nil, nil
	}
	var possible []elizago.ID
	for _, agent := range agents {
		possible = append(possible, elizago.ScopedID(agent, name), elizago.ScopedID(agent, account))
	}
	known, err := d.db.Identities().Known(ctx, possible)
	for _, k := range known {
		// Some connectors leave their name out of ids, as ElizaOS's do.
		profile, _ := k.Entity.Metadata[platform].(map[string]any)
		if k.Entity.ID == elizago.ScopedID(k.Agent, name) || profile["id"] == account {
			found = append(found, k.Entity.ID)
		}
	}
	return slices.Compact(found), err
}
