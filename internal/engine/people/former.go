package people

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// In format 1, /v1 and the audio routes derived an entity for each agent from a user id, which they did
// not keep. Such a former entity becomes one more identity of the person once the user id is seen again.

func isFormer(identity store.Identity) bool { return identity.FormerOf != "" }

// formerIDs lists the entities that an agent may have for an identity.
func formerIDs(agent elizago.ID, identity store.Identity) (ids []elizago.ID) {
	spellings := []string{identity.UserID}
	if _, err := elizago.ParseID(identity.UserID); err == nil || identity.UserID == "" {
		spellings = append(spellings, string(identity.ID), strings.ToUpper(string(identity.ID)))
	}
	for _, u := range slices.Compact(spellings) {
		if u == "" {
			continue
		}
		// The last is the user id of a request whose user and safety_identifier differ.
		for _, user := range []string{fmt.Sprintf(`%q ""`, u), fmt.Sprintf(`"" %q`, u), fmt.Sprintf("%q %q", u, u), u} {
			if user != u || isPair(u) {
				ids = append(ids, elizago.ScopedID(agent, "openai user "+user))
			}
		}
		// Audio callers without an entityId still have such entities, which no user id may claim.
		if !strings.HasPrefix(u, `named "`) && !strings.HasPrefix(u, `nameless in "`) {
			ids = append(ids, elizago.ScopedID(agent, "audio speaker "+u))
		}
	}
	return ids
}

// isPair reports whether a user id is two different quoted names.
func isPair(userID string) bool {
	var a, b string
	_, err := fmt.Sscanf(userID, "%q %q", &a, &b)
	return err == nil && a != "" && b != "" && a != b
}

// findFormer returns the former entities of a person that are not yet theirs, each with a link to its identity.
func (d *Directory) findFormer(ctx context.Context, p person, agents ...elizago.ID) (found person, err error) {
	possible := map[elizago.ID]store.Identity{}
	for _, identity := range p {
		for _, agent := range agents {
			for _, id := range formerIDs(agent, identity) {
				if p.get(id) == nil && !isFormer(identity) {
					possible[id] = store.Identity{ID: id, FormerOf: agent, Links: []elizago.ID{identity.ID}}
				}
			}
		}
	}
	known, err := d.db.Identities().Known(ctx, slices.Collect(maps.Keys(possible)))
	for _, k := range known {
		if former := possible[k.Entity.ID]; former.FormerOf == k.Agent {
			found = append(found, former)
		}
	}
	return found, err
}

// withFormer adds to a person the former entities that some agents have.
func (d *Directory) withFormer(ctx context.Context, p person, agents ...elizago.ID) (person, error) {
	found, err := d.findFormer(ctx, p, agents...)
	if err != nil || len(found) == 0 {
		return p, err
	}
	err = d.change(ctx, append(p.ids(), found.ids()...), func(all person) (person, error) {
		for _, f := range found {
			former, owner := all.get(f.ID), all.get(f.Links[0])
			if isFormer(*former) {
				continue
			}
			// The operator may have linked it by its id. Its owner takes those links over.
			for _, id := range slices.Clone(former.Links) {
				unlink(former, all.get(id))
				if !slices.Contains(all.reach(owner.ID, ""), id) {
					link(owner, all.get(id))
				}
			}
			former.FormerOf = f.FormerOf
			link(owner, former)
		}
		return all, nil
	})
	if err != nil {
		return nil, err
	}
	return d.load(ctx, p[0].ID)
}
