package people

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Profile is who a person is, or one of their identities, to all agents together.
type Profile struct {
	ID     elizago.ID `json:"id"`
	UserID string     `json:"userId" jsonschema:"what the client calls them; without one it is the id, which serves as well"`
	Names  []string   `json:"names"`
	// Handles are names that [Directory.Find] takes.
	Handles    []string     `json:"handles" jsonschema:"their accounts on platforms, such as telegram:12345"`
	Sources    []string     `json:"sources" jsonschema:"those of their rooms"`
	AgentIDs   []elizago.ID `json:"agentIds" jsonschema:"the agents that know them"`
	LastSeenAt time.Time    `json:"lastSeenAt,omitzero"`
}

// Person is the profile of all of someone's identities, and that of each.
type Person struct {
	Profile
	Identities []Profile `json:"identities"`
}

// Describe returns an entity's person. A former entity counts as the identity of its user id.
func (d *Directory) Describe(ctx context.Context, entity elizago.ID) (Person, error) {
	p, err := d.load(ctx, entity)
	if err != nil {
		return Person{}, err
	}
	described, userID := Person{Profile: Profile{ID: p[0].ID}}, ""
	for _, identity := range slices.DeleteFunc(slices.Clone(p), isFormer) {
		described.Identities = append(described.Identities, Profile{ID: identity.ID, UserID: cmp.Or(identity.UserID, string(identity.ID))})
		userID = cmp.Or(userID, identity.UserID)
	}
	described.UserID = cmp.Or(userID, string(described.ID))
	known, err := d.db.Identities().Known(ctx, p.ids())
	if err != nil {
		return Person{}, err
	}
	for _, k := range known {
		part := Profile{Names: k.Entity.Names, Handles: handles(k.Entity), AgentIDs: []elizago.ID{k.Agent}}
		if part.Sources, err = d.db.Identities().Sources(ctx, k.Agent, k.Entity.ID); err != nil {
			return Person{}, err
		}
		if part.LastSeenAt, err = d.db.Identities().LastSeen(ctx, k.Agent, k.Entity.ID); err != nil {
			return Person{}, err
		}
		at := slices.IndexFunc(described.Identities, func(identity Profile) bool { return identity.ID == p.current(k.Entity.ID).ID })
		described.Identities[at].add(part)
	}
	for i := range described.Identities {
		described.Identities[i].add(Profile{}) // Its lists are then empty, and not nil.
		described.add(described.Identities[i])
	}
	return described, nil
}

func (p *Profile) add(part Profile) {
	p.Names, p.Handles = union(p.Names, part.Names), union(p.Handles, part.Handles)
	p.Sources, p.AgentIDs = union(p.Sources, part.Sources), union(p.AgentIDs, part.AgentIDs)
	if part.LastSeenAt.After(p.LastSeenAt) {
		p.LastSeenAt = part.LastSeenAt.UTC()
	}
}

func union[T comparable](a, b []T) []T {
	all := []T{}
	for _, item := range slices.Concat(a, b) {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// handles reads the accounts that connectors note in an entity's metadata.
func handles(entity elizago.Entity) (found []string) {
	for _, platform := range slices.Sorted(maps.Keys(entity.Metadata)) {
		profile, _ := entity.Metadata[platform].(map[string]any)
		if account, _ := profile["id"].(string); account != "" {
			found = append(found, platform+":"+account)
		}
	}
	return found
}

// Search lists the people who have text in a name, a user id, a handle or an id, in any case, each by the
// identity that stands for them. Without text it lists everyone, and with an agent only those whom it knows.
func (d *Directory) Search(ctx context.Context, agent elizago.ID, text string) ([]elizago.ID, error) {
	if text = strings.TrimSpace(text); text == "" {
		return d.db.Identities().Search(ctx, agent, nil)
	}
	// A user of format 1 has no stored user id until it is looked up whole.
	_, err := d.Find(ctx, text)
	if err != nil && !errors.Is(err, elizago.ErrNotFound) && !errors.Is(err, ErrAgent) && !errors.Is(err, ErrAmbiguous) {
		return nil, err
	}
	text = strings.ToLower(cmp.Or(strings.TrimPrefix(text, "@"), text))
	has := func(field string) bool { return strings.Contains(strings.ToLower(field), text) }
	// Most entities need not be decoded: their JSON lacks what follows a handle's colon.
	tail := []byte(text[strings.LastIndexByte(text, ':')+1:])
	return d.db.Identities().Search(ctx, agent, func(id elizago.ID, userID string, doc []byte) bool {
		if has(userID) || len(text) >= minIDPart && has(string(id)) {
			return true
		}
		var entity elizago.Entity
		mayMatch := bytes.ContainsRune(doc, '\\') || bytes.Contains(bytes.ToLower(doc), tail)
		return mayMatch && jsonx.Unmarshal(doc, &entity) == nil && (slices.ContainsFunc(entity.Names, has) || slices.ContainsFunc(handles(entity), has))
	})
}

// minIDPart keeps a search for "ada" or "42" from finding those who have it in their id by chance.
const minIDPart = 8
